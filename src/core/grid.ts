import { type Crs, describeCrs, sameCrs, toLonLat } from "./crs.ts";
import { brief } from "./text.ts";

/** GDAL's order: x of the corner, x per column, x per row, y of the corner, y per column, y per row. */
export type Affine = readonly [number, number, number, number, number, number];
export type Point = readonly [x: number, y: number];

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Grid extends Size {
  readonly geotransform: Affine | null;
  readonly crs: Crs | null;
}

/** A rectangle of pixels. */
export interface Window extends Size {
  readonly x: number;
  readonly y: number;
}

const IDENTITY: Affine = [0, 1, 0, 0, 0, 1];
const CORNER_TOLERANCE_PIXELS = 0.01;

export function applyAffine(t: Affine, [x, y]: Point): Point {
  return [t[0] + x * t[1] + y * t[2], t[3] + x * t[4] + y * t[5]];
}

function invertAffine(t: Affine): Affine {
  const determinant = t[1] * t[5] - t[2] * t[4];
  const [a, b, c, d] = [t[5] / determinant, -t[2] / determinant, -t[4] / determinant, t[1] / determinant];
  return [-t[0] * a - t[3] * b, a, b, -t[0] * c - t[3] * d, c, d];
}

/** The column and row of a place. On an upright grid it divides, so that a place on a pixel's edge stays exactly there. */
export function toPixels(t: Affine): (place: Point) => Point {
  if (t[2] === 0 && t[4] === 0) return ({ 0: x, 1: y }) => [(x - t[0]) / t[1], (y - t[3]) / t[5]];
  const inverse = invertAffine(t);
  return (place) => applyAffine(inverse, place);
}

export type Bounds = readonly [west: number, south: number, east: number, north: number];

/** Points that are not finite are left out; with none left, west exceeds east. */
export function boundsOf(points: Iterable<Point>): Bounds {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { 0: x, 1: y } of points) {
    if (!Number.isFinite(x + y)) continue;
    west = Math.min(west, x);
    east = Math.max(east, x);
    south = Math.min(south, y);
    north = Math.max(north, y);
  }
  return [west, south, east, north];
}

export function boundsMeet(a: Bounds, b: Bounds): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

/** Places spread over a grid, its edges included: enough to bound it in another CRS. */
export function samplePlaces(grid: Grid, steps = 20): Point[] {
  const shares = Array.from({ length: steps + 1 }, (_, step) => step / steps);
  const t = grid.geotransform ?? IDENTITY;
  return shares.flatMap((v) => shares.map((u) => applyAffine(t, [u * grid.width, v * grid.height])));
}

export function pixelArea({ geotransform }: Grid): number {
  const t = geotransform ?? IDENTITY;
  return Math.abs(t[1] * t[5] - t[2] * t[4]);
}

/** Maps pixel coordinates of `from` to those of `to`, for two grids in one CRS. */
export function pixelMapping(from: Grid, to: Grid): Affine {
  return affineBetween(from.geotransform ?? IDENTITY, to.geotransform ?? IDENTITY);
}

export function affineBetween(a: Affine, b: Affine): Affine {
  const determinant = b[1] * b[5] - b[2] * b[4];
  const column = (x: number, y: number): number => (x * b[5] - y * b[2]) / determinant;
  const row = (x: number, y: number): number => (y * b[1] - x * b[4]) / determinant;
  const [dx, dy] = [a[0] - b[0], a[3] - b[3]];
  return [column(dx, dy), column(a[1], a[4]), column(a[2], a[5]), row(dx, dy), row(a[1], a[4]), row(a[2], a[5])];
}

export function wholeWindow({ width, height }: Size): Window {
  return { x: 0, y: 0, width, height };
}

export function corners({ x, y, width, height }: Window): Point[] {
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/** The whole pixels of an image of `size` that cover the points; it may be empty. */
export function coveringWindow(points: readonly Point[], size: Size): Window {
  const span = (values: number[], limit: number): [number, number] => {
    const start = Math.min(limit, Math.max(0, Math.floor(Math.min(...values))));
    return [start, Math.max(start, Math.min(limit, Math.ceil(Math.max(...values)))) - start];
  };
  const [x, width] = span(
    points.map((point) => point[0]),
    size.width,
  );
  const [y, height] = span(
    points.map((point) => point[1]),
    size.height,
  );
  return { x, y, width, height };
}

/** The part of a grid that a window covers, as a grid of its own. The window may reach beyond it. */
export function cropGrid<G extends Grid>(grid: G, { x, y, width, height }: Window): G {
  const t = grid.geotransform;
  const [left, top] = applyAffine(t ?? IDENTITY, [x, y]);
  return { crs: grid.crs, width, height, geotransform: t && [left, t[1], t[2], top, t[4], t[5]] } as unknown as G;
}

/** The pixels that two windows share; there may be none. */
export function sharedWindow(a: Window, b: Window): Window {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

export function pixelCount({ width, height }: Size): number {
  return width * height;
}

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

export function centre(grid: Grid): Point {
  return applyAffine(grid.geotransform ?? IDENTITY, [grid.width / 2, grid.height / 2]);
}

export function shareCrs(a: Grid, b: Grid): Promise<boolean> {
  return sameCrs(a.crs, b.crs, centre(a));
}

export async function sameGrid(a: Grid, b: Grid): Promise<boolean> {
  if (!sameSize(a, b)) return false;
  const mapping = pixelMapping(a, b);
  const cornersMeet = corners(wholeWindow(a)).every((corner) => {
    const [x, y] = applyAffine(mapping, corner);
    return Math.max(Math.abs(x - corner[0]), Math.abs(y - corner[1])) <= CORNER_TOLERANCE_PIXELS;
  });
  return cornersMeet && shareCrs(a, b);
}

const keys = new WeakMap<Grid, string>();

/** Equal for grids that are spelled alike. */
export function gridKey(grid: Grid): string {
  const key =
    keys.get(grid) ?? JSON.stringify([grid.width, grid.height, grid.geotransform, grid.crs?.epsg ?? grid.crs]);
  keys.set(grid, key);
  return key;
}

/** Longitude and latitude of the middle of the grid, where it is georeferenced. */
export async function centreLonLat(grid: Grid): Promise<Point | undefined> {
  return grid.crs && grid.geotransform ? toLonLat(grid.crs, centre(grid)) : undefined;
}

export function describeGrid(grid: Grid): string {
  const t = grid.geotransform;
  const size = `${grid.width} x ${grid.height}`;
  if (!t) return `${size}, not georeferenced`;
  const pixel = `${brief(Math.hypot(t[1], t[4]))} x ${brief(Math.hypot(t[2], t[5]))}`;
  return `${size}, ${describeCrs(grid.crs)}, pixel ${pixel}, corner (${brief(t[0], 9)}, ${brief(t[3], 9)})`;
}
