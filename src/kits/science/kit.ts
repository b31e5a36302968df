import type { Kit } from "../../toolbox/declare/tool.ts";
import { assessAccuracy, stratifiedSample } from "./accuracy.ts";
import { classifyPixels, clusterPixels, rasterize } from "./classes.ts";
import { correlate } from "./correlate.ts";
import { buffer, distanceTo, terrain } from "./ground.ts";
import { droughtIndex, phenology, pixelBreaks, smoothStack } from "./series.ts";
import { landSurfaceTemperature } from "./temperature.ts";

export const scienceKit: Kit = {
  name: "science",
  summary: "Land cover, accuracy, seasons, drought, terrain and distance.",
  tools: [
    landSurfaceTemperature,
    smoothStack,
    phenology,
    pixelBreaks,
    droughtIndex,
    correlate,
    classifyPixels,
    clusterPixels,
    rasterize,
    stratifiedSample,
    assessAccuracy,
    terrain,
    distanceTo,
    buffer,
  ],
};
