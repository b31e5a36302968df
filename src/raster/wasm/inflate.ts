// Deflate (RFC 1951), able to stop between any two symbols and to go on from a copy of its state.
import { buildCode, CODE_BYTES, decode } from "./huffman";
import {
  bitsOf,
  buildSteps,
  distanceExtraBits,
  leastDistance,
  leastLength,
  lengthExtraBits,
  stepFor,
  takeStep,
} from "./inflate-steps";

/** Four i32 fields, then the code lengths of the current block. All zeros at the start of a stream. */
const STATE = memory.data(16 + 288 + 32, 16);
const PHASE = STATE;
const IS_LAST = STATE + 4;
const STORED_LEFT = STATE + 8;
/** The next bit, from the start of the source. */
const POSITION = STATE + 12;
const LENGTHS = STATE + 16;
const DISTANCE_LENGTHS = LENGTHS + 288;

const AT_HEADER = 0;
const IN_STORED = 1;
const IN_CODED = 2;
const DONE = 3;
const INVALID = 4;

const CODE = memory.data(CODE_BYTES, 16);
const DISTANCES = memory.data(CODE_BYTES, 16);
/** Room for the longest run past the last length. */
const LISTED = memory.data(320 + 138, 16);
const LENGTH_ORDER = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);
/** For each distance up to 15, the lanes that repeat its bytes across a vector. */
const REPEATS = memory.data(256, 16);

export function inflateState(): usize {
  return STATE;
}

function peek(source: usize): u32 {
  const position = load<u32>(POSITION);
  return load<u32>(source + (position >> 3)) >> (position & 7);
}

function take(source: usize, count: u32): u32 {
  const bits = peek(source) & ((1 << count) - 1);
  store<u32>(POSITION, load<u32>(POSITION) + count);
  return bits;
}

function readLengths(source: usize): bool {
  const literals = take(source, 5) + 257;
  const total = literals + take(source, 5) + 1;
  const given = take(source, 4) + 4;
  memory.fill(LISTED, 0, 19);
  for (let i: u32 = 0; i < given; i++) store<u8>(LISTED + load<u8>(LENGTH_ORDER + i), take(source, 3));
  if (!buildCode(CODE, LISTED, 19)) return false;
  let count: u32 = 0;
  while (count < total) {
    const found = decode(CODE, peek(source));
    const symbol = found >> 4;
    if (found === 0 || (symbol === 16 && count === 0)) return false;
    take(source, found & 15);
    if (symbol < 16) store<u8>(LISTED + count++, symbol);
    else {
      const run = symbol === 18 ? 11 + take(source, 7) : 3 + take(source, symbol - 14);
      memory.fill(LISTED + count, symbol === 16 ? load<u8>(LISTED + count - 1) : 0, run);
      count += run;
    }
  }
  memory.fill(LENGTHS, 0, 320);
  memory.copy(LENGTHS, LISTED, literals);
  memory.copy(DISTANCE_LENGTHS, LISTED + literals, total - literals);
  return count === total;
}

function readHeader(source: usize): i32 {
  store<u32>(IS_LAST, take(source, 1));
  const kind = take(source, 2);
  if (kind === 0) {
    take(source, (0 - load<u32>(POSITION)) & 7);
    const length = take(source, 16);
    store<u32>(STORED_LEFT, length);
    return (length ^ take(source, 16)) === 0xffff ? IN_STORED : INVALID;
  }
  if (kind !== 1) return kind === 2 && readLengths(source) ? IN_CODED : INVALID;
  memory.fill(LENGTHS, 8, 288);
  memory.fill(LENGTHS + 144, 9, 112);
  memory.fill(LENGTHS + 256, 7, 24);
  memory.fill(DISTANCE_LENGTHS, 5, 32);
  return IN_CODED;
}

function endBlock(): void {
  store<i32>(PHASE, load<u32>(IS_LAST) ? DONE : AT_HEADER);
}

function copyStored(source: usize, sourceLimit: usize, out: usize, outLimit: usize): usize {
  const from = source + (load<u32>(POSITION) >> 3);
  const length = from < sourceLimit ? min(load<u32>(STORED_LEFT), <u32>min(sourceLimit - from, outLimit - out)) : 0;
  memory.copy(out, from, length);
  store<u32>(POSITION, load<u32>(POSITION) + 8 * length);
  store<u32>(STORED_LEFT, load<u32>(STORED_LEFT) - length);
  if (load<u32>(STORED_LEFT) === 0) endBlock();
  return out + length;
}

function copyMatch(out: usize, distance: u32, length: u32): void {
  if (distance >= 16) {
    for (let i: u32 = 0; i < length; i += 16) v128.store(out + i, v128.load(out - distance + i));
    return;
  }
  const repeated = v128.swizzle(v128.load(out - distance), v128.load(REPEATS + distance * 16));
  const stride = 16 - (16 % distance);
  for (let i: u32 = 0; i < length; i += stride) v128.store(out + i, repeated);
}

/** Decodes any one symbol at POSITION. */
function takeSymbol(source: usize, out: usize): usize {
  const position = load<u32>(POSITION);
  const bits = load<u64>(source + (position >> 3)) >> (position & 7);
  const found = decode(CODE, <u32>bits);
  const symbol = found >> 4;
  let used = found & 15;
  let length: u32 = 0;
  if (found === 0 || symbol > 285) store<i32>(PHASE, INVALID);
  else if (symbol === 256) endBlock();
  else if (symbol < 256) store<u8>(out + length++, symbol);
  else {
    length = leastLength(symbol) + (<u32>(bits >> used) & ((1 << lengthExtraBits(symbol)) - 1));
    used += lengthExtraBits(symbol);
    const back = decode(DISTANCES, <u32>(bits >> used));
    const extraBits = distanceExtraBits(back >> 4);
    used += back & 15;
    if (back === 0 || back >> 4 > 29) store<i32>(PHASE, INVALID);
    else copyMatch(out, leastDistance(back >> 4) + (<u32>(bits >> used) & ((1 << extraBits) - 1)), length);
    used += extraBits;
  }
  store<u32>(POSITION, position + used);
  return out + length;
}

/** Takes steps, two for each refill of the bits, until a symbol has none or a limit is reached. */
function takeSteps(source: usize, sourceLimit: usize, start: usize, outLimit: usize): usize {
  let out = start;
  const position = load<u32>(POSITION);
  let input = source + (position >> 3) + 7;
  let bits = load<u64>(input - 7) >> (position & 7);
  let held: u64 = 56 - (position & 7);
  let step = stepFor(bits);
  while (input < sourceLimit && out < outLimit) {
    let used = bitsOf(step);
    if (used === 0) break;
    out = takeStep(step, bits, used, out);
    bits >>= used;
    held -= used;
    step = stepFor(bits);
    used = bitsOf(step);
    if (used === 0) break;
    out = takeStep(step, bits, used, out);
    bits >>= used;
    held -= used;
    bits |= load<u64>(input) << held;
    input += <u32>(63 - held) >> 3;
    held |= 56;
    step = stepFor(bits);
  }
  store<u32>(POSITION, <u32>(input - source) * 8 - <u32>held);
  return out;
}

function isShortOf(source: usize, sourceLimit: usize): bool {
  return source + (load<u32>(POSITION) >> 3) < sourceLimit;
}

function decodeCoded(source: usize, sourceLimit: usize, start: usize, outLimit: usize): usize {
  if (buildCode(CODE, LENGTHS, 288) && buildCode(DISTANCES, DISTANCE_LENGTHS, 32)) buildSteps(CODE, DISTANCES, LENGTHS);
  else store<i32>(PHASE, INVALID);
  let out = start;
  while (load<i32>(PHASE) === IN_CODED && out < outLimit && isShortOf(source, sourceLimit))
    out = takeSymbol(source, takeSteps(source, sourceLimit, out, outLimit));
  return out;
}

/**
 * Goes on from the state until the stream ends or a limit is reached, and returns the end of the output. It may read
 * and write up to 1 KiB past the limits, and takes the 32 KiB before `start` as the output so far.
 */
export function inflate(source: usize, sourceLimit: usize, start: usize, outLimit: usize): usize {
  for (let lane: u32 = 16; load<u8>(REPEATS + 254) === 0; lane++) store<u8>(REPEATS + lane, (lane & 15) % (lane >> 4));
  let out = start;
  while (load<i32>(PHASE) < DONE && out < outLimit && isShortOf(source, sourceLimit)) {
    const phase = load<i32>(PHASE);
    if (phase === AT_HEADER) store<i32>(PHASE, readHeader(source));
    else if (phase === IN_STORED) out = copyStored(source, sourceLimit, out, outLimit);
    else out = decodeCoded(source, sourceLimit, out, outLimit);
  }
  return out;
}
