import { lazy } from "../../core/collections.ts";
import type { Size } from "../../core/grid.ts";
import type { Block } from "../../engine/kernel.ts";
import { rankSquares } from "../../stats/moving-ranks.ts";
import { foldSquares } from "../../stats/moving-sums.ts";

/** A variance below this share of the mean square has lost too many digits to subtraction. */
const LEAST_SOUND_VARIANCE = 1e-9;

function hasGap(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) return true;
  return false;
}

/** A window's values with their halo. Each statistic is of the valid values of the square around each pixel. */
class Squares {
  private readonly size: Size;
  private readonly side: number;

  constructor(
    private readonly values: Float64Array,
    private readonly window: Size,
    private readonly halo: number,
  ) {
    this.side = 2 * halo + 1;
    this.size = { width: window.width + 2 * halo, height: window.height + 2 * halo };
  }

  ranked(pick: "median" | "majority"): Float64Array {
    return rankSquares(this.values, this.size, this.side, pick);
  }

  sums(power: 0 | 1 | 2): Float64Array {
    const { values } = this;
    const terms = new Float64Array(values.length);
    for (let i = 0; i < values.length; i++) {
      const value = values[i] as number;
      if (!Number.isNaN(value)) terms[i] = power === 0 ? 1 : power === 1 ? value : value * value;
    }
    return foldSquares(terms, this.size, this.side, "sum");
  }

  /** Maxima, or with -1 minima. */
  extremes(sign: 1 | -1): Float64Array {
    const { values } = this;
    const terms = new Float64Array(values.length);
    for (let i = 0; i < values.length; i++)
      terms[i] = Number.isNaN(values[i]) ? Number.NEGATIVE_INFINITY : sign * (values[i] as number);
    const maxima = foldSquares(terms, this.size, this.side, "max");
    for (let i = 0; sign < 0 && i < maxima.length; i++) maxima[i] = -(maxima[i] as number);
    return maxima;
  }

  means(power: 1 | 2 = 1): Float64Array {
    const [sums, counts, area] = [this.sums(power), this.counts(), this.side ** 2];
    if (counts) for (let i = 0; i < sums.length; i++) (sums[i] as number) /= counts[i] as number;
    else for (let i = 0; i < sums.length; i++) (sums[i] as number) /= area;
    return sums;
  }

  variances(means: Float64Array): Float64Array {
    const squares = this.means(2);
    const [lowest, highest] = [lazy(() => this.extremes(-1)), lazy(() => this.extremes(1))];
    for (let i = 0; i < squares.length; i++) {
      const mean = means[i] as number;
      const variance = (squares[i] as number) - mean * mean;
      if (!(variance < LEAST_SOUND_VARIANCE * (squares[i] as number))) squares[i] = variance;
      else squares[i] = lowest()[i] === highest()[i] ? 0 : this.varianceAt(i, mean);
    }
    return squares;
  }

  /** Visits each pixel's place in the results, with its own value. */
  forEachCentre(visit: (at: number, own: number) => void): void {
    const { values, halo, window } = this;
    for (let row = 0, at = 0; row < window.height; row++) {
      const start = (row + halo) * this.size.width + halo;
      for (let column = 0; column < window.width; column++) visit(at++, values[start + column] as number);
    }
  }

  /** Undefined where every square is full. */
  private readonly counts = lazy(() => (hasGap(this.values) ? this.sums(0) : undefined));

  private varianceAt(at: number, mean: number): number {
    const corner = at + 2 * this.halo * Math.floor(at / this.window.width);
    let [total, count] = [0, 0];
    for (let row = 0; row < this.side; row++) {
      for (let column = 0; column < this.side; column++) {
        const offset = (this.values[corner + row * this.size.width + column] as number) - mean;
        if (Number.isNaN(offset)) continue;
        total += offset * offset;
        count++;
      }
    }
    return total / count;
  }
}

const FILTERS = {
  sum: (squares) => squares.sums(1),
  mean: (squares) => squares.means(),
  std: (squares) => squares.variances(squares.means()).map(Math.sqrt),
  min: (squares) => squares.extremes(-1),
  max: (squares) => squares.extremes(1),
  median: (squares) => squares.ranked("median"),
  majority: (squares) => squares.ranked("majority"),
  lee(squares, looks) {
    const means = squares.means();
    const variances = squares.variances(means);
    squares.forEachCentre((at, own) => {
      const mean = means[at] as number;
      const spread = variances[at] as number;
      means[at] = mean + (spread > 0 ? Math.max(0, 1 - (mean * mean) / looks / spread) : 0) * (own - mean);
    });
    return means;
  },
} satisfies Record<string, (squares: Squares, looks: number) => Float64Array>;

export interface Focal {
  readonly method: keyof typeof FILTERS;
  readonly halo: number;
  readonly looks?: number;
  /** The values are powers, and the result is wanted in decibels. */
  readonly toDecibels?: boolean;
}

export default async function focal(
  block: Block,
  { method, halo, looks = 1, toDecibels }: Focal,
): Promise<Float64Array[]> {
  const [values] = (await block.borrow(0)) as [Float64Array];
  const squares = new Squares(values, block.window, halo);
  const results = FILTERS[method](squares, looks);
  squares.forEachCentre((at, own) => {
    if (Number.isNaN(own)) results[at] = Number.NaN;
    else if (toDecibels) results[at] = 10 * Math.log10(results[at] as number);
  });
  return [results];
}
