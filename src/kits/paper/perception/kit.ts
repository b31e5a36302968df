import type { Kit } from "../../../toolbox/declare/tool.ts";
import { boxArea, boxCentres, boxExpansion, distanceExtremes } from "./geometry.ts";
import { countAbove, countObjects, segmentation } from "./masks.ts";
import { modelBackedTools } from "./model-backed.ts";

export const perceptionKit: Kit = {
  name: "perception",
  summary: "Objects, masks and boxes in images.",
  tools: [
    segmentation,
    boxExpansion,
    countAbove,
    countObjects,
    boxCentres,
    distanceExtremes,
    boxArea,
    ...modelBackedTools,
  ],
};
