import type { Kit } from "../../toolbox/declare/tool.ts";
import { correlate } from "./correlate.ts";
import { droughtIndex, phenology, pixelBreaks, smoothStack } from "./series.ts";
import { landSurfaceTemperature } from "./temperature.ts";

export const scienceKit: Kit = {
  name: "science",
  summary: "Land cover, accuracy, seasons, drought, terrain and distance.",
  tools: [landSurfaceTemperature, smoothStack, phenology, pixelBreaks, droughtIndex, correlate],
};
