import studentCdf from "@stdlib/stats-base-dists-t-cdf";
import { range } from "../core/collections.ts";
import { Regression, waves } from "./series/regression.ts";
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
const DOUBT_WEIGHT = 0.1;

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

const sum = <T>(items: readonly T[], of: (item: T, at: number) => number): number =>
  items.reduce((total, item, at) => total + of(item, at), 0);
const meanOf = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** Under each correlation: a series' restricted log-likelihood, and the variance of its mean or least-squares slope. */
function fitsOf(samples: readonly Sample[], ofSlope: boolean): { likelihood: number; variance: number }[] {
  const freedom = samples.length - (ofSlope ? 2 : 1);
  const [meanX, meanY] = [meanOf(samples.map(([x]) => x)), meanOf(samples.map(([, y]) => y))];
  const slope = ofSlope ? fitLine(samples).slope : 0;
  const xs = samples.map(([x]) => x - meanX);
  const ys = samples.map(([x, y]) => y - meanY - slope * (x - meanX));
  if (ys.every((y) => y === 0)) return CORRELATIONS.map(() => ({ likelihood: 0, variance: 0 }));
  const squares = sum(xs, (x) => x * x);
  const weights = xs.map((x) => (ofSlope ? x / squares : 1 / xs.length));
  const gaps = xs.slice(1).map((x, at) => x - (xs[at] as number));
  const usual = median(gaps);
  // Dates closer than usual still differ by their noise.
  const steps = [Number.POSITIVE_INFINITY, ...gaps.map((gap) => Math.max(1, gap / usual || 1))];
  return CORRELATIONS.map((correlation) => {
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
      variance: (factor * residual) / freedom,
    };
  });
}

/** Of the sum of some series' means or slopes. They share a correlation, and each counts by its odds under Jeffreys's prior. */
function spreadOf(series: readonly (readonly Sample[])[], ofSlope: boolean): Spread {
  const freedoms = series.map(({ length }) => length - (ofSlope ? 2 : 1));
  if (Math.min(...freedoms) < 1) return { variance: Number.NaN, freedom: 0 };
  const fits = series.map((samples) => fitsOf(samples, ofSlope));
  const joint = CORRELATIONS.map((correlation, at) => {
    const own = fits.flatMap((each) => each[at] ?? []);
    const variance = sum(own, (fit) => fit.variance);
    return {
      odds: sum(own, (fit) => fit.likelihood) - Math.log(1 - correlation ** 2) / 2,
      logVariance: Math.log(variance),
      perFreedom: sum(own, (fit, index) => (fit.variance / variance) ** 2 / (freedoms[index] as number)),
    };
  });
  if (joint[0]?.logVariance === Number.NEGATIVE_INFINITY) return { variance: 0, freedom: 1 };
  const best = Math.max(...joint.map(({ odds }) => odds));
  const expected = (of: (fit: (typeof joint)[number]) => number): number =>
    sum(joint, (fit) => Math.exp(fit.odds - best) * of(fit)) / sum(joint, ({ odds }) => Math.exp(odds - best));
  const centre = expected(({ logVariance }) => logVariance);
  const doubt = expected(({ logVariance }) => (logVariance - centre) ** 2);
  return {
    variance: Math.exp(centre),
    freedom: 1 / (expected(({ perFreedom }) => perFreedom) + (DOUBT_WEIGHT * doubt) / 2),
  };
}

const halfWidth = ({ variance, freedom }: Spread): number => critical(freedom) * Math.sqrt(variance);

function around(value: number, spread: Spread, dates: readonly number[], method: string): Interval {
  const half = halfWidth(spread);
  return { low: value - half, high: value + half, dates, method };
}

export function slopeInterval(samples: readonly Sample[]): Interval {
  return around(fitLine(samples).slope, spreadOf([samples], true), [samples.length], `Student's t, ${ALLOWING}`);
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
  const independent = Math.sqrt((n * (n + 1)) / 12 / sum(samples, ([x]) => (x - middle) ** 2));
  const widening = halfWidth(spreadOf([ranked], true)) / (1.96 * independent);
  const skipped = Math.max(0, Math.floor((slopes.length - 1.96 * Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18)) / 2));
  const end = (at: number): number => slope + widening * ((slopes.at(at) ?? Number.NaN) - slope);
  return { low: end(skipped), high: end(-1 - skipped), dates: [n], method: `Sen's ranks, ${ALLOWING}` };
}

const levelOf = (samples: readonly Sample[]): number => meanOf(samples.map(([, y]) => y));

/** Of the mean of differences, date by date. */
export function pairedInterval(differences: readonly Sample[]): Interval {
  return around(levelOf(differences), spreadOf([differences], false), [differences.length], `paired t, ${ALLOWING}`);
}

const HARMONICS = 2;
const FEWEST_FOR_SEASONS = 30;
/** The cycle must explain as much as this many values' share of the variance within the two, which noise seldom does. */
const SEASONAL = 25;

function squaresOf(samples: readonly Sample[]): number {
  const level = levelOf(samples);
  return sum(samples, ([, y]) => (y - level) ** 2);
}

/**
 * The same about a yearly cycle that both share, where they clearly have one. `lean` is what that cycle adds to the
 * difference, by their having different dates.
 */
function seasonalSpread(a: readonly Sample[], b: readonly Sample[]): (Spread & { lean: number }) | undefined {
  const all = [...a, ...b];
  const regression = new Regression(all.map(([x], at) => [1, ...waves(x, HARMONICS), Number(at < a.length)]));
  const values = Float64Array.from(all, ([, y]) => y);
  if (all.length < FEWEST_FOR_SEASONS || !regression.fit(values, Int32Array.from(range(all.length)), all.length))
    return undefined;
  const left = all.map(([x, y], at): Sample => [x, y - regression.fitted(at)]);
  if (!(squaresOf(left) < (1 - SEASONAL / all.length) * (squaresOf(a) + squaresOf(b)))) return undefined;
  const { variance, freedom } = spreadOf([left.slice(0, a.length), left.slice(a.length)], false);
  const lean = levelOf(a) - levelOf(b) - regression.lastCoefficient();
  return { variance: (variance * (all.length - 2)) / (all.length - 2 - 2 * HARMONICS), freedom, lean };
}

/** In years: as far as a composite's date moves with the leap years, or an orbit's from one year to the next. */
const SAME_TIME_OF_YEAR = 0.02;
const FEWEST_PAIRS = 8;

function arePaired(a: readonly Sample[], b: readonly Sample[]): boolean {
  if (a.length !== b.length) return false;
  const shifts = a.map(([x], at) => x - (b[at] as Sample)[0]);
  const years = Math.round(shifts[0] ?? 0);
  if (years === 0) return shifts.every((shift) => shift === 0);
  // Pairs remove the yearly cycle. Longer series can fit it, and keep their degrees of freedom.
  const span = (a.at(-1) as Sample)[0] - (a[0] as Sample)[0];
  return a.length >= FEWEST_PAIRS && span < 1 && shifts.every((shift) => Math.abs(shift - years) < SAME_TIME_OF_YEAR);
}

/** Of one series' mean less another's. Series of the same times, or times of year, are paired. */
export function differenceInterval(a: readonly Sample[], b: readonly Sample[]): Interval {
  const [dates, difference] = [[a.length, b.length], levelOf(a) - levelOf(b)];
  if (arePaired(a, b)) {
    const paired = pairedInterval(a.map(([x, y], at) => [x, y - (b[at] as Sample)[1]]));
    return a[0]?.[0] === b[0]?.[0] ? paired : { ...paired, dates };
  }
  if (a.length > b.length) return { ...rescaled(differenceInterval(b, a), -1), dates };
  // A period within its own baseline differs from that by a share of its difference from the rest.
  const own = new Set(a.map(String));
  const rest = b.filter((sample) => !own.has(String(sample)));
  if (a.length > 0 && rest.length === b.length - a.length)
    return { ...rescaled(differenceInterval(a, rest), rest.length / b.length), dates };
  const [plain, seasonal] = [spreadOf([a, b], false), seasonalSpread(a, b)];
  // Between two seasons, the cycle is the very difference that was asked for.
  if (!seasonal || seasonal.variance + seasonal.lean ** 2 >= plain.variance)
    return around(difference, plain, dates, `Welch's t, ${ALLOWING}`);
  const even = around(difference - seasonal.lean, seasonal, dates, `Welch's t about the yearly cycle, ${ALLOWING}`);
  return { ...even, low: Math.min(even.low, difference), high: Math.max(even.high, difference) };
}

/** The interval of `value × factor + offset`. */
export function rescaled(interval: Interval, factor: number, offset = 0): Interval {
  const ends = [interval.low * factor + offset, interval.high * factor + offset];
  return { ...interval, low: Math.min(...ends), high: Math.max(...ends) };
}
