import { isUtf8 } from "node:buffer";
import { mapValues } from "../core/collections.ts";
import { crsFromWkt } from "../core/crs.ts";
import type { Json } from "../core/json.ts";
import { decodeText } from "../core/text.ts";
import { shapeOf } from "./geojson.ts";
import { contains, signedArea } from "./geometry.ts";
import { damaged, type Feature, type Polygon, type Ring, requireFewVertices, type VectorLayer } from "./types.ts";

/** The bytes of the file with this extension, if there is one. */
export type ShapefileParts = (extension: "shp" | "dbf" | "prj" | "cpg") => Buffer | undefined;

/** Code pages by the language driver's number in a table's header. */
// biome-ignore format: a table
const LANGUAGE_DRIVERS: Readonly<Record<number, string>> = {
  19: "932", 38: "866", 77: "936", 78: "949", 79: "950", 80: "874", 101: "866", 120: "950", 121: "949", 122: "936",
  123: "932", 124: "874", 125: "1255", 126: "1256", 200: "1250", 201: "1251", 202: "1254", 203: "1253", 204: "1257",
};
// biome-ignore format: a table
const CODE_PAGES: Readonly<Record<string, string>> = {
  65001: "utf-8", 866: "ibm866", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5",
};

function decoderNamed(name: string): string | undefined {
  const page = name.trim().replace(/^(ansi|oem|cp|windows)[ -]?/i, "");
  const label = CODE_PAGES[page] ?? page.replace(/^8859-?/, "iso-8859-").replace(/^\d+$/, "windows-$&");
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

function encodingOf(table: Buffer, declared: Buffer | undefined): string {
  const records = table.subarray(table.readUInt16LE(8));
  return (
    (declared && decoderNamed(decodeText(declared))) ??
    decoderNamed(LANGUAGE_DRIVERS[table[29] ?? 0] ?? "") ??
    // Many writers put UTF-8 under a header that says nothing, or Latin-1.
    (isUtf8(records) ? "utf-8" : "windows-1252")
  );
}

function plainValue(value: unknown): Json {
  if (typeof value === "string") return value.replaceAll("\0", "").trim() || null;
  if (!(value instanceof Date)) return value as Json;
  const day = new Date(Date.UTC(value.getFullYear(), value.getMonth(), value.getDate()));
  // An empty date is read as the last days of 1899.
  return day.getUTCFullYear() >= 1900 ? day.toISOString().slice(0, 10) : null;
}

/** The library gives a hole to the first outline around it, which is wrong for a pond on an island in a lake. */
function withHolesInPlace(polygons: readonly Polygon[]): readonly Polygon[] {
  if (polygons.length < 2) return polygons;
  const size = (ring: Ring): number => Math.abs(signedArea(ring));
  const rebuilt = polygons.map(([outline = []]) => ({ rings: [outline], area: size(outline) }));
  const smallestFirst = [...rebuilt].sort((a, b) => a.area - b.area);
  for (const [index, polygon] of polygons.entries()) {
    for (const hole of polygon.slice(1)) {
      const [area, samples] = [size(hole), hole.slice(0, 3)];
      const around = smallestFirst.find(
        (other) => other.area > area && samples.filter((point) => contains(other.rings.slice(0, 1), point)).length > 1,
      );
      (around ?? rebuilt[index])?.rings.push(hole);
    }
  }
  return rebuilt.map(({ rings }) => rings);
}

/** Walks the records, since the library trusts each count in them and reserves memory for it. */
function countVertices(path: string, shapes: Buffer): number {
  let count = 0;
  for (let at = 100; at + 12 <= shapes.length; ) {
    const [start, bytes] = [at + 8, 2 * shapes.readUInt32BE(at + 4)];
    const room = Math.min(bytes, shapes.length - start);
    // The types with heights and measures add 10 and 20.
    const kind = shapes.readUInt32LE(start) % 10;
    const number = (offset: number): number => (offset + 4 <= room ? shapes.readUInt32LE(start + offset) : room);
    const [parts, points] = kind === 8 ? [0, number(36)] : kind === 3 || kind === 5 ? [number(36), number(40)] : [0, 0];
    if (bytes < 4 || 4 * parts + 16 * points > room) throw damaged(path, `its record at byte ${at} is not valid`);
    count += Math.max(1, points);
    at = start + bytes;
  }
  return count;
}

const DELETED = 0x2a;

export async function parseShapefile(path: string, part: ShapefileParts): Promise<VectorLayer> {
  const [shapes, table, projection] = [part("shp"), part("dbf"), part("prj")];
  if (!shapes || shapes.length < 100 || shapes.length < 2 * shapes.readInt32BE(24))
    throw damaged(path, "its .shp file is missing or cut short");
  requireFewVertices(path, countVertices(path, shapes));
  const recordAt = (index: number): number => (table ? table.readUInt16LE(8) + index * table.readUInt16LE(10) : 0);
  if (table && table.length < recordAt(table.readUInt32LE(4))) throw damaged(path, "its .dbf file is cut short");
  const { read } = await import("shapefile");
  const copy = (bytes: Buffer): Uint8Array => new Uint8Array(bytes);
  const collection = await read(copy(shapes), table && copy(table), {
    encoding: table && encodingOf(table, part("cpg")),
  });
  if (table && collection.features.length !== table.readUInt32LE(4))
    throw damaged(path, "its .shp and .dbf files hold different numbers of records");
  const features = collection.features
    .filter((_, index) => table?.[recordAt(index)] !== DELETED)
    .map(({ geometry, properties }): Feature => {
      const { polygons, paths } = shapeOf(geometry);
      return { polygons: withHolesInPlace(polygons), paths, properties: mapValues(properties ?? {}, plainValue) };
    });
  const wkt = projection && decodeText(projection).trim();
  return { path, features, crs: wkt ? crsFromWkt(wkt) : null };
}
