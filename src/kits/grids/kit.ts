import type { Kit } from "../../toolbox/declare/tool.ts";
import { clipRaster } from "./clip.ts";
import { mosaicRasters } from "./mosaic.ts";
import { alignRaster, reprojectRaster } from "./warp.ts";

export const gridsKit: Kit = {
  name: "grids",
  summary: "Aligning, reprojecting, clipping and mosaicking.",
  tools: [alignRaster, reprojectRaster, clipRaster, mosaicRasters],
};
