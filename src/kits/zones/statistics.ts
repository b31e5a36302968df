import * as z from "zod";
import { present } from "../../core/errors.ts";
import { pixelsBehind } from "../../data/reduce/requests.ts";
import { measureSpace } from "../../data/reduce/space.ts";
import { emptyReason, placeZones, warnOfCoverage, Zones } from "../../data/zones.ts";
import type { Reduction } from "../../stats/statistics.ts";
import { boolean, choice, optional, raster, shaped } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { zoneColumns } from "../../vector/zones.ts";
import {
  allTouchedParam,
  bandParam,
  groupByParam,
  maskParam,
  vectorParams,
  weightsParam,
  zonesParam,
} from "../common/params.ts";

const COLUMNS = ["mean", "min", "max", "std", "sum"] as const;

export const zonalStatistics = defineTool({
  name: "zonal_statistics",
  summary: "Count, mean, min, max, std, sum, median and percentiles of a raster in each polygon or group of polygons.",
  details:
    "One row a zone, in file order. `zone` is the group's value, else the name field, else the feature's number from 1. `count` is valid pixels and `missing` the others; std is of the population. Zones may overlap. One with no valid pixel has count 0 and a `reason`.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    zones_path: zonesParam,
    group_by: groupByParam,
    band: bandParam,
    all_touched: allTouchedParam,
    sort_by: optional(
      choice("Rank the zones by this, highest first and empty ones last.", [...COLUMNS, "count", "median"]),
    ),
    median: boolean("Add the exact median.", { default: false }),
    percentiles: optional(
      shaped("Add these, from 0 to 100, as p10, p90 and so on.", () => z.array(z.number().min(0).max(100)).max(100)),
    ),
    weights: weightsParam,
    mask: maskParam,
    ...vectorParams,
  },
  async run(args, context) {
    const field = await context.field(args.raster_path, { index: args.band - 1, masked: args.mask });
    const zones = await Zones.open(args.zones_path, args, context);
    const placed = await placeZones(zones, args.raster_path, context);
    const columns = new Map<string, Reduction>(COLUMNS.map((statistic) => [statistic, { statistic }]));
    if (args.median || args.sort_by === "median") columns.set("median", { statistic: "median" });
    for (const percent of args.percentiles ?? []) columns.set(`p${percent}`, { statistic: "percentile", percent });
    const requests = [...columns.values()].map((reduction) => ({
      ...reduction,
      field,
      unweighted: args.weights === "none",
    }));
    const measured = await measureSpace(requests, { zones }, context);
    const counts = present(measured[0]);
    context.used(pixelsBehind(counts));
    warnOfCoverage(
      placed,
      counts.map(({ valid }) => valid),
      args.zones_path,
      context,
    );
    const rows = counts.map(({ valid, total }, zone) => ({
      ...zoneColumns(placed.names[zone], args.group_by),
      count: valid,
      ...(Object.fromEntries([...columns.keys()].map((name, at) => [name, measured[at]?.[zone]?.value])) as Record<
        (typeof COLUMNS)[number] | "median",
        number
      >),
      missing: total - valid,
      reason: valid === 0 ? emptyReason(placed, zone, total) : undefined,
    }));
    const key = args.sort_by;
    if (key) rows.sort((a, b) => Math.sign(b.count) - Math.sign(a.count) || b[key] - a[key] || 0);
    return annotated(rows, { unit: field.meaning.unit, quantity: field.meaning.quantity });
  },
});
