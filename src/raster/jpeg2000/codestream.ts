import { bufferAt } from "../../core/bytes.ts";
import { checkLayout, sampleType } from "../layout.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";
import type { Layout } from "../types.ts";

const [SIZ, COD, COC, TLM, PLM, PPM, SOT] = [0xff51, 0xff52, 0xff53, 0xff55, 0xff57, 0xff60, 0xff90];

/** Where the fields of the SIZ segment lie, counted from the start of the codestream (ISO 15444-1, A.5.1). */
export const SIZE_FIELDS = { width: 8, height: 12, tileWidth: 24, tileHeight: 28 } as const;
const [ORIGINS, COMPONENTS] = [[16, 20, 32, 36], 40];

/** The main header without its indexes of tiles, and the side below which a tile cannot be decoded as an image. */
function readMainHeader(source: ByteSource, start: number): { header: Buffer; smallestTile: number; end: number } {
  const parts = [bufferAt(source, start, 2)];
  let [at, smallestTile] = [start + 2, 1];
  for (;;) {
    const lead = bufferAt(source, at, 4);
    const marker = lead.readUInt16BE(0);
    if (marker === SOT) return { header: Buffer.concat(parts), smallestTile, end: at };
    if (marker < 0xff00 || (parts.length === 1) !== (marker === SIZ))
      throw corruptFile(source.path, "its JPEG 2000 header is not valid");
    const segment = bufferAt(source, at, 2 + lead.readUInt16BE(2));
    if (marker === COD) smallestTile = Math.max(smallestTile, 2 ** segment.readUInt8(9));
    if (marker === COC) smallestTile = Math.max(smallestTile, 2 ** segment.readUInt8(6));
    if (marker === PPM) smallestTile = Number.POSITIVE_INFINITY;
    if (marker !== TLM && marker !== PLM) parts.push(segment);
    at += segment.length;
  }
}

/** For each tile, the bytes from its first part to the end of its last. */
function findTiles(source: ByteSource, start: number, end: number): Map<number, [number, number]> {
  const tiles = new Map<number, [number, number]>();
  for (let at = start; at + 12 <= end; ) {
    const lead = bufferAt(source, at, 12);
    if (lead.readUInt16BE(0) !== SOT) break;
    const [index, next] = [lead.readUInt16BE(4), at + (lead.readUInt32BE(6) || end - 2 - at)];
    if (next > end) throw corruptFile(source.path, `it ends at byte ${end} of at least ${next}`);
    tiles.set(index, [tiles.get(index)?.[0] ?? at, next]);
    at = next;
  }
  return tiles;
}

export function readCodestream(source: ByteSource, start: number, end: number): Layout {
  const { path, stamp } = source;
  const { header, smallestTile, end: firstTile } = readMainHeader(source, start);
  const field = (name: keyof typeof SIZE_FIELDS): number => header.readUInt32BE(SIZE_FIELDS[name]);
  const [width, height, tileWidth, tileHeight] = [
    field("width"),
    field("height"),
    field("tileWidth"),
    field("tileHeight"),
  ];
  const [bands, depth] = [header.readUInt16BE(COMPONENTS), header.readUInt8(COMPONENTS + 2)];
  const [signed, precision] = [depth >= 128, (depth % 128) + 1];
  const uniform = header
    .subarray(COMPONENTS + 2, COMPONENTS + 2 + 3 * bands)
    .every((byte, index) => byte === (index % 3 === 0 ? depth : 1));
  const decodable = precision <= 8 ? !signed && (bands === 1 || bands === 3) : precision <= 16 && bands === 1;
  if (!uniform || ORIGINS.some((at) => header.readUInt32BE(at) !== 0))
    throw unsupportedFile(path, "is JPEG 2000 with unlike bands or a shifted origin");
  if (!decodable) throw unsupportedFile(path, `is JPEG 2000 with ${bands} × ${precision} bits a pixel`);

  const tiles = findTiles(source, firstTile, end);
  const count = Math.ceil(width / tileWidth) * Math.ceil(height / tileHeight);
  if (tiles.size !== count) throw corruptFile(path, `it holds ${tiles.size} of its ${count} tiles`);
  const tiled = count > 1 && Math.min(tileWidth, tileHeight) >= smallestTile;
  const spans = tiled ? [...tiles].sort(([a], [b]) => a - b).map(([, span]) => span) : [[start, end] as const];
  const [format, bits] = [signed ? ("int" as const) : ("uint" as const), precision <= 8 ? 8 : 16];
  const layout: Layout = {
    path,
    stamp,
    width,
    height,
    blockWidth: tiled ? tileWidth : width,
    blockHeight: tiled ? tileHeight : height,
    tiled,
    interleave: bands,
    bits,
    format,
    type: sampleType(path, format, bits),
    bigEndian: false,
    codec: "jpeg2000",
    predictor: 1,
    offsets: Float64Array.from(spans, ([from]) => from),
    byteCounts: Float64Array.from(spans, ([from, to]) => to - from),
    sparseValue: 0,
    mainHeader: tiled ? Uint8Array.from(header) : undefined,
  };
  return checkLayout(layout, bands, source);
}
