import { LON_LAT } from "./crs.ts";
import type { Grid } from "./grid.ts";
import { applyAffine, centreLonLat, type Point, pixelArea, samplePlaces } from "./grid.ts";
import { isPlaced, type PlacedGrid, projectionOf, transformBetween } from "./projection.ts";
import { sharedFloats } from "./shared-memory.ts";

/** The true size and shape of pixels on the WGS 84 ellipsoid, measured on a lattice and interpolated between. */
export interface Ground {
  /** All pixels of a row are alike. */
  readonly byLatitude: boolean;
  readonly columns: number;
  readonly rows: number;
  /** Lattice steps for each pixel, across and down. */
  readonly perPixel: Point;
  /** At each node, in m²: a pixel's area, the squares of its top and side, and their dot product. */
  readonly nodes: Readonly<Record<Measure, Float64Array>>;
}

type Measure = "area" | "across" | "down" | "skew";
export type Vector = readonly [number, number, number];

const [AXIS, ECCENTRICITY_SQUARED] = [6378137, 0.00669437999014];

/** In metres from the Earth's centre. */
export function inSpace([longitude, latitude]: Point): Vector {
  const [lon, lat] = [(longitude * Math.PI) / 180, (latitude * Math.PI) / 180];
  const radius = AXIS / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(lat) ** 2);
  const ring = radius * Math.cos(lat);
  return [ring * Math.cos(lon), ring * Math.sin(lon), radius * (1 - ECCENTRICITY_SQUARED) * Math.sin(lat)];
}

export const MEAN_RADIUS = 6371009;

/** The way along the ground between two places that lie so far apart in space. */
export function arcOver(chord: number): number {
  return 2 * MEAN_RADIUS * Math.asin(Math.min(1, chord / (2 * MEAN_RADIUS)));
}

/** The m² between the equator and a latitude, in one degree of longitude. */
export function areaFromEquator(latitude: number): number {
  const [sine, e] = [Math.sin((latitude * Math.PI) / 180), Math.sqrt(ECCENTRICITY_SQUARED)];
  const band = sine / (1 - ECCENTRICITY_SQUARED * sine ** 2) + Math.atanh(e * sine) / e;
  return (AXIS ** 2 * (1 - ECCENTRICITY_SQUARED) * band * Math.PI) / 360;
}

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** The top and the left side, in metres, of the pixel whose centre is at a column and row. */
async function sidesOf(grid: PlacedGrid, owner: string): Promise<(x: number, y: number) => [Vector, Vector]> {
  const own = await projectionOf(grid.crs, owner);
  const toLonLat = await transformBetween(own, own.geographic ? own : await projectionOf(LON_LAT, owner));
  // Of a pixel: short enough to be straight, and to stay on the map beside a pole.
  const step = Math.min(0.05, (own.geographic ? 0.001 : 100) / Math.sqrt(pixelArea(grid)));
  return (x, y) => {
    const at = (dx: number, dy: number): Vector => inSpace(toLonLat(applyAffine(grid.geotransform, [x + dx, y + dy])));
    const side = (dx: number, dy: number): Vector => {
      const [a, b] = [at(-dx, -dy), at(dx, dy)];
      return [(b[0] - a[0]) / (2 * step), (b[1] - a[1]) / (2 * step), (b[2] - a[2]) / (2 * step)];
    };
    return [side(step, 0), side(0, step)];
  };
}

const UTM_FALSE_EASTING = 500_000;
/** Up to this many metres from the zone's meridian, areas are true to half a percent. */
const UTM_REACH = 450_000;

/** Most scenes are, and that spares them the loading of the projection library. */
export function isTrueToScale(grid: PlacedGrid): boolean {
  const isUtm = /^32[67](0[1-9]|[1-5]\d|60)$/.test(String(grid.crs.epsg));
  return isUtm && samplePlaces(grid, 1).every(([x]) => Math.abs(x - UTM_FALSE_EASTING) < UTM_REACH);
}

/** The metres on the ground that a pixel at the centre spans, across and down. Undefined where that is unknown. */
export async function groundSize(grid: Grid): Promise<Point | undefined> {
  if (!isPlaced(grid)) return undefined;
  const t = grid.geotransform;
  if (isTrueToScale(grid)) return [Math.hypot(t[1], t[4]), Math.hypot(t[2], t[5])];
  const sides = await sidesOf(grid, "The grid").catch(() => undefined);
  const [across = 0, down = 0] = sides?.(grid.width / 2, grid.height / 2).map((side) => Math.hypot(...side)) ?? [];
  return across > 0 && down > 0 && Math.abs((await centreLonLat(grid))?.[1] ?? 90) < 90 ? [across, down] : undefined;
}

export async function groundOf(grid: PlacedGrid, owner: string): Promise<Ground> {
  const sides = await sidesOf(grid, owner);
  const byLatitude = (await projectionOf(grid.crs, owner)).geographic && grid.geotransform[4] === 0;
  const [columns, rows] = [byLatitude ? 2 : 17, Math.max(2, Math.min(grid.height, byLatitude ? 4097 : 129))];
  const perPixel: Point = [(columns - 1) / Math.max(1, grid.width - 1), (rows - 1) / Math.max(1, grid.height - 1)];
  const nodes: Record<Measure, number[]> = { area: [], across: [], down: [], skew: [] };
  for (let node = 0; node < columns * rows; node++) {
    const [top, left] = sides(0.5 + (node % columns) / perPixel[0], 0.5 + Math.floor(node / columns) / perPixel[1]);
    const [across, down, skew] = [dot(top, top), dot(left, left), dot(top, left)];
    nodes.area.push(Math.sqrt(Math.max(0, across * down - skew * skew)));
    nodes.across.push(across);
    nodes.down.push(down);
    nodes.skew.push(skew);
  }
  // A node off the map, as at a pole or in the corner of a world map, takes the nearest value in reading order.
  const filled = (values: number[]): Float64Array => {
    let last = values.find(Number.isFinite) ?? Number.NaN;
    return sharedFloats(
      values.map((value) => {
        if (Number.isFinite(value)) last = value;
        return last;
      }),
    );
  };
  const { area, across, down, skew } = nodes;
  return {
    byLatitude,
    columns,
    rows,
    perPixel,
    nodes: { area: filled(area), across: filled(across), down: filled(down), skew: filled(skew) },
  };
}

/** One measure of the pixel in a column and row of the grid. */
export function measureAt(
  { columns, rows, perPixel, nodes }: Ground,
  measure: Measure,
  column: number,
  row: number,
): number {
  const values = nodes[measure];
  const i = Math.min(columns - 2, Math.floor(column * perPixel[0]));
  const j = Math.min(rows - 2, Math.floor(row * perPixel[1]));
  const s = column * perPixel[0] - i;
  const t = row * perPixel[1] - j;
  const at = j * columns + i;
  const upper = (values[at] as number) * (1 - s) + (values[at + 1] as number) * s;
  const lower = (values[at + columns] as number) * (1 - s) + (values[at + columns + 1] as number) * s;
  return upper * (1 - t) + lower * t;
}
