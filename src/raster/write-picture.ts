import { createWriteStream, rmSync } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32, createDeflate } from "node:zlib";
import { writeAtomically } from "../core/files.ts";
import { openRaster } from "./open.ts";
import { readBand } from "./read.ts";
import { ownSidecars } from "./sidecars.ts";
import type { Raster } from "./types.ts";

type PictureFormat = "png" | "jpeg" | "webp";

const FORMATS: Readonly<Record<string, PictureFormat>> = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".webp": "webp",
};
const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** Grey, grey with alpha, RGB and RGBA, by the number of bands. */
const PNG_COLOUR_TYPES = [0, 4, 2, 6];

export const LOSES_PLACE = "is not georeferenced. To keep that, end the name in .tif.";

export function pictureFormatOf(path: string): PictureFormat | undefined {
  return FORMATS[extname(path).toLowerCase()];
}

function bigEndian(...words: number[]): Buffer {
  const bytes = Buffer.alloc(4 * words.length);
  for (const [index, word] of words.entries()) bytes.writeUInt32BE(word, 4 * index);
  return bytes;
}

function pngChunk(type: string, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat([Buffer.from(type, "latin1"), ...parts]);
  return Buffer.concat([bigEndian(body.length - 4), body, bigEndian(crc32(body))]);
}

/** Interleaved rows, each led by a 0 for "not filtered". */
async function* scanlines({ grid, layout, bands }: Raster): AsyncGenerator<Uint8Array> {
  const stride = 1 + grid.width * bands.length;
  for (let y = 0; y < grid.height; y += layout.blockHeight) {
    const window = { x: 0, y, width: grid.width, height: Math.min(layout.blockHeight, grid.height - y) };
    const rows = new Uint8Array(stride * window.height);
    for (const band of bands.keys()) {
      const samples = await readBand(layout, band, window);
      for (let row = 0, from = 0; row < window.height; row++)
        for (let to = row * stride + 1 + band; to < (row + 1) * stride; to += bands.length)
          rows[to] = samples[from++] as number;
    }
    yield rows;
  }
}

/** No library at hand streams a PNG with a transparent grey, which is how GDAL stores nodata. */
function writePng(raster: Raster, path: string): Promise<void> {
  const { grid, bands } = raster;
  const nodata = bands.length === 1 ? (bands[0]?.nodata ?? null) : null;
  async function* chunks(deflated: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    yield PNG_SIGNATURE;
    yield pngChunk(
      "IHDR",
      bigEndian(grid.width, grid.height),
      Uint8Array.of(8, PNG_COLOUR_TYPES[bands.length - 1] ?? 0, 0, 0, 0),
    );
    if (nodata !== null) yield pngChunk("tRNS", Uint8Array.of(0, nodata));
    for await (const part of deflated) yield pngChunk("IDAT", part);
    yield pngChunk("IEND");
  }
  return pipeline(scanlines(raster), createDeflate(), chunks, createWriteStream(path));
}

/** Has `writeTiff` write 8-bit bands to a temporary GeoTIFF, and turns that into a picture strip by strip. */
export async function writePicture<T>(
  path: string,
  format: PictureFormat,
  writeTiff: (temporary: string) => Promise<T>,
): Promise<{ result: T; georeferenced: boolean }> {
  const written = await writeAtomically(path, async (draft) => {
    const result = await writeTiff(draft);
    const raster = await openRaster(draft);
    await writeAtomically(draft, (next) => writePng(raster, next));
    if (format !== "png") {
      const { default: sharp } = await import("sharp");
      await writeAtomically(draft, (next) =>
        sharp(draft, { limitInputPixels: false }).toFormat(format, { quality: 95 }).toFile(next),
      );
    }
    return { result, georeferenced: raster.grid.geotransform !== null };
  });
  for (const stale of ownSidecars(path)) rmSync(stale);
  return written;
}
