import type { Crs } from "../core/crs.ts";
import { LON_LAT } from "../core/crs.ts";
import { type Bounds, boundsOf, type Point } from "../core/grid.ts";
import { longitudeNear, projectionOf, transformBetween } from "../core/projection.ts";

/** `path` is the file that errors name. */
export async function inDegrees(places: readonly Point[], crs: Crs, path: string): Promise<Point[]> {
  return places.map(await transformBetween(await projectionOf(crs, path), await projectionOf(LON_LAT, path)));
}

/** The narrower of the two ways round the globe, so that an area may cross the antimeridian. */
export function boxAround(places: readonly Point[]): Bounds {
  const around = (near: number): Bounds => boundsOf(places.map(([x, y]) => [longitudeNear(x, near), y]));
  const [plain, pacific] = [around(0), around(180)];
  const [west, south, east, north] =
    pacific[2] - pacific[0] < Math.min(180, plain[2] - plain[0] - 1e-6) ? pacific : plain;
  return [longitudeNear(west, 0), Math.max(-90, south), longitudeNear(east, 0), Math.min(90, north)];
}
