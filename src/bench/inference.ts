export type Interval = readonly [low: number, high: number];

const Z = 1.959963984540054;
/** Student's t at 97.5% for 1 to 4 degrees of freedom, where the series below is poor. */
const FEW_DEGREES = [12.7062, 4.3027, 3.1824, 2.7764];

export function total(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function meanOrNull(values: readonly number[]): number | null {
  return values.length === 0 ? null : total(values) / values.length;
}

/** Wilson's 95% interval for the share of ones among zeros and ones. */
export function shareInterval(values: readonly number[]): Interval | null {
  const n = values.length;
  if (n === 0) return null;
  const hits = total(values);
  const spread = Z * Math.sqrt((hits * (n - hits)) / n + Z ** 2 / 4);
  const end = (side: number): number => (hits + Z ** 2 / 2 + side * spread) / (n + Z ** 2);
  return [hits === 0 ? 0 : end(-1), hits === n ? 1 : end(1)];
}

/** The Cornish-Fisher series (Abramowitz and Stegun, 26.7.5). */
function tQuantile(degrees: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
    (79 * Z ** 9 + 776 * Z ** 7 + 1482 * Z ** 5 - 1920 * Z ** 3 - 945 * Z) / 92160,
  ];
  return FEW_DEGREES[degrees - 1] ?? total(terms.map((term, power) => term / degrees ** power));
}

/** Student's 95% interval for a mean, cut to the values that the measure can take. */
export function meanInterval(values: readonly number[], [least, most]: Interval): Interval | null {
  const n = values.length;
  if (n < 2) return null;
  const mean = total(values) / n;
  const margin = tQuantile(n - 1) * Math.sqrt(total(values.map((value) => (value - mean) ** 2)) / (n - 1) / n);
  return [Math.max(least, mean - margin), Math.min(most, mean + margin)];
}

/** The exact two-sided sign test. On right and wrong answers it is McNemar's test. */
export function signTest(higher: number, lower: number): number {
  const n = higher + lower;
  let logTerm = -n * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(higher, lower); k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}
