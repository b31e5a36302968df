import type { Grid, Size, Window } from "../core/grid.ts";
import { createGeoTiff } from "../raster/write.ts";
import { writeTiles } from "../raster/write-tiles.ts";
import { type Call, paced } from "./call.ts";
import { bilinear, type Picture } from "./picture.ts";
import type { Tile, TilePlan } from "./tiles.ts";

/** The values of a mask of objects or of change, as in `threshold_segmentation`. */
export const BINARY = { on: 255, nodata: 127 } as const;
/** In a map of classes, the others are numbered from 0. */
export const NO_CLASS = 255;

/** A mask that is made tile by tile, as it is written. */
export interface Mask {
  readonly plan: TilePlan;
  readonly nodata: number;
  /** The value of each pixel of the tile's core. */
  paint(tile: Tile): Promise<Uint8Array> | Uint8Array;
}

/** The value under a pixel of a grid of `cells` that spans `region`. */
export function readAt(
  values: ArrayLike<number>,
  cells: Size,
  region: Window,
  x: number,
  y: number,
  offset = 0,
): number {
  const u = ((x + 0.5 - region.x) * cells.width) / region.width;
  return bilinear(values, cells, u, ((y + 0.5 - region.y) * cells.height) / region.height, offset);
}

export function paintEach({ x, y, width, height }: Window, value: (x: number, y: number) => number): Uint8Array {
  const values = new Uint8Array(width * height);
  for (let i = 0; i < values.length; i++) values[i] = value(x + (i % width), y + Math.floor(i / width));
  return values;
}

/** Writes a mask that is nodata wherever one of the pictures is, and returns how many pixels have each value. */
export async function writeMask(
  call: Call,
  path: string,
  { grid, pictures, metadata }: { grid: Grid; pictures: readonly Picture[]; metadata: Record<string, string> },
  { plan, nodata, paint }: Mask,
): Promise<Float64Array> {
  const counts = new Float64Array(256);
  const spec = { grid, type: "uint8", nodata, bands: [{}], compressed: true, metadata } as const;
  await createGeoTiff(path, spec, { width: plan.side, height: plan.side }, async (sink, append) => {
    for (const tile of paced(call, plan.tiles, plan.input.width ** 2)) {
      const values = await paint(tile);
      for (const picture of pictures) {
        const valid = (await picture.read(tile.core)).subarray(3 * values.length);
        for (let i = 0; i < values.length; i++) if (valid[i] === 0) values[i] = nodata;
      }
      for (const value of values) counts[value] = (counts[value] as number) + 1;
      append(writeTiles(sink, tile.core, [values]));
    }
    if (pictures[0] && counts[nodata] === grid.width * grid.height) throw pictures[0].noData();
  });
  return counts;
}
