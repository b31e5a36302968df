import { instantiateWasm, reserveMemory } from "../../core/assets.ts";
import { lazy, range } from "../../core/collections.ts";
import { dot } from "../cholesky.ts";
import { median } from "../trend.ts";
import { type Analysis, eachSeries, findValid } from "./analysis.ts";
import { Regression, seasonalRegression } from "./regression.ts";

/** The exports of `wasm/whittaker.ts`. */
interface Solver {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  smooth(...addressesAndSizes: [number, number, number, number, number, number, number]): void;
}

const solver = lazy(() => instantiateWasm<Solver>("whittaker"));

/** Joins the valid values with lines, and holds the ends. False where there are under `fewest`. */
function fillGaps(series: Float64Array, days: readonly number[], positions: Int32Array, fewest: number): boolean {
  const count = findValid(series, positions);
  if (count < fewest) return false;
  for (let at = 0, next = 0; at < series.length && count < series.length; at++) {
    if (next < count && at === positions[next]) next++;
    else {
      const before = positions[Math.max(0, next - 1)] as number;
      const after = positions[Math.min(count - 1, next)] as number;
      const span = (days[after] as number) - (days[before] as number);
      const share = span && ((days[at] as number) - (days[before] as number)) / span;
      series[at] = (series[before] as number) + share * ((series[after] as number) - (series[before] as number));
    }
  }
  return true;
}

/** For each date, the diagonal of smoothing × DᵀD and the two entries to its right. D is the second divided difference. */
function penaltyOf(days: readonly number[], smoothing: number): Float64Array {
  const gaps = days.slice(1).map((day, at) => day - (days[at] as number));
  const usual = median(gaps);
  const penalty = new Float64Array(3 * days.length);
  for (let first = 0; first + 2 < days.length; first++) {
    const [before, after] = [(gaps[first] as number) / usual, (gaps[first + 1] as number) / usual];
    const row = [1 / before, -1 / before - 1 / after, 1 / after].map((weight) => (2 * weight) / (before + after));
    for (const [i, a] of row.entries())
      for (const [j, b] of row.slice(i).entries())
        penalty[3 * (first + i) + j] = (penalty[3 * (first + i) + j] as number) + smoothing * a * b;
  }
  return penalty;
}

export function whittaker({ days, smoothing }: { days: readonly number[]; smoothing: number }): Analysis {
  const dates = days.length;
  if (smoothing === 0) {
    const positions = new Int32Array(dates);
    return eachSeries(dates, dates, (series, results) => {
      if (fillGaps(series, days, positions, 3)) results.set(series);
    });
  }
  const penalty = penaltyOf(days, smoothing);
  const { memory, heapBase, smooth } = solver();
  return (given, columns) => {
    // The solver takes series in pairs.
    const width = columns + (columns % 2);
    const [row, start] = [8 * width, heapBase()];
    const [values, links, inverses, counts] = range(4).map((part) => start + row * (2 + part * (dates + 2))) as [
      number,
      number,
      number,
      number,
    ];
    const diagonals = counts + row + 48;
    reserveMemory(memory, diagonals + penalty.byteLength);
    const heap = new Float64Array(memory.buffer);
    for (const part of [values, links, inverses]) heap.fill(0, (part - 2 * row) / 8, part / 8);
    heap.fill(0, diagonals / 8 - 6, diagonals / 8).set(penalty, diagonals / 8);
    const rows = heap.subarray(values / 8, values / 8 + dates * width);
    if (width === columns) rows.set(given.subarray(0, rows.length));
    else for (const date of range(dates)) rows.set(given.subarray(date * columns, (date + 1) * columns), date * width);
    smooth(values, links, inverses, counts, diagonals, dates, width);
    if (width > columns)
      for (const date of range(dates)) rows.copyWithin(date * columns, date * width, date * width + columns);
    return rows;
  };
}

export function savitzkyGolay(plan: { days: readonly number[]; window: number; order: number }): Analysis {
  const { days, window, order } = plan;
  const half = (window - 1) / 2;
  const polynomial = new Regression(
    range(window).map((at) => range(order + 1).map((power) => (at / half - 1) ** power)),
  );
  polynomial.fit(new Float64Array(window), Int32Array.from(range(window)), window);
  const { basis, terms } = polynomial;
  // Row i weighs the window's values to give the polynomial at its place i.
  const weights = Float64Array.from(range(window ** 2), (at) =>
    dot(basis, Math.floor(at / window) * terms, basis, (at % window) * terms, terms),
  );
  const positions = new Int32Array(days.length);
  return eachSeries(days.length, days.length, (series, results) => {
    if (!fillGaps(series, days, positions, window)) return;
    for (let at = 0; at < series.length; at++) {
      const from = Math.min(Math.max(0, at - half), series.length - window);
      results[at] = dot(weights, (at - from) * window, series, from, window);
    }
  });
}

export function harmonic(plan: { days: readonly number[]; harmonics: number; hasTrend: boolean }): Analysis {
  const { length } = plan.days;
  const regression = seasonalRegression(plan.days, plan.harmonics, plan.hasTrend);
  const positions = new Int32Array(length);
  return eachSeries(length, length, (series, results) => {
    const count = findValid(series, positions);
    if (count < 2 * regression.terms || !regression.fit(series, positions, count)) return;
    for (let at = 0; at < length; at++) results[at] = regression.fitted(at);
  });
}
