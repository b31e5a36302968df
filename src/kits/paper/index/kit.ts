import type { Kit } from "../../../toolbox/declare/tool.ts";
import { fireMask, snowIndex, snowLoss } from "./snow-and-fire.ts";
import { spectralIndexTools } from "./spectral.ts";
import { tvdi } from "./tvdi.ts";

export const indexKit: Kit = {
  name: "index",
  summary: "Spectral indices of vegetation, water, built-up land, burns, snow and dryness.",
  tools: [...spectralIndexTools, fireMask, snowIndex, snowLoss, tvdi],
};
