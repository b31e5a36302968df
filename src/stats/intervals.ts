import studentCdf from "@stdlib/stats-base-dists-t-cdf";
import { range } from "../core/collections.ts";
import { fitLine, median, pairwiseSlopes, type Sample } from "./trend.ts";

// 95% intervals for a series whose errors follow one another: a first-order autoregression on its true times.

export interface Interval {
  /** NaN where the series is too short. */
  readonly low: number;
  readonly high: number;
  /** How many values it rests on: those of one series, or of two periods. */
  readonly dates: readonly number[];
  readonly method: string;
}

/** How unsure an estimate is: a variance, itself known to some degrees of freedom. */
interface Spread {
  readonly variance: number;
  readonly freedom: number;
}

const ALLOWING = "allowing for serial correlation, as AR(1)";

/** The correlations from one step to the next that are weighed. */
const CORRELATIONS = range(30).map((at) => -0.475 + 0.05 * at);
/** How much of the doubt about the correlation is charged to the degrees of freedom. Set by simulation, for 95% cover. */
const DOUBT_WEIGHT = 0.25;

/** The 97.5th percentile of Student's t. */
function critical(freedom: number): number {
  if (!(freedom > 0)) return Number.NaN;
  let [low, high] = [1.9, 64];
  while (high - low > 1e-4) {
    const middle = (low + high) / 2;
    if (studentCdf(middle, Math.max(1, freedom)) < 0.975) low = middle;
    else high = middle;
  }
  return high;
}

const meanOf = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** The spread of a series' mean or least-squares slope. Each correlation counts by its restricted likelihood. */
function spreadOf(samples: readonly Sample[], ofSlope: boolean): Spread {
  const freedom = samples.length - (ofSlope ? 2 : 1);
  if (freedom < 1) return { variance: Number.NaN, freedom };
  const [meanX, meanY] = [meanOf(samples.map(([x]) => x)), meanOf(samples.map(([, y]) => y))];
  const slope = ofSlope ? fitLine(samples).slope : 0;
  const xs = samples.map(([x]) => x - meanX);
  const ys = samples.map(([x, y]) => y - meanY - slope * (x - meanX));
  if (ys.every((y) => y === 0)) return { variance: 0, freedom };
  const squares = xs.reduce((sum, x) => sum + x * x, 0);
  const weights = xs.map((x) => (ofSlope ? x / squares : 1 / xs.length));
  const gaps = xs.slice(1).map((x, at) => x - (xs[at] as number));
  const usual = median(gaps);
  // Dates closer than usual still differ by their noise.
  const steps = [Number.POSITIVE_INFINITY, ...gaps.map((gap) => Math.max(1, gap / usual || 1))];
  const fits = CORRELATIONS.map((correlation) => {
    let [cc, cx, cy, xx, xy, yy, logDeterminant, carried, factor] = [0, 0, 0, 0, 0, 0, 0, 0, 0];
    for (let at = 0; at < xs.length; at++) {
      const link = Math.sign(correlation) * Math.abs(correlation) ** (steps[at] as number);
      const fresh = 1 - link * link;
      const c = 1 - link;
      const x = (xs[at] as number) - link * (xs[at - 1] ?? 0);
      const y = (ys[at] as number) - link * (ys[at - 1] ?? 0);
      const weight = weights[at] as number;
      cc += (c * c) / fresh;
      cx += (c * x) / fresh;
      cy += (c * y) / fresh;
      xx += (x * x) / fresh;
      xy += (x * y) / fresh;
      yy += (y * y) / fresh;
      logDeterminant += Math.log(fresh);
      carried = link * (carried + (weights[at - 1] ?? 0));
      factor += weight * (weight + 2 * carried);
    }
    const lever = ofSlope ? xx - (cx * cx) / cc : 1;
    const residual = yy - (cy * cy) / cc - (ofSlope ? (xy - (cx * cy) / cc) ** 2 / lever : 0);
    return {
      likelihood: -(logDeterminant + Math.log(cc * lever) + freedom * Math.log(residual)) / 2,
      logVariance: Math.log((factor * residual) / freedom),
    };
  });
  const best = Math.max(...fits.map(({ likelihood }) => likelihood));
  const total = (of: (logVariance: number) => number): number =>
    fits.reduce((sum, { likelihood, logVariance }) => sum + Math.exp(likelihood - best) * of(logVariance), 0);
  const centre = total((value) => value) / total(() => 1);
  const doubt = total((value) => (value - centre) ** 2) / total(() => 1);
  return { variance: Math.exp(centre), freedom: 1 / (1 / freedom + (DOUBT_WEIGHT * doubt) / 2) };
}

const halfWidth = ({ variance, freedom }: Spread): number => critical(freedom) * Math.sqrt(variance);

function around(value: number, spread: Spread, dates: readonly number[], method: string): Interval {
  const half = halfWidth(spread);
  return { low: value - half, high: value + half, dates, method };
}

export function slopeInterval(samples: readonly Sample[]): Interval {
  return around(fitLine(samples).slope, spreadOf(samples, true), [samples.length], `Student's t, ${ALLOWING}`);
}

/** Sen's interval among the slopes of all pairs, widened by what the ranks of the residuals say of their correlation. */
export function senInterval(samples: readonly Sample[]): Interval {
  const n = samples.length;
  const slopes = pairwiseSlopes(samples).sort();
  const slope = median(slopes);
  const ranked = samples
    .map(([x, y]): Sample => [x, y - slope * x])
    .sort((a, b) => a[1] - b[1])
    .map(([x], rank): Sample => [x, rank])
    .sort((a, b) => a[0] - b[0]);
  const middle = meanOf(samples.map(([x]) => x));
  const independent = Math.sqrt((n * (n + 1)) / 12 / samples.reduce((sum, [x]) => sum + (x - middle) ** 2, 0));
  const reach = (halfWidth(spreadOf(ranked, true)) / independent) * Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18);
  const skipped = Math.floor((slopes.length - reach) / 2);
  const method = `Sen's ranks, ${ALLOWING}`;
  if (skipped >= 0)
    return { low: slopes[skipped] as number, high: slopes.at(-1 - skipped) as number, dates: [n], method };
  // The pairs are too few to hold the interval.
  return around(slope, spreadOf(samples, true), [n], `Student's t, ${ALLOWING}`);
}

const levelOf = (samples: readonly Sample[]): number => meanOf(samples.map(([, y]) => y));

/** Of the mean of differences, date by date. */
export function pairedInterval(differences: readonly Sample[]): Interval {
  return around(levelOf(differences), spreadOf(differences, false), [differences.length], `paired t, ${ALLOWING}`);
}

/** Of one series' mean less another's. Series of the very same times are paired. */
export function differenceInterval(a: readonly Sample[], b: readonly Sample[]): Interval {
  if (a.length === b.length && a.every(([x], at) => x === b[at]?.[0]))
    return pairedInterval(a.map(([x, y], at) => [x, y - (b[at] as Sample)[1]]));
  const spreads = [spreadOf(a, false), spreadOf(b, false)];
  const variance = spreads.reduce((sum, each) => sum + each.variance, 0);
  const freedom = variance ** 2 / spreads.reduce((sum, each) => sum + each.variance ** 2 / each.freedom, 0);
  const spread = { variance, freedom: variance === 0 ? 1 : freedom };
  return around(levelOf(a) - levelOf(b), spread, [a.length, b.length], `Welch's t, ${ALLOWING}`);
}

/** The interval of `value × factor + offset`. */
export function rescaled(interval: Interval, factor: number, offset = 0): Interval {
  const ends = [interval.low * factor + offset, interval.high * factor + offset];
  return { ...interval, low: Math.min(...ends), high: Math.max(...ends) };
}
