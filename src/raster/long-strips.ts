import { deflatePiece, lzwPiece, type Piece, type Restart, STREAM_START, type Stored } from "./fast-codecs.ts";
import type { ByteSource } from "./source.ts";
import { blockBytes, type Layout } from "./types.ts";

const LONG_STRIP_BYTES = 1 << 20;
const PIECE_BYTES = 512 << 10;
/** Restarts this far apart are kept for good, so that a read anywhere wastes little. */
const LANDMARK_BYTES = 16 << 20;
/** The next window starts near the end of the last, or before it by a halo. */
const RECENT_RESTARTS = 4;
/** Over all strips. One takes 33 kB for deflate, and next to nothing for LZW. */
const MOST_RESTARTS = 1000;

/** What this thread has learnt about a strip. */
interface Restarts {
  readonly landmarks: Restart[];
  recent: Restart[];
}

/** The least recently used comes first. */
const strips = new Map<string, Restarts>();
let restartCount = 0;
let rows = new Uint8Array(0);

/** Some programs store a whole image as one strip. Those of these codecs are read in parts, in flat memory. */
export function isLongStrip(layout: Layout): boolean {
  const streams = layout.codec === "none" || layout.codec === "deflate" || layout.codec === "lzw";
  return streams && !layout.tiled && !layout.slicing && blockBytes(layout) > LONG_STRIP_BYTES;
}

function forget(key: string): Restarts | undefined {
  const restarts = strips.get(key);
  strips.delete(key);
  restartCount -= restarts ? restarts.landmarks.length + restarts.recent.length : 0;
  return restarts;
}

function remember(key: string, restarts: Restarts): void {
  for (const oldest of strips.keys()) {
    if (restartCount < MOST_RESTARTS) break;
    forget(oldest);
  }
  strips.set(key, restarts);
  restartCount += restarts.landmarks.length + restarts.recent.length;
}

/** A strip's place in the layout's list, and its plain length. */
export interface Strip {
  readonly index: number;
  readonly length: number;
}

/** Where a compressed stream lies, and its plain length without and with any padding. */
export interface Stream {
  readonly offset: number;
  readonly stored: number;
  readonly length: number;
  readonly padded?: number;
  readonly lzw?: boolean;
}

/** Plain bytes of a long strip, fewer than `length` if it ends too soon. The next call overwrites them. */
export function readStripBytes(
  source: ByteSource,
  layout: Layout,
  strip: Strip,
  start: number,
  length: number,
): Uint8Array {
  const [offset, stored] = [layout.offsets[strip.index] as number, layout.byteCounts[strip.index] as number];
  const stream = { offset, stored, length: strip.length, padded: blockBytes(layout), lzw: layout.codec === "lzw" };
  if (layout.codec !== "none") return readStreamBytes(source, stream, start, length);
  if (rows.length < length) rows = new Uint8Array(length);
  return source.read(offset + start, Math.max(0, Math.min(length, stored - start)), rows);
}

/** The same of any zlib or LZW stream. */
export function readStreamBytes(source: ByteSource, stream: Stream, start: number, length: number): Uint8Array {
  const { offset, lzw, padded = stream.length } = stream;
  if (rows.length < length) rows = new Uint8Array(length);
  const stored: Stored = { length: stream.stored, read: (at, into) => source.read(offset + at, into.length, into) };
  const key = `${source.path}|${source.stamp}|${offset}`;
  const restarts = forget(key) ?? { landmarks: [STREAM_START], recent: [] };
  let at: Restart | undefined = [...restarts.landmarks, ...restarts.recent].reduce((best, other) =>
    other.output <= start && other.output > best.output ? other : best,
  );
  const end = start + length;
  // The checksum comes after the last row, and perhaps after some padding.
  const wanted = end === stream.length && !lzw ? 2 * padded : end;
  let reached = 0;
  while (at && at.output < wanted) {
    const { output }: Restart = at;
    const { bytes, next }: Piece = lzw
      ? lzwPiece(stored, at, PIECE_BYTES, stream.length)
      : deflatePiece(stored, at, PIECE_BYTES);
    reached = output + bytes.length;
    if (reached > start && output < end)
      rows.set(bytes.subarray(Math.max(0, start - output), end - output), Math.max(0, output - start));
    if (output >= (restarts.landmarks.at(-1) as Restart).output + LANDMARK_BYTES) restarts.landmarks.push(at);
    restarts.recent = [...restarts.recent.slice(1 - RECENT_RESTARTS), at];
    at = next;
  }
  if (at && wanted > end) throw new Error("it holds far more than its pixels");
  remember(key, restarts);
  return rows.subarray(0, Math.max(0, Math.min(length, reached - start)));
}
