import { EarthAgentError, messageOf } from "../core/errors.ts";
import type { Decompress } from "./codecs.ts";
import { undoPredictor } from "./fast-codecs.ts";
import { corruptFile } from "./source.ts";
import { bytesOf, bytesPerSample, type Layout, rowBytes, SAMPLE_ARRAYS } from "./types.ts";

export function swapBytes(block: Uint8Array, bits: number): void {
  const buffer = Buffer.from(block.buffer, block.byteOffset, block.length);
  if (bits === 16) buffer.swap16();
  else if (bits === 32) buffer.swap32();
  else if (bits === 64) buffer.swap64();
}

function halfToNumber(half: number): number {
  const [sign, exponent, fraction] = [half >> 15 ? -1 : 1, (half >> 10) & 31, half & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** Reads the sample at a bit position, for the depths that no typed array has. */
function sampleReader(block: Uint8Array, { bits, format, bigEndian }: Layout): (bit: number) => number {
  const buffer = Buffer.from(block.buffer, block.byteOffset, block.length);
  if (format === "float") return (bit) => halfToNumber(buffer.readUInt16LE(bit / 8));
  if (bits === 64 && format === "int") return (bit) => Number(buffer.readBigInt64LE(bit / 8));
  if (bits === 64) return (bit) => Number(buffer.readBigUInt64LE(bit / 8));
  const signed = (value: number): number => (format === "int" && value >= 2 ** (bits - 1) ? value - 2 ** bits : value);
  // GDAL stores 24-bit samples in the opposite of the file's byte order.
  if (bits === 24 && bigEndian) return (bit) => signed(buffer.readUIntLE(bit / 8, 3));
  return (bit) => {
    let value = 0;
    for (let at = bit; at < bit + bits; at++) {
      value = value * 2 + (((block[Math.floor(at / 8)] as number) >> (7 - (at % 8))) & 1);
    }
    return signed(value);
  };
}

function widen(block: Uint8Array, rows: number, layout: Layout): Uint8Array {
  const perRow = layout.blockWidth * layout.interleave;
  const samples = new SAMPLE_ARRAYS[layout.type](perRow * rows);
  const read = sampleReader(block, layout);
  const rowBits = rowBytes(layout) * 8;
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < perRow; i++) samples[row * perRow + i] = read(row * rowBits + i * layout.bits);
  }
  return bytesOf(samples);
}

function toSamples(plain: Uint8Array, rows: number, layout: Layout): Uint8Array {
  const { bits, predictor } = layout;
  const length = rows * rowBytes(layout);
  if (plain.length < length) throw new Error(`it holds ${plain.length} of ${length} bytes`);
  let block = plain.length > length ? plain.subarray(0, length) : plain;
  // The floating-point predictor has a byte order of its own.
  if (layout.bigEndian && predictor !== 3) swapBytes(block, bits);
  if (predictor > 1) {
    const shape = { rows, rowBytes: rowBytes(layout), stride: layout.interleave, sampleBytes: bits / 8 };
    block = undoPredictor(predictor, block, shape);
  }
  const native =
    bits === bytesPerSample(layout.type) * 8 && (layout.format === "float") === layout.type.startsWith("f");
  if (!native) return widen(block, rows, layout);
  return block.byteOffset % (bits / 8) === 0 ? block : Uint8Array.from(block);
}

function undecodable(layout: Layout, error: unknown): EarthAgentError {
  if (error instanceof EarthAgentError) return error;
  return corruptFile(layout.path, `a block of pixels could not be decoded (${messageOf(error).split("\n")[0]})`, error);
}

/**
 * Decodes rows of a block and hands their samples to `use`. They may live in a buffer that the next block
 * overwrites, so nothing may be awaited between decoding and use. Only a codec that needs a promise gives one: files
 * have thousands of small strips.
 */
export function withDecodedBlock(
  layout: Layout,
  rows: number,
  decompress: (length: number) => ReturnType<Decompress>,
  use: (samples: Uint8Array) => void,
): Promise<void> | undefined {
  try {
    const plain = decompress(rows * rowBytes(layout));
    if (plain instanceof Promise)
      return plain.then(
        (bytes) => withDecodedBlock(layout, rows, () => bytes, use),
        (error: unknown) => Promise.reject(undecodable(layout, error)),
      );
    use(toSamples(plain, rows, layout));
  } catch (error) {
    throw undecodable(layout, error);
  }
}
