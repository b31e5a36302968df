import type { Kit } from "../../toolbox/tool.ts";

export const timeKit: Kit = {
  name: "time",
  summary: "Stacks of dates: series, composites, anomalies and trends.",
  tools: [],
};
