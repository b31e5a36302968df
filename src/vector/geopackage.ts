import { type Crs, crsFromWkt } from "../core/crs.ts";
import type { Point } from "../core/grid.ts";
import type { JsonObject } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { mergeShapes } from "./geometry.ts";
import {
  chooseLayer,
  damaged,
  type Feature,
  type Ring,
  requireFewVertices,
  type Shape,
  type VectorLayer,
} from "./types.ts";

const EMPTY: Shape = { polygons: [], paths: [] };
const PAGE_SIZE_AT = 16;
const ENVELOPE_BYTES = [0, 32, 48, 48, 64];

/** A GeoPackage geometry: a header, then ISO well-known binary. */
function parseGeometry(blob: Uint8Array, count: (vertices: number) => void): Shape {
  const view = new DataView(blob.buffer, blob.byteOffset, blob.byteLength);
  let at = 8 + (ENVELOPE_BYTES[(view.getUint8(3) >> 1) & 7] ?? 0);
  const take = (bytes: number): number => {
    at += bytes;
    return at - bytes;
  };
  const geometry = (): Shape => {
    const little = view.getUint8(take(1)) === 1;
    const code = view.getUint32(take(4), little);
    const pointBytes = [16, 24, 24, 32][Math.floor(code / 1000)] ?? 16;
    const point = (): Point => {
      const start = take(pointBytes);
      return [view.getFloat64(start, little), view.getFloat64(start + 8, little)];
    };
    const many = <T>(read: () => T, expectBytes?: (length: number) => void): T[] => {
      const length = view.getUint32(take(4), little);
      if (4 * length > blob.length - at) throw new Error("a geometry is cut short");
      expectBytes?.(length);
      return Array.from({ length }, read);
    };
    const ring = (): Ring => many(point, count);
    const type = code < 4000 ? code % 1000 : code;
    if (type === 1) count(1);
    if (type === 1) return { ...EMPTY, paths: [[point()]].filter(([only]) => Number.isFinite(only?.[0])) };
    if (type === 2) return { ...EMPTY, paths: [ring()].filter((path) => path.length > 0) };
    if (type === 3) return { ...EMPTY, polygons: [many(ring)].filter((rings) => rings.length > 0) };
    if (type >= 4 && type <= 7) return mergeShapes(many(geometry));
    throw new Error("it holds curves or surfaces, which must be converted to polygons");
  };
  return geometry();
}

function crsOf({ organization, organization_coordsys_id: code, definition }: Record<string, unknown> = {}): Crs | null {
  const described =
    typeof definition === "string" && definition.includes("[") && !/Undefined/.test(definition.slice(0, 40));
  const fromText = described ? crsFromWkt(definition) : null;
  return /^epsg$/i.test(String(organization)) ? { ...fromText, epsg: Number(code) } : fromText;
}

/** SQLite reads the missing end of a last page as zeros, which pass for coordinates. */
function isCutShort(bytes: Uint8Array): boolean {
  const stated = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength).getUint16(PAGE_SIZE_AT);
  return bytes.length % (stated === 1 ? 65_536 : stated) !== 0;
}

export async function parseGeoPackage(
  path: string,
  bytes: Uint8Array,
  layer: string | undefined,
): Promise<VectorLayer> {
  if (isCutShort(bytes)) throw damaged(path, "it is cut short");
  const { Database } = await (await import("sql.js")).default();
  const database = new Database(bytes);
  const rows = (query: string): Record<string, unknown>[] => {
    const [{ columns = [], values = [] } = {}] = database.exec(query);
    return values.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
  };
  try {
    const hasVectors = rows("SELECT 1 FROM sqlite_master WHERE name = 'gpkg_geometry_columns'").length > 0;
    const tables = hasVectors
      ? rows("SELECT * FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id)")
      : [];
    const name = chooseLayer(
      path,
      tables.map(({ table_name }) => String(table_name)),
      layer,
    );
    const table = tables.find(({ table_name }) => table_name === name);
    const column = String(table?.column_name).toLowerCase();
    let vertices = 0;
    const count = (more: number): void => {
      vertices += more;
      requireFewVertices(path, vertices);
    };
    const source = `"${name.replaceAll('"', '""')}"`;
    const [{ total } = {}] = rows(
      `SELECT count(*) AS total FROM (SELECT 1 FROM ${source} LIMIT ${LIMITS.vertices + 1})`,
    );
    requireFewVertices(path, Number(total));
    const features = rows(`SELECT * FROM ${source}`).map((row): Feature => {
      const entries = Object.entries(row);
      const blob = entries.find(([key]) => key.toLowerCase() === column)?.[1];
      const fields = entries.filter(([key, value]) => key.toLowerCase() !== column && !(value instanceof Uint8Array));
      return {
        ...(blob instanceof Uint8Array ? parseGeometry(blob, count) : EMPTY),
        properties: Object.fromEntries(fields) as JsonObject,
      };
    });
    return { path, features, crs: crsOf(table) };
  } finally {
    database.close();
  }
}
