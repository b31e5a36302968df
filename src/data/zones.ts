import { type Crs, parseCrs } from "../core/crs.ts";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { boundsMeet, boundsOf, describeGrid, type Grid } from "../core/grid.ts";
import { type Json, quote } from "../core/json.ts";
import {
  datumDoubt,
  type PlacedGrid,
  placedGrid,
  projectionOf,
  type Transform,
  transformBetween,
} from "../core/projection.ts";
import { brief, listSome } from "../core/text.ts";
import type { ToolContext } from "../toolbox/call/context.ts";
import { boolean, type Dataset, file, integer, optional, text } from "../toolbox/declare/params.ts";
import { mapRings, verticesOf } from "../vector/geometry.ts";
import { crsOfLayer, placer, type Warn } from "../vector/place.ts";
import { type PackedZones, packZones } from "../vector/rasterize.ts";
import { readVector } from "../vector/read.ts";
import type { Feature, Shape, VectorLayer } from "../vector/types.ts";
import { zonesOf } from "../vector/zones.ts";

export const bandParam = integer("Counted from 1.", { default: 1, min: 1 });
export const zonesParam = file("GeoJSON, a shapefile (zipped too) or a GeoPackage, in any CRS.");
export const groupByParam = optional(text("A field. Features that share its value form one zone."));
export const allTouchedParam = boolean("Take every pixel touched, not only those whose centre is inside.", {
  default: false,
});
export const vectorParams = {
  layer: optional(text("Which layer, if the vector file has several.")),
  crs: optional(text("The vector file's CRS, such as EPSG:32633, if it names none.")),
};

export interface ZoneOptions {
  readonly group_by?: string;
  readonly all_touched?: boolean;
  readonly layer?: string;
  readonly crs?: string;
  /** A file with no features is no error. */
  readonly mayBeEmpty?: boolean;
}

/** Zones on a raster's grid. */
export interface PlacedZones {
  /** As the file has them. */
  readonly features: readonly Feature[];
  readonly names: readonly Json[];
  /** In columns and rows. */
  readonly shapes: readonly Shape[];
  readonly packed: PackedZones;
  /** Why each zone can have no pixel, where its place already says so. */
  readonly reasons: readonly (string | undefined)[];
  /** Which zones reach beyond the raster. */
  readonly partial: readonly boolean[];
}

export function crsArgument(name: string): Crs {
  const crs = parseCrs(name);
  if (crs) return crs;
  throw badArgument(
    `${quote(name)} is an unknown coordinate system.`,
    "Give an EPSG code, such as EPSG:32633, or WKT.",
  );
}

export function warnAbout(path: string, context: ToolContext): Warn {
  return (message) => context.findings.warn(message, { file: path });
}

/** Reads a vector file and its sidecars within the workspace, and settles its CRS. */
export async function openVector(
  path: string,
  { layer, crs, mayBeEmpty }: ZoneOptions,
  fallback: Crs | null,
  context: ToolContext,
): Promise<VectorLayer & { readonly crs: Crs }> {
  const found = await readVector(path, { layer, guard: (sidecar) => context.workspace.readable(sidecar) });
  if (found.features.length === 0 && !mayBeEmpty)
    throw new EarthAgentError("no_data", `${path} holds no features.`, "Give a file with at least one.");
  return { ...found, crs: crs ? crsArgument(crs) : crsOfLayer(found, fallback, warnAbout(path, context)) };
}

interface Located {
  readonly path: string;
  readonly crs: Crs;
}

/** Converts places from one file's CRS to another's. `geographic` is whether that gives degrees. */
export async function converterBetween(
  from: Located,
  to: Located,
  context: ToolContext,
): Promise<{ convert: Transform; geographic: boolean }> {
  const [source, target] = [await projectionOf(from.crs, from.path), await projectionOf(to.crs, to.path)];
  const doubt = datumDoubt(source, target);
  if (doubt) context.findings.warn(doubt, { file: from.path });
  return { convert: await transformBetween(source, target), geographic: target.geographic };
}

function meetsGrid(shape: Shape, { width, height }: Grid): boolean {
  return boundsMeet(boundsOf(verticesOf(shape)), [0, 0, width, height]);
}

/** On such a grid, what leaves by one side comes in at the other. */
async function circlesTheGlobe({ width, geotransform, crs }: PlacedGrid, path: string): Promise<boolean> {
  const degrees = Math.abs(geotransform[1]) * (width + 0.5);
  return degrees >= 360 && degrees < 720 && (await projectionOf(crs, path)).geographic;
}

/** Reads zones and puts them on a raster's grid. It warns if none of them lies on it. */
export async function openZones(
  path: string,
  raster: Dataset,
  options: ZoneOptions,
  context: ToolContext,
): Promise<PlacedZones> {
  const grid = placedGrid(raster);
  const layer = await openVector(path, options, grid.crs, context);
  const zones = zonesOf(layer, options.group_by);
  const place = await placer(layer.crs, grid, { vector: path, raster: raster.path }, warnAbout(path, context));
  const shapes = zones.map(place);
  const reasons = shapes.map((shape, index) => {
    if (meetsGrid(shape, grid)) return undefined;
    return verticesOf(zones[index] as Shape).length === 0 ? "has no geometry" : "outside the raster";
  });
  if (reasons.every(Boolean)) {
    const swapped = zones.some((zone) =>
      meetsGrid(place(mapRings(zone, (ring) => ring.map(([x, y]) => [y, x]))), grid),
    );
    const span = boundsOf(zones.flatMap(verticesOf)).map((value) => brief(value, 7));
    const fix = swapped
      ? "Its axes seem swapped: longitude or easting must come first."
      : "Check that both show one place.";
    const message = `lies wholly outside the raster: it spans ${span.join(", ")}, and the raster is ${describeGrid(grid)}. ${fix}`;
    context.findings.warn(message, { file: path, caution: "no_data" });
  }
  const hasSides = !(await circlesTheGlobe(grid, raster.path));
  const partial = shapes.map((shape, index) => {
    const [left, top, right, bottom] = boundsOf(verticesOf(shape));
    const sideways = hasSides ? Math.max(-left, right - grid.width) : 0;
    return !reasons[index] && Math.max(sideways, -top, bottom - grid.height) > 1;
  });
  return {
    features: layer.features,
    names: zones.map(({ name }) => name),
    shapes,
    packed: packZones(shapes, options.all_touched ?? false),
    reasons,
    partial,
  };
}

/** Why a zone has no valid pixel, given how many pixels of any kind it has. */
export function emptyReason({ reasons, partial }: PlacedZones, zone: number, pixels: number): string {
  if (pixels > 0) return "all its pixels are nodata or masked";
  return reasons[zone] ?? (partial[zone] ? "outside the raster" : "covers no pixel centre; try all_touched");
}

/** Names the zones that have no valid pixel, and those that the raster only partly covers. */
export function warnOfCoverage(
  zones: PlacedZones,
  counts: readonly number[],
  path: string,
  context: ToolContext,
): void {
  const warn = (chosen: (zone: number) => boolean, problem: string): void => {
    const names = zones.names.filter((_, zone) => chosen(zone)).map((name) => quote(name, 40));
    if (names.length > 0)
      context.findings.warn(`${names.length} of ${counts.length} zones ${problem}: ${listSome(names)}.`, {
        file: path,
      });
  };
  if (!zones.reasons.every(Boolean)) warn((zone) => counts[zone] === 0, "have no valid pixel");
  warn(
    (zone) => counts[zone] !== 0 && zones.partial[zone] === true,
    "reach beyond the raster, and only the part on it counts",
  );
}
