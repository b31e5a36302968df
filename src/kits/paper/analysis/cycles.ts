import { range } from "../../../core/collections.ts";
import { badArgument } from "../../../core/errors.ts";
import { LIMITS, requireWithin } from "../../../core/limits.ts";
import { plural } from "../../../core/text.ts";
import { analyse } from "../../../data/reduce/lists.ts";
import { isConstant, meanOf, summarizeValues } from "../../../stats/summary.ts";
import { fitLine } from "../../../stats/trend.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { boolean, integer, number, series } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { requireValues, valuesOf } from "../../common/values.ts";
import { followsOriginal, requireComplete, type Series, samplesOf, warnIfUneven } from "../common/series.ts";

const NOT_CYCLICAL = "Data is not cyclical";
const AVERAGE_FIRST = "Average the series by period first.";

/** The autocorrelation at lags 0 to `lags`, with missing values at the mean; NaN for a constant series. */
async function correlations(values: Series, lags: number, context: ToolContext): Promise<number[]> {
  requireWithin("laggedProducts", values.length * lags, "The number of values times lags", AVERAGE_FIRST);
  const mean = meanOf(summarizeValues(valuesOf(values)));
  const centred = Float64Array.from(values, (value) => (value ?? mean) - mean);
  const sums = await analyse(context, "laggedProducts", centred, lags);
  return sums.map((sum) => sum / (sums[0] as number));
}

export const decomposition = defineTool({
  name: "stl_decompose",
  summary: "Splits a series into {trend, seasonal, resid} by STL.",
  details:
    "Each part is as long as the series, keeps its dates, and they add up to it. The values must be evenly spaced, with none missing, and span two periods; with fewer than four, the robust fit is unstable. The smoothing spans are those of statsmodels.",
  source: "Cleveland, Cleveland, McRae and Terpenning (1990), Journal of Official Statistics 6.",
  params: {
    x: series("The values, in time order."),
    period: integer("Steps in one cycle, such as 12 for months.", { min: 2 }),
    robust: boolean("Give outliers less weight.", { default: true }),
  },
  async run({ x, period, robust }, context) {
    const values = requireComplete("x", x);
    if (values.length < context.choose({ standard: 2, earthbench: 1 }) * period)
      throw badArgument(`x holds ${plural(values.length, "value")}.`, `Give at least two periods: ${2 * period}.`);
    requireWithin("valuesTimesPeriod", values.length * period, "The number of values times the period", AVERAGE_FIRST);
    warnIfUneven("x", context);
    const { unit, labels } = context.originOf("x");
    return annotated(await analyse(context, "stl", values, period, robust), { unit, labels });
  },
});

export const autocorrelation = defineTool({
  name: "autocorrelation_function",
  summary: "The autocorrelation of a series at lags 0, 1, 2, ….",
  details:
    "cₖ/c₀, where cₖ sums the products of deviations from the mean k steps apart; a missing value adds nothing. It stops at the last lag that the series has. A constant series is an error.",
  unit: "1",
  params: {
    x: series("The values, evenly spaced in time."),
    nlags: integer("The last lag.", { default: 20, min: 0, max: LIMITS.listLength }),
  },
  async run({ x, nlags }, context) {
    const summary = summarizeValues(valuesOf(x));
    requireValues("x", summary.count, 1);
    warnIfUneven("x", context);
    // The original divides each sum by its own number of products.
    if (followsOriginal(x, context))
      return (await correlations(x, nlags, context)).map((r, lag) =>
        lag === 0 ? 1 : (r * x.length) / (x.length - lag),
      );
    if (isConstant(summary))
      throw badArgument("x is constant, so it has no autocorrelation.", "Give a series that varies.");
    return correlations(x, Math.min(nlags, x.length - 1), context);
  },
});

/** The lag of the highest autocorrelation above `floor` among the lags that `fits`. */
function strongestLag(r: readonly number[], floor: number, fits: (lag: number) => boolean): number | string {
  const candidates = range(r.length).filter((lag) => lag >= 2 && (r[lag] as number) > floor && fits(lag));
  return candidates.length > 0
    ? candidates.reduce((best, lag) => ((r[lag] as number) > (r[best] as number) ? lag : best))
    : NOT_CYCLICAL;
}

export const seasonality = defineTool({
  name: "detect_seasonality_acf",
  summary: `The period of a series' cycle in steps, or "${NOT_CYCLICAL}".`,
  details:
    "Removes the least-squares line, then takes the highest local peak of the autocorrelation at lags 2 to half the length. It needs six values. This is a rule of thumb, not a significance test.",
  params: {
    values: series("The values, evenly spaced in time."),
    min_acf: number("The autocorrelation that a peak must exceed.", { default: 0.3 }),
  },
  async run({ values, min_acf }, context) {
    const samples = samplesOf(values);
    if (samples.length < 6) return NOT_CYCLICAL;
    warnIfUneven("values", context);
    if (followsOriginal(values, context))
      return strongestLag(
        await correlations(values, Math.min(Math.floor(values.length / 3), 40), context),
        Math.max(min_acf, 0),
        () => true,
      );
    const { slope, intercept } = fitLine(samples);
    const residuals = values.map((value, at) => (value === null ? null : value - (slope * at + intercept)));
    const size = (list: Series): number => valuesOf(list).reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    if (size(residuals) <= 1e-9 * size(values)) return NOT_CYCLICAL;
    const r = await correlations(residuals, Math.floor(values.length / 2) + 1, context);
    return strongestLag(
      r,
      min_acf,
      (lag) => (r[lag - 1] as number) < (r[lag] as number) && (r[lag] as number) >= (r[lag + 1] ?? Number.NaN),
    );
  },
});
