import { type Crs, LON_LAT, parseCrs } from "../core/crs.ts";
import { badArgument, EarthAgentError, messageOf } from "../core/errors.ts";
import type { Point } from "../core/grid.ts";
import { isRecord, type JsonObject, nonFiniteAsNull, quote, tryParseData } from "../core/json.ts";
import { countMatches, splitLines } from "../core/text.ts";
import { closed, mergeShapes, oriented, verticesOf } from "./geometry.ts";
import { damaged, type Feature, type Ring, requireFewVertices, type Shape, type VectorLayer } from "./types.ts";

function listOf<T>(value: unknown, read: (item: unknown) => T): T[] {
  if (Array.isArray(value)) return value.map(read);
  throw new Error(`${quote(value)} stands where a list belongs`);
}

function pointOf(value: unknown): Point {
  if (Array.isArray(value) && Number.isFinite(value[0]) && Number.isFinite(value[1])) return [value[0], value[1]];
  throw new Error(`${quote(value)} is not a position`);
}

const ringOf = (value: unknown): Ring => listOf(value, pointOf);
const ringsOf = (value: unknown): Ring[] => listOf(value, ringOf).filter((ring) => ring.length > 0);

/** Takes a GeoJSON geometry apart. Heights are dropped. */
export function shapeOf(geometry: unknown): Shape {
  const { type, coordinates, geometries } = isRecord(geometry) ? geometry : { type: geometry };
  if (type === "GeometryCollection") return mergeShapes(listOf(geometries, shapeOf));
  const empty = { polygons: [], paths: [] };
  if (geometry === null || geometry === undefined || (Array.isArray(coordinates) && coordinates.length === 0))
    return empty;
  if (type === "Polygon" || type === "MultiPolygon") {
    const polygons = listOf(type === "Polygon" ? [coordinates] : coordinates, ringsOf);
    return { ...empty, polygons: polygons.filter((polygon) => polygon.length > 0) };
  }
  if (type === "Point") return { ...empty, paths: [[pointOf(coordinates)]] };
  if (type === "MultiPoint") return { ...empty, paths: ringOf(coordinates).map((point) => [point]) };
  if (type === "LineString") return { ...empty, paths: [ringOf(coordinates)] };
  if (type === "MultiLineString") return { ...empty, paths: ringsOf(coordinates) };
  throw new Error(`${quote(type)} is not a type of GeoJSON geometry`);
}

function featuresOf(value: unknown): Feature[] {
  if (Array.isArray(value)) return value.flatMap(featuresOf);
  if (isRecord(value) && value.type === "FeatureCollection") return listOf(value.features, featuresOf).flat();
  if (!isRecord(value) || value.type !== "Feature") return [{ ...shapeOf(value), properties: {} }];
  const own = isRecord(value.properties) ? value.properties : {};
  const properties = (value.id === undefined || "id" in own ? own : { ...own, id: value.id }) as JsonObject;
  return [{ ...shapeOf(value.geometry), properties }];
}

export function fitsLonLat(shapes: readonly Shape[]): boolean {
  return shapes.every((shape) =>
    verticesOf(shape).every(({ 0: x, 1: y }) => Math.abs(x) <= 360 && Math.abs(y) <= 90.000001),
  );
}

/** The `crs` member of GeoJSON before RFC 7946, which GDAL and QGIS still write. */
function legacyCrs(member: Record<string, unknown>): Crs {
  const { name, code, href } = isRecord(member.properties) ? member.properties : member;
  const text = String(name ?? code ?? href);
  return parseCrs(text) ?? { epsg: null, name: text };
}

export function parseGeoJson(path: string, text: string): VectorLayer {
  if (!text.trim()) throw damaged(path, "it is empty");
  requireFewVertices(path, countMatches(text, /\[\s*[-\d]/g));
  const lines = (): unknown[] =>
    splitLines(text.replaceAll("\x1e", ""))
      .filter((line) => line.trim())
      .map(tryParseData);
  const document = tryParseData(text) ?? lines();
  try {
    // Parsed again for the place of the fault.
    if (Array.isArray(document) && document.includes(undefined)) JSON.parse(nonFiniteAsNull(text));
    const features = featuresOf(document);
    if (isRecord(document) && isRecord(document.earth_agent) && document.earth_agent.units === "pixels")
      throw badArgument(
        `${path} is in pixels: it comes from an image that is not on the map.`,
        "Use a georeferenced image.",
      );
    if (isRecord(document) && isRecord(document.crs)) return { path, features, crs: legacyCrs(document.crs) };
    return { path, features, crs: fitsLonLat(features) ? LON_LAT : null };
  } catch (error) {
    throw error instanceof EarthAgentError ? error : damaged(path, `it is not valid GeoJSON (${messageOf(error)})`);
  }
}

function geometryOf({ polygons, paths }: Shape): object | null {
  const kinds = {
    Polygon: polygons.map((polygon) => polygon.map((ring, index) => closed(oriented(ring, index === 0)))),
    LineString: paths.filter((path) => path.length > 1),
    Point: paths.filter((path) => path.length === 1).flat(1),
  };
  const geometries = Object.entries(kinds)
    .filter(([, parts]) => parts.length > 0)
    .map(([type, parts]) =>
      parts.length > 1 ? { type: `Multi${type}`, coordinates: parts } : { type, coordinates: parts[0] },
    );
  return geometries.length > 1 ? { type: "GeometryCollection", geometries } : (geometries[0] ?? null);
}

/** RFC 7946 text, one feature a line. The features must be in longitude and latitude. */
export function formatGeoJson(features: readonly Feature[]): string {
  const lines = features.map((feature) =>
    JSON.stringify({ type: "Feature", properties: feature.properties, geometry: geometryOf(feature) }),
  );
  return `{"type":"FeatureCollection","features":[\n${lines.join(",\n")}\n]}\n`;
}
