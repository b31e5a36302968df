import { createInflate } from "node:zlib";
import { bytesOf, type Layout } from "./types.ts";

const FIRST_CHUNK = 8;
/** Each of the seven passes of an interlaced picture starts its rows with a filter byte, and may end them in mid-byte. */
const MOST_EXTRA_BYTES_A_ROW = 14;

/** The library inflates without a bound or a checksum, and takes missing rows for zeros. */
async function checkPixelData(file: Buffer, length: number, rows: number): Promise<void> {
  const inflater = createInflate({ chunkSize: 1 << 18 });
  for (let at = FIRST_CHUNK; at + 8 <= file.length; at += file.readUInt32BE(at) + 12)
    if (file.toString("latin1", at + 4, at + 8) === "IDAT")
      inflater.write(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
  let total = 0;
  for await (const part of inflater.end() as AsyncIterable<Buffer>) {
    total += part.length;
    if (total > length + rows * MOST_EXTRA_BYTES_A_ROW) throw new Error("it holds far more than its pixels");
  }
  if (total < length + rows) throw new Error(`it holds ${total} of ${length + rows} bytes`);
}

// Not sharp: it would expand palettes and rescale 1-bit masks, and class numbers must survive.
export async function loadPng(): Promise<(input: Uint8Array, length: number, layout: Layout) => Promise<Uint8Array>> {
  const { decode } = await import("fast-png");
  return async (input, length, { height }) => {
    await checkPixelData(Buffer.from(input.buffer, input.byteOffset, input.length), length, height);
    return bytesOf(decode(input).data);
  };
}
