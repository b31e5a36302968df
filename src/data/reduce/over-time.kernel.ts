import { pixelCount } from "../../core/grid.ts";
import type { Block } from "../../engine/kernel.ts";
import { fromValues, type Reduction, STATISTICS } from "../../stats/statistics.ts";

export interface OverTime {
  readonly reduction: Reduction;
  readonly dates: number;
  /** The time of each plane. With them, the second result is the mean time of each pixel's valid values. */
  readonly days?: readonly number[];
}

/** What is counted of every pixel, whatever the statistic. */
interface Tallies {
  readonly counts: Int32Array;
  readonly sums: Float64Array;
  /** The sum of the times at which it is invalid. */
  readonly missedDays: Float64Array;
}

function tally(plane: Float64Array, day: number, { counts, sums, missedDays }: Tallies): void {
  for (let i = 0; i < plane.length; i++) {
    const value = plane[i] as number;
    if (Math.abs(value) < Infinity) (sums[i] as number) += value;
    else {
      (counts[i] as number)--;
      (missedDays[i] as number) += day;
    }
  }
}

/** Takes planes in turn, beside the tallies. */
interface Collector {
  take(plane: Float64Array, date: number): void;
  result(): Float64Array;
}

/** Memory of this size is slow to get and to give back, so one window hands it to the next. */
let spare: WeakRef<Float64Array> | undefined;
/** The dates of this many pixels lie together, so that both storing a plane and ranking a pixel stay in the cache. */
const GROUP = 32;

function hold(plane: Float64Array, date: number, dates: number, held: Float64Array): void {
  for (let start = 0; start < plane.length; start += GROUP) {
    const shift = start * (dates - 1) + date * GROUP;
    for (let i = start, end = Math.min(plane.length, start + GROUP); i < end; i++) held[shift + i] = plane[i] as number;
  }
}

function holding(pixels: number, dates: number, reduction: Reduction): Collector {
  const [known, size] = [spare?.deref(), (pixels + GROUP) * dates];
  const held = known && known.length >= size ? known : new Float64Array(size);
  spare = undefined;
  return {
    take: (plane, date) => hold(plane, date, dates, held),
    result() {
      const [values, result] = [new Float64Array(dates), new Float64Array(pixels)];
      for (let i = 0; i < pixels; i++) {
        let count = 0;
        for (let at = i + (i - (i % GROUP)) * (dates - 1), end = at + dates * GROUP; at < end; at += GROUP) {
          const value = held[at] as number;
          values[count] = value;
          count += +(Math.abs(value) < Infinity);
        }
        result[i] = fromValues(values, count, reduction);
      }
      spare = new WeakRef(held);
      return result;
    },
  };
}

function summing({ counts, sums }: Tallies, { statistic }: Reduction): Collector {
  return {
    take() {},
    result() {
      if (statistic === "count") return Float64Array.from(counts);
      for (let i = 0; i < sums.length; i++)
        sums[i] =
          counts[i] === 0 ? Number.NaN : (sums[i] as number) / (statistic === "mean" ? (counts[i] as number) : 1);
      return sums;
    },
  };
}

/** The extremes, and the standard deviation. */
function folding(pixels: number, { statistic, ddof = 0 }: Reduction): Collector {
  const counts = new Int32Array(pixels);
  const running = new Float64Array(counts.length).fill(Number.NaN);
  const squares = statistic === "std" ? new Float64Array(counts.length) : undefined;
  const isMin = statistic === "min";
  return {
    take(plane) {
      for (let i = 0; i < plane.length; i++) {
        const value = plane[i] as number;
        if (!Number.isFinite(value)) continue;
        const before = running[i] as number;
        const count = ++(counts[i] as number);
        if (count === 1) running[i] = value;
        else if (!squares) running[i] = isMin ? Math.min(before, value) : Math.max(before, value);
        else {
          // Welford's update, which stays accurate far from zero.
          const mean = before + (value - before) / count;
          running[i] = mean;
          (squares[i] as number) += (value - before) * (value - mean);
        }
      }
    },
    result: () =>
      squares?.map((sum, i) =>
        (counts[i] as number) > ddof ? Math.sqrt(sum / ((counts[i] as number) - ddof)) : Number.NaN,
      ) ?? running,
  };
}

function collectorOf(tallies: Tallies, { reduction, dates }: OverTime): Collector {
  if (/^(count|sum|mean)$/.test(reduction.statistic)) return summing(tallies, reduction);
  const [streams, pixels] = [/sums|variance/.test(STATISTICS[reduction.statistic].needs), tallies.counts.length];
  return streams ? folding(pixels, reduction) : holding(pixels, dates, reduction);
}

/** A statistic of each pixel's valid values; a sum comes with their count. */
export default async function overTime(block: Block, params: OverTime): Promise<Float64Array[]> {
  const [{ reduction, days }, pixels] = [params, pixelCount(block.window)];
  const [counts, missedDays] = [new Int32Array(pixels).fill(params.dates), new Float64Array(pixels)];
  const tallies = { counts, missedDays, sums: new Float64Array(pixels) };
  const collector = collectorOf(tallies, params);
  for (let layer = 0, date = 0; layer < block.layers; layer++) {
    for (const plane of await block.borrow(layer)) {
      tally(plane, days?.[date] ?? 0, tallies);
      collector.take(plane, date++);
    }
  }
  const result = collector.result();
  if (reduction.statistic === "sum") return [result, Float64Array.from(counts).map((count) => count || Number.NaN)];
  if (!days) return [result];
  const allDays = days.reduce((sum, day) => sum + day, 0);
  for (let i = 0; i < pixels; i++)
    missedDays[i] = counts[i] ? (allDays - (missedDays[i] as number)) / (counts[i] as number) : Number.NaN;
  return [result, missedDays];
}
