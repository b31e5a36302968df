import { mapInOrder } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import type overTime from "../../data/over-time.kernel.ts";
import type { Statistic } from "../../data/over-time.kernel.ts";
import { byPeriod, PERIODS } from "../../data/periods.ts";
import type { Job } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { differenceOf } from "../../sensors/quantities.ts";
import type { OutputBand, ToolContext } from "../../toolbox/call/context.ts";
import type { Label } from "../../toolbox/declare/outcome.ts";
import { boolean, choice, optional, output, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { partPaths } from "../common/part-paths.ts";
import { sharedMeaning } from "../paper/common/selection.ts";
import { withInterim } from "./interim.ts";
import { layersOf, openStack, type Stack, type Step, selectionParams, stackParams, within } from "./stack.ts";

/** Five running totals, the date being read and two results. */
const RUNNING_PLANES = 8;

function statisticsJob({ on }: Stack, steps: readonly Step[], statistics: readonly Statistic[]): Job {
  const planes = statistics.includes("median") ? steps.length + 1 : RUNNING_PLANES;
  return { kernel: kernelNamed<typeof overTime>("over-time"), params: statistics, layers: layersOf(steps), on, planes };
}

/** What a statistic of the steps holds. A sum of temperatures is no temperature. */
export function meaningOfStatistic(steps: readonly Step[], statistic: Statistic): OutputBand {
  const meaning = sharedMeaning(steps.map(({ input }) => input));
  if (statistic === "count") return {};
  if (statistic === "std") return differenceOf(meaning);
  return statistic === "sum" ? { unit: meaning.unit } : meaning;
}

async function writeLabelled(
  context: ToolContext,
  file: string,
  job: Job,
  holds: OutputBand,
  date?: string,
): Promise<Label> {
  await context.write(file, job, { bands: [holds], date });
  return { file, date, valid: context.trace.written.at(-1)?.summaries[0]?.count };
}

export const temporalComposite = defineTool({
  name: "temporal_composite",
  summary:
    "Each pixel's median, mean or other statistic over a stack: in all, by year, season or month, or as a climatology.",
  details:
    "Writes one raster a period and returns their paths in order. Gaps are skipped, so a sum is of the valid dates only; std divides by n − 1. Seasons are DJF, MAM, JJA and SON, dated by their first month. calendar_month and calendar_season pool the years.",
  comparesDates: true,
  params: {
    ...stackParams,
    period: choice("What each output covers.", PERIODS, { default: "all" }),
    statistic: choice("Of each pixel's valid values.", ["median", "mean", "min", "max", "sum", "std", "count"], {
      default: "median",
    }),
    output_path: output("Where to write. For several periods, each one's name is added.", { suffix: "composite" }),
    ...selectionParams,
  },
  async run(args, anyProfile) {
    const context = anyProfile.asStandard();
    const stack = await openStack(args, context);
    const groups = byPeriod(within(stack.steps, args.start, args.end), args.period);
    const sizes = groups.map(({ steps }) => steps.length);
    const [fewest, most] = [Math.min(...sizes), Math.max(...sizes)];
    if (args.period !== "month" && fewest < 0.75 * most) {
      const thin = present(groups[sizes.indexOf(fewest)]).name;
      context.findings.warn(`The periods have ${fewest} (${thin}) to ${most} dates, so they may not compare fairly.`);
    }
    const parts = groups.map(({ name }) => ({ suffix: `${args.statistic}_${name}` }));
    const paths = partPaths(context, args.output_path, "composite", parts);
    const labels = await mapInOrder(groups, 1, ({ steps, date }, at) => {
      const job = statisticsJob(stack, steps, [args.statistic]);
      return writeLabelled(context, present(paths[at]), job, meaningOfStatistic(steps, args.statistic), date);
    });
    return annotated(paths, { labels });
  },
});

export const temporalAnomaly = defineTool({
  name: "temporal_anomaly",
  summary: "How far each date of a stack lies from the pixel's usual value for that time of year.",
  details:
    "Writes one raster for each date from start to end, and returns their paths in order. The usual value is the mean of the baseline's dates in the same calendar month or season; the baseline is by default the whole stack.",
  comparesDates: true,
  params: {
    ...stackParams,
    period: choice("Which dates count as alike.", ["calendar_month", "calendar_season", "all"], {
      default: "calendar_month",
    }),
    standardized: boolean("Divide by the baseline's standard deviation (n − 1), giving z-scores.", { default: false }),
    baseline_start: optional(text("The baseline's first date.")),
    baseline_end: optional(text("Its last.")),
    output_path: output("Where to write. For several dates, each date is added.", { suffix: "anomaly" }),
    ...selectionParams,
  },
  async run(args, anyProfile) {
    const context = anyProfile.asStandard();
    const stack = await openStack(args, context);
    const wanted = within(stack.steps, args.start, args.end);
    const baselines = byPeriod(within(stack.steps, args.baseline_start, args.baseline_end), args.period);
    const groups = byPeriod(wanted, args.period).map(({ name, steps }) => {
      const baseline = baselines.find((other) => other.name === name)?.steps ?? [];
      const span = args.period === "all" ? baseline : byPeriod(baseline, "year");
      const onlyItself = span.length < 2 && steps.some((step) => baseline.includes(step));
      if (baseline.length > 0 && !onlyItself) return { steps, baseline };
      const problem = `The baseline has no other year to compare ${steps[0]?.date} with.`;
      throw new EarthAgentError("no_data", problem, "Use a longer baseline, or a wider period such as all.");
    });
    const paths = partPaths(
      context,
      args.output_path,
      "anomaly",
      wanted.map(({ date }) => ({ suffix: `anomaly_${date}` })),
    );
    const holds: OutputBand = args.standardized ? { quantity: "z_score" } : meaningOfStatistic(wanted, "std");
    const formula = args.standardized ? "(x - mean) / spread" : "x - mean";
    const labels: Label[] = [];
    for (const { steps, baseline } of groups) {
      await withInterim(
        context,
        args.output_path,
        statisticsJob(stack, baseline, ["mean", "std"]),
        async (mean, spread) => {
          for (const step of steps) {
            const job = {
              inputs: { x: step.input, mean, ...(args.standardized && { spread }) },
              formula,
              on: stack.on,
            };
            const at = wanted.indexOf(step);
            labels[at] = await writeLabelled(context, present(paths[at]), job, holds, step.date);
          }
        },
      );
    }
    return annotated(paths, { labels });
  },
});
