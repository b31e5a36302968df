import type { Kit } from "../../toolbox/declare/tool.ts";
import { temporalAnomaly, temporalComposite } from "./composites.ts";
import { exportNetcdf } from "./export.ts";
import { timeSeries } from "./series.ts";
import { pixelTrend } from "./trend.ts";

export const timeKit: Kit = {
  name: "time",
  summary: "Stacks of dates: series, composites, anomalies and trends.",
  tools: [timeSeries, temporalComposite, temporalAnomaly, pixelTrend, exportNetcdf],
};
