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

  /** Two-sided, by Student's t, for independent pairs. */
  p(at: number): number {
    const freedom = (this.count[at] as number) - 2;
    if (freedom < 1) return Number.NaN;
    const r = this.yy[at] === 0 ? 0 : Math.abs(this.r(at));
    return 2 * studentCdf(-r * Math.sqrt(freedom / (1 - r * r)), freedom);
  }
}
