import { mapInOrder } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import type { DatedStep } from "../../data/cube.ts";
import { formulaField } from "../../data/fields/field.ts";
import { onOneGrid } from "../../data/fields/regrid.ts";
import type { DatedField } from "../../data/reduce/time.ts";
import { composite } from "../../data/reduce/time.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { sharedMeasure } from "../../sensors/meaning.ts";
import type { Period } from "../../sensors/periods.ts";
import { byPeriod, PERIODS, timeOfYear } from "../../sensors/periods.ts";
import { differenceOf } from "../../sensors/quantities.ts";
import type { Reduction } from "../../stats/statistics.ts";
import { STATISTIC_NAMES } from "../../stats/statistics.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Label } from "../../toolbox/declare/outcome.ts";
import { boolean, choice, optional, output, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { partPaths } from "../common/part-paths.ts";
import {
  fieldsOf,
  openStack,
  percentileParam,
  reductionOf,
  selectionParams,
  stackParams,
  within,
} from "../common/stack.ts";
import { writeFields } from "../common/write-fields.ts";
import { withInterim } from "./interim.ts";

/** Every output of a call has one grid, which covers the dates that the call uses. */
async function onSharedGrid(steps: readonly DatedStep[], context: ToolContext): Promise<DatedField[]> {
  const opened = await fieldsOf(steps, context);
  const fields = await onOneGrid(
    opened.map(({ field }) => field),
    context,
  );
  return opened.map(({ time }, at) => ({ time, field: present(fields[at]) }));
}

export const temporalComposite = defineTool({
  name: "temporal_composite",
  summary:
    "Each pixel's median, mean or other statistic over a stack: in all, by year, season, month or day, or as a climatology.",
  details:
    "Writes one raster a period, on the finest grid over all the selected dates' footprints, and returns their paths in order. Gaps are skipped, so a sum is of the valid dates only; std divides by n − 1. Seasons are DJF, MAM, JJA and SON, dated by their first month. calendar_month and calendar_season pool the years.",
  comparesDates: true,
  standardOnly: true,
  params: {
    ...stackParams,
    period: choice("What each output covers.", PERIODS, { default: "all" }),
    statistic: choice("Of each pixel's valid values.", STATISTIC_NAMES, { default: "median" }),
    percentile: percentileParam,
    output_path: output("Where to write. For several periods, each one's name is added.", { suffix: "composite" }),
    ...selectionParams,
  },
  async run(args, context) {
    const reduction = { ...reductionOf(args), ddof: 1 };
    const groups = byPeriod(
      await onSharedGrid(within(await openStack(args, context), args.start, args.end), context),
      args.period,
    );
    const sizes = groups.map(({ steps }) => steps.length);
    const [fewest, most] = [Math.min(...sizes), Math.max(...sizes)];
    if (args.period !== "month" && args.period !== "day" && fewest < 0.75 * most) {
      const thin = present(groups[sizes.indexOf(fewest)]).name;
      context.findings.warn(`The periods have ${fewest} (${thin}) to ${most} dates, so they may not compare fairly.`);
    }
    const parts = groups.map(({ name }) => ({ suffix: `${args.statistic}_${name}` }));
    const paths = partPaths(context, args.output_path, "composite", parts);
    const labels = await mapInOrder(groups, 1, async ({ steps, time }, at) =>
      writeFields(present(paths[at]), [await composite(steps, reduction, context)], context, {
        date: time?.date,
        masks: true,
      }),
    );
    return annotated(paths, { labels });
  },
});

/** Within a month, a season moves on by as much as an anomaly, so composites are compared with their own day. */
function alikePeriod(given: Period, steps: readonly DatedStep[], context: ToolContext): Period {
  const own = timeOfYear(steps.map(({ time }) => time));
  if (given !== "calendar_month" || (own !== "day_of_year" && own !== "calendar_day")) return given;
  if (context.wasGiven("period")) {
    context.findings.warn(
      "The dates are composites that recur each year, and a month mixes early and late ones. Leave period out to compare each with its own day.",
    );
    return given;
  }
  context.findings.note(
    "The dates are composites that recur each year, so each was compared with the same day of other years.",
  );
  return own;
}

export const temporalAnomaly = defineTool({
  name: "temporal_anomaly",
  summary: "How far each date of a stack lies from the pixel's usual value for that time of year.",
  details:
    "Writes one raster for each date from start to end, and returns their paths in order. The usual value is the mean of the baseline's dates in the same calendar month or season, or for 8- and 16-day composites on the same day of the year; the baseline is by default the whole stack.",
  comparesDates: true,
  standardOnly: true,
  params: {
    ...stackParams,
    period: choice(
      "Which dates count as alike. Left out, composites go by their own day.",
      ["calendar_month", "calendar_season", "all", "day_of_year"],
      {
        default: "calendar_month",
      },
    ),
    standardized: boolean("Divide by the baseline's standard deviation (n − 1), giving z-scores.", { default: false }),
    baseline_start: optional(text("The baseline's first date.")),
    baseline_end: optional(text("Its last.")),
    output_path: output("Where to write. For several dates, each date is added.", { suffix: "anomaly" }),
    ...selectionParams,
  },
  async run(args, context) {
    const all = await openStack(args, context);
    const chosen = within(all, args.start, args.end);
    const usual = within(all, args.baseline_start, args.baseline_end);
    const used = all.filter((step) => chosen.includes(step) || usual.includes(step));
    const fields = await onSharedGrid(used, context);
    const [wanted = [], candidates = []] = [chosen, usual].map((steps) =>
      steps.map((step) => present(fields[used.indexOf(step)])),
    );
    const period = alikePeriod(args.period, used, context);
    const baselines = byPeriod(candidates, period);
    const groups = byPeriod(wanted, period).map(({ name, steps }) => {
      const baseline = baselines.find((other) => other.name === name)?.steps ?? [];
      const span = period === "all" ? baseline : byPeriod(baseline, "year");
      const onlyItself = span.length < 2 && steps.some((step) => baseline.includes(step));
      if (baseline.length > 0 && !onlyItself) return { steps, baseline };
      const problem = `The baseline has no other year to compare ${steps[0]?.time.date} with.`;
      throw new EarthAgentError("no_data", problem, "Use a longer baseline, or a wider period such as all.");
    });
    const paths = partPaths(
      context,
      args.output_path,
      "anomaly",
      wanted.map(({ time }) => ({ suffix: `anomaly_${time.date}` })),
    );
    const measure: Measure = args.standardized
      ? { quantity: "z_score" }
      : differenceOf(sharedMeasure(wanted.map(({ field }) => field.meaning)));
    const labels: Label[] = [];
    for (const { steps, baseline } of groups) {
      const reductions: Reduction[] = args.standardized
        ? [{ statistic: "mean" }, { statistic: "std", ddof: 1 }]
        : [{ statistic: "mean" }];
      const normals = await mapInOrder(reductions, 1, (reduction) => composite(baseline, reduction, context, true));
      await withInterim(normals, args.output_path, context, async ([mean, spread = 1]) => {
        for (const step of steps) {
          const anomaly = formulaField("(x - mean) / spread", { x: step.field, mean: present(mean), spread }, measure);
          const at = wanted.indexOf(step);
          labels[at] = await writeFields(present(paths[at]), [anomaly], context, { date: step.time.date, masks: true });
        }
      });
    }
    return annotated(paths, { labels });
  },
});
