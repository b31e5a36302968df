import { groupBy } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { brief, plural } from "../../core/text.ts";
import { periodOf } from "../../data/periods.ts";
import type trendKernel from "../../data/pixel-trend.kernel.ts";
import type { Moment } from "../../data/pixel-trend.kernel.ts";
import type { Input } from "../../engine/input.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { decimalYear } from "../../sensors/dates.ts";
import type { OutputBand, ToolContext } from "../../toolbox/call/context.ts";
import { boolean, integer, number, optional, output } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { sharedMeaning } from "../paper/common/selection.ts";
import { withInterim } from "./interim.ts";
import { layersOf, openStack, type Step, selectionParams, stackParams, within } from "./stack.ts";

/** The plain test has one season of dates. The seasonal one has a season for each month, with one value a year. */
function seasonsOf(steps: readonly Step[], seasonal: boolean): Moment[][] {
  const seasons = groupBy(steps.entries(), ([, { date }]) => periodOf(date, seasonal ? "calendar_month" : "all").name);
  return [...seasons.values()].map((members) =>
    [...groupBy(members, ([, { date }]) => decimalYear(seasonal ? date.slice(0, 4) : date))]
      .map(([year, same]) => ({ year, planes: same.map(([at]) => at) }))
      .sort((a, b) => a.year - b.year),
  );
}

/**
 * Benjamini and Hochberg's threshold: the largest t with t = rate × (the share of p-values up to t). Each pass lowers
 * t towards it, so no p-value is held in memory.
 */
async function discoveryThreshold(p: Input, rate: number, context: ToolContext): Promise<number> {
  for (let threshold = rate; ; ) {
    const [passed] = await context.engine.summarize({
      inputs: { p },
      formula: "p <= threshold",
      constants: { threshold },
    });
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

export const pixelTrend = defineTool({
  name: "pixel_trend",
  summary: "Each pixel's trend over a stack of dates: Sen's slope per year and the Mann-Kendall p-value.",
  details:
    "Band 1 is the median slope between all pairs of dates, per year of 365.25 days. Band 2 is the two-sided p-value, by the normal approximation with corrections for ties and continuity. Gaps are skipped, and images of one date are averaged. The test takes the values to be independent, so use seasonal, or yearly composites, for data with seasons.",
  source:
    "Sen (1968), JASA 63; Hirsch, Slack and Smith (1982), Water Resources Research 18; Benjamini and Hochberg (1995), JRSS B 57.",
  comparesDates: true,
  params: {
    ...stackParams,
    output_path: output("Where to write.", { suffix: "trend" }),
    seasonal: boolean("Compare each month's mean only with the same month of other years.", { default: false }),
    false_discovery_rate: optional(
      number("Adds band 3: 1 where the trend is significant with this rate, such as 0.05, else 0.", { min: 0, max: 1 }),
    ),
    min_dates: integer("A pixel with fewer valid dates gets no trend.", { default: 3, min: 2 }),
    ...selectionParams,
  },
  async run(args, anyProfile) {
    const context = anyProfile.asStandard();
    const { output_path: path, false_discovery_rate: rate, min_dates: fewestValues } = args;
    const stack = await openStack(args, context);
    const steps = within(stack.steps, args.start, args.end);
    const seasons = seasonsOf(steps, args.seasonal).filter((moments) => moments.length > 1);
    const usable = seasons.flat().length;
    if (usable < fewestValues) {
      const found = args.seasonal ? `${plural(usable, "month")} that recur in another year` : "too few dates";
      throw new EarthAgentError("no_data", `The stack has ${found}.`, `A trend needs at least ${fewestValues}.`);
    }
    requireWithin("pairwiseValues", usable, "The number of dates", "Make monthly or yearly composites first.");
    if (decimalYear(present(steps.at(-1)).date) - decimalYear(present(steps[0]).date) < 1)
      context.findings.warn("The dates span less than a year, so the slope shows the seasons more than a trend.");
    const job = {
      kernel: kernelNamed<typeof trendKernel>("pixel-trend"),
      params: { seasons, fewestValues },
      layers: layersOf(steps),
      on: stack.on,
      planes: steps.length + seasons.flat().filter(({ planes }) => planes.length > 1).length + 2,
    };
    const { unit = "1" } = sharedMeaning(steps.map(({ input }) => input));
    const bands: OutputBand[] = [
      { quantity: "trend", unit: unit === "1" ? "per year" : `${unit} per year`, description: "Sen's slope" },
      { quantity: "p_value", description: "Mann-Kendall p-value" },
    ];
    if (rate === undefined) return context.write(path, job, { bands });
    return withInterim(context, path, job, async (slope, p) => {
      const constants = { threshold: await discoveryThreshold(p, rate, context) };
      const tested = { inputs: { slope, p }, formula: "slope, p, p <= threshold", constants };
      return context.write(path, tested, { bands: [...bands, { quantity: "mask", description: "significant" }] });
    });
  },
});
