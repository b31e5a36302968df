import type { Crs } from "../core/crs.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Point } from "../core/grid.ts";
import type { JsonObject } from "../core/json.ts";
import { requireWithin } from "../core/limits.ts";

export type Ring = readonly Point[];
/** The outline, then the holes. */
export type Polygon = readonly Ring[];

/** Any geometry or collection of them, taken apart. */
export interface Shape {
  readonly polygons: readonly Polygon[];
  /** Lines, and points as paths of one vertex. */
  readonly paths: readonly Ring[];
}

export interface Feature extends Shape {
  readonly properties: JsonObject;
}

export interface VectorLayer {
  readonly path: string;
  readonly features: readonly Feature[];
  /** Null where the file does not say. */
  readonly crs: Crs | null;
}

export interface VectorOptions {
  /** Sees the path of each sidecar before it is read, and throws to forbid it. */
  readonly guard?: (path: string) => string;
  /** Which one, in a GeoPackage or an archive of several. */
  readonly layer?: string;
}

export function isVectorName(path: string): boolean {
  return /\.(shp|shx|dbf|zip|gpkg|csv|tsv|txt|(geo)?json[ls]?)$/i.test(path);
}

export function damaged(path: string, reason: string): EarthAgentError {
  return new EarthAgentError("corrupt_file", `${path} cannot be read: ${reason}.`, "Download or export it again.");
}

/** Each takes some 300 bytes by the time it lies on a grid, so they are counted before any is made. */
export function requireFewVertices(path: string, count: number): void {
  const fix = "Export only the area that you need, or simplify it with ogr2ogr -simplify.";
  requireWithin("vertices", count, `The number of vertices in ${path}`, fix);
}

/** A file holds several layers, and none of them was named. */
export class SeveralLayers extends EarthAgentError {
  constructor(
    problem: string,
    readonly layers: readonly string[],
  ) {
    super("bad_argument", problem, "Name one of them as layer.");
  }
}

export function chooseLayer(path: string, names: readonly string[], wanted: string | undefined): string {
  const [only, ...others] = wanted ? names.filter((name) => name.toLowerCase() === wanted.toLowerCase()) : names;
  if (only !== undefined && others.length === 0) return only;
  if (names.length === 0)
    throw new EarthAgentError("no_data", `${path} holds no vector layer.`, "Give a file of polygons or points.");
  const problem = `${path} holds ${wanted ? `no layer ${wanted}, only` : "several layers:"} ${names.join(", ")}.`;
  throw new SeveralLayers(problem, names);
}
