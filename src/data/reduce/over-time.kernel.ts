import type { Block } from "../../engine/kernel.ts";
import { fromValues, type Reduction, STATISTICS } from "../../stats/statistics.ts";
import { planesOf } from "./planes.ts";

export interface OverTime {
  readonly reduction: Reduction;
  /** The time of each plane. With them, the second result is the mean time of each pixel's valid values. */
  readonly days?: readonly number[];
}

function ofAllPlanes(planes: readonly Float64Array[], reduction: Reduction): Float64Array {
  const values = new Float64Array(planes.length);
  return (planes[0] as Float64Array).map((_, pixel) => {
    let count = 0;
    for (const plane of planes) {
      values[count] = plane[pixel] as number;
      count += +Number.isFinite(values[count]);
    }
    return fromValues(values, count, reduction);
  });
}

/** Folds a plane into the running result. `count` already includes it. */
function fold(
  { statistic }: Reduction,
  plane: Float64Array,
  count: Float64Array,
  result: Float64Array,
  squares: Float64Array,
): void {
  for (let i = 0; i < plane.length; i++) {
    const value = plane[i] as number;
    if (!Number.isFinite(value)) continue;
    const before = count[i] === 1 ? value : (result[i] as number);
    if (statistic === "min") result[i] = Math.min(before, value);
    else if (statistic === "max") result[i] = Math.max(before, value);
    else if (statistic === "sum") result[i] = count[i] === 1 ? value : before + value;
    else {
      // Welford's update, which stays accurate far from zero.
      const mean = before + (value - before) / (count[i] as number);
      result[i] = mean;
      squares[i] = (squares[i] as number) + (value - before) * (value - mean);
    }
  }
}

/** A statistic of each pixel's valid values; a sum comes with their count. Those that need only sums hold one date at a time. */
export default async function overTime(block: Block, { reduction, days }: OverTime): Promise<Float64Array[]> {
  const { statistic, ddof = 0 } = reduction;
  const streams = /sums|variance/.test(STATISTICS[statistic].needs);
  const zeros = (): Float64Array => new Float64Array(block.window.width * block.window.height);
  const count = zeros();
  const daySums = zeros();
  const squares = zeros();
  const running = zeros().fill(Number.NaN);
  const held: Float64Array[] = [];
  let position = 0;
  for await (const plane of planesOf(block)) {
    const day = days?.[position++] ?? 0;
    for (let i = 0; i < plane.length; i++) {
      const valid = +Number.isFinite(plane[i]);
      count[i] = (count[i] as number) + valid;
      daySums[i] = (daySums[i] as number) + valid * day;
    }
    if (streams) fold(reduction, plane, count, running, squares);
    else held.push(plane);
  }
  const spread = (): Float64Array =>
    squares.map((sum, i) =>
      (count[i] as number) > ddof ? Math.sqrt(sum / ((count[i] as number) - ddof)) : Number.NaN,
    );
  const result = !streams
    ? ofAllPlanes(held, reduction)
    : statistic === "count"
      ? count
      : statistic === "std"
        ? spread()
        : running;
  if (statistic === "sum") return [result, count.map((dates) => dates || Number.NaN)];
  return days ? [result, daySums.map((sum, i) => sum / (count[i] as number))] : [result];
}
