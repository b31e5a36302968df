import { pixelCount } from "../../core/grid.ts";
import type { Block } from "../../engine/kernel.ts";
import { fromValues, type Reduction, STATISTICS } from "../../stats/statistics.ts";

export interface OverTime {
  readonly reduction: Reduction;
  readonly dates: number;
  /** The time of each plane. With them, the second result is the mean time of each pixel's valid values. */
  readonly days?: readonly number[];
}

/** Takes planes in turn. `counts` already includes the one that it is given. */
interface Collector {
  take(plane: Float64Array): void;
  result(): Float64Array;
}

/** Memory of this size is slow to get and to give back, so one window hands it to the next. */
let spare: WeakRef<Float64Array> | undefined;

/** Holds each pixel's valid values together. */
function holding(counts: Float64Array, dates: number, reduction: Reduction): Collector {
  const known = spare?.deref();
  const held = known && known.length >= counts.length * dates ? known : new Float64Array(counts.length * dates);
  spare = undefined;
  return {
    take(plane) {
      for (let i = 0; i < plane.length; i++)
        if (Number.isFinite(plane[i])) held[i * dates + ((counts[i] as number) | 0) - 1] = plane[i] as number;
    },
    result() {
      const [values, result] = [new Float64Array(dates), new Float64Array(counts.length)];
      for (let i = 0; i < counts.length; i++) {
        const count = (counts[i] as number) | 0;
        for (let date = 0; date < count; date++) values[date] = held[i * dates + date] as number;
        result[i] = fromValues(values, count, reduction);
      }
      spare = new WeakRef(held);
      return result;
    },
  };
}

/** Holds one date at a time. */
function folding(counts: Float64Array, { statistic, ddof = 0 }: Reduction): Collector {
  if (statistic === "count") return { take() {}, result: () => counts };
  const running = new Float64Array(counts.length).fill(Number.NaN);
  const squares = statistic === "std" ? new Float64Array(counts.length) : undefined;
  const [isSum, isMin, isMax] = [statistic === "sum", statistic === "min", statistic === "max"];
  return {
    take(plane) {
      for (let i = 0; i < plane.length; i++) {
        const value = plane[i] as number;
        if (!Number.isFinite(value)) continue;
        const before = running[i] as number;
        if (counts[i] === 1) running[i] = value;
        else if (isSum) running[i] = before + value;
        else if (isMin) running[i] = Math.min(before, value);
        else if (isMax) running[i] = Math.max(before, value);
        else {
          // Welford's update, which stays accurate far from zero.
          const mean = before + (value - before) / (counts[i] as number);
          running[i] = mean;
          if (squares) squares[i] = (squares[i] as number) + (value - before) * (value - mean);
        }
      }
    },
    result: () =>
      squares?.map((sum, i) =>
        (counts[i] as number) > ddof ? Math.sqrt(sum / ((counts[i] as number) - ddof)) : Number.NaN,
      ) ?? running,
  };
}

function countValid(plane: Float64Array, day: number, counts: Float64Array, daySums: Float64Array): void {
  for (let i = 0; i < plane.length; i++) {
    const valid = +Number.isFinite(plane[i]);
    counts[i] = (counts[i] as number) + valid;
    daySums[i] = (daySums[i] as number) + valid * day;
  }
}

/** A statistic of each pixel's valid values; a sum comes with their count. */
export default async function overTime(block: Block, { reduction, dates, days }: OverTime): Promise<Float64Array[]> {
  const pixels = pixelCount(block.window);
  const [counts, daySums] = [new Float64Array(pixels), new Float64Array(pixels)];
  const streams = /sums|variance/.test(STATISTICS[reduction.statistic].needs);
  const collector = streams ? folding(counts, reduction) : holding(counts, dates, reduction);
  for (let layer = 0, date = 0; layer < block.layers; layer++) {
    for (const plane of await block.borrow(layer)) {
      countValid(plane, days?.[date++] ?? 0, counts, daySums);
      collector.take(plane);
    }
  }
  const result = collector.result();
  if (reduction.statistic === "sum") return [result, counts.map((count) => count || Number.NaN)];
  for (let i = 0; i < pixels; i++) daySums[i] = (daySums[i] as number) / (counts[i] as number);
  return days ? [result, daySums] : [result];
}
