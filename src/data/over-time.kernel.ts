import type { Block } from "../engine/kernel.ts";
import { selectMedian } from "../stats/select.ts";
import { allPlanes, planesOf } from "./planes.ts";

export type Statistic = "median" | "mean" | "min" | "max" | "sum" | "std" | "count";

async function medians(block: Block): Promise<Float64Array> {
  const planes = await allPlanes(block);
  const values = new Float64Array(planes.length);
  return (planes[0] as Float64Array).map((_, pixel) => {
    let count = 0;
    for (const plane of planes) {
      values[count] = plane[pixel] as number;
      count += +!Number.isNaN(values[count]);
    }
    return selectMedian(values, count);
  });
}

/** Each statistic of every pixel's valid values. All but the median hold one date at a time. */
export default async function overTime(block: Block, statistics: readonly Statistic[]): Promise<Float64Array[]> {
  if (statistics.includes("median")) return [await medians(block)];
  const filled = (value: number): Float64Array =>
    new Float64Array(block.window.width * block.window.height).fill(value);
  const [count, mean, squares, min, max] = [filled(0), filled(0), filled(0), filled(Infinity), filled(-Infinity)];
  for await (const plane of planesOf(block)) {
    for (let i = 0; i < plane.length; i++) {
      const value = plane[i] as number;
      if (Number.isNaN(value)) continue;
      // Welford's update, which stays accurate far from zero.
      const gap = value - (mean[i] as number);
      count[i] = (count[i] as number) + 1;
      mean[i] = (mean[i] as number) + gap / (count[i] as number);
      squares[i] = (squares[i] as number) + gap * (value - (mean[i] as number));
      min[i] = Math.min(min[i] as number, value);
      max[i] = Math.max(max[i] as number, value);
    }
  }
  const of = (statistic: Statistic, n: number, i: number): number => {
    if (statistic === "count") return n;
    if (n === 0) return Number.NaN;
    if (statistic === "std") return Math.sqrt((squares[i] as number) / (n - 1));
    if (statistic === "sum") return (mean[i] as number) * n;
    return (statistic === "min" ? min : statistic === "max" ? max : mean)[i] as number;
  };
  return statistics.map((statistic) => count.map((n, i) => of(statistic, n, i)));
}
