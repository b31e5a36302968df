import type { Kit } from "../../../toolbox/declare/tool.ts";
import { acrossImageTools } from "./across-images.ts";
import { arithmeticTools } from "./arithmetic.ts";
import { colourMap } from "./colour-map.ts";
import { combiningTools } from "./combining.ts";
import { conditionTools } from "./conditions.ts";
import { fireMapTools } from "./fire-maps.ts";
import { imageCountTools } from "./image-counts.ts";
import { landsatTools } from "./landsat.ts";
import { fileList } from "./listing.ts";
import { listTools } from "./lists.ts";
import { oneSceneTools } from "./one-scene.ts";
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
    ...imageCountTools,
    ...oneSceneTools,
    ...conditionTools,
    ...fireMapTools,
    ...combiningTools,
    colourMap,
    ...landsatTools,
    fileList,
  ],
};
