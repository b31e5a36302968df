import { badArgument } from "../../../core/errors.ts";
import { requireWithin } from "../../../core/limits.ts";
import { analyse } from "../../../data/reduce/lists.ts";
import { slopeInterval } from "../../../stats/intervals.ts";
import { fitLine, pairwiseSlopes, type Sample } from "../../../stats/trend.ts";
import { boolean, optional, series } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { requireValues, valuesOf } from "../../common/values.ts";
import { followsOriginal, samplesOf, warnIfUneven } from "../common/series.ts";

const SIGNIFICANCE = 0.05;
const USE_TRUE_DATES = 'For a slope per year, call compute_linear_trend with x set to "$ID.years".';

function requirePairable(count: number): void {
  requireValues("x", count, 2);
  requireWithin("pairwiseValues", count, "The number of values", "Average the series by period first.");
}

export const linearTrend = defineTool({
  name: "compute_linear_trend",
  summary: "The least-squares line through a series: [slope, intercept].",
  details:
    'The slope is per unit of x, and x is 0, 1, 2, … by default. For a slope per year of a dated result, give x as "$ID.years". Missing values are skipped. The slope comes with a 95% interval that allows for serial correlation.',
  params: { y: series("The values."), x: optional(series("Their positions.")) },
  run({ y, x }, context) {
    if (x && x.length !== y.length)
      throw badArgument(
        `y has ${y.length} values, but x has ${x.length}.`,
        "Give lists of one length, or leave x out.",
      );
    if (!x) warnIfUneven("y", context, USE_TRUE_DATES);
    const samples = samplesOf(y).flatMap(([index, value]): Sample[] =>
      x?.[index] === null ? [] : [[x?.[index] ?? index, value]],
    );
    requireValues("y", samples.length, 1);
    const [[first]] = samples as [Sample];
    if (samples.every(([position]) => position === first)) {
      if (!followsOriginal([...y, ...(x ?? [])], context))
        throw badArgument("The values lie at fewer than two distinct x.", "A line needs two.");
      // The original's solver returns the shortest of the many solutions.
      const mean = samples.reduce((sum, [, value]) => sum + value, 0) / samples.length;
      return [first * mean, mean].map((part) => part / (first * first + 1));
    }
    const { slope, intercept } = fitLine(samples);
    const [unit, per] = [context.originOf("y").unit, x ? context.originOf("x").unit : "step"];
    const inOrder = samples.toSorted((a, b) => a[0] - b[0]);
    const intervals = context.profile === "standard" ? [slopeInterval(inOrder)] : undefined;
    return annotated([slope, intercept], { unit: unit && per && `${unit}/${per}`, intervals });
  },
});

export const mannKendallTest = defineTool({
  name: "mann_kendall_test",
  summary: "Whether a series has a monotonic trend: [trend, p, z, tau].",
  details:
    'trend is "increasing" or "decreasing" where the two-sided p is below 0.05, else "no trend". The variance allows for ties; tau does not. The test assumes independent values, so seasons and autocorrelation mislead it.',
  source: "Mann (1945), Econometrica 13; Kendall (1975), Rank Correlation Methods.",
  params: { x: series("The values, in time order.") },
  async run({ x }, context) {
    const values = valuesOf(x);
    requirePairable(values.length);
    const { p, z, tau } = await analyse(context, "mannKendall", values);
    return [p < SIGNIFICANCE ? (z > 0 ? "increasing" : "decreasing") : "no trend", p, z, tau] as const;
  },
});

export const sensSlope = defineTool({
  name: "sens_slope",
  summary: "Sen's robust slope of a series, per step: [median slope, all slopes].",
  details:
    "The median of the slopes between all pairs of values, taken as evenly spaced. The second item is empty unless include_slopes is true. The slope comes with a 95% interval that allows for serial correlation.",
  source: "Sen (1968), Journal of the American Statistical Association 63.",
  params: {
    x: series("The values, in time order."),
    include_slopes: optional(boolean("Also return all n(n−1)/2 slopes. By default only under the earthbench profile.")),
  },
  async run({ x, include_slopes }, context) {
    const samples = samplesOf(x);
    requirePairable(samples.length);
    warnIfUneven("x", context, USE_TRUE_DATES);
    const listed = include_slopes ?? followsOriginal(x, context);
    const pairs = (samples.length * (samples.length - 1)) / 2;
    if (listed) requireWithin("listLength", pairs, "The number of slopes", "Set include_slopes to false.");
    const slope = await analyse(context, "senSlope", samples);
    const { unit } = context.originOf("x");
    const intervals = context.profile === "standard" ? [await analyse(context, "senInterval", samples)] : undefined;
    return annotated([slope, listed ? pairwiseSlopes(samples) : []], { unit: unit && `${unit}/step`, intervals });
  },
});
