import type { Kit } from "../../toolbox/tool.ts";

export const algebraKit: Kit = {
  name: "algebra",
  summary: "Band arithmetic, classes, filters and regions.",
  tools: [],
};
