import type { Size, Window } from "../core/grid.ts";

/** A moving square's valid values, as a histogram over the distinct values of the patch that it moves in. */
class MovingHistogram {
  private readonly levels: Float64Array;
  /** Each pixel's place among the levels. Invalid pixels have the one after the last. */
  private readonly ranks: Int32Array;
  private readonly counts: Int32Array;
  private distinct = 0;
  /** A level, and how many of the square's values lie below it. It follows the median, which moves little. */
  private cursor = 0;
  private below = 0;

  constructor(
    private readonly stride: number,
    private readonly side: number,
  ) {
    this.levels = new Float64Array(stride * stride);
    this.ranks = new Int32Array(stride * stride);
    this.counts = new Int32Array(stride * stride + 1);
  }

  /** Ranks a patch of a plane, and empties the square. */
  rank(values: Float64Array, planeWidth: number, { x, y, width, height }: Window): void {
    const { levels, ranks, stride } = this;
    let valid = 0;
    for (let row = 0; row < height; row++) {
      for (let at = (y + row) * planeWidth + x, end = at + width; at < end; at++) {
        levels[valid] = values[at] as number;
        valid += +!Number.isNaN(values[at]);
      }
    }
    levels.subarray(0, valid).sort();
    let distinct = 0;
    for (let i = 0; i < valid; i++)
      if (i === 0 || levels[i] !== levels[i - 1]) levels[distinct++] = levels[i] as number;
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const value = values[(y + row) * planeWidth + x + column] as number;
        let rank = 0;
        for (let left = distinct; left > 1; left -= left >> 1)
          rank += (left >> 1) * +((levels[rank + (left >> 1)] as number) <= value);
        ranks[row * stride + column] = Number.isNaN(value) ? distinct : rank;
      }
    }
    this.counts.fill(0, 0, distinct + 1);
    [this.distinct, this.cursor, this.below] = [distinct, 0, 0];
  }

  /** Adds a side's length of pixels, `step` apart, or with -1 removes them. */
  count(from: number, step: number, change: 1 | -1): void {
    const { ranks, counts, cursor } = this;
    let lower = 0;
    for (let at = from, left = this.side; left > 0; at += step, left--) {
      const rank = ranks[at] as number;
      counts[rank] = (counts[rank] as number) + change;
      lower += +(rank < cursor);
    }
    this.below += change * lower;
  }

  median(): number {
    const valid = this.side * this.side - (this.counts[this.distinct] as number);
    return (this.sorted((valid - 1) >> 1) + this.sorted(valid >> 1)) / 2;
  }

  /** The most common value of the square whose corner is at `corner`. A tie goes to its centre, else to the lowest. */
  majority(corner: number): number {
    const { ranks, counts, side, stride, distinct } = this;
    const own = ranks[corner + (side >> 1) * (stride + 1)] as number;
    let winner = own;
    for (let i = 0; i < Math.min(distinct, side * side); i++) {
      const rank = distinct <= side * side ? i : (ranks[corner + Math.floor(i / side) * stride + (i % side)] as number);
      const lead = (counts[rank] as number) - (counts[winner] as number);
      if (rank < distinct && (lead > 0 || (lead === 0 && winner !== own && rank < winner))) winner = rank;
    }
    return this.levels[winner] as number;
  }

  private sorted(position: number): number {
    let { counts, cursor, below } = this;
    while (below > position) below -= counts[--cursor] as number;
    while (below + (counts[cursor] as number) <= position) below += counts[cursor++] as number;
    this.cursor = cursor;
    this.below = below;
    return this.levels[cursor] as number;
  }
}

/** The median or majority of the valid values in each square of `side` that lies within a plane and has a valid centre. */
export function rankSquares(values: Float64Array, size: Size, side: number, pick: "median" | "majority"): Float64Array {
  const [width, height, halo] = [size.width - side + 1, size.height - side + 1, side >> 1];
  const results = new Float64Array(width * height).fill(Number.NaN);
  // Larger patches rank fewer pixels twice, but leave more empty levels to step over.
  const tile = Math.max(12, 2 * side);
  const stride = tile + side - 1;
  const histogram = new MovingHistogram(stride, side);
  const visit = (x: number, y: number, across: number, down: number): void => {
    histogram.rank(values, size.width, { x, y, width: across + side - 1, height: down + side - 1 });
    for (let row = 0; row < side - 1; row++) histogram.count(row * stride, 1, 1);
    // The square goes right along one row and left along the next.
    for (let row = 0, column = 0; row < down; row++) {
      if (row > 0) histogram.count((row - 1) * stride + column, 1, -1);
      histogram.count((row + side - 1) * stride + column, 1, 1);
      const isLeftward = row % 2 === 1;
      for (let left = across; left > 0; left--) {
        const corner = row * stride + column;
        if (!Number.isNaN(values[(y + row + halo) * size.width + x + column + halo]))
          results[(y + row) * width + x + column] = pick === "median" ? histogram.median() : histogram.majority(corner);
        if (left === 1) break;
        histogram.count(corner + (isLeftward ? side - 1 : 0), stride, -1);
        histogram.count(corner + (isLeftward ? -1 : side), stride, 1);
        column += isLeftward ? -1 : 1;
      }
    }
  };
  for (let y = 0; y < height; y += tile)
    for (let x = 0; x < width; x += tile) visit(x, y, Math.min(tile, width - x), Math.min(tile, height - y));
  return results;
}
