import { instantiateWasm, reserveMemory } from "../core/assets.ts";
import { lazy } from "../core/collections.ts";

interface CodecExports {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  adler32(checksum: number, data: number, length: number): number;
  inflate(source: number, sourceLimit: number, start: number, outLimit: number): number;
  inflateState(): number;
  lzw(source: number, bit: number, sourceLength: number, target: number, targetLength: number, enough: number): number;
  lzwPause(): number;
  unshuffle(target: number, source: number, count: number, size: number): void;
  undoHorizontal(data: number, rows: number, rowBytes: number, stride: number, sampleBytes: number): void;
  undoFloating(data: number, rows: number, rowBytes: number, stride: number, sampleBytes: number, spare: number): void;
}

/** A place in a compressed stream from which decoding can go on. */
export interface Restart {
  /** Plain bytes before it. */
  readonly output: number;
  /** Stored bits before it. */
  readonly bit: number;
  readonly deflate?: { readonly state: Int32Array; readonly history: Uint8Array; readonly checksum: number };
}

export interface Piece {
  readonly bytes: Uint8Array;
  /** Absent at the stream's end. */
  readonly next?: Restart;
}

/** A compressed stream. */
export interface Stored {
  readonly length: number;
  /** Fills `into` with the bytes from `offset` on. */
  read(offset: number, into: Uint8Array): void;
}

export const STREAM_START: Restart = { output: 0, bit: 0 };

const SPARE_BYTES = 1024;
const HISTORY_BYTES = 32768;
/** As `wasm/inflate.ts` has them. */
const STATE = { words: 84, phase: 0, position: 3, done: 3, invalid: 4 };
/** A table of LZW yields at most this many plain bytes before it is full. */
const LONGEST_LZW_RUN = 8 << 20;
const codecs = lazy(() => instantiateWasm<CodecExports>("codecs"));
const outputStart = lazy(() => codecs().heapBase() + HISTORY_BYTES);
let heap = new Uint8Array(0);

// All functions here return a view of the module's memory, which the next call overwrites.

/** Makes room for the output and puts stored bytes after it. */
function stage(stored: Stored, offset: number, length: number, room: number): { source: number; target: number } {
  const target = outputStart();
  const source = target + room + SPARE_BYTES;
  reserve(source + length + SPARE_BYTES);
  stored.read(offset, view(source, length));
  return { source, target };
}

function view(address: number, length: number): Uint8Array {
  return heap.subarray(address, address + length);
}

function reserve(bytes: number): void {
  if (bytes <= heap.length) return;
  reserveMemory(codecs().memory, bytes);
  heap = new Uint8Array(codecs().memory.buffer);
}

function inMemory(input: Uint8Array): Stored {
  return { length: input.length, read: (offset, into) => into.set(input.subarray(offset, offset + into.length)) };
}

function lzwFrom(stored: Stored, from: Restart, length: number, room: number, enough: number): Piece {
  const { lzw, lzwPause } = codecs();
  const offset = Math.floor(from.bit / 8);
  const { source, target } = stage(stored, offset, length, room);
  const written = lzw(source, from.bit % 8, length, target, room, enough);
  if (written < 0) throw new Error("invalid LZW code");
  const next = lzwPause() ? { output: from.output + written, bit: offset * 8 + lzwPause() } : undefined;
  return { bytes: view(target, written), next };
}

export function decodeLzw(input: Uint8Array, length: number): Uint8Array {
  return lzwFrom(inMemory(input), STREAM_START, input.length, length, length).bytes;
}

/** At least `enough` more bytes of a stream that has `total`, unless it ends sooner. */
export function lzwPiece(stored: Stored, from: Restart, enough: number, total: number): Piece {
  const [storedLeft, plainLeft] = [stored.length - Math.floor(from.bit / 8), total - from.output];
  // Only a writer that does not clear its full table needs a second turn.
  for (let times = 1; ; times *= 4) {
    const length = Math.min(storedLeft, 2 * enough * times);
    const room = Math.min(plainLeft, (enough + LONGEST_LZW_RUN) * times);
    const piece = lzwFrom(stored, from, length, room, enough);
    const written = piece.bytes.length;
    if (piece.next || written === plainLeft || (length === storedLeft && written < room)) return piece;
  }
}

function checkZlibHeader([method = 0, flags = 0]: Uint8Array): void {
  if ((method & 15) !== 8 || (method * 256 + flags) % 31 !== 0 || flags & 32) throw new Error("incorrect zlib header");
}

/** About `enough` more bytes of a zlib stream. Its checksum is verified at its end. */
export function deflatePiece(stored: Stored, from: Restart, enough: number, most = 2 * enough): Piece {
  const { memory, inflate, inflateState, adler32 } = codecs();
  const offset = Math.floor(from.bit / 8);
  const length = Math.min(stored.length - offset, most);
  const isLastPart = offset + length === stored.length;
  const { source, target } = stage(stored, offset, length, enough);
  const state = new Int32Array(memory.buffer, inflateState(), STATE.words).fill(0);
  if (from.deflate) {
    state.set(from.deflate.state);
    view(target - HISTORY_BYTES, HISTORY_BYTES).set(from.deflate.history);
  } else checkZlibHeader(view(source, Math.min(length, 2)));
  state[STATE.position] = from.deflate ? from.bit % 8 : 16;
  const limit = source + length - (isLastPart ? 0 : SPARE_BYTES);
  const end = inflate(source, limit, target, target + enough) >>> 0;
  const bytes = view(target, end - target);
  const checksum = adler32(from.deflate?.checksum ?? 1, target, bytes.length);
  const position = (state[STATE.position] as number) >>> 0;
  const trailer = Math.ceil(position / 8);
  if (state[STATE.phase] === STATE.invalid) throw new Error("invalid deflate code");
  if (trailer + 4 > length) throw new Error("the deflate stream ends too soon");
  if (state[STATE.phase] === STATE.done) {
    if (new DataView(memory.buffer).getInt32(source + trailer) !== checksum) throw new Error("incorrect checksum");
    return { bytes };
  }
  const deflate = { state: state.slice(), history: view(end - HISTORY_BYTES, HISTORY_BYTES).slice(), checksum };
  return { bytes, next: { output: from.output + bytes.length, bit: offset * 8 + position, deflate } };
}

/** The module counts bits in 32. */
const MOST_STORED_AT_ONCE = 500 << 20;

export function decodeDeflate(input: Uint8Array, most: number): Uint8Array {
  const { bytes, next } = deflatePiece(inMemory(input), STREAM_START, most + 1, MOST_STORED_AT_ONCE);
  if (next) throw new Error("it holds far more than its pixels");
  return bytes;
}

/** Puts each value's bytes together again, in what `decodeDeflate` has just returned. */
export function unshuffled({ byteOffset, length }: Uint8Array, sampleBytes: number): Uint8Array {
  const target = byteOffset + length;
  reserve(target + length + SPARE_BYTES);
  codecs().unshuffle(target, byteOffset, length / sampleBytes, sampleBytes);
  return view(target, length);
}

export interface PredictedRows {
  readonly rows: number;
  readonly rowBytes: number;
  readonly stride: number;
  readonly sampleBytes: number;
}

export function undoPredictor(predictor: number, block: Uint8Array, shape: PredictedRows): Uint8Array {
  const { undoHorizontal, undoFloating } = codecs();
  const { rows, rowBytes, stride, sampleBytes } = shape;
  const [data, length] = [outputStart(), rows * rowBytes];
  const inPlace = block.buffer === heap.buffer;
  reserve(data + length + rowBytes + SPARE_BYTES);
  if (!inPlace) view(data, length).set(block.subarray(0, length));
  if (predictor === 2) undoHorizontal(data, rows, rowBytes, stride, sampleBytes);
  else undoFloating(data, rows, rowBytes, stride, sampleBytes, data + length);
  return view(data, length);
}
