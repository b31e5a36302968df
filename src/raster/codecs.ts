import { lazy } from "../core/collections.ts";
import type { Size } from "../core/grid.ts";
import { decodeNumbers } from "./bare/numbers.ts";
import { decodeDeflate, decodeLzw } from "./fast-codecs.ts";
import { loadJpeg2000 } from "./jpeg2000/decode.ts";
import { loadPng } from "./png.ts";
import { blockBytes, bytesOf, type Codec, type Layout, SAMPLE_ARRAYS } from "./types.ts";

/** Turns one stored block into its `length` plain bytes. The result may be overwritten by the next call. */
export type Decompress = (input: Uint8Array, length: number, layout: Layout) => Uint8Array | Promise<Uint8Array>;

function inflate(input: Uint8Array, length: number, layout: Layout): Uint8Array {
  // Some writers pad the last strip to a whole one.
  return decodeDeflate(input, Math.max(length, blockBytes(layout)) + Math.min(blockBytes(layout), 1 << 20));
}

function unpackBits(input: Uint8Array, length: number): Uint8Array {
  const output = new Uint8Array(length);
  let written = 0;
  for (let at = 0; at < input.length && written < length; ) {
    const header = input[at++] as number;
    if (header < 128) {
      const literal = input.subarray(at, at + Math.min(header + 1, length - written));
      output.set(literal, written);
      written += literal.length;
      at += header + 1;
    } else if (header > 128) {
      output.fill(input[at++] ?? 0, written, written + 257 - header);
      written += 257 - header;
    }
  }
  return output.subarray(0, written);
}

async function loadZstd(): Promise<Decompress> {
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  await decoder.init();
  return (input, length, layout) => decoder.decode(input, Math.max(length, blockBytes(layout)));
}

/** These codecs state a size of their own. Another width would shear the rows, and any size would be allocated. */
function requireBlockSize({ width, height }: Size, { blockWidth, blockHeight }: Layout): void {
  // Some writers pad a strip that is the whole image.
  if (width !== blockWidth || height > 2 * blockHeight + 256)
    throw new Error(`it is ${width} x ${height} pixels, not ${blockWidth} x ${blockHeight}`);
}

async function loadLerc(): Promise<Decompress> {
  const lerc = await import("lerc");
  await lerc.load();
  return async (input, length, layout) => {
    const unwrap = layout.lercWrapper && (await decompressor(layout.lercWrapper));
    // LERC can come out a little larger than the pixels it holds.
    const blob = unwrap ? await unwrap(input, 2 * length + 1024, layout) : input;
    const stated = lerc.getBlobInfo(blob);
    requireBlockSize(stated, layout);
    if (stated.depthCount * stated.bandCount > layout.interleave) throw new Error("it has too many bands");
    const { pixels, mask, depthCount, width, height } = lerc.decode(blob, { returnInterleaved: true });
    const { interleave } = layout;
    const samples = new SAMPLE_ARRAYS[layout.type](width * height * interleave);
    const depth = depthCount * pixels.length;
    for (let pixel = 0; pixel < width * height; pixel++) {
      const valid = mask?.[pixel] !== 0;
      for (let band = 0; band < interleave; band++) {
        // libtiff stores NaN, and an alpha band of only 0 and 255, as LERC's mask.
        const plane = pixels[pixels.length > 1 ? band : 0];
        const value = band < depth ? plane?.[pixel * depthCount + (band % depthCount)] : 255;
        samples[pixel * interleave + band] = valid ? (value as number) : Number.NaN;
      }
    }
    return bytesOf(samples);
  };
}

/** Tells a decoder that the components are to be taken as they are, not as YCbCr. */
const UNTRANSFORMED_COLOUR = Buffer.from("ffee000e41646f626500640000000000", "hex");

function wholeJpeg(input: Uint8Array, { jpeg, interleave }: Layout): Uint8Array {
  if (!jpeg) return input;
  const colour = jpeg.ycbcr || interleave === 1 ? [] : [UNTRANSFORMED_COLOUR];
  const tables = jpeg.tables ? [jpeg.tables.subarray(2, -2)] : [];
  return Buffer.concat([input.subarray(0, 2), ...colour, ...tables, input.subarray(2)]);
}

async function loadPictures(): Promise<Decompress> {
  const { default: sharp } = await import("sharp");
  return async (input, _length, layout) => {
    const picture = sharp(wholeJpeg(input, layout), { ignoreIcc: true, limitInputPixels: false, failOn: "warning" });
    requireBlockSize(await picture.metadata(), layout);
    if (layout.interleave === 1) return picture.toColourspace("b-w").raw().toBuffer();
    if (layout.interleave === 3) return picture.removeAlpha().raw().toBuffer();
    if (layout.codec === "webp") return picture.ensureAlpha().raw().toBuffer();
    // Four JPEG components are read as inverted CMYK.
    const inverted = await picture.pipelineColourspace("cmyk").toColourspace("cmyk").raw().toBuffer();
    return inverted.map((sample) => 255 - sample);
  };
}

const pictures = lazy(loadPictures);

const CODECS: Record<Codec, () => Decompress | Promise<Decompress>> = {
  none: () => (input) => input,
  lzw: () => decodeLzw,
  deflate: () => inflate,
  packbits: () => unpackBits,
  zstd: lazy(loadZstd),
  lerc: lazy(loadLerc),
  jpeg: pictures,
  webp: pictures,
  text: () => decodeNumbers,
  png: lazy(loadPng),
  jpeg2000: lazy(loadJpeg2000),
};

/** Rare codecs are loaded on first use. */
export async function decompressor(codec: Codec): Promise<Decompress> {
  return CODECS[codec]();
}
