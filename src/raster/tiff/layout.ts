import { TiffTag } from "@cogeotiff/core";
import { checkLayout, sampleType } from "../layout.ts";
import { type ByteSource, unsupportedFile } from "../source.ts";
import { blockBytes, type Codec, type Layout } from "../types.ts";
import type { Directory } from "./directory.ts";

const CODECS: Record<number, Codec> = {
  1: "none",
  5: "lzw",
  7: "jpeg",
  8: "deflate",
  32773: "packbits",
  32946: "deflate",
  34887: "lerc",
  50000: "zstd",
  50001: "webp",
};
const UNREAD_CODECS: Record<number, string> = { 2: "CCITT", 3: "CCITT", 4: "CCITT", 34925: "LZMA", 50002: "JPEG XL" };
const FORMATS: Record<number, Layout["format"]> = { 1: "uint", 2: "int", 3: "float", 4: "uint" };
const PREDICTED: readonly Codec[] = ["lzw", "deflate", "zstd"];
const YCBCR = 6;

/** Some writers give a wrong length for an image's only strip. Where it is uncompressed, the length is known. */
function withTrueLength(layout: Layout): Layout {
  if (layout.codec !== "none" || layout.tiled || layout.blockHeight < layout.height) return layout;
  return { ...layout, byteCounts: layout.byteCounts.map((bytes) => bytes && blockBytes(layout)) };
}

type Encoding = Pick<Layout, "codec" | "format" | "bits" | "predictor" | "type" | "bigEndian" | "jpeg" | "lercWrapper">;

async function readEncoding(directory: Directory, path: string): Promise<Encoding> {
  const compression = (await directory.number(TiffTag.Compression)) ?? 1;
  const codec = CODECS[compression];
  if (!codec) throw unsupportedFile(path, `uses ${UNREAD_CODECS[compression] ?? `type ${compression}`} compression`);
  const format = FORMATS[(await directory.number(TiffTag.SampleFormat)) ?? 1];
  if (!format) throw unsupportedFile(path, "has complex pixels");
  const depths = Array.from((await directory.numbers(TiffTag.BitsPerSample)) ?? [1]);
  const bits = depths[0] ?? 1;
  if (depths.some((depth) => depth !== bits)) throw unsupportedFile(path, "has bands of different bit depths");
  const ycbcr = (await directory.number(TiffTag.Photometric)) === YCBCR;
  if (ycbcr && codec !== "jpeg") throw unsupportedFile(path, "holds YCbCr colour without JPEG");
  if (codec === "jpeg" && bits !== 8) throw unsupportedFile(path, `holds ${bits}-bit JPEG`);
  if ((await directory.number(TiffTag.FillOrder)) === 2) throw unsupportedFile(path, "stores its bits in reverse");
  const predictor = PREDICTED.includes(codec) ? ((await directory.number(TiffTag.Predictor)) ?? 1) : 1;
  if (predictor > 3 || (predictor > 1 && ![8, 16, 32, 64].includes(bits))) {
    throw unsupportedFile(path, `uses predictor ${predictor} on ${bits}-bit pixels`);
  }
  const tables = await directory.numbers(TiffTag.JpegTables);
  const wrapper = (await directory.numbers(TiffTag.LercParameters))?.[1];
  return {
    codec,
    format,
    bits,
    predictor,
    type: sampleType(path, format, bits),
    bigEndian: directory.bigEndian,
    jpeg: codec === "jpeg" ? { tables: tables && Uint8Array.from(tables), ycbcr } : undefined,
    lercWrapper: ([undefined, "deflate", "zstd"] as const)[wrapper ?? 0],
  };
}

export async function readLayout(directory: Directory, source: ByteSource): Promise<{ layout: Layout; bands: number }> {
  const width = (await directory.number(TiffTag.ImageWidth)) ?? 0;
  const height = (await directory.number(TiffTag.ImageHeight)) ?? 0;
  const bands = (await directory.number(TiffTag.SamplesPerPixel)) ?? 1;
  const tileWidth = await directory.number(TiffTag.TileWidth);
  const stripRows = Math.min((await directory.number(TiffTag.RowsPerStrip)) || height, height);
  const list = async (tiles: TiffTag, strips: TiffTag): Promise<Float64Array> =>
    Float64Array.from((await directory.numbers(tiles)) ?? (await directory.numbers(strips)) ?? []);
  const layout: Layout = {
    path: source.path,
    stamp: source.stamp,
    width,
    height,
    tiled: tileWidth !== undefined,
    blockWidth: tileWidth ?? width,
    blockHeight: (await directory.number(TiffTag.TileHeight)) ?? stripRows,
    interleave: (await directory.number(TiffTag.PlanarConfiguration)) === 2 ? 1 : bands,
    offsets: await list(TiffTag.TileOffsets, TiffTag.StripOffsets),
    byteCounts: await list(TiffTag.TileByteCounts, TiffTag.StripByteCounts),
    sparseValue: 0,
    ...(await readEncoding(directory, source.path)),
  };
  return { layout: checkLayout(withTrueLength(layout), bands, source), bands };
}
