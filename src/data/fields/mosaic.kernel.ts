import { type Bounds, coveringWindow, pixelCount, sharedWindow } from "../../core/grid.ts";
import type { Block } from "../../engine/kernel.ts";

const COMBINATIONS = {
  first: (kept: number) => kept,
  last: (_: number, value: number) => value,
  mean: (kept: number, value: number, count: number) => kept + (value - kept) / count,
  min: (kept: number, value: number) => Math.min(kept, value),
  max: (kept: number, value: number) => Math.max(kept, value),
};

export type Overlap = keyof typeof COMBINATIONS;

export interface Mosaic {
  readonly overlap: Overlap;
  readonly bands: number;
  /** Where each layer lies, in pixels. */
  readonly extents: readonly Bounds[];
}

export default async function mosaic(block: Block, { overlap, bands, extents }: Mosaic): Promise<Float64Array[]> {
  const { x, y, width, height } = block.window;
  const planes = Array.from({ length: bands }, () => new Float64Array(width * height).fill(Number.NaN));
  const counts = planes.map(({ length }) => new Uint32Array(length));
  const combine = COMBINATIONS[overlap];
  for (const [layer, [left, top, right, bottom]] of extents.entries()) {
    const part = sharedWindow(
      block.window,
      coveringWindow(
        [
          [left - 1, top - 1],
          [right + 1, bottom + 1],
        ],
        block.grid,
      ),
    );
    if (pixelCount(part) === 0) continue;
    for (const [band, values] of (await block.borrow(layer, part)).entries()) {
      const [plane, seen] = [planes[band] as Float64Array, counts[band] as Uint32Array];
      for (let row = 0, from = 0; row < part.height; row++) {
        for (let at = (part.y - y + row) * width + part.x - x, end = at + part.width; at < end; at++) {
          const value = values[from++] as number;
          if (Number.isNaN(value)) continue;
          const count = (seen[at] as number) + 1;
          seen[at] = count;
          plane[at] = count === 1 ? value : combine(plane[at] as number, value, count);
        }
      }
    }
  }
  return planes;
}
