import { range } from "../core/collections.ts";
import { type Affine, applyAffine, coveringWindow, type Point, type Size, type Window } from "../core/grid.ts";
import type { ResampleMethod } from "./input.ts";

/** Valid stored values of a window of the source, with invalid ones as NaN. */
export type ReadSource = (window: Window) => Promise<Float64Array>;

type Tap = readonly [index: number, weight: number];
type Taps = (index: number, from: number, to: number) => Tap[];

/** A centre that rounding leaves just short of a pixel's edge belongs to that pixel. */
export const EDGE_SLACK = 1e-6;

const STRETCHES: Record<Exclude<ResampleMethod, "align">, Taps> = {
  "stretch-nearest": (index, from, to) => [[Math.min(Math.floor(index / (to / from)), from - 1), 1]],
  // Bilinear between corner pixels. A position that rounding puts past the last pixel gives 0.
  "stretch-corners": (index, from, to) => {
    const position = to > 1 ? index * ((from - 1) / (to - 1)) : 0;
    if (position > from - 1) return [];
    const below = Math.floor(position);
    return [
      [below, 1 - (position - below)],
      [below + 1 < from ? below + 1 : Math.max(0, from - 2), position - below],
    ];
  },
  "stretch-triangle": (index, from, to) => {
    const [centre, reach] = [((index + 0.5) * from) / to - 0.5, Math.max(1, from / to)];
    const first = Math.max(0, Math.ceil(centre - reach));
    const taps = range(Math.min(from - 1, Math.floor(centre + reach)) - first + 1)
      .map((i): Tap => [first + i, 1 - Math.abs(first + i - centre) / reach])
      .filter(([, weight]) => weight > 0);
    const total = taps.reduce((sum, [, weight]) => sum + weight, 0);
    return taps.map(([tap, weight]) => [tap, weight / total]);
  },
};

/** Places the values of `inner` in a plane of `outer`'s size, with NaN around them. */
export function pad(values: Float64Array, inner: Window, outer: Window): Float64Array {
  if (inner.width === outer.width && inner.height === outer.height) return values;
  const padded = new Float64Array(outer.width * outer.height).fill(Number.NaN);
  for (let row = 0; row < inner.height && inner.width > 0; row++) {
    const at = (inner.y - outer.y + row) * outer.width + inner.x - outer.x;
    padded.set(values.subarray(row * inner.width, (row + 1) * inner.width), at);
  }
  return padded;
}

/** The pixel under each centre, for two grids in one CRS. */
export async function align(read: ReadSource, source: Size, mapping: Affine, window: Window): Promise<Float64Array> {
  const sourcePixel = (column: number, row: number): Point => {
    const [u, v] = applyAffine(mapping, [window.x + column + 0.5, window.y + row + 0.5]);
    return [Math.floor(u + EDGE_SLACK), Math.floor(v + EDGE_SLACK)];
  };
  const ends = [0, window.width - 1].flatMap((column) => [0, window.height - 1].map((row) => sourcePixel(column, row)));
  const cover = coveringWindow([...ends, ...ends.map(([u, v]): Point => [u + 1, v + 1])], source);
  const values = cover.width * cover.height > 0 ? await read(cover) : new Float64Array();
  const [x0, xPerColumn, xPerRow, y0, yPerColumn, yPerRow] = mapping;
  const [left, top] = sourcePixel(0, 0);
  // Tiles and crops only shift the pixels.
  if (xPerColumn === 1 && yPerRow === 1 && xPerRow === 0 && yPerColumn === 0)
    return pad(values, cover, { ...window, x: left, y: top });
  const output = new Float64Array(window.width * window.height);
  for (let row = 0, at = 0; row < window.height; row++) {
    const y = window.y + row + 0.5;
    for (let column = 0; column < window.width; column++) {
      const x = window.x + column + 0.5;
      const u = Math.floor(x0 + x * xPerColumn + y * xPerRow + EDGE_SLACK) - cover.x;
      const v = Math.floor(y0 + x * yPerColumn + y * yPerRow + EDGE_SLACK) - cover.y;
      const inside = u >= 0 && u < cover.width && v >= 0 && v < cover.height;
      output[at++] = inside ? (values[v * cover.width + u] as number) : Number.NaN;
    }
  }
  return output;
}

async function stretch(
  read: ReadSource,
  source: Size,
  target: Size,
  tapsFor: Taps,
  window: Window,
): Promise<Float64Array> {
  const columns = range(window.width).map((i) => tapsFor(window.x + i, source.width, target.width));
  const rows = range(window.height).map((i) => tapsFor(window.y + i, source.height, target.height));
  const span = (taps: Tap[][]): [number, number] => {
    const indexes = taps.flat().map(([index]) => index);
    const first = indexes.reduce((a, b) => Math.min(a, b), indexes[0] ?? 0);
    return [first, indexes.reduce((a, b) => Math.max(a, b), first) - first + 1];
  };
  const [[x, width], [y, height]] = [span(columns), span(rows)];
  const values = await read({ x, y, width, height });
  const output = new Float64Array(window.width * window.height);
  let at = 0;
  for (const rowTaps of rows) {
    for (const columnTaps of columns) {
      let sum = 0;
      for (const [v, rowWeight] of rowTaps) {
        for (const [u, weight] of columnTaps) sum += rowWeight * weight * (values[(v - y) * width + u - x] as number);
      }
      output[at++] = sum;
    }
  }
  return output;
}

/** The source's values on a window of the target grid. `mapping` takes target pixels to source pixels. */
export function resample(
  read: ReadSource,
  { method, mapping }: { readonly method: ResampleMethod; readonly mapping: Affine },
  source: Size,
  target: Size,
  window: Window,
): Promise<Float64Array> {
  return method === "align"
    ? align(read, source, mapping, window)
    : stretch(read, source, target, STRETCHES[method], window);
}
