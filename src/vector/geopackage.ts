import { type Crs, crsFromWkt } from "../core/crs.ts";
import type { Point } from "../core/grid.ts";
import type { JsonObject } from "../core/json.ts";
import { mergeShapes } from "./geometry.ts";
import { chooseLayer, type Feature, type Ring, type Shape, type VectorLayer } from "./types.ts";

const EMPTY: Shape = { polygons: [], paths: [] };
const ENVELOPE_BYTES = [0, 32, 48, 48, 64];

/** A GeoPackage geometry: a header, then ISO well-known binary. */
function parseGeometry(blob: Uint8Array): Shape {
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
    const many = <T>(read: () => T): T[] => {
      const items: T[] = [];
      for (let left = view.getUint32(take(4), little); left > 0; left--) items.push(read());
      return items;
    };
    const ring = (): Ring => many(point);
    const type = code < 4000 ? code % 1000 : code;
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

export async function parseGeoPackage(
  path: string,
  bytes: Uint8Array,
  layer: string | undefined,
): Promise<VectorLayer> {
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
    const features = rows(`SELECT * FROM "${name.replaceAll('"', '""')}"`).map((row): Feature => {
      const entries = Object.entries(row);
      const blob = entries.find(([key]) => key.toLowerCase() === column)?.[1];
      const fields = entries.filter(([key, value]) => key.toLowerCase() !== column && !(value instanceof Uint8Array));
      return {
        ...(blob instanceof Uint8Array ? parseGeometry(blob) : EMPTY),
        properties: Object.fromEntries(fields) as JsonObject,
      };
    });
    return { path, features, crs: crsOf(table) };
  } finally {
    database.close();
  }
}
