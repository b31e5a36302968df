import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Size } from "../core/grid.ts";
import { addScaled, dot, meanVector, solve, type Vector } from "./linear.ts";
import { bilinear, type View, validity } from "./picture.ts";

/** Colours that vary by less than the root of this are taken as flat. Chosen on the simulated pairs of docs/vision.md. */
const FLAT_VARIANCE = 1e-4;

/** The indexes of a cell and of its neighbours. */
function around({ width, height }: Size, cell: number): number[] {
  const near = (at: number, length: number): number[] => [at - 1, at, at + 1].filter((i) => i >= 0 && i < length);
  return near(Math.floor(cell / width), height).flatMap((y) => near(cell % width, width).map((x) => y * width + x));
}

/**
 * The least-squares line through some samples, from the sums of the products of their terms: 1, the colours, and last
 * the value. It gives the intercept, then a slope for each colour.
 */
function fitLine(sums: Float64Array, terms: number): Vector {
  const mean = (a: number, b = 0): number => (sums[a * terms + b] as number) / (sums[0] || 1);
  const colours = range(terms - 2).map((i) => i + 1);
  const covariances = (a: number): Vector => Float32Array.from(colours, (b) => mean(a, b) - mean(a) * mean(b));
  const slopes = present(solve(colours.map(covariances), FLAT_VARIANCE, [covariances(terms - 1)])[0]);
  const means = colours.map((colour) => mean(colour));
  return Float32Array.of(mean(terms - 1) - dot(slopes, means), ...slopes);
}

/**
 * Enlarges a grid of `cells` to the size of the views, so that its edges follow theirs: the guided filter of He et al.
 * (2013), with windows of three cells by three. Pixels that are not valid in every view guide nothing.
 */
export function guidedByEdges(values: Float32Array, cells: Size, views: readonly [View, ...View[]]): Float32Array {
  const { width, height } = views[0];
  const area = width * height;
  const colours = views.flatMap(({ planes }) => range(3).map((i) => planes.subarray(i * area, (i + 1) * area)));
  const shares = views.map(validity);
  const across = (pixel: number): number => (((pixel % width) + 0.5) * cells.width) / width;
  const down = (pixel: number): number => ((Math.floor(pixel / width) + 0.5) * cells.height) / height;

  const terms = colours.length + 2;
  const sample = new Float64Array(terms).fill(1);
  const sums = Array.from(values, () => new Float64Array(terms * terms));
  for (let pixel = 0; pixel < area; pixel++) {
    if (shares.some((share) => share[pixel] === 0)) continue;
    const [u, v] = [across(pixel), down(pixel)];
    for (let i = 0; i < colours.length; i++) sample[i + 1] = (colours[i] as Float32Array)[pixel] as number;
    sample[terms - 1] = bilinear(values, cells, u, v);
    const own = present(sums[Math.floor(v) * cells.width + Math.floor(u)]);
    for (let a = 0; a < terms; a++) addScaled(own.subarray(a * terms, (a + 1) * terms), sample, sample[a] as number);
  }

  const windows = sums.map((_, cell) =>
    around(cells, cell).reduce((sum, other) => addScaled(sum, present(sums[other]), 1), new Float64Array(terms ** 2)),
  );
  const lines = windows.map((window) => (window[0] ? fitLine(window, terms) : undefined));
  const blended = lines.map((_, cell) => {
    const fitted = around(cells, cell).flatMap((other) => lines[other] ?? []);
    return fitted.length > 0 ? meanVector(fitted) : undefined;
  });
  const result = new Float32Array(area);
  for (const [term, colour] of [undefined, ...colours].entries()) {
    const factors = Float32Array.from(blended, (line) => line?.[term] ?? 0);
    for (let pixel = 0; pixel < area; pixel++) {
      const part = bilinear(factors, cells, across(pixel), down(pixel)) * (colour?.[pixel] ?? 1);
      result[pixel] = (result[pixel] as number) + part;
    }
  }
  return result;
}
