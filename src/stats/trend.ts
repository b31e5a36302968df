import erfc from "@stdlib/math-base-special-erfc";
import { groupBy } from "../core/collections.ts";
import { selectMedian } from "./select.ts";

export type Sample = readonly [x: number, y: number];

/** Least squares. The slope is NaN where every x is the same. */
export function fitLine(samples: readonly Sample[]): { slope: number; intercept: number } {
  const mean = (axis: 0 | 1): number => samples.reduce((sum, sample) => sum + sample[axis], 0) / samples.length;
  const [meanX, meanY] = [mean(0), mean(1)];
  const covariance = samples.reduce((sum, [x, y]) => sum + (x - meanX) * (y - meanY), 0);
  const slope = covariance / samples.reduce((sum, [x]) => sum + (x - meanX) ** 2, 0);
  return { slope, intercept: meanY - slope * meanX };
}

export interface MannKendall {
  readonly z: number;
  /** Two-sided, by the normal approximation. */
  readonly p: number;
  /** With no correction for ties. */
  readonly tau: number;
}

export function mannKendall(values: readonly number[]): MannKendall {
  const n = values.length;
  let s = 0;
  for (let i = 0; i < n; i++)
    for (let j = i + 1; j < n; j++) s += Math.sign((values[j] as number) - (values[i] as number));
  const spread = (size: number): number => size * (size - 1) * (2 * size + 5);
  const ties = [...groupBy(values, (value) => value).values()].reduce((sum, group) => sum + spread(group.length), 0);
  const z = s === 0 ? 0 : (s - Math.sign(s)) / Math.sqrt((spread(n) - ties) / 18);
  return { z, p: erfc(Math.abs(z) / Math.SQRT2), tau: s / ((n * (n - 1)) / 2) };
}

/** The slope between every two samples, ordered by the first and then the second. */
export function pairwiseSlopes(samples: readonly Sample[]): Float64Array {
  const slopes = new Float64Array((samples.length * (samples.length - 1)) / 2);
  let at = 0;
  for (const [i, [x, y]] of samples.entries()) {
    for (let j = i + 1; j < samples.length; j++) {
      const later = samples[j] as Sample;
      slopes[at++] = (later[1] - y) / (later[0] - x);
    }
  }
  return slopes;
}

/** The median of those slopes. */
export function senSlope(samples: readonly Sample[]): number {
  const slopes = pairwiseSlopes(samples);
  return slopes.some(Number.isNaN) ? median(slopes) : selectMedian(slopes, slopes.length);
}

export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort();
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}
