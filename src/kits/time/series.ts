import { unique } from "../../core/collections.ts";
import { badArgument, present } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import type zonal from "../../data/zonal.kernel.ts";
import { allTouchedParam, groupByParam, openZones, vectorParams, zonesParam } from "../../data/zones.ts";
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
import type { ToolContext } from "../../toolbox/call/context.ts";
import { type Arguments, choice, optional, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { mergeShapes } from "../../vector/geometry.ts";
import { packZones } from "../../vector/rasterize.ts";
import { meaningOfStatistic } from "./composites.ts";
import { layersOf, openStack, type Stack, selectionParams, stackParams, within } from "./stack.ts";

const STATISTICS = {
  mean: meanOf,
  min: minOf,
  max: maxOf,
  std: (summary: Summary): number => deviationOf(summary, 0),
  sum: ({ count, sum }: Summary): number => (count > 0 ? sum : Number.NaN),
  count: ({ count }: Summary): number => count,
};

const areaParams = {
  zones_path: optional({
    ...zonesParam,
    description: `The area; by default the whole image. ${zonesParam.description}`,
  }),
  group_by: groupByParam,
  zone: optional(text("One zone's name, as zonal_statistics gives it; by default all zones together.")),
  all_touched: allTouchedParam,
  ...vectorParams,
};

async function summarizeArea(
  { steps, on }: Stack,
  path: string,
  area: Arguments<typeof areaParams>,
  context: ToolContext,
): Promise<Summary[]> {
  const zones = await openZones(path, on, area, context);
  const names = zones.names.map(String);
  const isChosen = (_: unknown, at: number): boolean => area.zone === undefined || names[at] === area.zone;
  const shapes = zones.shapes.filter(isChosen);
  if (shapes.length === 0)
    throw badArgument(
      `${path} has no zone ${quote(area.zone)}.`,
      `Check group_by. Its zones are ${listSome(unique(names), 20)}.`,
    );
  let totals = steps.map(() => EMPTY_SUMMARY);
  const params = packZones([mergeShapes(shapes)], area.all_touched);
  const job = { kernel: kernelNamed<typeof zonal>("zonal"), params, layers: layersOf(steps), on, planes: 1 };
  await context.engine.gather(job, (found) => {
    for (const [, summaries] of found)
      totals = summaries.map((summary, at) => mergeSummaries(present(totals[at]), summary));
  });
  if (totals[0]?.total === 0) {
    const problem = "the area is outside the raster, or covers no pixel centre; for a small one, try all_touched.";
    context.findings.warn(problem, { file: path, caution: "no_data" });
  } else if (zones.partial.filter(isChosen).includes(true) || zones.reasons.filter(isChosen).some(Boolean))
    context.findings.warn("the area reaches beyond the raster, and only the part on it counts.", { file: path });
  return totals;
}

export const timeSeries = defineTool({
  name: "time_series",
  summary: "One number for each date of a stack: the mean or another statistic of an area or the whole image.",
  details:
    "In order of date and labelled with the dates, ready for the tools that take a series. A date with no valid pixel is null. Pixels count equally; std divides by their number.",
  comparesDates: true,
  params: {
    ...stackParams,
    statistic: choice("Of the valid pixels.", ["mean", "min", "max", "std", "sum", "count"], { default: "mean" }),
    ...areaParams,
    ...selectionParams,
  },
  async run(args, anyProfile) {
    const context = anyProfile.asStandard();
    const { on, steps: all } = await openStack(args, context);
    const steps = within(all, args.start, args.end);
    if (!args.zones_path && (args.zone ?? args.group_by) !== undefined)
      throw badArgument("zone and group_by choose among the zones of a file.", "Give zones_path too.");
    const summaries = args.zones_path
      ? await summarizeArea({ steps, on }, args.zones_path, args, context)
      : (
          await context.engine.each(layersOf(steps), (layer) =>
            context.engine.summarize({ ...layer, on }, args.statistic === "std"),
          )
        ).flat();
    context.used(poolSummaries(summaries));
    const labels = steps.map(({ date, input }, at) => ({ file: input.raster.path, date, valid: summaries[at]?.count }));
    const { unit, quantity } = meaningOfStatistic(steps, args.statistic);
    return annotated(summaries.map(STATISTICS[args.statistic]), { unit, quantity, labels });
  },
});
