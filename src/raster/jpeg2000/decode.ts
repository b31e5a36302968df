import { createRequire } from "node:module";
import type { Size } from "../../core/grid.ts";
import { blockBytes, type Layout, rowBytes } from "../types.ts";
import { SIZE_FIELDS } from "./codestream.ts";

interface Decoder {
  getEncodedBuffer(length: number): Uint8Array;
  getDecodedBuffer(): Uint8Array;
  decode(): void;
  delete(): void;
}

type OpenJpeg = (options: object) => Promise<{ J2KDecoder: new () => Decoder }>;

const END_OF_CODESTREAM = Uint8Array.of(0xff, 0xd9);

interface Image extends Size {
  readonly stream: Uint8Array;
  /** The rows above the block, which are left empty. */
  readonly skipped: number;
}

/** A block's tiles, between whose parts those of others may lie, as the codestream of an image that ends with them. */
function blockAsImage(stored: Uint8Array, mainHeader: Uint8Array, layout: Layout): Image {
  const [header, bytes] = [Buffer.from(mainHeader), Buffer.from(stored)];
  const across = Math.ceil(layout.width / header.readUInt32BE(SIZE_FIELDS.tileWidth));
  const isRow = layout.blockWidth === layout.width;
  const blockOf = (part: Buffer): number => Math.floor(part.readUInt16BE(4) / (isRow ? across : 1));
  const [block, first] = [blockOf(bytes), bytes.readUInt16BE(4)];
  const top = Math.floor(first / across) * layout.blockHeight;
  const skipped = isRow ? top : 0;
  const width = isRow ? layout.width : Math.min(layout.blockWidth, layout.width - (first % across) * layout.blockWidth);
  const height = Math.min(layout.blockHeight, layout.height - top);
  header.writeUInt32BE(width, SIZE_FIELDS.width);
  header.writeUInt32BE(skipped + height, SIZE_FIELDS.height);
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const part = bytes.subarray(at, at + (bytes.readUInt32BE(at + 6) || bytes.length));
    if (blockOf(part) === block) parts.push(isRow ? part : part.fill(0, 4, 6));
    at += part.length;
  }
  return { stream: Buffer.concat([header, ...parts, END_OF_CODESTREAM]), width, height, skipped };
}

export async function loadJpeg2000(): Promise<(input: Uint8Array, length: number, layout: Layout) => Uint8Array> {
  const start: OpenJpeg = createRequire(import.meta.url)("@cornerstonejs/codec-openjpeg/decodewasmjs");
  let complaint: string | undefined;
  const print = (line: string): void => {
    if (line.startsWith("[ERROR]")) complaint ??= line.slice("[ERROR]".length).trim();
  };
  const { J2KDecoder } = await start({ print, printErr: print });
  return (input, _length, layout) => {
    const { mainHeader } = layout;
    const whole = { stream: input, width: layout.width, height: layout.height, skipped: 0 };
    const { stream, skipped, ...size } = mainHeader ? blockAsImage(input, mainHeader, layout) : whole;
    const decoder = new J2KDecoder();
    complaint = undefined;
    try {
      decoder.getEncodedBuffer(stream.length).set(stream);
      decoder.decode();
      const stride = rowBytes({ ...layout, blockWidth: size.width });
      const decoded = decoder.getDecodedBuffer().subarray(skipped * stride);
      if (complaint || decoded.length !== stride * size.height) throw new Error(complaint ?? "it has the wrong size");
      const block = new Uint8Array(blockBytes(layout));
      for (let row = 0; row < size.height; row++)
        block.set(decoded.subarray(row * stride, (row + 1) * stride), row * rowBytes(layout));
      return block;
    } catch (error) {
      throw error instanceof Error ? error : new Error(complaint ?? "the decoder gave up");
    } finally {
      decoder.delete();
    }
  };
}
