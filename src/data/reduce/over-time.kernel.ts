import { pixelCount } from "../../core/grid.ts";
import type { Block } from "../../engine/kernel.ts";
import { fromValues, type Reduction, STATISTICS } from "../../stats/statistics.ts";

export interface OverTime {
  readonly reduction: Reduction;
  readonly dates: number;
  /** The time of each plane. With them, the second result is the mean time of each pixel's valid values. */
  readonly days?: readonly number[];
}

/** Takes planes in turn, and counts each pixel's valid values. */
interface Collector {
  take(plane: Float64Array): void;
  result(): Float64Array;
}

/** Memory of this size is slow to get and to give back, so one window hands it to the next. */
let spare: WeakRef<Float64Array> | undefined;

/** Holds each pixel's valid values together. */
function holding(counts: Int32Array, dates: number, reduction: Reduction): Collector {
  const known = spare?.deref();
  const held = known && known.length >= counts.length * dates ? known : new Float64Array(counts.length * dates);
  spare = undefined;
  return {
    take(plane) {
      for (let i = 0; i < plane.length; i++)
        if (Number.isFinite(plane[i])) held[i * dates + (counts[i] as number)++] = plane[i] as number;
    },
    result() {
      const [values, result] = [new Float64Array(dates), new Float64Array(counts.length)];
      for (let i = 0; i < counts.length; i++) {
        const count = counts[i] as number;
        for (let date = 0; date < count; date++) values[date] = held[i * dates + date] as number;
        result[i] = fromValues(values, count, reduction);
      }
      spare = new WeakRef(held);
      return result;
    },
  };
}

function add(plane: Float64Array, counts: Int32Array, sums: Float64Array): void {
  for (let i = 0; i < plane.length; i++) {
    const value = plane[i] as number;
    if (!Number.isFinite(value)) continue;
    (counts[i] as number)++;
    (sums[i] as number) += value;
  }
}

function summing(counts: Int32Array, { statistic }: Reduction): Collector {
  const sums = new Float64Array(counts.length);
  return {
    take: (plane) => add(plane, counts, sums),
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
function folding(counts: Int32Array, { statistic, ddof = 0 }: Reduction): Collector {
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

function collectorOf(counts: Int32Array, { reduction, dates }: OverTime): Collector {
  if (/^(count|sum|mean)$/.test(reduction.statistic)) return summing(counts, reduction);
  const streams = /sums|variance/.test(STATISTICS[reduction.statistic].needs);
  return streams ? folding(counts, reduction) : holding(counts, dates, reduction);
}

function noteGaps(plane: Float64Array, day: number, missedDays: Float64Array): void {
  for (let i = 0; i < plane.length; i++) if (!Number.isFinite(plane[i])) (missedDays[i] as number) += day;
}

/** A statistic of each pixel's valid values; a sum comes with their count. */
export default async function overTime(block: Block, params: OverTime): Promise<Float64Array[]> {
  const [{ reduction, days }, pixels] = [params, pixelCount(block.window)];
  const [counts, missedDays] = [new Int32Array(pixels), new Float64Array(pixels)];
  const collector = collectorOf(counts, params);
  for (let layer = 0, date = 0; layer < block.layers; layer++) {
    for (const plane of await block.borrow(layer)) {
      if (days) noteGaps(plane, days[date++] as number, missedDays);
      collector.take(plane);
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
