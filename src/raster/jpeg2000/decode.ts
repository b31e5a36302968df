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

/** One tile's parts, between which those of other tiles may lie, as the codestream of an image of its own. */
function tileAsImage(stored: Uint8Array, mainHeader: Uint8Array, layout: Layout): { stream: Uint8Array; size: Size } {
  const [header, bytes] = [Buffer.from(mainHeader), Buffer.from(stored)];
  const [index, across] = [bytes.readUInt16BE(4), Math.ceil(layout.width / layout.blockWidth)];
  const size = {
    width: Math.min(layout.blockWidth, layout.width - (index % across) * layout.blockWidth),
    height: Math.min(layout.blockHeight, layout.height - Math.floor(index / across) * layout.blockHeight),
  };
  header.writeUInt32BE(size.width, SIZE_FIELDS.width);
  header.writeUInt32BE(size.height, SIZE_FIELDS.height);
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const part = bytes.subarray(at, at + (bytes.readUInt32BE(at + 6) || bytes.length));
    if (part.readUInt16BE(4) === index) parts.push(part.fill(0, 4, 6));
    at += part.length;
  }
  return { stream: Buffer.concat([header, ...parts, END_OF_CODESTREAM]), size };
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
    const { stream, size } = mainHeader ? tileAsImage(input, mainHeader, layout) : { stream: input, size: layout };
    const decoder = new J2KDecoder();
    complaint = undefined;
    try {
      decoder.getEncodedBuffer(stream.length).set(stream);
      decoder.decode();
      const [decoded, stride] = [decoder.getDecodedBuffer(), rowBytes({ ...layout, blockWidth: size.width })];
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
