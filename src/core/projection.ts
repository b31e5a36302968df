import { type Crs, describeCrs, projDefinition } from "./crs.ts";
import { hasCheckedShift } from "./datums.ts";
import { EarthAgentError } from "./errors.ts";
import type { Affine, Grid, Point } from "./grid.ts";
import { loadProj4 } from "./proj4.ts";

/** A CRS that coordinates can be converted to and from. It is plain data, so a task can carry it. */
export interface Projection {
  readonly definition: string;
  /** Its coordinates are longitude and latitude in degrees. */
  readonly geographic: boolean;
  /** The longitude opposite which a map of the world is cut. */
  readonly meridian: number;
  /** The major axis of an old ellipsoid whose datum's shift to WGS 84 is not known for sure. */
  readonly unshifted?: number;
}

/** Gives NaN for a place that has no coordinates in the other system. */
export type Transform = (place: Point) => Point;

export interface PlacedGrid extends Grid {
  readonly geotransform: Affine;
  readonly crs: Crs;
}

const WGS84_AXIS = 6378137;
const NOWHERE: Point = [Number.NaN, Number.NaN];

interface Parsed {
  readonly projName?: string;
  readonly long0?: number;
  readonly a: number;
  readonly b: number;
}

/** `owner` names the file or argument that the CRS came from. */
export async function projectionOf(crs: Crs, owner: string): Promise<Projection> {
  const definition = await projDefinition(crs);
  const proj4 = loadProj4();
  try {
    if (definition) {
      const { projName, long0, a, b } = proj4.Proj(definition) as unknown as Parsed;
      const known = hasCheckedShift(definition) || definition.includes("TOWGS84[") || crs.geoKeys?.GeogTOWGS84GeoKey;
      const old = a !== b && Math.abs(a - WGS84_AXIS) > 2 && !known;
      const meridian = Number((((long0 || 0) * 180) / Math.PI).toFixed(9));
      return { definition, geographic: projName === "longlat", meridian, unshifted: old ? a : undefined };
    }
  } catch {
    // proj4 throws on a projection that it does not implement.
  }
  throw new EarthAgentError(
    "unsupported_format",
    `${owner} is in an unknown coordinate system, ${describeCrs(crs)}.`,
    "Check its EPSG code, or convert the file to EPSG:4326 or UTM with QGIS or GDAL.",
  );
}

export async function transformBetween(from: Projection, to: Projection): Promise<Transform> {
  if (from.definition === to.definition) return (place) => place;
  const { forward } = loadProj4()(from.definition, to.definition);
  return ({ 0: x, 1: y }) => {
    if (!Number.isFinite(x + y) || (from.geographic && Math.abs(y) > 90)) return NOWHERE;
    try {
      const place = forward({ x, y });
      return Number.isFinite(place.x + place.y) ? [place.x, place.y] : NOWHERE;
    } catch {
      return NOWHERE; // Some projections throw outside their domain.
    }
  };
}

/** A warning, where converting between the two leaves out a shift of datum. */
export function datumDoubt(a: Projection, b: Projection): string | undefined {
  if (a.unshifted === b.unshifted) return undefined;
  return "the shift between the two datums is not known, so places may be off by up to a few hundred metres. Convert the file with QGIS or GDAL first.";
}

/** The same meridian, within half a turn of `near`. */
export function longitudeNear(longitude: number, near: number): number {
  return longitude - 360 * Math.round((longitude - near) / 360 - 1e-12 * Math.sign(longitude - near));
}

export function isPlaced(grid: Grid): grid is PlacedGrid {
  return Boolean(grid.geotransform && grid.crs);
}

/** The grid of a raster that must be on the map. */
export function placedGrid({
  path,
  grid,
  controlPoints = 0,
}: {
  readonly path: string;
  readonly grid: Grid;
  readonly controlPoints?: number;
}): PlacedGrid {
  if (isPlaced(grid)) return grid;
  const [problem, fix] =
    controlPoints > 0
      ? [
          `has ${controlPoints} ground control points but no map grid, and such a scene needs terrain correction that they cannot give.`,
          "Use a terrain-corrected product, or warp it first: gdalwarp -tps.",
        ]
      : [
          grid.geotransform ? "has no coordinate system." : "is not georeferenced.",
          "Use a georeferenced copy, or declare its place with gdal_edit.",
        ];
  throw new EarthAgentError("grid_mismatch", `${path} ${problem}`, fix);
}
