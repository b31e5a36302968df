import type { Block } from "../../engine/kernel.ts";
import { selectMedian } from "../../stats/select.ts";
import { erfc } from "../../stats/trend.ts";
import { allPlanes } from "./planes.ts";

/** Planes that count as one observation, their mean. */
export interface Moment {
  readonly year: number;
  readonly planes: readonly number[];
}

export interface TrendPlan {
  /** Values are compared only within a season, whose moments are in order. The plain test has one season. */
  readonly seasons: readonly (readonly Moment[])[];
  readonly fewestValues: number;
}

function meanPlane(planes: readonly Float64Array[]): Float64Array {
  const first = planes[0] as Float64Array;
  if (planes.length === 1) return first;
  return first.map((_, pixel) => {
    let sum = 0;
    let count = 0;
    for (const plane of planes) {
      const value = plane[pixel] as number;
      if (Number.isNaN(value)) continue;
      sum += value;
      count++;
    }
    return sum / count;
  });
}

/** One pixel's pairs, gathered over its seasons. The buffers serve every pixel. */
class Pairs {
  count = 0;
  values = 0;
  /** Kendall's S, and 18 times its variance. */
  score = 0;
  spread = 0;
  readonly slopes: Float64Array;
  private readonly x: Float64Array;
  private readonly y: Float64Array;

  constructor(lengths: readonly number[]) {
    this.slopes = new Float64Array(lengths.reduce((sum, n) => sum + (n * (n - 1)) / 2, 0));
    this.x = new Float64Array(Math.max(...lengths));
    this.y = new Float64Array(this.x.length);
  }

  clear(): void {
    this.count = this.values = this.score = this.spread = 0;
  }

  add(years: Float64Array, planes: readonly Float64Array[], pixel: number): void {
    const { x, y, slopes } = this;
    let n = 0;
    for (let i = 0; i < planes.length; i++) {
      const value = (planes[i] as Float64Array)[pixel] as number;
      x[n] = years[i] as number;
      y[n] = value;
      n += +!Number.isNaN(value);
    }
    if (n < 2) return;
    let at = this.count | 0;
    let score = 0;
    let ties = 0;
    for (let i = 0; i < n - 1; i++) {
      const x0 = x[i] as number;
      const y0 = y[i] as number;
      let rises = 0;
      let falls = 0;
      for (let j = i + 1; j < n; j++) {
        const change = (y[j] as number) - y0;
        slopes[at++] = change / ((x[j] as number) - x0);
        rises += +(change > 0);
        falls += +(change < 0);
      }
      const equal = n - 1 - i - rises - falls;
      score += rises - falls;
      // Over a group of t equal values, these terms add up to t(t − 1)(2t + 5).
      ties += 6 * equal * (equal + 2);
    }
    this.count = at;
    this.values += n;
    this.score += score;
    this.spread += n * (n - 1) * (2 * n + 5) - ties;
  }
}

/** Sen's slope and the two-sided Mann-Kendall p-value of each pixel. */
export default async function pixelTrend(block: Block, { seasons, fewestValues }: TrendPlan): Promise<Float64Array[]> {
  const read = await allPlanes(block);
  const series = seasons.map((moments) => ({
    years: Float64Array.from(moments, ({ year }) => year),
    planes: moments.map(({ planes }) => meanPlane(planes.map((index) => read[index] as Float64Array))),
  }));
  const pairs = new Pairs(seasons.map((moments) => moments.length));
  const slope = new Float64Array(block.window.width * block.window.height).fill(Number.NaN);
  const p = slope.slice();
  for (let pixel = 0; pixel < slope.length; pixel++) {
    pairs.clear();
    for (const { years, planes } of series) pairs.add(years, planes, pixel);
    if (pairs.values < fewestValues) continue;
    slope[pixel] = selectMedian(pairs.slopes, pairs.count);
    p[pixel] = pairs.score === 0 ? 1 : erfc((Math.abs(pairs.score) - 1) / Math.sqrt(pairs.spread / 9));
  }
  return [slope, p];
}
