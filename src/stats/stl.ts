import { range } from "../core/collections.ts";
import { median } from "./trend.ts";

const SEASONAL_SPAN = 7;

/** The locally weighted line through the `span` points around `at`; NaN where all of their weights are 0. */
function loessAt(y: readonly number[], span: number, at: number, robustness?: readonly number[]): number {
  const first = Math.max(0, Math.min(at - (span - 1) / 2, y.length - span));
  const last = Math.min(y.length, first + span) - 1;
  const reach = Math.max(at - first, last - at) + Math.floor(Math.max(0, span - y.length) / 2);
  const weights = new Float64Array(last - first + 1);
  let [total, centre, level] = [0, 0, 0];
  for (let i = first; i <= last; i++) {
    const distance = Math.abs(i - at);
    if (distance > 0.999 * reach) continue;
    const ratio = distance <= 0.001 * reach ? 0 : distance / reach;
    const closeness = 1 - ratio * ratio * ratio;
    const weight = closeness * closeness * closeness * (robustness?.[i] ?? 1);
    weights[i - first] = weight;
    total += weight;
    centre += weight * i;
    level += weight * (y[i] as number);
  }
  [centre, level] = [centre / total, level / total];
  let [variance, covariance] = [0, 0];
  for (let i = first; i <= last; i++) {
    const leverage = ((weights[i - first] as number) / total) * (i - centre);
    variance += leverage * (i - centre);
    covariance += leverage * ((y[i] as number) - level);
  }
  return Math.sqrt(variance) > 0.001 * (y.length - 1) ? level + (covariance / variance) * (at - centre) : level;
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

function bisquare(residuals: readonly number[]): number[] {
  const sizes = residuals.map(Math.abs);
  const limit = 6 * median(sizes);
  return sizes.map((size) =>
    limit === 0 || size <= 0.001 * limit ? 1 : size > 0.999 * limit ? 0 : (1 - (size / limit) ** 2) ** 2,
  );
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
  const [rounds, passes] = robust ? [16, 2] : [1, 5];
  let [trend, seasonal, resid] = [x.map(() => 0), x.map(() => 0), [...x]];
  for (let round = 0; round < rounds; round++) {
    const robustness = round > 0 ? bisquare(resid) : undefined;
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
