import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { brief, plural } from "../../core/text.ts";
import type { Field } from "../../data/fields/field.ts";
import { formulaField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { type DatedField, seasonsOf, senTrend } from "../../data/reduce/time.ts";
import { seriesFields, timelineOf } from "../../data/series/job.ts";
import { decimalYear, yearsAt } from "../../sensors/dates.ts";
import type { OutputBand, ToolContext } from "../../toolbox/declare/context.ts";
import { boolean, integer, number, optional, output } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { fieldsOf, openStack, selectionParams, stackParams, within } from "../common/stack.ts";
import { withInterim } from "./interim.ts";

const significant = (p: Field, threshold: number): Field => formulaField("p <= threshold", { p, threshold });

/**
 * Benjamini and Hochberg's threshold: the largest t with t = rate × (the share of p-values up to t). Each pass lowers
 * t towards it, so no p-value is held in memory.
 */
async function discoveryThreshold(p: Field, rate: number, context: ToolContext): Promise<number> {
  for (let threshold = rate; ; ) {
    const [passed] = await context.engine.summarize(jobOf([significant(p, threshold)]));
    const { sum, count } = present(passed);
    const lower = (rate * sum) / count;
    if (!(lower < threshold)) {
      context.findings.note(
        `${sum} of ${plural(count, "pixel")} are significant, with p up to ${brief(threshold, 3)}.`,
      );
      return threshold;
    }
    threshold = lower;
  }
}

function boundsOf(
  steps: readonly DatedField[],
  { seasonal, min_dates: fewest }: { seasonal: boolean; min_dates: number },
  { meaning: measure }: Field,
  context: ToolContext,
): Promise<Field[]> {
  if (seasonal)
    throw badArgument(
      "The seasonal slope has no interval.",
      "Take the trend of anomalies instead, as in ndvi.anomaly().",
    );
  const { times, groups } = timelineOf({ times: steps.map(({ time }) => time), measure }, "An interval", 3);
  const job = {
    analysis: { name: "slopeBounds", years: times.map(({ start }) => yearsAt(start)), fewest },
    groups,
    outputs: ["low", "high"].map((description) => ({ description, measure })),
    needs: `${fewest} valid dates`,
  } as const;
  return seriesFields(
    job,
    steps.map(({ field }) => field),
    context,
  );
}

export const pixelTrend = defineTool({
  name: "pixel_trend",
  summary: "Each pixel's trend over a stack of dates: Sen's slope per year and the Mann-Kendall p-value.",
  details:
    "Band 1 is the median slope between all pairs of dates, per year of 365.25 days. Band 2 is the two-sided p-value, by the normal approximation with corrections for ties and continuity. Gaps are skipped, and images of one date are averaged. The test takes the values to be independent, so use seasonal, or yearly composites, for data with seasons.",
  source:
    "Sen (1968), JASA 63; Hirsch, Slack and Smith (1982), Water Resources Research 18; Benjamini and Hochberg (1995), JRSS B 57.",
  comparesDates: true,
  standardOnly: true,
  params: {
    ...stackParams,
    output_path: output("Where to write.", { suffix: "trend" }),
    seasonal: boolean("Compare each month's mean only with the same month of other years.", { default: false }),
    false_discovery_rate: optional(
      number("Adds band 3: 1 where the trend is significant with this rate, such as 0.05, else 0.", { min: 0, max: 1 }),
    ),
    interval: boolean("Adds two last bands: the slope's 95% interval, allowing for serial correlation. It is slow.", {
      default: false,
    }),
    min_dates: integer("A pixel with fewer valid dates gets no trend.", { default: 3, min: 2 }),
    ...selectionParams,
  },
  async run(args, context) {
    const { output_path: path, false_discovery_rate: rate, min_dates: fewestValues } = args;
    const steps = await fieldsOf(within(await openStack(args, context), args.start, args.end), context);
    const usable = seasonsOf(
      steps.map(({ time }) => time),
      args.seasonal,
    ).flat().length;
    if (usable < fewestValues) {
      const found = args.seasonal ? `${plural(usable, "month")} that recur in another year` : "too few dates";
      throw new EarthAgentError("no_data", `The stack has ${found}.`, `A trend needs at least ${fewestValues}.`);
    }
    if (decimalYear(present(steps.at(-1)).time.date) - decimalYear(present(steps[0]).time.date) < 1)
      context.findings.warn("The dates span less than a year, so the slope shows the seasons more than a trend.");
    const fields = await senTrend(steps, { seasonal: args.seasonal, fewestValues }, context);
    const bands = ["Sen's slope", "Mann-Kendall p-value"].map(
      (description, at): OutputBand => ({ ...fields[at]?.meaning, description }),
    );
    const bounds = args.interval ? await boundsOf(steps, args, present(fields[0]), context) : [];
    const ends = bounds.map(({ meaning }, at) => ({ ...meaning, description: `${at ? "upper" : "lower"} 95% bound` }));
    if (rate === undefined) return context.write(path, jobOf([...fields, ...bounds]), { bands: [...bands, ...ends] });
    return withInterim(fields, path, context, async (kept) => {
      const p = present(kept[1]);
      const job = jobOf([...kept, significant(p, await discoveryThreshold(p, rate, context)), ...bounds]);
      return context.write(path, job, { bands: [...bands, { quantity: "mask", description: "significant" }, ...ends] });
    });
  },
});
