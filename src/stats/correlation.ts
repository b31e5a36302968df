import studentCdf from "@stdlib/stats-base-dists-t-cdf";

/** The least-squares line and Pearson's r of pairs that come one at a time, for many series at once. */
export class Correlations {
  private readonly count: Float64Array;
  private readonly meanX: Float64Array;
  private readonly meanY: Float64Array;
  private readonly xx: Float64Array;
  private readonly yy: Float64Array;
  private readonly xy: Float64Array;

  constructor(series: number) {
    const zeros = (): Float64Array => new Float64Array(series);
    this.count = zeros();
    this.meanX = zeros();
    this.meanY = zeros();
    this.xx = zeros();
    this.yy = zeros();
    this.xy = zeros();
  }

  /** Welford's update, which stays accurate far from zero. A pair with a NaN is skipped. */
  add(at: number, x: number, y: number): void {
    if (Number.isNaN(x + y)) return;
    const count = (this.count[at] as number) + 1;
    const gapX = x - (this.meanX[at] as number);
    const gapY = y - (this.meanY[at] as number);
    const kept = 1 - 1 / count;
    this.count[at] = count;
    this.meanX[at] = (this.meanX[at] as number) + gapX / count;
    this.meanY[at] = (this.meanY[at] as number) + gapY / count;
    this.xx[at] = (this.xx[at] as number) + kept * gapX * gapX;
    this.yy[at] = (this.yy[at] as number) + kept * gapY * gapY;
    this.xy[at] = (this.xy[at] as number) + kept * gapX * gapY;
  }

  slope(at: number): number {
    return (this.xy[at] as number) / (this.xx[at] as number);
  }

  r(at: number): number {
    return Math.max(
      -1,
      Math.min(1, (this.xy[at] as number) / Math.sqrt((this.xx[at] as number) * (this.yy[at] as number))),
    );
  }

  p(at: number): number {
    return chanceOf(this.yy[at] === 0 ? 0 : this.r(at), this.count[at] as number);
  }

  fit(at: number): Fit {
    const [count, meanX, meanY, xx, yy, xy] = [this.count, this.meanX, this.meanY, this.xx, this.yy, this.xy].map(
      (sums) => sums[at],
    );
    return fitOfMoments({ count, meanX, meanY, xx, yy, xy } as Moments);
  }
}

/** Two-sided, by Student's t, for independent pairs. */
function chanceOf(r: number, count: number): number {
  const freedom = count - 2;
  return freedom < 1 ? Number.NaN : 2 * studentCdf(-Math.abs(r) * Math.sqrt(freedom / (1 - r * r)), freedom);
}

/** The sums of squares and products are about the means. */
type Moments = Readonly<Record<"count" | "meanX" | "meanY" | "xx" | "yy" | "xy", number>>;

export type Fit = Readonly<Record<"r" | "slope" | "intercept" | "p" | "n", number>>;

/** Those that a raster of fits has as its bands. */
export const FIT_PARTS = ["r", "slope", "p", "n"] as const;

/** Under three pairs, or a constant, leaves only their number. */
export function fitOfMoments({ count: n, meanX, meanY, xx, yy, xy }: Moments): Fit {
  const slope = n > 2 && xx > 0 && yy > 0 ? xy / xx : Number.NaN;
  const r = Math.max(-1, Math.min(1, slope * Math.sqrt(xx / yy)));
  return { r, slope, intercept: meanY - slope * meanX, p: chanceOf(r, n), n };
}

/** The sums of products of values 0 to `lags` steps apart. */
export function laggedProducts(values: Float64Array, lags: number): number[] {
  return Array.from({ length: lags + 1 }, (_, lag) => {
    let sum = 0;
    for (let at = lag; at < values.length; at++) sum += (values[at] as number) * (values[at - lag] as number);
    return sum;
  });
}
