import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { unique } from "../core/collections.ts";
import { requireExtension } from "../core/extensions.ts";
import { stem, writeAtomically, writeFileAtomically } from "../core/files.ts";
import { boundsOf } from "../core/grid.ts";
import type { Json } from "../core/json.ts";
import { readText } from "../core/text.ts";
import { parseGeoJson } from "./geojson.ts";
import { closed, verticesOf } from "./geometry.ts";
import type { Feature, Ring, Shape } from "./types.ts";

const WGS84 =
  'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]';
const LON_LAT_ID = 4326;
/** What GeoPackage 1.3 demands of a file with features. */
const SCHEMA = `
PRAGMA application_id = 0x47504B47; PRAGMA user_version = 10300;
CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER PRIMARY KEY, organization TEXT NOT NULL,
  organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
  ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL), ('WGS 84', 4326, 'EPSG', 4326, '${WGS84}', NULL);
CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
  description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
  min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
  column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
  srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,
  PRIMARY KEY (table_name, column_name));`;
/** A replay must give the same bytes. */
const LAST_CHANGE = "1970-01-01T00:00:00.000Z";

/** By their numbers in well-known binary. */
const TYPES = [
  "GEOMETRY",
  "POINT",
  "LINESTRING",
  "POLYGON",
  "MULTIPOINT",
  "MULTILINESTRING",
  "MULTIPOLYGON",
  "GEOMETRYCOLLECTION",
];
const [POINT, LINE, POLYGON, TO_MULTI, COLLECTION] = [1, 2, 3, 3, 7];

const word = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const places = (ring: Ring): Buffer => Buffer.from(Float64Array.from(ring.flat()).buffer);
const tagged = (type: number, parts: readonly Buffer[]): Buffer => Buffer.concat([Buffer.of(1), word(type), ...parts]);
const path = (ring: Ring): Buffer[] => [word(ring.length), places(ring)];

function partsOf({ polygons, paths }: Shape): Buffer[] {
  return [
    ...polygons.map((rings) => tagged(POLYGON, [word(rings.length), ...rings.map(closed).flatMap(path)])),
    ...paths.map((ring) => (ring.length > 1 ? tagged(LINE, path(ring)) : tagged(POINT, [places(ring)]))),
  ];
}

/** All geometries get one type, since most programs show only such a layer. */
function geometriesOf(features: readonly Feature[]): { type: string; blobs: (Buffer | null)[] } {
  const all = features.map(partsOf);
  const [kind = POLYGON, another] = unique(all.flatMap((parts) => parts.map((part) => part.readUInt32LE(1))));
  const type = another ? COLLECTION : all.some(({ length }) => length > 1) ? kind + TO_MULTI : kind;
  const header = Buffer.concat([Buffer.from("GP\0\x01"), word(LON_LAT_ID)]);
  const blobs = all.map((parts) =>
    parts[0] ? Buffer.concat([header, type === kind ? parts[0] : tagged(type, [word(parts.length), ...parts])]) : null,
  );
  return { type: TYPES[type] ?? "GEOMETRY", blobs };
}

function columnType(values: readonly Json[]): string {
  if (values.every((value) => typeof value === "boolean")) return values.length > 0 ? "BOOLEAN" : "REAL";
  if (values.every(Number.isSafeInteger)) return "INTEGER";
  return values.every((value) => typeof value === "number") ? "REAL" : "TEXT";
}

const quoted = (name: string): string => `"${name.replaceAll('"', '""').replaceAll("\0", "")}"`;

async function geoPackageOf(name: string, features: readonly Feature[]): Promise<Uint8Array> {
  const table = /^(gpkg|sqlite)/i.test(name) ? `layer_${name}` : name;
  const fields = unique(features.flatMap(({ properties }) => Object.keys(properties)));
  // SQLite does not tell names apart by their case.
  const taken = new Set<string>();
  const unused = (wanted: string): string => {
    if (taken.has(wanted.toLowerCase())) return unused(`${wanted}_`);
    taken.add(wanted.toLowerCase());
    return wanted;
  };
  const cellOf = ({ properties }: Feature, field: string): Json =>
    (Object.hasOwn(properties, field) ? properties[field] : null) ?? null;
  const columns = fields.map((field) => ({
    field,
    name: unused(field),
    type: columnType(features.map((feature) => cellOf(feature, field)).filter((value) => value !== null)),
  }));
  const [key, geometry, { type, blobs }] = [unused("fid"), unused("geom"), geometriesOf(features)];
  const { Database } = await (await import("sql.js")).default();
  const database = new Database();
  try {
    const declared = columns.map((column) => `, ${quoted(column.name)} ${column.type}`).join("");
    database.run(
      `${SCHEMA} BEGIN; CREATE TABLE ${quoted(table)} (${key} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, ${geometry} ${type}${declared})`,
    );
    const bounds = boundsOf(features.flatMap(verticesOf)).map((value) => (Number.isFinite(value) ? value : null));
    database.run("INSERT INTO gpkg_contents VALUES (?, 'features', ?, '', ?, ?, ?, ?, ?, ?)", [
      table,
      table,
      LAST_CHANGE,
      ...bounds,
      LON_LAT_ID,
    ]);
    database.run("INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, 0, 0)", [table, geometry, type, LON_LAT_ID]);
    const insert = database.prepare(`INSERT INTO ${quoted(table)} VALUES (NULL, ?${", ?".repeat(columns.length)})`);
    for (const [at, feature] of features.entries()) {
      const cells = columns.map(({ field, type: kind }) => {
        const value = cellOf(feature, field);
        return value === null || typeof value === "string"
          ? value
          : kind === "TEXT"
            ? JSON.stringify(value)
            : Number(value);
      });
      insert.run([blobs[at] ?? null, ...cells]);
    }
    database.run("COMMIT");
    return database.export();
  } finally {
    database.close();
  }
}

export function requireVectorName(file: string): void {
  requireExtension(file, [".geojson", ".json", ".gpkg"], ".geojson or .gpkg");
}

/** Writes GeoJSON text in longitude and latitude as it is, or as a GeoPackage where the name says so. */
export async function writeVector(
  file: string,
  geoJson: string | Iterable<string>,
  signal?: AbortSignal,
): Promise<void> {
  requireVectorName(file);
  await writeAtomically(file, async (draft) => {
    await writeFile(draft, geoJson, { signal });
    if (/\.gpkg$/i.test(file))
      await writeFileAtomically(draft, await geoPackageOf(stem(file), parseGeoJson(file, readText(draft)).features));
  });
  // The log of an earlier file of this name would be applied to this one.
  for (const ending of ["-wal", "-shm"]) if (/\.gpkg$/i.test(file)) rmSync(file + ending, { force: true });
}
