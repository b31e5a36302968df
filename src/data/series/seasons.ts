import { DAY_MS } from "../../core/calendar.ts";
import { groupBy, range } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { sharedMeasure } from "../../sensors/meaning.ts";
import { differenceOf } from "../../sensors/quantities.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import { monthsAfter, timeStamp } from "../../sensors/stamps.ts";
import { FEWEST_IN_SEASON, fewestForBreak, SEASON_METRICS, TREND_DAYS } from "../../stats/series/needs.ts";
import type { Series, SeriesJob } from "./job.ts";
import { timelineOf } from "./job.ts";

// The seasons of a series, and the break in them.

export const SEASON_RULE = { threshold: 0.5, start_month: 1, smoothing: 1 } as const;

export interface SeasonRule {
  readonly threshold: number;
  readonly start_month: number;
  readonly smoothing: number;
  /** Only this season-year. */
  readonly year?: number;
}

const yearAt = (instant: number): number => new Date(instant).getUTCFullYear();

/** The metrics of each season-year that has enough dates, stamped with the year in which it starts. */
export function phenologyJob(series: Series, { threshold, start_month, smoothing, year }: SeasonRule): SeriesJob {
  const { times, days, groups } = timelineOf(series, "Phenology", FEWEST_IN_SEASON);
  // From the first of the month, so that a 31st does not run over into the next.
  const yearOf = ({ date }: Stamp): number => yearAt(monthsAfter(timeStamp(date.slice(0, 7)).start, 1 - start_month));
  const full = [...groupBy(range(times.length), (at) => yearOf(present(times[at])))].filter(
    ([, dates]) => dates.length >= FEWEST_IN_SEASON,
  );
  const chosen = full.filter(([each]) => year === undefined || each === year);
  if (chosen.length === 0)
    throw new EarthAgentError(
      "no_data",
      `${year === undefined ? "No season-year has" : `The season-year ${year} does not have`} ${FEWEST_IN_SEASON} dates.`,
      full.length > 0 ? `These do: ${full.map(([each]) => each).join(", ")}.` : "Use data with more dates a year.",
    );
  const level = sharedMeasure([series.measure]);
  const day: Measure = { unit: "day of year" };
  const measures = {
    start: day,
    peak: day,
    end: day,
    length: { unit: "days" },
    peak_value: level,
    amplitude: differenceOf(level),
  };
  const years = chosen.map(([each, dates]) => ({
    from: present(dates[0]),
    to: present(dates.at(-1)) + 1,
    origin: Date.UTC(each, 0, 0) / DAY_MS,
  }));
  return {
    analysis: { name: "phenology", days, smoothing, threshold, years },
    groups,
    outputs: chosen.flatMap(([each]) =>
      SEASON_METRICS.map((metric) => ({
        time: timeStamp(String(each)),
        measure: measures[metric],
        description: metric,
      })),
    ),
    needs: `${FEWEST_IN_SEASON} valid dates in the season-year, and a peak with lower values on both sides`,
  };
}

/** The year, and the share of it that has passed. */
function calendarYear({ start }: Stamp): number {
  const year = yearAt(start);
  return year + (start - Date.UTC(year, 0)) / (Date.UTC(year + 1, 0) - Date.UTC(year, 0));
}

export const BREAK_HARMONICS = 2;

export function breaksJob(series: Series, harmonics: number): SeriesJob {
  const fewest = fewestForBreak(harmonics);
  const { times, days, groups } = timelineOf(series, "Finding a break", fewest);
  if (present(days.at(-1)) - present(days[0]) < TREND_DAYS)
    throw new EarthAgentError("no_data", "The dates span under two years, so a break cannot be told from the seasons.");
  return {
    analysis: { name: "breaks", days, labels: times.map(calendarYear), harmonics },
    groups,
    outputs: [
      { measure: { unit: "year" }, description: "date of the break" },
      { measure: differenceOf(sharedMeasure([series.measure])), description: "size of the step" },
      { measure: { unit: "1" }, description: "gain" },
    ],
    needs: `${fewest} varying values over two years. For one value a year, give harmonics 0`,
  };
}
