import type { Kit } from "../../toolbox/declare/tool.ts";
import { bandMath } from "./band-math.ts";
import { confusionMatrix, otsuThreshold, reclassify } from "./classes.ts";
import { focalFilter, speckleFilter, terrainSlope } from "./filters.ts";
import { connectedComponents, sieve } from "./regions.ts";

export const algebraKit: Kit = {
  name: "algebra",
  summary: "Band arithmetic, classes, filters and regions.",
  tools: [
    bandMath,
    reclassify,
    otsuThreshold,
    confusionMatrix,
    focalFilter,
    speckleFilter,
    terrainSlope,
    sieve,
    connectedComponents,
  ],
};
