import type { Kit } from "../../toolbox/tool.ts";
import { zonalStatistics } from "./statistics.ts";

export const zonesKit: Kit = {
  name: "zones",
  summary: "Statistics by polygon and point.",
  tools: [zonalStatistics],
};
