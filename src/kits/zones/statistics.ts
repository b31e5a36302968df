import { present } from "../../core/errors.ts";
import type zonal from "../../data/zonal.kernel.ts";
import {
  allTouchedParam,
  bandParam,
  emptyReason,
  groupByParam,
  openZones,
  type PlacedZones,
  vectorParams,
  warnOfCoverage,
  zonesParam,
} from "../../data/zones.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import {
  deviationOf,
  EMPTY_SUMMARY,
  maxOf,
  meanOf,
  mergeSummaries,
  minOf,
  poolSummaries,
  type Summary,
} from "../../stats/summary.ts";
import type { BandInput, ToolContext } from "../../toolbox/call/context.ts";
import { choice, optional, raster } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { zoneColumns } from "../../vector/zones.ts";

/** One band's summary in each zone of the file at `path`, with a warning for the zones that it does not cover. */
export async function summarizeBand(
  x: BandInput,
  zones: PlacedZones,
  path: string,
  context: ToolContext,
): Promise<Summary[]> {
  const summaries = zones.names.map(() => EMPTY_SUMMARY);
  const layers = [{ inputs: { x }, formula: "x" }];
  const job = { kernel: kernelNamed<typeof zonal>("zonal"), params: zones.packed, layers, planes: 1 };
  if (!zones.reasons.every(Boolean))
    await context.engine.gather(job, (found) => {
      for (const [zone, [part]] of found) summaries[zone] = mergeSummaries(present(summaries[zone]), present(part));
    });
  const counts = summaries.map(({ count }) => count);
  context.used(poolSummaries(summaries));
  warnOfCoverage(zones, counts, path, context);
  return summaries;
}

export const zonalStatistics = defineTool({
  name: "zonal_statistics",
  summary: "Count, mean, min, max, std and sum of a raster in each polygon or group of polygons.",
  details:
    "One row a zone, in file order. `zone` is the group's value, else the name field, else the feature's number from 1. `count` is valid pixels and `missing` the others; std divides by count. Zones may overlap. One with no valid pixel has count 0 and a `reason`.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    zones_path: zonesParam,
    group_by: groupByParam,
    band: bandParam,
    all_touched: allTouchedParam,
    sort_by: optional(
      choice("Rank the zones by this, highest first and empty ones last.", [
        "mean",
        "min",
        "max",
        "std",
        "sum",
        "count",
      ]),
    ),
    ...vectorParams,
  },
  async run(args, context) {
    const x = context.band(args.raster_path, { index: args.band - 1 });
    const zones = await openZones(args.zones_path, args.raster_path, args, context);
    const summaries = await summarizeBand(x, zones, args.zones_path, context);
    const rows = summaries.map((summary, zone) => ({
      ...zoneColumns(zones.names[zone], args.group_by),
      count: summary.count,
      mean: meanOf(summary),
      min: minOf(summary),
      max: maxOf(summary),
      std: deviationOf(summary, 0),
      sum: summary.count > 0 ? summary.sum : Number.NaN,
      missing: summary.total - summary.count,
      reason: summary.count === 0 ? emptyReason(zones, zone, summary.total) : undefined,
    }));
    const key = args.sort_by;
    if (key) rows.sort((a, b) => Math.sign(b.count) - Math.sign(a.count) || b[key] - a[key] || 0);
    return annotated(rows, { unit: x.meaning.unit, quantity: x.meaning.quantity });
  },
});
