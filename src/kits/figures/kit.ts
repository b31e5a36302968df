import type { Kit } from "../../toolbox/tool.ts";

export const figuresKit: Kit = {
  name: "figures",
  summary: "Maps and charts.",
  tools: [],
};
