import { basename } from "node:path";
import { magicOf } from "../../core/bytes.ts";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument, present } from "../../core/errors.ts";
import { exists } from "../../core/inputs.ts";
import { headerNames } from "../../core/raster-names.ts";
import { readText } from "../../core/text.ts";
import type { Header } from "../header.ts";
import { type Guard, readProjectionFile } from "../sidecars.ts";
import { type ByteSource, corruptFile, UnsupportedFile } from "../source.ts";
import { readEnvi } from "./envi.ts";
import { readEsri } from "./esri.ts";
import { rowLayout } from "./layout.ts";

/** ENVI also writes a header beside files that describe themselves. */
const DESCRIBES_ITSELF = /\.(g?tiff?|png|jpe?g|webp|jp2|nc4?|h(df)?[45]?|asc|txt)(\.gz)?$/i;
/** TIFF and ERDAS Imagine. */
const OTHER_MAGIC = /^(49492a00|4d4d002a|45484641)/;
const HEIGHT_TILE = /^([ns])(\d\d)([ew])(\d{3}).*\.hgt(\.gz)?$/i;
/** The sides of a tile at three seconds of arc and at one. */
const TILE_SIDES = [1201, 3601];
const VOID = -32768;

export function hasBareHeader(source: ByteSource): boolean {
  const { path } = source;
  if (/\.hdr$/i.test(path)) throw badArgument(`${path} is only a header.`, "Name the file of pixels beside it.");
  if (DESCRIBES_ITSELF.test(path) || OTHER_MAGIC.test(magicOf(source, 4))) return false;
  if (headerNames(path).some(exists)) return true;
  if (!/\.(bil|bip|bsq|flt)(\.gz)?$/i.test(path)) return false;
  throw badArgument(`${path} has no .hdr file beside it to give its size.`, "Keep the two in one folder.");
}

export async function readBareHeader(source: ByteSource, _variable: unknown, guard: Guard): Promise<Header> {
  const text = readText(guard(present(headerNames(source.path).find(exists))));
  const read = /^\s*ENVI/i.test(text) ? readEnvi : /^[ \t]*ncols/im.test(text) ? readEsri : undefined;
  if (!read) throw new UnsupportedFile(`${source.path} has a header that is neither ENVI's nor ESRI's.`);
  const header = read(source, text);
  return { ...header, crs: header.crs ?? readProjectionFile(source.path, guard) };
}

export function isHeightTile(path: string): boolean {
  return HEIGHT_TILE.test(basename(path));
}

/** A degree of SRTM or NASADEM, which is named after the centre of its south-west pixel. */
export async function readHeightTile(source: ByteSource): Promise<Header> {
  const [, ns = "", latitude, ew = "", longitude] = HEIGHT_TILE.exec(basename(source.path)) ?? [];
  const side = TILE_SIDES.find((count) => 2 * count ** 2 === source.size);
  if (!side) throw corruptFile(source.path, "it has not the size of a tile of heights");
  const [west, south] = [Number(longitude) * (/w/i.test(ew) ? -1 : 1), Number(latitude) * (/s/i.test(ns) ? -1 : 1)];
  const step = 1 / (side - 1);
  const size = { width: side, height: side, bands: 1, format: "int", bits: 16, bigEndian: true } as const;
  return {
    format: "SRTM",
    layout: rowLayout(source, { ...size, extentOf: (_, row) => [2 * side * row, 2 * side] }),
    bands: [{ nodata: VOID, unit: "m" }],
    geotransform: [west - step / 2, step, 0, south + 1 + step / 2, 0, -step],
    crs: LON_LAT,
  };
}
