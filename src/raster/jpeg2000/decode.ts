import { createRequire } from "node:module";
import { type Window, wholeWindow } from "../../core/grid.ts";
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

/**
 * The place nearest the origin at which a tile decodes as it does at `start`, and is the first or second of an image.
 * Wavelets, code blocks and precincts lie on lines whose spacings are powers of two, so the same kinds must cross it.
 */
function movedTo(start: number, length: number, side: number): number {
  const spacing = 2 ** Math.ceil(Math.log2(side));
  const toLine = spacing - (start % spacing);
  if (toLine === spacing) return 0;
  const line = toLine < length ? (start + toLine) & -(start + toLine) : spacing;
  const nearest = line - toLine;
  return Math.min(start, nearest >= length ? nearest : nearest + (toLine < length ? 2 : 1) * line);
}

/** One tile's parts, between which those of other tiles may lie, as the codestream of an image that ends with it. */
function tileAsImage(stored: Uint8Array, mainHeader: Uint8Array, layout: Layout): { stream: Uint8Array; tile: Window } {
  const [header, bytes] = [Buffer.from(mainHeader), Buffer.from(stored)];
  const { blockWidth, blockHeight } = layout;
  const [index, across] = [bytes.readUInt16BE(4), Math.ceil(layout.width / blockWidth)];
  const [left, top] = [(index % across) * blockWidth, Math.floor(index / across) * blockHeight];
  const [width, height] = [Math.min(blockWidth, layout.width - left), Math.min(blockHeight, layout.height - top)];
  const [x, y] = [movedTo(left, width, blockWidth), movedTo(top, height, blockHeight)];
  const fields = { width: x + width, height: y + height, tileWidth: x || blockWidth, tileHeight: y || blockHeight };
  for (const [name, at] of Object.entries(SIZE_FIELDS)) header.writeUInt32BE(fields[name as keyof typeof fields], at);
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const part = bytes.subarray(at, at + (bytes.readUInt32BE(at + 6) || bytes.length));
    at += part.length;
    if (part.readUInt16BE(4) !== index) continue;
    part.writeUInt16BE((x ? 2 : 1) * (y ? 2 : 1) - 1, 4);
    parts.push(part);
  }
  return { stream: Buffer.concat([header, ...parts, END_OF_CODESTREAM]), tile: { x, y, width, height } };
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
    const { stream, tile } = mainHeader
      ? tileAsImage(input, mainHeader, layout)
      : { stream: input, tile: wholeWindow(layout) };
    const decoder = new J2KDecoder();
    complaint = undefined;
    try {
      decoder.getEncodedBuffer(stream.length).set(stream);
      decoder.decode();
      const [skip, stride] = [tile.x, tile.x + tile.width].map((blockWidth) => rowBytes({ ...layout, blockWidth })) as [
        number,
        number,
      ];
      const decoded = decoder.getDecodedBuffer().subarray(tile.y * stride);
      if (complaint || decoded.length !== stride * tile.height) throw new Error(complaint ?? "it has the wrong size");
      const block = new Uint8Array(blockBytes(layout));
      for (let row = 0; row < tile.height; row++)
        block.set(decoded.subarray(row * stride + skip, (row + 1) * stride), row * rowBytes(layout));
      return block;
    } catch (error) {
      throw error instanceof Error ? error : new Error(complaint ?? "the decoder gave up");
    } finally {
      decoder.delete();
    }
  };
}
