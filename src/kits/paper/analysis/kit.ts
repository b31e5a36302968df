import type { Kit } from "../../../toolbox/declare/tool.ts";
import { changePoints, spikes } from "./changes.ts";
import { autocorrelation, decomposition, seasonality } from "./cycles.ts";
import { getisOrd, hotspotDirection } from "./hotspots.ts";
import { linearTrend, mannKendallTest, sensSlope } from "./trend.ts";

export const analysisKit: Kit = {
  name: "analysis",
  summary: "Patterns in time and space.",
  tools: [
    linearTrend,
    mannKendallTest,
    sensSlope,
    decomposition,
    changePoints,
    autocorrelation,
    seasonality,
    getisOrd,
    hotspotDirection,
    spikes,
  ],
};
