import { range } from "../core/collections.ts";
import { toLonLat } from "../core/crs.ts";
import { badArgument } from "../core/errors.ts";
import { applyAffine, type Grid, type Point, type Size, type Window } from "../core/grid.ts";
import type { Model } from "./models.ts";
import { square } from "./picture.ts";

export interface Tile {
  /** The pixels that this tile answers for. The cores of all tiles cover the picture once. */
  readonly core: Window;
  /** What the network is shown: the core, and a margin that may reach beyond the picture. */
  readonly region: Window;
}

export interface TilePlan {
  readonly tiles: readonly Tile[];
  /** The side of a whole core: a multiple of 16, so that a core is also a tile of a GeoTIFF. */
  readonly side: number;
  /** The network's input. */
  readonly input: Size;
  /** Input pixels for each pixel of the picture. */
  readonly zoom: number;
}

const MOST_TILES = 1_000_000;
const TILE_OVERLAP = 0.25;
const LARGEST_CORE = 4096;
const EARTH_RADIUS = 6_371_008.8;

/** Cuts a picture into overlapping tiles, at about `zoom`. `input` and `margin` are in the network's pixels. */
export function planTiles({ width, height }: Size, zoom: number, input: number, margin: number): TilePlan {
  const inner = input - 2 * margin;
  const side = Math.min(LARGEST_CORE, Math.max(16, 16 * Math.round(inner / zoom / 16)));
  const [across, down] = [Math.ceil(width / side), Math.ceil(height / side)];
  if (across * down > MOST_TILES)
    throw badArgument(`The image would take ${across * down} tiles at this zoom.`, "Crop it, or lower the zoom.");
  const border = (margin * side) / inner;
  const tiles = range(across * down).map((index): Tile => {
    const [x, y] = [(index % across) * side, Math.floor(index / across) * side];
    return {
      core: { x, y, width: Math.min(side, width - x), height: Math.min(side, height - y) },
      region: { x: x - border, y: y - border, ...square(side + 2 * border) },
    };
  });
  return { tiles, side, input: square(input), zoom: inner / side };
}

/** Overlapping squares, of which the last in each row and column ends with the picture. */
export function regionsOf({ width, height }: Size, side: number, overlap = TILE_OVERLAP): Window[] {
  const starts = (length: number): number[] => {
    const steps = Math.max(0, Math.ceil((length - side) / (side * (1 - overlap)) - 1e-9));
    return range(steps + 1).map((step) => Math.ceil((step * (length - side)) / (steps || 1)));
  };
  return starts(height).flatMap((y) => starts(width).map((x) => ({ x, y, ...square(side) })));
}

/** At most `most` of the items, evenly spaced. */
export function spread<T>(items: readonly T[], most: number): T[] {
  const count = Math.min(most, items.length);
  return range(count).map((index) => items[Math.floor(((index + 0.5) * items.length) / count)] as T);
}

/** The side, in metres on the ground, of a pixel at the centre. */
export async function groundResolution({ width, height, crs, geotransform }: Grid): Promise<number | undefined> {
  if (!crs || !geotransform) return undefined;
  const place = ([x, y]: Point): Promise<Point | undefined> =>
    toLonLat(crs, applyAffine(geotransform, [width / 2 + x, height / 2 + y]));
  const [o, a, b] = [await place([0, 0]), await place([1, 0]), await place([0, 1])];
  if (!o || !a || !b) return undefined;
  const squareDegrees = Math.abs((a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0]));
  return ((EARTH_RADIUS * Math.PI) / 180) * Math.sqrt(squareDegrees * Math.cos((o[1] * Math.PI) / 180));
}

/** The zoom that brings a picture to the resolution that the model was trained on, where both are known. */
export function trainedZoom({ resolution }: Model, metres: number | undefined): number | undefined {
  return resolution && metres && metres / resolution;
}
