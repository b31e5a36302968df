import type { Kit } from "../../toolbox/tool.ts";

export const catalogKit: Kit = {
  name: "catalog",
  summary: "Searching catalogues, fetching imagery and exporting it.",
  tools: [],
};
