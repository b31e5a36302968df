import { range } from "../../core/collections.ts";
import { type Crs, crsFromWkt } from "../../core/crs.ts";
import type { Affine } from "../../core/grid.ts";
import { parseNumber } from "../declared.ts";
import type { Header } from "../header.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";
import type { Layout } from "../types.ts";
import { rowLayout } from "./layout.ts";
import { crsOnDatum } from "./projection.ts";

// biome-ignore format: a table
const DATA_TYPES: Readonly<Record<number, readonly [Layout["format"], number]>> = {
  1: ["uint", 8], 2: ["int", 16], 3: ["int", 32], 4: ["float", 32], 5: ["float", 64],
  12: ["uint", 16], 13: ["uint", 32], 14: ["int", 64], 15: ["uint", 64],
};

/** Lines of `name = value`, where a value in braces may run over several. */
function itemsOf(text: string): Map<string, string> {
  const items = text.matchAll(/^([^=\n;]{1,80})=[ \t]*(?:\{([^}]*)\}?|(.*))/gm);
  return new Map(
    [...items].map(([, name = "", list, value]) => [name.trim().toLowerCase(), (list ?? value ?? "").trim()]),
  );
}

/** `map info` ties a pixel, counted from 1 at the upper left corner, to a place. */
function placeOf(info: readonly string[]): Affine | undefined {
  const [column = 1, row = 1, x = 0, y = 0, width = 0, height = 0] = info.slice(1, 7).map(Number);
  const degrees = Number(info.find((word) => /^rotation/i.test(word))?.split("=")[1] ?? 0);
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const [a, b, d, e] = [cos * width, sin * height, sin * width, -cos * height];
  const place: Affine = [x - (column - 1) * a - (row - 1) * b, a, b, y - (column - 1) * d - (row - 1) * e, d, e];
  return width && height && place.every(Number.isFinite) ? place : undefined;
}

function crsOf([projection = "", ...info]: readonly string[]): Crs | undefined {
  const rest = info.slice(6);
  if (/^geographic/i.test(projection)) return crsOnDatum(rest.join() || "WGS84");
  if (!/^utm$/i.test(projection) || rest.some((word) => /^units\s*=\s*(?!met|\s)/i.test(word))) return undefined;
  return crsOnDatum(rest.join(), Number(rest[0]) * (/^s/i.test(rest[1] ?? "") ? -1 : 1));
}

export function readEnvi(source: ByteSource, text: string): Header {
  const items = itemsOf(text);
  const number = (name: string): number | undefined => parseNumber(items.get(name));
  const list = (name: string): string[] =>
    items
      .get(name)
      ?.split(",")
      .map((word) => word.trim()) ?? [];
  const [width = 0, height = 0, bands = 1, start = 0] = ["samples", "lines", "bands", "header offset"].map(number);
  const [format, bits] = DATA_TYPES[number("data type") ?? 0] ?? [];
  if (!format || !bits) throw unsupportedFile(source.path, `has pixels of ENVI's data type ${number("data type")}`);
  if (number("file compression") || list("major frame offsets").some(Number))
    throw unsupportedFile(source.path, "is an ENVI file that is compressed or has gaps between its rows");
  const order = items.get("interleave")?.toLowerCase() ?? "bsq";
  if (!/^b(sq|il|ip)$/.test(order)) throw corruptFile(source.path, "its header gives no valid interleave");
  const length = (width * bits * (order === "bip" ? bands : 1)) / 8;
  const layout = rowLayout(source, {
    width,
    height,
    bands,
    format,
    bits,
    bigEndian: number("byte order") === 1,
    byPixel: order === "bip",
    extentOf: (band, row) => [start + length * (order === "bil" ? row * bands + band : band * height + row), length],
  });
  const [names, gains, offsets] = ["band names", "data gain values", "data offset values"].map(list);
  const [wavelengths, divisor] = [list("wavelength"), number("reflectance scale factor")];
  const wkt = items.get("coordinate system string");
  return {
    format: "ENVI",
    layout,
    bands: range(bands).map((band) => ({
      nodata: number("data ignore value"),
      scale: parseNumber(gains?.[band]) ?? (divisor ? 1 / divisor : undefined),
      offset: parseNumber(offsets?.[band]),
      description: names?.[band],
      metadata: wavelengths[band] ? { wavelength: wavelengths[band] } : undefined,
    })),
    geotransform: placeOf(list("map info")),
    crs: wkt?.includes("[") ? crsFromWkt(wkt) : crsOf(list("map info")),
  };
}
