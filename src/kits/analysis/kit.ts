import type { Kit } from "../../toolbox/tool.ts";
import { linearTrend, mannKendallTest, sensSlope } from "./trend.ts";

export const analysisKit: Kit = {
  name: "analysis",
  summary: "Patterns in time and space.",
  tools: [linearTrend, mannKendallTest, sensSlope],
};
