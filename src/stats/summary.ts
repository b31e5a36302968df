/** Mergeable statistics of the finite values among `total`. */
export interface Summary {
  readonly total: number;
  readonly count: number;
  readonly sum: number;
  readonly min: number;
  readonly max: number;
  /** Sums of powers of the distances from the mean. NaN unless moments were asked for. */
  readonly m2: number;
  readonly m3: number;
  readonly m4: number;
}

export const EMPTY_SUMMARY: Summary = {
  total: 0,
  count: 0,
  sum: 0,
  min: Number.POSITIVE_INFINITY,
  max: Number.NEGATIVE_INFINITY,
  m2: 0,
  m3: 0,
  m4: 0,
};

/** The pairwise update of central moments (Pébay, 2008), which stays accurate far from zero. */
export function mergeSummaries(a: Summary, b: Summary): Summary {
  const total = a.total + b.total;
  if (a.count === 0 || b.count === 0) return { ...(a.count === 0 ? b : a), total };
  const count = a.count + b.count;
  const [p, q] = [a.count / count, b.count / count];
  const gap = b.sum / b.count - a.sum / a.count;
  const spread = gap * gap * a.count * q;
  return {
    total,
    count,
    sum: a.sum + b.sum,
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
    m2: a.m2 + b.m2 + spread,
    m3: a.m3 + b.m3 + spread * gap * (p - q) + 3 * gap * (p * b.m2 - q * a.m2),
    m4:
      a.m4 +
      b.m4 +
      spread * gap * gap * (p * p - p * q + q * q) +
      6 * gap * gap * (p * p * b.m2 + q * q * a.m2) +
      4 * gap * (p * b.m3 - q * a.m3),
  };
}

/** Some values counted equally, and by their weights. In the second, `count` is the total weight. */
export interface Totals {
  readonly plain: Summary;
  readonly weighted: Summary;
}

export const EMPTY_TOTALS: Totals = { plain: EMPTY_SUMMARY, weighted: EMPTY_SUMMARY };

export function mergeTotals(a: Totals, b: Totals): Totals {
  const plain = mergeSummaries(a.plain, b.plain);
  return {
    plain,
    weighted: a.plain === a.weighted && b.plain === b.weighted ? plain : mergeSummaries(a.weighted, b.weighted),
  };
}

export function poolSummaries(summaries: readonly Summary[]): Summary {
  return summaries.reduce(mergeSummaries, EMPTY_SUMMARY);
}

export function summarizeValues(values: readonly number[]): Summary {
  const finite = values.filter(Number.isFinite);
  const sum = finite.reduce((a, b) => a + b, 0);
  const central = (power: number): number => finite.reduce((a, b) => a + (b - sum / finite.length) ** power, 0);
  return {
    total: values.length,
    count: finite.length,
    sum,
    min: finite.reduce((a, b) => Math.min(a, b), EMPTY_SUMMARY.min),
    max: finite.reduce((a, b) => Math.max(a, b), EMPTY_SUMMARY.max),
    m2: central(2),
    m3: central(3),
    m4: central(4),
  };
}

// Each statistic is NaN where it is undefined.

export function meanOf({ sum, count, min, max }: Summary): number {
  return min === max ? min : sum / count;
}

export function minOf({ min, count }: Summary): number {
  return count > 0 ? min : Number.NaN;
}

export function maxOf({ max, count }: Summary): number {
  return count > 0 ? max : Number.NaN;
}

/** Rounding leaves tiny moments in a constant series, so this asks the extremes. */
export function isConstant({ min, max }: Summary): boolean {
  return min === max;
}

export function deviationOf(summary: Summary, ddof: number): number {
  if (summary.count <= ddof || summary.count === 0) return Number.NaN;
  return isConstant(summary) ? 0 : Math.sqrt(summary.m2 / (summary.count - ddof));
}

/** g1, the plain third standardised moment. */
export function skewnessOf(summary: Summary): number {
  return isConstant(summary) ? Number.NaN : summary.m3 / summary.count / (summary.m2 / summary.count) ** 1.5;
}

/** G1, corrected for the size of the sample. */
export function adjustedSkewnessOf(summary: Summary): number {
  const n = summary.count;
  return n < 3 ? Number.NaN : (skewnessOf(summary) * Math.sqrt(n * (n - 1))) / (n - 2);
}

/** The plain fourth standardised moment: 3 for a normal distribution. */
export function kurtosisOf(summary: Summary): number {
  return isConstant(summary) ? Number.NaN : (summary.m4 * summary.count) / summary.m2 ** 2;
}

/** G2, the excess over 3, corrected for the size of the sample. */
export function adjustedExcessKurtosisOf(summary: Summary): number {
  const n = summary.count;
  return n < 4 ? Number.NaN : ((n - 1) * ((n + 1) * (kurtosisOf(summary) - 3) + 6)) / ((n - 2) * (n - 3));
}
