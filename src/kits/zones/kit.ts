import type { Kit } from "../../toolbox/declare/tool.ts";
import { classAreas } from "./areas.ts";
import { countInZones, samplePoints } from "./points.ts";
import { polygonize } from "./polygonize.ts";
import { zonalStatistics } from "./statistics.ts";
import { exportTable, readTable } from "./tables.ts";

export const zonesKit: Kit = {
  name: "zones",
  summary: "Statistics by polygon and point.",
  tools: [zonalStatistics, classAreas, samplePoints, countInZones, polygonize, readTable, exportTable],
};
