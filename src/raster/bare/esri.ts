import { range } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { withoutGz } from "../../core/files.ts";
import type { Affine } from "../../core/grid.ts";
import { parseNumber } from "../declared.ts";
import type { Header } from "../header.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";
import { rowLayout } from "./layout.ts";

/** The lines of `name value` that describe an ESRI grid, in its `.hdr` or above its numbers. */
export class EsriItems {
  private readonly items: Map<string, string>;

  constructor(text: string) {
    const lines = text.toLowerCase().matchAll(/^[ \t]*([a-z_]+)[ \t]+(\S+)/gm);
    this.items = new Map([...lines].map(([, name = "", value = ""]) => [name, value]));
  }

  text = (name: string): string => this.items.get(name) ?? "";

  number = (...names: string[]): number | undefined =>
    names.map((name) => parseNumber(this.items.get(name))).find((value) => value !== undefined);

  get nodata(): number | undefined {
    return this.number("nodata_value", "nodata");
  }

  get geotransform(): Affine | undefined {
    const { number } = this;
    const [dx, dy] = [number("xdim", "dx", "cellsize"), number("ydim", "dy", "cellsize")];
    if (!dx || !dy) return undefined;
    const [absent, height] = [Number.NaN, (number("nrows") ?? 0) * dy];
    const left = number("xllcorner") ?? (number("ulxmap", "xllcenter", "xllcentre") ?? absent) - dx / 2;
    const bottom = number("yllcorner") ?? (number("yllcenter", "yllcentre") ?? absent) - dy / 2;
    const top = Number.isNaN(bottom) ? (number("ulymap") ?? absent) + dy / 2 : bottom + height;
    return Number.isFinite(left + top) ? [left, dx, 0, top, 0, -dy] : undefined;
  }
}

/** A `.bil`, `.bip`, `.bsq` or `.flt` file. */
export function readEsri(source: ByteSource, text: string): Header {
  const items = new EsriItems(text);
  const { number, nodata, geotransform } = items;
  const [width = 0, height = 0, bands = 1, start = 0] = ["ncols", "nrows", "nbands", "skipbytes"].map((n) => number(n));
  const extension = withoutGz(source.path).slice(-3).toLowerCase();
  const bits = number("nbits") ?? (extension === "flt" ? 32 : (8 * (source.size - start)) / (width * height * bands));
  if (![8, 16, 32, 64].includes(bits)) {
    if (number("nbits")) throw unsupportedFile(source.path, `has ${bits}-bit pixels`);
    throw corruptFile(source.path, "its size does not fit its header");
  }
  // ESRI takes the order of the machine that reads, and GDAL the opposite.
  if (bits > 8 && !items.text("byteorder")) {
    const fix = "Add the line BYTEORDER I to it, or BYTEORDER M if the numbers are big-endian.";
    throw new EarthAgentError("unsupported_format", `The header of ${source.path} gives no byte order.`, fix);
  }
  // Older headers name no type, and only a negative nodata value shows that there is a sign.
  const implied = extension === "flt" || Math.abs(nodata ?? 0) > 1e30 ? "float" : (nodata ?? 0) < 0 ? "signed" : "";
  const type = items.text("pixeltype") || implied;
  const order = items.text("layout") || (/^b(ip|sq)$/.test(extension) ? extension : "bil");
  const length = (width * bits * (order === "bip" ? bands : 1)) / 8;
  const bandRow = Math.max(length, number("bandrowbytes") ?? 0);
  const wholeRow = Math.max(order === "bil" ? bands * bandRow : length, number("totalrowbytes") ?? 0);
  const [rowStep, bandStep] =
    order === "bsq" ? [length, height * length + (number("bandgapbytes") ?? 0)] : [wholeRow, bandRow];
  const layout = rowLayout(source, {
    width,
    height,
    bands,
    format: type.startsWith("float") ? "float" : type.startsWith("signed") ? "int" : "uint",
    bits,
    bigEndian: items.text("byteorder").startsWith("m"),
    byPixel: order === "bip",
    extentOf: (band, row) => [start + row * rowStep + band * bandStep, length],
  });
  return {
    format: "ESRI grid",
    layout,
    bands: range(bands).map(() => ({ nodata })),
    geotransform,
  };
}
