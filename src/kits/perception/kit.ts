import type { Kit } from "../../toolbox/tool.ts";

export const perceptionKit: Kit = {
  name: "perception",
  summary: "Objects, masks and boxes in images.",
  tools: [],
};
