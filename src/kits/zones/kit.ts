import type { Kit } from "../../toolbox/tool.ts";

export const zonesKit: Kit = {
  name: "zones",
  summary: "Statistics by polygon and point.",
  tools: [],
};
