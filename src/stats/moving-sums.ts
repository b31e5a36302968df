import type { Size } from "../core/grid.ts";

// Sums and maxima of moving windows, at a cost that does not depend on the window's side (van Herk 1992). A line is cut
// into stretches of that side, so a window is the end of one stretch and the start of the next. Nothing is subtracted,
// so a huge value spoils only the windows that hold it.

type Fold = "sum" | "max";

/** `to[at…] = a[from…] ∘ b[other…]`, for `length` values. */
function combine(
  isSum: boolean,
  length: number,
  to: Float64Array,
  at: number,
  a: Float64Array,
  from: number,
  b: Float64Array,
  other: number,
): void {
  if (isSum) for (let i = 0; i < length; i++) to[at + i] = (a[from + i] as number) + (b[other + i] as number);
  else for (let i = 0; i < length; i++) to[at + i] = Math.max(a[from + i] as number, b[other + i] as number);
}

/** Each row becomes the fold of the `side` rows from it on. */
function foldDown(values: Float64Array, { width, height }: Size, side: number, fold: Fold): void {
  const isSum = fold === "sum";
  const start = new Float64Array(width);
  for (let top = 0; top + side <= height; top += side) {
    for (let at = (top + side - 2) * width; at >= top * width; at -= width)
      combine(isSum, width, values, at, values, at, values, at + width);
    start.fill(isSum ? 0 : Number.NEGATIVE_INFINITY);
    for (let row = top + 1; row < top + side && row + side <= height; row++) {
      combine(isSum, width, start, 0, start, 0, values, (row + side - 1) * width);
      combine(isSum, width, values, row * width, values, row * width, start, 0);
    }
  }
}

/** The same along the line that starts at `from`. The results go to `to`, which is no later. */
function foldAcross(values: Float64Array, from: number, to: number, results: number, side: number, fold: Fold): void {
  const isSum = fold === "sum";
  for (let left = 0; left < results; left += side) {
    let end = values[from + left + side - 1] as number;
    for (let at = from + left + side - 2; at >= from + left; at--) {
      end = isSum ? end + (values[at] as number) : Math.max(end, values[at] as number);
      values[at] = end;
    }
    values[to + left] = end;
    let start = isSum ? 0 : Number.NEGATIVE_INFINITY;
    for (let column = left + 1; column < Math.min(left + side, results); column++) {
      const added = values[from + column + side - 1] as number;
      const rest = values[from + column] as number;
      start = isSum ? start + added : Math.max(start, added);
      values[to + column] = isSum ? rest + start : Math.max(rest, start);
    }
  }
}

/** The fold of each square of `side` that lies within a plane, row by row. The result takes the plane's memory. */
export function foldSquares(values: Float64Array, size: Size, side: number, fold: Fold): Float64Array {
  const [width, height] = [size.width - side + 1, size.height - side + 1];
  foldDown(values, size, side, fold);
  for (let row = 0; row < height; row++) foldAcross(values, row * size.width, row * width, width, side, fold);
  return values.subarray(0, width * height);
}
