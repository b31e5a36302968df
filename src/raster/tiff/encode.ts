import { TiffTag, TiffTagGeo } from "@cogeotiff/core";
import type { Grid, Size } from "../../core/grid.ts";
import { bytesOf, bytesPerSample } from "../types.ts";
import { HEADER_BYTES } from "../write-tiles.ts";
import type { RasterSpec, Tiling } from "../write-types.ts";
import { geoKeysFor } from "./georeference.ts";

type Values = Uint16Array | Uint32Array | BigUint64Array | Float64Array | string;
type Entry = readonly [tag: TiffTag, values: Values];

const shorts = (...values: number[]): Uint16Array => Uint16Array.from(values);
const longs = (...values: number[]): Uint32Array => Uint32Array.from(values);

function fieldType(values: Values): number {
  if (typeof values === "string") return 2;
  if (values instanceof Uint16Array) return 3;
  if (values instanceof Uint32Array) return 4;
  return values instanceof Float64Array ? 12 : 16;
}

function transformEntries({ geotransform: t }: Grid): Entry[] {
  if (!t) return [];
  if (t[2] !== 0 || t[4] !== 0 || t[1] < 0 || t[5] > 0) {
    return [
      [TiffTag.ModelTransformation, Float64Array.of(t[1], t[2], 0, t[0], t[4], t[5], 0, t[3], 0, 0, 0, 0, 0, 0, 0, 1)],
    ];
  }
  return [
    [TiffTag.ModelPixelScale, Float64Array.of(t[1], -t[5], 0)],
    [TiffTag.ModelTiePoint, Float64Array.of(0, 0, 0, t[0], t[3], 0)],
  ];
}

/** Projection and ellipsoid parameters are doubles even when whole; every other numeric key is a code. */
function holdsDoubles(key: number): boolean {
  return [2053, 2055, 2057, 2058, 2059, 2061, 2062, 5120].includes(key) || (key >= 3077 && key <= 3096);
}

function crsEntries({ crs }: Grid): Entry[] {
  if (!crs) return [];
  const keys = Object.entries(geoKeysFor(crs))
    .map(([name, value]) => [TiffTagGeo[name as keyof typeof TiffTagGeo], value] as const)
    .sort(([a], [b]) => a - b);
  const [directory, doubles]: [number[], number[]] = [[1, 1, 0, keys.length], []];
  let ascii = "";
  for (const [key, value] of keys) {
    if (typeof value === "string") {
      const text = `${value.replace(/[^ -~\n]/g, "?")}|`;
      directory.push(key, TiffTag.GeoAsciiParams, text.length, ascii.length);
      ascii += text;
    } else if (typeof value === "number" && !holdsDoubles(key)) directory.push(key, 0, 1, value);
    else {
      const numbers = [value].flat();
      directory.push(key, TiffTag.GeoDoubleParams, numbers.length, doubles.length);
      doubles.push(...numbers);
    }
  }
  const entries: Entry[] = [[TiffTag.GeoKeyDirectory, shorts(...directory)]];
  if (doubles.length > 0) entries.push([TiffTag.GeoDoubleParams, Float64Array.from(doubles)]);
  if (ascii) entries.push([TiffTag.GeoAsciiParams, ascii]);
  return entries;
}

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}

function gdalEntries({ bands, metadata, nodata }: RasterSpec): Entry[] {
  // GDAL unescapes an item's text twice.
  const item = (name: string, text: string | undefined, attributes = ""): string =>
    text ? `<Item name="${escapeXml(name)}"${attributes}>${escapeXml(escapeXml(text))}</Item>` : "";
  const items = [
    ...Object.entries(metadata ?? {}).map(([name, text]) => item(name, text)),
    ...bands.flatMap((band, index) => [
      item("DESCRIPTION", band.description, ` sample="${index}" role="description"`),
      item("UNITTYPE", band.unit, ` sample="${index}" role="unittype"`),
      ...Object.entries(
        (band.scale ?? 1) === 1 && !band.offset ? {} : { offset: band.offset ?? 0, scale: band.scale ?? 1 },
      ).map(([role, value]) => item(role.toUpperCase(), String(value), ` sample="${index}" role="${role}"`)),
      ...Object.entries(band.metadata ?? {}).map(([name, text]) => item(name, text, ` sample="${index}"`)),
    ]),
  ].join("");
  const entries: Entry[] = items ? [[TiffTag.GdalMetadata, `<GDALMetadata>${items}</GDALMetadata>`]] : [];
  if (nodata !== null) entries.push([TiffTag.GdalNoData, String(nodata).toLowerCase().replace("infinity", "inf")]);
  return entries;
}

function imageEntries(spec: RasterSpec, tiling: Tiling, interleaved = false): Entry[] {
  const count = spec.bands.length;
  const perBand = (value: number): Uint16Array => new Uint16Array(count).fill(value);
  const extra = new Uint16Array(count - (spec.colour ? 3 : 1)).fill(spec.colour ? 2 : 0);
  return [
    [TiffTag.ImageWidth, longs(spec.grid.width)],
    [TiffTag.ImageHeight, longs(spec.grid.height)],
    [TiffTag.BitsPerSample, perBand(8 * bytesPerSample(spec.type))],
    [TiffTag.Compression, shorts(spec.compressed ? 8 : 1)],
    [TiffTag.Photometric, shorts(spec.colour ? 2 : 1)],
    [TiffTag.SamplesPerPixel, shorts(count)],
    [TiffTag.PlanarConfiguration, shorts(count > 1 && !interleaved ? 2 : 1)],
    [TiffTag.TileWidth, longs(tiling.width)],
    [TiffTag.TileHeight, longs(tiling.height)],
    [TiffTag.SampleFormat, perBand(spec.type.startsWith("float") ? 3 : spec.type.startsWith("int") ? 2 : 1)],
    ...(extra.length > 0 ? [[TiffTag.ExtraSamples, extra] as const] : []),
  ];
}

function encodeDirectory(entries: Entry[], start: number, big: boolean, last = true): Buffer {
  const [countBytes, pointerBytes] = big ? [8, 8] : [2, 4];
  const entryBytes = 4 + 2 * pointerBytes;
  const table = Buffer.alloc(countBytes + entries.length * entryBytes + pointerBytes);
  const writePointer = (value: number, at: number): number => table.writeUIntLE(value, at, big ? 6 : 4);
  const parts: Uint8Array[] = [table];
  let free = start + table.length;
  table.writeUInt16LE(entries.length);
  for (const [index, [tag, values]] of entries.toSorted(([a], [b]) => a - b).entries()) {
    const at = countBytes + index * entryBytes;
    const bytes = typeof values === "string" ? Buffer.from(`${values}\0`) : bytesOf(values);
    table.writeUInt16LE(tag, at);
    table.writeUInt16LE(fieldType(values), at + 2);
    writePointer(typeof values === "string" ? bytes.length : values.length, at + 4);
    if (bytes.length <= pointerBytes) table.set(bytes, at + 4 + pointerBytes);
    else {
      writePointer(free, at + 4 + pointerBytes);
      parts.push(bytes, new Uint8Array(bytes.length % 2));
      free += bytes.length + (bytes.length % 2);
    }
  }
  if (!last) writePointer(free, table.length - pointerBytes);
  return Buffer.concat(parts);
}

function encodeHeader(firstDirectory: number, big: boolean): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write(big ? "49492b0008000000" : "49492a00", "hex");
  header.writeUIntLE(firstDirectory, big ? 8 : 4, big ? 6 : 4);
  return header;
}

export interface TileIndex {
  readonly offsets: Float64Array;
  readonly byteCounts: Float64Array;
  /** Where the directory goes: an even offset after the last tile. */
  readonly end: number;
}

/** The file header and the one directory. The file is BigTIFF where classic offsets would not reach. */
export function encodeTiff(spec: RasterSpec, tiling: Tiling, tiles: TileIndex): { header: Buffer; directory: Buffer } {
  const big = spec.bigTiff ?? tiles.end + 8 * tiles.offsets.length + 2 ** 24 > 2 ** 32;
  const offsets = big ? BigUint64Array.from(tiles.offsets, BigInt) : Uint32Array.from(tiles.offsets);
  const entries: Entry[] = [
    ...imageEntries(spec, tiling),
    [TiffTag.TileOffsets, offsets],
    [TiffTag.TileByteCounts, Uint32Array.from(tiles.byteCounts)],
    ...transformEntries(spec.grid),
    ...crsEntries(spec.grid),
    ...gdalEntries(spec),
  ];
  return { header: encodeHeader(tiles.end, big), directory: encodeDirectory(entries, tiles.end, big) };
}

/** The full image or an overview, with the sizes of its compressed tiles in row order. */
export interface CogLevel extends Size {
  readonly byteCounts: readonly number[];
}

/** The text after the header by which GDAL knows a COG. */
const COG_LAYOUT =
  "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\nBLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";
const TILE_FRAME_BYTES = 4;

/** All that comes before a COG's tiles, and for each level where its tiles go. */
export function encodeCogStart(
  spec: RasterSpec,
  side: number,
  levels: readonly CogLevel[],
): { start: Buffer; offsets: number[][] } {
  const bytes = levels.flatMap(({ byteCounts }) => byteCounts).reduce((total, count) => total + count + 32, 0);
  const big = spec.bigTiff ?? bytes + 2 ** 24 > 2 ** 32;
  const text = `GDAL_STRUCTURAL_METADATA_SIZE=${String(COG_LAYOUT.length).padStart(6, "0")} bytes\n${COG_LAYOUT}`;
  const [headerBytes, layout] = [big ? 16 : 8, Buffer.from(text.length % 2 ? `${text}\0` : text)];
  const encode = (firstTile: number): { start: Buffer; offsets: number[][] } => {
    let free = firstTile + TILE_FRAME_BYTES;
    const place = (count: number): number => {
      free += count + 2 * TILE_FRAME_BYTES;
      return free - count - 2 * TILE_FRAME_BYTES;
    };
    const offsets = levels
      .toReversed()
      .map(({ byteCounts }) => byteCounts.map(place))
      .reverse();
    let start = Buffer.concat([encodeHeader(headerBytes + layout.length, big).subarray(0, headerBytes), layout]);
    for (const [depth, { width, height, byteCounts }] of levels.entries()) {
      const [level, own] = [{ ...spec, compressed: true, grid: { ...spec.grid, width, height } }, offsets[depth] ?? []];
      const entries: Entry[] = [
        ...imageEntries(level, { width: side, height: side }, true),
        [TiffTag.Predictor, shorts(spec.type.startsWith("float") ? 1 : 2)],
        [TiffTag.TileOffsets, big ? BigUint64Array.from(own, BigInt) : Uint32Array.from(own)],
        [TiffTag.TileByteCounts, Uint32Array.from(byteCounts)],
        ...(depth === 0
          ? [...transformEntries(spec.grid), ...crsEntries(spec.grid), ...gdalEntries(spec)]
          : [[TiffTag.SubFileType, longs(1)] as const, ...gdalEntries({ ...spec, bands: [], metadata: {} })]),
      ];
      start = Buffer.concat([start, encodeDirectory(entries, start.length, big, depth === levels.length - 1)]);
    }
    return { start, offsets };
  };
  // The directories' length does not depend on the offsets in them.
  return encode(encode(0).start.length);
}
