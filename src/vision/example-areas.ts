import { range, unique } from "../core/collections.ts";
import { projDefinition } from "../core/crs.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import {
  applyAffine,
  describeGrid,
  type Grid,
  type Point,
  pixelMapping,
  sameGrid,
  sameSize,
  type Window,
} from "../core/grid.ts";
import { isRecord, quote, tryParseJson } from "../core/json.ts";
import { byCodePoint, readText } from "../core/text.ts";
import { readBand } from "../raster/read.ts";
import type { Raster } from "../raster/types.ts";
import { boundsOf } from "./boxes.ts";
import { NO_CLASS } from "./masks.ts";
import { planTiles } from "./tiles.ts";

/** Parts of a picture whose class is known. */
export interface ExampleAreas {
  readonly labels: readonly string[];
  /** The index of each pixel's label, or `NO_CLASS`. */
  read(window: Window): Promise<Uint8Array> | Uint8Array;
}

type Rings = readonly (readonly Point[])[];

function requireClasses(count: number, path: string): void {
  if (count >= 2 && count < NO_CLASS) return;
  const fix = `Give from 2 to ${NO_CLASS - 1} classes, with one for everything else: every pixel gets one of them.`;
  throw badArgument(`${path} has examples of ${count < 2 ? "fewer than 2" : "too many"} classes.`, fix);
}

/** A raster on the picture's grid, in which each value is a class and nodata is unlabelled. */
export async function areasOfMask(mask: Raster, grid: Grid): Promise<ExampleAreas> {
  if (!(mask.grid.geotransform ? await sameGrid(mask.grid, grid) : sameSize(mask.grid, grid))) {
    const problem = `${mask.path} is ${describeGrid(mask.grid)}, but the image is ${describeGrid(grid)}.`;
    throw new EarthAgentError("grid_mismatch", problem, "Give a mask on the image's grid, or polygons.");
  }
  if (mask.bands.length > 1) throw badArgument(`${mask.path} has several bands.`, "Give one band of class numbers.");
  const found = new Set<number>();
  for (const { core } of planTiles(grid, 1, 1024, 0).tiles) {
    for (const value of new Set(await readBand(mask.layout, 0, core)))
      if (value !== mask.bands[0]?.nodata && Number.isFinite(value)) found.add(value);
    if (found.size >= NO_CLASS) break;
  }
  requireClasses(found.size, mask.path);
  const values = [...found].sort((a, b) => a - b);
  const indexes = new Map(values.map((value, index) => [value, index]));
  return {
    labels: values.map(String),
    read: async (window) =>
      Uint8Array.from(await readBand(mask.layout, 0, window), (value) => indexes.get(value) ?? NO_CLASS),
  };
}

/** GeoJSON is in longitude and latitude unless it names a CRS. On a picture with no CRS, it is in the picture's units. */
async function toPixels(
  collection: Record<string, unknown>,
  grid: Grid,
  path: string,
): Promise<(point: Point) => Point> {
  const mapping = pixelMapping({ ...grid, geotransform: null }, grid);
  const named = /EPSG:[\d.]*:?(\d{4,})"/.exec(JSON.stringify(collection.crs ?? null))?.[1];
  const epsg = Number(named ?? 4326);
  if (!grid.crs || !grid.geotransform || epsg === grid.crs.epsg) return (point) => applyAffine(mapping, point);
  const [from, to] = [epsg === 4326 ? "WGS84" : await projDefinition({ epsg }), await projDefinition(grid.crs)];
  if (!from || !to) throw badArgument(`${path} cannot be brought into the image's CRS.`, "Save it in that CRS.");
  const projection = (await import("proj4")).default(from, to);
  return ([x, y]) => applyAffine(mapping, projection.forward<[number, number]>([x, y]));
}

const isPoint = (point: unknown): boolean => Array.isArray(point) && point.length >= 2 && point.every(Number.isFinite);
const isRings = (rings: unknown): rings is Rings =>
  Array.isArray(rings) && rings.every((ring) => Array.isArray(ring) && ring.every(isPoint));

/** Sets the pixels whose centres are inside, by the even-odd rule. */
function fillPolygon(values: Uint8Array, { x, y, width, height }: Window, rings: Rings, value: number): void {
  for (const row of range(height)) {
    const level = y + row + 0.5;
    const crossings = rings.flatMap((ring) =>
      ring.flatMap(([x0, y0], i) => {
        const [x1, y1] = present(ring[(i + 1) % ring.length]);
        return y0 > level === y1 > level ? [] : x0 + ((level - y0) * (x1 - x0)) / (y1 - y0);
      }),
    );
    const cells = crossings
      .sort((a, b) => a - b)
      .map((at) => row * width + Math.min(width, Math.max(0, Math.ceil(at - x - 0.5))));
    for (let i = 0; i < cells.length; i += 2) values.fill(value, cells[i], cells[i + 1]);
  }
}

/** Polygons with their class in the property `field`. Where they overlap, the later one holds. */
export async function areasOfPolygons(path: string, field: string, grid: Grid): Promise<ExampleAreas> {
  const collection = tryParseJson(readText(path));
  if (!isRecord(collection) || !Array.isArray(collection.features))
    throw new EarthAgentError(
      "unsupported_format",
      `${path} is not a GeoJSON FeatureCollection.`,
      "Give one, or a mask.",
    );
  const project = await toPixels(collection, grid, path);
  const polygons = collection.features.flatMap((feature, index) => {
    const { geometry, properties } = feature ?? {};
    const label = properties?.[field];
    if (typeof label !== "string" && typeof label !== "number") {
      const fix = `Set class_field to one of ${quote(Object.keys(properties ?? {}), 200)}.`;
      throw badArgument(`Feature ${index + 1} of ${path} has no ${quote(field)}.`, fix);
    }
    const parts: unknown = geometry?.type === "MultiPolygon" ? geometry.coordinates : [geometry?.coordinates];
    if (!/Polygon$/.test(geometry?.type) || !Array.isArray(parts) || !parts.every(isRings))
      throw badArgument(`Feature ${index + 1} of ${path} is not a polygon.`, "Draw the examples as areas.");
    return parts.map((part) => {
      const rings = part.map((ring) => ring.map(project));
      return { label: String(label), rings, bounds: boundsOf(rings.flat()) };
    });
  });
  const labels = unique(polygons.map(({ label }) => label)).sort(byCodePoint);
  requireClasses(labels.length, path);
  return {
    labels,
    read(window) {
      const { x, y, width, height } = window;
      const values = new Uint8Array(width * height).fill(NO_CLASS);
      for (const { label, rings, bounds } of polygons) {
        const [left, top, right, bottom] = bounds;
        if (right > x && left < x + width && bottom > y && top < y + height)
          fillPolygon(values, window, rings, labels.indexOf(label));
      }
      return values;
    },
  };
}
