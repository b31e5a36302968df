import type { Kit } from "../../toolbox/tool.ts";

export const gridsKit: Kit = {
  name: "grids",
  summary: "Aligning, reprojecting, clipping and mosaicking.",
  tools: [],
};
