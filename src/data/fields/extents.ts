import { mapInOrder } from "../../core/collections.ts";
import { LON_LAT } from "../../core/crs.ts";
import { present } from "../../core/errors.ts";
import type { Bounds, Grid, Point } from "../../core/grid.ts";
import { boundsOf, centre, gridKey, samplePlaces, shareCrs, toPixels } from "../../core/grid.ts";
import type { PlacedGrid, Projection } from "../../core/projection.ts";
import { isPlaced, longitudeNear, placedGrid, projectionOf, transformBetween } from "../../core/projection.ts";
import type { Field } from "./field.ts";

/** A grid, and the file or argument that an error about it names. */
export interface Owned {
  readonly grid: Grid;
  readonly path: string;
  readonly controlPoints?: number;
}

export function ownerOf({ grid, files, node }: Field): Owned {
  return node.kind === "stored" ? node.input.raster : { grid, path: files[0] ?? "The result" };
}

/** Places spread over a raster, in the CRS of `other`. Longitudes run on across the antimeridian. */
export async function placesIn(raster: Owned, other: Projection, nearLongitude?: number): Promise<Point[]> {
  const grid = placedGrid(raster);
  const own = await projectionOf(grid.crs, raster.path);
  const convert = await transformBetween(own, other);
  const sampled = samplePlaces(grid);
  const places = sampled.map(convert);
  if (!other.geographic) return places;
  const middle = present((own.geographic ? sampled : places)[places.length >> 1])[0] || 0;
  const turn = nearLongitude === undefined ? 0 : longitudeNear(middle, nearLongitude) - middle;
  return places.map(([x, y], index) => [
    longitudeNear(x, own.geographic ? present(sampled[index])[0] : middle) + turn,
    y,
  ]);
}

/** Whether positions go from one grid to the other with no projection, and no turn of the globe. */
export async function shareCoordinates(a: PlacedGrid, b: PlacedGrid): Promise<boolean> {
  if (!(await shareCrs(a, b))) return false;
  const [west, south, east, north] = boundsOf([a, b].flatMap((grid) => samplePlaces(grid, 1)));
  const inMetres = [west, south, east, north].some((value) => Math.abs(value) > 720);
  return inMetres || (east - west <= 360 && Math.abs(centre(a)[0] - centre(b)[0]) <= 180);
}

/** Where a raster lies, in the columns and rows of another grid. */
export async function extentOn(raster: Owned, target: Owned): Promise<Bounds> {
  const [own, grid] = [placedGrid(raster), placedGrid(target)];
  const places = (await shareCoordinates(own, grid))
    ? samplePlaces(own, 1)
    : await placesIn(raster, await projectionOf(grid.crs, target.path), centre(grid)[0]);
  return boundsOf(places.map(toPixels(grid.geotransform)));
}

/** The share of `target` that a raster's bounds cover. It is negative where they are more than a pixel apart. */
export async function overlapOf(raster: Owned, target: Owned): Promise<number> {
  if (gridKey(raster.grid) === gridKey(target.grid) || !isPlaced(raster.grid) || !isPlaced(target.grid)) return 1;
  const [left, top, right, bottom] = await extentOn(raster, target);
  const { width, height } = target.grid;
  const across = Math.min(right, width) - Math.max(left, 0);
  const down = Math.min(bottom, height) - Math.max(top, 0);
  return across >= -1 && down >= -1 ? (Math.max(0, across) * Math.max(0, down)) / (width * height) : -1;
}

/** Whether each of some rasters can be reached from the first, through ones that touch. */
export async function areConnected(rasters: readonly Owned[]): Promise<boolean> {
  const [first, ...others] = new Map(rasters.map((raster) => [gridKey(raster.grid), raster])).values();
  const reached = new Set([present(first)]);
  for (const near of reached)
    for (const other of others) if (!reached.has(other) && (await overlapOf(other, near)) >= 0) reached.add(other);
  return reached.size > others.length;
}

/** The bounds of some rasters together, in longitude and latitude. Undefined where none has a known place. */
export async function footprintOf(rasters: readonly Owned[]): Promise<Bounds | undefined> {
  const distinct = new Map(
    rasters.filter(({ grid }) => isPlaced(grid)).map((raster) => [gridKey(raster.grid), raster]),
  );
  if (distinct.size === 0) return undefined;
  const lonLat = await projectionOf(LON_LAT, "");
  const places = await mapInOrder([...distinct.values()], 1, (raster) => placesIn(raster, lonLat).catch(() => []));
  const bounds = boundsOf(places.flat());
  return bounds.every(Number.isFinite) ? bounds : undefined;
}
