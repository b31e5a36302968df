import { badArgument, present } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { sharedMeasure } from "../../sensors/meaning.ts";
import type { AnalysisPlan } from "../../stats/series/analyses.ts";
import { TREND_DAYS } from "../../stats/series/needs.ts";
import { median } from "../../stats/trend.ts";
import type { Series, SeriesJob } from "./job.ts";
import { timelineOf } from "./job.ts";

export const SMOOTHERS = ["whittaker", "savitzky_golay", "harmonic"] as const;
export const SMOOTHING = { method: "whittaker", smoothing: 10, window: 7, order: 2, harmonics: 2 } as const;
/** Beyond these, the fits lose their precision. */
export const SMOOTHING_LIMITS = { smoothing: 1e9, window: 1001, order: 10, harmonics: 12 } as const;

export interface Smoothing {
  readonly method: (typeof SMOOTHERS)[number];
  readonly smoothing: number;
  readonly window: number;
  readonly order: number;
  readonly harmonics: number;
}

function analysisOf(days: readonly number[], options: Smoothing, findings: Findings): [AnalysisPlan, fewest: number] {
  const { method, smoothing, window, order, harmonics } = options;
  if (method === "whittaker") return [{ name: "whittaker", days, smoothing }, 3];
  if (method === "harmonic") {
    const hasTrend = present(days.at(-1)) - present(days[0]) >= TREND_DAYS;
    return [{ name: "harmonic", days, harmonics, hasTrend }, 2 * (1 + 2 * harmonics + Number(hasTrend))];
  }
  if (window % 2 !== 1 || order >= window)
    throw badArgument(`A window of ${window} does not fit order ${order}.`, "Give an odd window above the order.");
  const gaps = days.slice(1).map((day, at) => day - present(days[at]));
  const usual = median(gaps);
  if (gaps.some((gap) => Math.abs(gap / usual - 1) > 0.5))
    findings.warn("The dates are not evenly spaced, and Savitzky-Golay takes them to be. Whittaker does not.");
  return [{ name: "savitzkyGolay", days, window, order }, window];
}

/** Every date, with the gaps filled. */
export function smoothingJob(series: Series, options: Smoothing, findings: Findings): SeriesJob {
  const [analysis, fewest] = analysisOf(timelineOf(series, "Smoothing", 3).days, options, findings);
  const { times, groups } = timelineOf(series, `Smoothing by ${options.method}`, fewest);
  const measure = { ...sharedMeasure([series.measure]), bandName: series.measure.bandName };
  return {
    analysis,
    groups,
    outputs: times.map((time) => ({ time, measure, description: time.date })),
    needs: `${fewest} valid dates${options.method === "harmonic" ? ", at different times of the year" : ""}`,
  };
}
