import { mapInOrder, unique } from "../../core/collections.ts";
import { badArgument, present } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import { ownerOf } from "../../data/fields/extents.ts";
import type { Measured } from "../../data/reduce/requests.ts";
import { pixelsBehind } from "../../data/reduce/requests.ts";
import { measureSpace } from "../../data/reduce/space.ts";
import type { DatedField } from "../../data/reduce/time.ts";
import { placeZones, Zones } from "../../data/zones.ts";
import { measureOfStatistic, sharedMeasure } from "../../sensors/meaning.ts";
import { STATISTIC_NAMES } from "../../stats/statistics.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { type Arguments, boolean, choice, optional, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { zoneColumns } from "../../vector/zones.ts";
import { allTouchedParam, vectorParams, weightsParam, zonesParam } from "../common/params.ts";
import {
  fieldsOf,
  openStack,
  percentileParam,
  reductionOf,
  selectionParams,
  stackParams,
  within,
} from "../common/stack.ts";

const areaParams = {
  zones_path: optional({
    ...zonesParam,
    description: `The area; by default the whole image. ${zonesParam.description}`,
  }),
  group_by: optional(text("A field. Features that share its value form one zone, and each zone gets a series.")),
  zone: optional(text("Only this zone, by its name as zonal_statistics gives it.")),
  each_zone: boolean("Without group_by: a series for each feature, rather than for all together.", { default: false }),
  all_touched: allTouchedParam,
  ...vectorParams,
};

type Area = Arguments<typeof areaParams>;

const givesEachZone = ({ zone, group_by, each_zone }: Area): boolean =>
  zone === undefined && (each_zone || group_by !== undefined);

async function zonesOfArea(area: Area, context: ToolContext): Promise<Zones | undefined> {
  const { zones_path: path, zone } = area;
  if (!path && (zone !== undefined || givesEachZone(area)))
    throw badArgument("zone and group_by choose among the zones of a file.", "Give zones_path too.");
  if (!path) return undefined;
  const all = await Zones.open(path, area, context);
  const chosen = all.only(({ name }) => zone === undefined || String(name) === zone);
  if (chosen.members.length === 0)
    throw badArgument(
      `${path} has no zone ${quote(zone)}.`,
      `Check group_by. Its zones are ${listSome(unique(all.names.map(String)), 20)}.`,
    );
  return givesEachZone(area) ? chosen : chosen.merged();
}

async function warnOfReach(
  zones: Zones,
  steps: readonly DatedField[],
  measured: readonly Measured[][],
  context: ToolContext,
): Promise<void> {
  const file = zones.layer.path;
  if (measured.flat().every(({ total }) => total === 0)) {
    await placeZones(zones, ownerOf(present(steps[0]).field), context);
    const problem = "the area is outside the raster, or covers no pixel centre; for a small one, try all_touched.";
    return context.findings.warn(problem, { file, caution: "no_data" });
  }
  const empty = zones.names.filter((_, zone) => measured.every((ofDate) => ofDate[zone]?.total === 0));
  if (empty.length > 0)
    context.findings.warn(
      `these zones hold no pixel's centre on any date: ${listSome(empty.map((name) => quote(name, 40)))}.`,
      { file },
    );
  const placed = await mapInOrder(steps, 1, ({ field }) => zones.on(ownerOf(field), context));
  if (placed.some(({ partial }) => partial.includes(true)))
    context.findings.warn("the area reaches beyond the raster, and only the part on it counts.", { file });
}

export const timeSeries = defineTool({
  name: "time_series",
  summary:
    "One number for each date of a stack: the mean or another statistic of an area, each zone or the whole image.",
  details:
    "In order of date and labelled with the dates and their valid shares, ready for the tools that take a series. With group_by, rows of date, zone and value. Each date is read on its own grid. A date with no valid pixel is null. std is of the population.",
  comparesDates: true,
  standardOnly: true,
  params: {
    ...stackParams,
    statistic: choice("Of the valid pixels.", STATISTIC_NAMES, { default: "mean" }),
    percentile: percentileParam,
    ...areaParams,
    weights: weightsParam,
    ...selectionParams,
  },
  async run(args, context) {
    const reduction = { ...reductionOf(args), unweighted: args.weights === "none" };
    const steps = await fieldsOf(within(await openStack(args, context), args.start, args.end), context);
    const zones = await zonesOfArea(args, context);
    const measured = await measureSpace(
      steps.map(({ field }) => ({ ...reduction, field })),
      { zones },
      context,
    );
    if (zones) await warnOfReach(zones, steps, measured, context);
    context.used(pixelsBehind(measured.flat()));
    const names = givesEachZone(args) ? zones?.names : undefined;
    const cells = steps.flatMap(({ time: { date }, field }, at) =>
      present(measured[at]).map(({ value, valid, total }, zone) => ({
        value,
        label: { file: present(field.files[0]), date, zone: names?.[zone], valid, share: valid / total || 0 },
      })),
    );
    const values = cells.map(({ value, label: { date, zone } }) =>
      names ? { date, ...zoneColumns(zone, args.group_by), value } : value,
    );
    const { unit, quantity } = measureOfStatistic(
      sharedMeasure(steps.map(({ field }) => field.meaning)),
      args.statistic,
    );
    return annotated(values, { unit, quantity, labels: cells.map(({ label }) => label) });
  },
});
