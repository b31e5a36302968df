import { type Analysis, MOST_COLUMNS } from "./analysis.ts";
import { FEWEST_IN_SEASON, SEASON_METRICS } from "./needs.ts";
import { whittaker } from "./smoothing.ts";

export interface SeasonYear {
  /** Its dates, by position. The end is not included. */
  readonly from: number;
  readonly to: number;
  /** The day before its day 1. */
  readonly origin: number;
}

export interface Phenology {
  readonly days: readonly number[];
  readonly smoothing: number;
  readonly threshold: number;
  readonly years: readonly SeasonYear[];
}

/** A base is sought this many days from its peak. */
const REACH = 183;
/** Smoothing leaves ripples of about this share of a level series. */
const ROUNDING = 1e-9;

/** Each season-year's metrics, by the share of the amplitude on each side of the highest peak. */
export function phenology(plan: Phenology): Analysis {
  const { threshold, years } = plan;
  const days = Float64Array.from(plan.days);
  const smooth = whittaker(plan);
  const firsts = Int32Array.from(days, (day) => days.findIndex((other) => day - other <= REACH));
  const lasts = Int32Array.from(days, (day) => days.findLastIndex((other) => other - day <= REACH));
  const rows = new Float64Array(years.length * SEASON_METRICS.length * MOST_COLUMNS);
  return (values, columns) => {
    const z = smooth(values, columns);
    const lowest = (column: number, from: number, to: number): number => {
      let least = Number.POSITIVE_INFINITY;
      for (let at = from * columns + column; at <= to * columns + column; at += columns)
        least = Math.min(least, z[at] as number);
      return least;
    };
    const crossing = (column: number, peak: number, step: number, base: number): number => {
      const level = base + threshold * ((z[peak * columns + column] as number) - base);
      let date = peak + step;
      while ((z[date * columns + column] as number) > level) date += step;
      const [outer, inner] = [z[date * columns + column] as number, z[(date - step) * columns + column] as number];
      const share = inner > outer ? (level - outer) / (inner - outer) : 1;
      return (days[date] as number) + share * ((days[date - step] as number) - (days[date] as number));
    };
    rows.fill(Number.NaN);
    for (const [year, { from, to, origin }] of years.entries()) {
      for (let column = 0; column < columns; column++) {
        let valid = 0;
        for (let date = from; date < to && valid < FEWEST_IN_SEASON; date++)
          if (Number.isFinite(values[date * columns + column])) valid++;
        let peak = -1;
        let height = Number.NEGATIVE_INFINITY;
        for (let date = Math.max(1, from), end = Math.min(to, days.length - 1); date < end; date++) {
          const at = date * columns + column;
          const value = z[at] as number;
          if (value > height && value > (z[at - columns] as number) && value >= (z[at + columns] as number)) {
            peak = date;
            height = value;
          }
        }
        if (peak < 0 || valid < FEWEST_IN_SEASON) continue;
        const before = lowest(column, firsts[peak] as number, peak);
        const after = lowest(column, peak, lasts[peak] as number);
        if (!(height - Math.max(before, after) > ROUNDING * Math.abs(height))) continue;
        const start = crossing(column, peak, -1, before);
        const end = crossing(column, peak, 1, after);
        const at = year * SEASON_METRICS.length * columns + column;
        rows[at] = start - origin;
        rows[at + columns] = (days[peak] as number) - origin;
        rows[at + 2 * columns] = end - origin;
        rows[at + 3 * columns] = end - start;
        rows[at + 4 * columns] = height;
        rows[at + 5 * columns] = height - (before + after) / 2;
      }
    }
    return rows;
  };
}
