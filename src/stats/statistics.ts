import { selectMedian } from "./select.ts";
import { deviationOf, kurtosisOf, maxOf, meanOf, minOf, type Summary, skewnessOf, summarizeValues } from "./summary.ts";

export interface Statistic {
  readonly noun: string;
  /** The least that it can be computed from: counts, sums and extremes; the variance too; all moments; the values. */
  readonly needs: "sums" | "variance" | "moments" | "order";
  /** What it is, of values that are levels such as temperatures. */
  readonly gives: "level" | "spread" | "total" | "count" | "ratio";
  /** Over space, each pixel counts by its ground area. */
  readonly weighs?: boolean;
  readonly of?: (summary: Summary, ddof: number) => number;
}

const TABLE = {
  mean: { noun: "mean", needs: "sums", gives: "level", weighs: true, of: meanOf },
  median: { noun: "median", needs: "order", gives: "level" },
  min: { noun: "minimum", needs: "sums", gives: "level", of: minOf },
  max: { noun: "maximum", needs: "sums", gives: "level", of: maxOf },
  sum: { noun: "sum", needs: "sums", gives: "total", of: ({ count, sum }) => (count > 0 ? sum : Number.NaN) },
  std: { noun: "standard deviation", needs: "variance", gives: "spread", weighs: true, of: deviationOf },
  count: { noun: "number of valid values", needs: "sums", gives: "count", of: ({ count }) => count },
  skewness: { noun: "skewness", needs: "moments", gives: "ratio", of: skewnessOf },
  kurtosis: { noun: "excess kurtosis", needs: "moments", gives: "ratio", of: (summary) => kurtosisOf(summary) - 3 },
  percentile: { noun: "percentile", needs: "order", gives: "level" },
} satisfies Record<string, Statistic>;

export type StatisticName = keyof typeof TABLE;

/** Every statistic that space, time or zones can be reduced by. */
export const STATISTICS: Readonly<Record<StatisticName, Statistic>> = TABLE;
export const STATISTIC_NAMES = Object.keys(TABLE) as StatisticName[];

export interface Reduction {
  readonly statistic: StatisticName;
  /** For a percentile: from 0 to 100. */
  readonly percent?: number;
  /** For a standard deviation: 1 divides by n − 1. */
  readonly ddof?: number;
}

export function fromSummary(summary: Summary, { statistic, ddof = 0 }: Reduction): number {
  return STATISTICS[statistic].of?.(summary, ddof) ?? Number.NaN;
}

/** A statistic of the first `count` values, of which none is NaN. It may reorder them. */
export function fromValues(values: Float64Array, count: number, reduction: Reduction): number {
  const { statistic, percent = 50 } = reduction;
  if (STATISTICS[statistic].needs !== "order")
    return fromSummary(summarizeValues([...values.subarray(0, count)]), reduction);
  if (percent === 50 || count === 0) return selectMedian(values, count);
  const sorted = values.subarray(0, count).sort();
  const rank = ((count - 1) * percent) / 100;
  const low = sorted[Math.floor(rank)] as number;
  return low + ((sorted[Math.ceil(rank)] as number) - low) * (rank % 1);
}
