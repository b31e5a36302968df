import type { Kit } from "../../toolbox/tool.ts";
import { acrossImageTools } from "./across-images.ts";
import { arithmeticTools } from "./arithmetic.ts";
import { landsatTools } from "./landsat.ts";
import { fileList } from "./listing.ts";
import { listTools } from "./lists.ts";
import { perImageTools } from "./per-image.ts";
import { thresholdRatio } from "./shares.ts";

export const statisticsKit: Kit = {
  name: "statistics",
  summary: "Statistics of images and lists, thresholds, arithmetic and Landsat preparation.",
  tools: [
    ...listTools,
    ...arithmeticTools,
    ...perImageTools,
    ...acrossImageTools,
    thresholdRatio,
    ...landsatTools,
    fileList,
  ],
};
