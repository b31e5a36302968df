import { range } from "../../core/collections.ts";
import { dot, factorise, whiten } from "../cholesky.ts";

export const DAYS_A_YEAR = 365.25;

/** Least squares on some of the dates, by columns made orthonormal over them. */
export class Regression {
  readonly terms: number;
  /** After a fit: a row for each date, and the series' share of each column. */
  readonly basis: Float64Array;
  private readonly shares: Float64Array;
  private readonly design: Float64Array;
  private readonly gram: Float64Array;
  private isForAllDates = false;

  /** Takes the terms of each date. */
  constructor(private readonly rows: readonly (readonly number[])[]) {
    this.terms = rows[0]?.length ?? 0;
    this.design = Float64Array.from(rows.flat());
    this.basis = this.design.slice();
    this.shares = new Float64Array(this.terms);
    this.gram = new Float64Array(this.terms ** 2);
  }

  /** Fits the first `count` of some positions. False where they cannot tell the terms apart. */
  fit(series: Float64Array, positions: Int32Array, count: number): boolean {
    const { terms, basis, shares } = this;
    const isWhole = count === this.rows.length;
    if (!(isWhole && this.isForAllDates) && !this.orthonormalise(positions, count)) return false;
    this.isForAllDates = isWhole;
    shares.fill(0);
    for (let i = 0; i < count; i++) {
      const at = positions[i] as number;
      for (let k = 0; k < terms; k++)
        shares[k] = (shares[k] as number) + (series[at] as number) * (basis[at * terms + k] as number);
    }
    return true;
  }

  fitted(date: number): number {
    return dot(this.basis, date * this.terms, this.shares, 0, this.terms);
  }

  lastCoefficient(): number {
    return (this.shares.at(-1) as number) / (this.gram.at(-1) as number);
  }

  private orthonormalise(positions: Int32Array, count: number): boolean {
    const { terms, design, gram, basis } = this;
    gram.fill(0);
    for (let i = 0; i < count; i++) {
      const from = (positions[i] as number) * terms;
      for (let j = 0; j < terms; j++)
        for (let k = 0; k <= j; k++)
          gram[j * terms + k] =
            (gram[j * terms + k] as number) + (design[from + j] as number) * (design[from + k] as number);
    }
    if (!factorise(gram, terms)) return false;
    basis.set(design);
    for (let from = 0; from < basis.length; from += terms) whiten(gram, terms, basis, from);
    return true;
  }
}

/** In years from the middle of the series, which keeps a trend apart from the constant. */
export function centredYears(days: readonly number[]): number[] {
  const middle = ((days[0] as number) + (days.at(-1) as number)) / 2;
  return days.map((day) => (day - middle) / DAYS_A_YEAR);
}

/** The cosine and sine of each harmonic of the year, at a time in years. */
export function waves(years: number, harmonics: number): number[] {
  return range(harmonics).flatMap((at) => [Math.cos, Math.sin].map((of) => of(2 * Math.PI * (at + 1) * years)));
}

/** A constant, perhaps a trend, and the harmonics. */
export function seasonalRegression(days: readonly number[], harmonics: number, hasTrend: boolean): Regression {
  return new Regression(centredYears(days).map((t) => [1, ...(hasTrend ? [t] : []), ...waves(t, harmonics)]));
}
