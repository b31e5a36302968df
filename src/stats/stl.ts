import { range } from "../core/collections.ts";
import { median } from "./trend.ts";

const SEASONAL_SPAN = 7;
/** Two periods fit exactly. Residuals this small beside the values are rounding, and must not mark outliers. */
const ROUNDING = 1e-10;

/** The locally weighted line through the `span` points around `at`; NaN where all of their weights are 0. */
function loessAt(y: readonly number[], span: number, at: number, robustness?: readonly number[]): number {
  const first = Math.max(0, Math.min(at - (span - 1) / 2, y.length - span));
  const last = Math.min(y.length, first + span) - 1;
  const reach = Math.max(at - first, last - at) + Math.floor(Math.max(0, span - y.length) / 2);
  // Sums about the point itself and the first value stay accurate far from zero.
  const base = y[first] as number;
  let total = 0;
  let sumD = 0;
  let sumDD = 0;
  let sumY = 0;
  let sumDY = 0;
  for (let i = first; i <= last; i++) {
    const d = i - at;
    const distance = Math.abs(d);
    if (distance > 0.999 * reach) continue;
    const ratio = distance <= 0.001 * reach ? 0 : distance / reach;
    const closeness = 1 - ratio * ratio * ratio;
    const weight = closeness * closeness * closeness * (robustness ? (robustness[i] as number) : 1);
    const weighted = weight * ((y[i] as number) - base);
    total += weight;
    sumD += weight * d;
    sumDD += weight * d * d;
    sumY += weighted;
    sumDY += weighted * d;
  }
  const [centre, level] = [sumD / total, sumY / total];
  const variance = sumDD / total - centre * centre;
  const slope = Math.sqrt(variance) > 0.001 * (y.length - 1) ? (sumDY / total - centre * level) / variance : 0;
  return base + level - slope * centre;
}

const orElse = (fit: number, fallback: number): number => (Number.isNaN(fit) ? fallback : fit);

function loess(y: readonly number[], span: number, robustness?: readonly number[]): number[] {
  return y.map((value, at) => orElse(loessAt(y, span, at, robustness), value));
}

/** Smooths each position of the cycle across the cycles, and extends the series by one cycle at each end. */
function smoothCycles(y: readonly number[], period: number, robustness?: readonly number[]): number[] {
  const smoothed = new Array<number>(y.length + 2 * period).fill(0);
  for (let phase = 0; phase < period; phase++) {
    const positions = range(Math.ceil((y.length - phase) / period)).map((cycle) => phase + cycle * period);
    const pick = (series: readonly number[]): number[] => positions.map((position) => series[position] as number);
    const [values, weights] = [pick(y), robustness && pick(robustness)];
    const fits = loess(values, SEASONAL_SPAN, weights);
    const before = orElse(loessAt(values, SEASONAL_SPAN, -1, weights), fits[0] as number);
    const after = orElse(loessAt(values, SEASONAL_SPAN, values.length, weights), fits.at(-1) as number);
    for (const [cycle, fit] of [before, ...fits, after].entries()) smoothed[phase + cycle * period] = fit;
  }
  return smoothed;
}

function movingAverage(y: readonly number[], length: number): number[] {
  let sum = y.slice(0, length - 1).reduce((a, b) => a + b, 0);
  return y.slice(length - 1).map((entering, start) => {
    sum += entering - (y[start - 1] ?? 0);
    return sum / length;
  });
}

function bisquare(residuals: readonly number[], noise: number): number[] {
  const sizes = residuals.map(Math.abs);
  const limit = Math.max(6 * median(sizes), noise);
  return sizes.map((size) => (size <= 0.001 * limit ? 1 : size > 0.999 * limit ? 0 : (1 - (size / limit) ** 2) ** 2));
}

const minus = (a: readonly number[], b: readonly number[]): number[] => a.map((value, i) => value - (b[i] as number));
const oddAtLeast = (value: number): number => Math.ceil(value) | 1;

/** Seasonal-trend decomposition by loess (Cleveland et al., 1990). It needs one whole period. */
export function stl(
  x: readonly number[],
  period: number,
  robust: boolean,
): Record<"trend" | "seasonal" | "resid", number[]> {
  const trendSpan = oddAtLeast((1.5 * period) / (1 - 1.5 / SEASONAL_SPAN));
  const noise = ROUNDING * x.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const [rounds, passes] = robust ? [16, 2] : [1, 5];
  let [trend, seasonal, resid] = [x.map(() => 0), x.map(() => 0), [...x]];
  for (let round = 0; round < rounds; round++) {
    const robustness = round > 0 ? bisquare(resid, noise) : undefined;
    for (let pass = 0; pass < passes; pass++) {
      const cycles = smoothCycles(minus(x, trend), period, robustness);
      const averaged = [period, period, 3].reduce((series, length) => movingAverage(series, length), cycles);
      seasonal = minus(cycles.slice(period, -period), loess(averaged, oddAtLeast(period + 1)));
      trend = loess(minus(x, seasonal), trendSpan, robustness);
    }
    resid = minus(minus(x, seasonal), trend);
  }
  return { trend, seasonal, resid };
}
