import { basename } from "node:path";
import { entryOf, unique } from "../core/collections.ts";
import { type Crs, LON_LAT, parseCrs } from "../core/crs.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import { inSlices, mapping } from "../core/event-loop.ts";
import { boundsMeet, boundsOf, describeGrid, type Grid, gridKey } from "../core/grid.ts";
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
import { mapRings, mergeShapes, verticesOf } from "../vector/geometry.ts";
import { crsOfLayer, placer, type Warn } from "../vector/place.ts";
import { type PackedZones, packZones } from "../vector/rasterize.ts";
import type { Feature, Shape, VectorLayer } from "../vector/types.ts";
import type { Zone } from "../vector/zones.ts";
import { zonesOf } from "../vector/zones.ts";
import type { Owned } from "./fields/extents.ts";
import type { Reader } from "./reader.ts";
import { loadVector } from "./vectors.ts";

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

export function warnAbout(path: string, reader: Reader): Warn {
  return (message) => reader.findings.warn(message, { file: path });
}

async function readLayer(path: string, { layer, crs, mayBeEmpty }: ZoneOptions, reader: Reader): Promise<VectorLayer> {
  const found = await loadVector(path, layer, reader);
  if (found.features.length === 0 && !mayBeEmpty)
    throw new EarthAgentError("no_data", `${path} holds no features.`, "Give a file with at least one.");
  return crs ? { ...found, crs: crsArgument(crs) } : found;
}

/** Reads a vector file and its sidecars within the workspace, and settles its CRS. */
export async function openVector(
  path: string,
  options: ZoneOptions,
  fallback: Crs | null,
  reader: Reader,
): Promise<VectorLayer & { readonly crs: Crs }> {
  const layer = await readLayer(path, options, reader);
  return { ...layer, crs: crsOfLayer(layer, fallback, warnAbout(path, reader)) };
}

interface Located {
  readonly path: string;
  readonly crs: Crs;
}

/** Converts places from one file's CRS to another's. `geographic` is whether that gives degrees. */
export async function converterBetween(
  from: Located,
  to: Located,
  reader: Reader,
): Promise<{ convert: Transform; geographic: boolean }> {
  const [source, target] = [await projectionOf(from.crs, from.path), await projectionOf(to.crs, to.path)];
  const doubt = datumDoubt(source, target);
  if (doubt) reader.findings.warn(doubt, { file: from.path });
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

/** Named shapes in their own CRS, which can be put on any grid. */
export class Zones {
  private readonly placed = new Map<string, Promise<PlacedZones>>();

  constructor(
    readonly layer: VectorLayer,
    readonly members: readonly Zone[],
    private readonly allTouched = false,
    /** The names of the zones, where they are only some of the file's. */
    private readonly chosen?: readonly Json[],
  ) {}

  static async open(path: string, options: ZoneOptions, reader: Reader): Promise<Zones> {
    const layer = await readLayer(path, options, reader);
    return new Zones(layer, zonesOf(layer, options.group_by), options.all_touched);
  }

  /** One shape of longitudes and latitudes. Errors call it `name`. */
  static ofShape(name: string, shape: Shape): Zones {
    return new Zones({ path: name, crs: LON_LAT, features: [] }, [{ ...shape, name }]);
  }

  get names(): Json[] {
    return this.members.map(({ name }) => name);
  }

  only(isKept: (zone: Zone) => boolean): Zones {
    const kept = this.members.filter(isKept);
    const chosen = kept.length < this.members.length ? unique(kept.map(({ name }) => name)) : this.chosen;
    return new Zones(this.layer, kept, this.allTouched, chosen);
  }

  /** All of them as one zone. */
  merged(): Zones {
    const name = this.members.length === 1 ? present(this.members[0]).name : basename(this.layer.path);
    return new Zones(this.layer, [{ ...mergeShapes(this.members), name }], this.allTouched, this.chosen);
  }

  on(raster: Owned, reader: Reader): Promise<PlacedZones> {
    return entryOf(this.placed, gridKey(raster.grid), async () => {
      const grid = placedGrid(raster);
      const shapes = await inSlices(mapping(this.members, await this.placer(raster, reader)), reader.signal);
      const reasons = shapes.map((shape, index) => {
        if (meetsGrid(shape, grid)) return undefined;
        return verticesOf(this.members[index] as Shape).length === 0 ? "has no geometry" : "outside the raster";
      });
      const hasSides = !(await circlesTheGlobe(grid, raster.path));
      const partial = shapes.map((shape, index) => {
        const [left, top, right, bottom] = boundsOf(verticesOf(shape));
        const sideways = hasSides ? Math.max(-left, right - grid.width) : 0;
        return !reasons[index] && Math.max(sideways, -top, bottom - grid.height) > 1;
      });
      return {
        features: this.layer.features,
        names: this.names,
        shapes,
        packed: packZones(shapes, this.allTouched),
        reasons,
        partial,
      };
    });
  }

  /** Why none of them lies on a raster, and what to check. */
  async whyOutside(raster: Owned, reader: Reader): Promise<string> {
    const place = await this.placer(raster, reader);
    const swapped = this.members.some((zone) =>
      meetsGrid(place(mapRings(zone, (ring) => ring.map(([x, y]) => [y, x]))), raster.grid),
    );
    const span = boundsOf(this.members.flatMap(verticesOf)).map((value) => brief(value, 7));
    const fix = swapped
      ? "Its axes seem swapped: longitude or easting must come first."
      : "Check that both show one place.";
    const subject = this.chosen
      ? `has ${listSome(this.chosen.map((name) => quote(name, 40)))} wholly outside the raster: that`
      : "lies wholly outside the raster: it";
    return `${subject} spans ${span.join(", ")}, and ${basename(raster.path)} is ${describeGrid(raster.grid)}. ${fix}`;
  }

  private placer(raster: Owned, reader: Reader): ReturnType<typeof placer> {
    const grid = placedGrid(raster);
    const warn = warnAbout(this.layer.path, reader);
    return placer(crsOfLayer(this.layer, grid.crs, warn), grid, { vector: this.layer.path, raster: raster.path }, warn);
  }
}

/** Puts zones on a raster's grid, with a warning if none of them lies on it. */
export async function placeZones(zones: Zones, raster: Owned, reader: Reader): Promise<PlacedZones> {
  const placed = await zones.on(raster, reader);
  if (placed.reasons.every(Boolean))
    reader.findings.warn(await zones.whyOutside(raster, reader), { file: zones.layer.path, caution: "no_data" });
  return placed;
}

export async function openZones(
  path: string,
  raster: Owned,
  options: ZoneOptions,
  reader: Reader,
): Promise<PlacedZones> {
  return placeZones(await Zones.open(path, options, reader), raster, reader);
}

/** Why a zone has no valid pixel, given how many pixels of any kind it has. */
export function emptyReason({ reasons, partial }: PlacedZones, zone: number, pixels: number): string {
  if (pixels > 0) return "all its pixels are nodata or masked";
  return reasons[zone] ?? (partial[zone] ? "outside the raster" : "covers no pixel centre; try all_touched");
}

/** Names the zones that have no valid pixel, and those that the raster only partly covers. */
export function warnOfCoverage(zones: PlacedZones, counts: readonly number[], path: string, reader: Reader): void {
  const warn = (chosen: (zone: number) => boolean, problem: string): void => {
    const names = zones.names.filter((_, zone) => chosen(zone)).map((name) => quote(name, 40));
    if (names.length > 0)
      reader.findings.warn(`${names.length} of ${counts.length} zones ${problem}: ${listSome(names)}.`, {
        file: path,
      });
  };
  if (!zones.reasons.every(Boolean)) warn((zone) => counts[zone] === 0, "have no valid pixel");
  warn(
    (zone) => counts[zone] !== 0 && zones.partial[zone] === true,
    "reach beyond the raster, and only the part on it counts",
  );
}
