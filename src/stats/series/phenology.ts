import { instantiateWasm, reserveMemory } from "../../core/assets.ts";
import { lazy } from "../../core/collections.ts";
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

/** The exports of `wasm/seasons.ts`. */
interface Searcher {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  search(...addressesAndBounds: number[]): void;
}

const searcher = lazy(() => instantiateWasm<Searcher>("seasons"));
const FOUND_ROWS = 5;

/** Each season-year's metrics, by the share of the amplitude on each side of the highest peak. */
export function phenology(plan: Phenology): Analysis {
  const { threshold, years } = plan;
  const smooth = whittaker(plan);
  const { memory, heapBase, search } = searcher();
  // Each part has room for the partner of an odd last column.
  const [dates, size] = [plan.days.length, MOST_COLUMNS + 1];
  reserveMemory(memory, heapBase() + 8 * (dates + size * (dates + FOUND_ROWS)));
  const days = new Float64Array(memory.buffer, heapBase(), dates);
  const z = new Float64Array(memory.buffer, days.byteOffset + days.byteLength, size * dates);
  const found = new Float64Array(memory.buffer, z.byteOffset + z.byteLength, size * FOUND_ROWS);
  days.set(plan.days);
  const rows = new Float64Array(years.length * SEASON_METRICS.length * MOST_COLUMNS);
  const crossing = (at: number, step: number, date: number, inward: number, level: number): number => {
    const outer = z[at] as number;
    const inner = z[at + inward * step] as number;
    const share = inner > outer ? (level - outer) / (inner - outer) : 1;
    return (days[date] as number) + share * ((days[date + inward] as number) - (days[date] as number));
  };
  const measure = (values: Float64Array, columns: number, { from, to, origin }: SeasonYear, first: number): void => {
    for (let column = 0; column < columns; column++) {
      let valid = 0;
      for (let date = from; date < to && valid < FEWEST_IN_SEASON; date++)
        valid += +((values[date * columns + column] as number) * 0 === 0);
      const peak = found[column] as number;
      if (peak < 0 || valid < FEWEST_IN_SEASON) continue;
      const height = z[peak * columns + column] as number;
      const before = found[columns + column] as number;
      const after = found[2 * columns + column] as number;
      if (!(height - Math.max(before, after) > ROUNDING * Math.abs(height))) continue;
      const early = found[3 * columns + column] as number;
      const late = found[4 * columns + column] as number;
      const start = crossing(early * columns + column, columns, early, 1, before + threshold * (height - before));
      const end = crossing(late * columns + column, columns, late, -1, after + threshold * (height - after));
      const at = first + column;
      rows[at] = start - origin;
      rows[at + columns] = (days[peak] as number) - origin;
      rows[at + 2 * columns] = end - origin;
      rows[at + 3 * columns] = end - start;
      rows[at + 4 * columns] = height;
      rows[at + 5 * columns] = height - (before + after) / 2;
    }
  };
  const bounds = years.map(({ from, to }) => [
    days.findIndex((day) => (days[from] as number) - day <= REACH),
    Math.max(1, from),
    Math.min(to, dates - 1),
    days.findLastIndex((day) => day - (days[to - 1] as number) <= REACH) + 1,
  ]);
  return (values, columns) => {
    z.set(smooth(values, columns).subarray(0, dates * columns));
    rows.fill(Number.NaN);
    for (const [at, year] of years.entries()) {
      search(z.byteOffset, days.byteOffset, found.byteOffset, columns, ...(bounds[at] as number[]), REACH, threshold);
      measure(values, columns, year, at * SEASON_METRICS.length * columns);
    }
    return rows;
  };
}
