import { range } from "../core/collections.ts";
import type { Size } from "../core/grid.ts";
import type { Header } from "./header.ts";
import { checkLayout, sampleType } from "./layout.ts";
import { type ByteSource, corruptFile } from "./source.ts";
import type { Codec, Layout } from "./types.ts";

const PNG_BANDS: Record<number, number> = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
const PNG_PALETTE = 3;

/** A picture is one block: the whole file. */
function pictureLayout(source: ByteSource, codec: Codec, { width, height }: Size, bands: number, bits: number): Layout {
  const layout: Layout = {
    path: source.path,
    stamp: source.stamp,
    width,
    height,
    blockWidth: width,
    blockHeight: height,
    tiled: false,
    interleave: bands,
    bits,
    format: "uint",
    type: sampleType(source.path, "uint", bits),
    bigEndian: false,
    codec,
    predictor: 1,
    offsets: Float64Array.of(0),
    byteCounts: Float64Array.of(source.size),
    sparseValue: 0,
  };
  return checkLayout(layout, bands, source);
}

function findPngChunk(source: ByteSource, name: string): Buffer | undefined {
  for (let at = 8; ; ) {
    const head = Buffer.from(source.read(at, 8));
    const [length, type] = [head.readUInt32BE(0), head.toString("latin1", 4)];
    if (type === name) return Buffer.from(source.read(at + 8, length));
    if (type === "IDAT") return undefined;
    at += length + 12;
  }
}

/** As in GDAL, a transparent colour, or the only fully transparent palette entry, is nodata. */
function pngNodata(transparency: Buffer | undefined, colourType: number, band: number): number | undefined {
  if (!transparency) return undefined;
  if (colourType !== PNG_PALETTE) return transparency.readUInt16BE(2 * band);
  const index = transparency.indexOf(0);
  return index >= 0 && index === transparency.lastIndexOf(0) ? index : undefined;
}

export async function readPngHeader(source: ByteSource): Promise<Header> {
  const header = findPngChunk(source, "IHDR");
  const [bits = 0, colourType = -1] = header?.subarray(8) ?? [];
  const count = PNG_BANDS[colourType];
  if (!header || !count) throw corruptFile(source.path, "its PNG header is not valid");
  const size = { width: header.readUInt32BE(0), height: header.readUInt32BE(4) };
  const transparency = findPngChunk(source, "tRNS");
  return {
    format: "PNG",
    layout: pictureLayout(source, "png", size, count, bits),
    bands: range(count).map((band) => ({ nodata: pngNodata(transparency, colourType, band) })),
    alphaBand: count % 2 === 0 ? count - 1 : undefined,
  };
}

export async function readPhotoHeader(source: ByteSource, codec: "jpeg" | "webp"): Promise<Header> {
  const { default: sharp } = await import("sharp");
  const picture = await sharp(source.read(0, source.size), { limitInputPixels: false }).metadata();
  // A CMYK photograph is read as RGB.
  const count = picture.hasAlpha ? 4 : Math.min(picture.channels, 3);
  return {
    format: codec === "jpeg" ? "JPEG" : "WebP",
    layout: pictureLayout(source, codec, picture, count, 8),
    bands: range(count).map(() => ({})),
    alphaBand: picture.hasAlpha ? 3 : undefined,
  };
}
