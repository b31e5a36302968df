// Noisy imagery mixes literals and short matches at random, so a branch between the two is guessed wrong half of the
// time. Here one look-up gives a whole step (one or two literals, or a match with its distance code), and every step
// is the same copy: literals are copied out of the table itself.
import { firstOfLength, patternOf, symbolAt } from "./huffman";

const STEP_BITS: u32 = 11;
/** Eight bytes a step. All zeros where the next symbol needs the general path. */
const STEPS = memory.data((8 << 11) + 16, 16);
const ALL_BITS: usize = 0;
/** The bits before the distance's extra bits. */
const CODE_BITS: usize = 1;
const LENGTH: usize = 2;
/** -1 for a match, 0 for literals. */
const IS_MATCH: usize = 3;
/** The least distance of a match, or minus the address of the literals. */
const BACK: usize = 4;
const LITERALS: usize = 6;
/** The last length symbol whose matches fit one copy of 16 bytes. */
const LAST_SHORT_SYMBOL: u32 = 267;

export function lengthExtraBits(symbol: u32): u32 {
  return symbol < 265 || symbol === 285 ? 0 : (symbol - 261) >> 2;
}

export function leastLength(symbol: u32): u32 {
  if (symbol < 265) return symbol - 254;
  return symbol === 285 ? 258 : 3 + ((4 + ((symbol - 261) & 3)) << lengthExtraBits(symbol));
}

export function distanceExtraBits(symbol: u32): u32 {
  return symbol < 4 ? 0 : (symbol >> 1) - 1;
}

export function leastDistance(symbol: u32): u32 {
  return symbol < 4 ? symbol + 1 : 1 + ((2 + (symbol & 1)) << distanceExtraBits(symbol));
}

function putLiterals(pattern: u32, bits: u32, count: u32, bytes: u32): void {
  const at = STEPS + pattern * 8;
  store<u32>(at, bits * 0x101 + (count << 16));
  store<u32>(at, (bytes << 16) | ((0 - <u32>(at + LITERALS)) & 0xffff), BACK);
}

function putLiteralSteps(code: usize, bits: u32): void {
  for (let length: u32 = 1; length <= bits; length++) {
    const from = firstOfLength(code, bits - length);
    const to = firstOfLength(code, bits - length + 1);
    if (length < bits && from === to) continue;
    for (let rank = firstOfLength(code, length); rank < firstOfLength(code, length + 1); rank++) {
      const first = symbolAt(code, rank);
      if (first > 255) break;
      const pattern = patternOf(code, first);
      if (length === bits) putLiterals(pattern, bits, 1, first);
      for (let other = from; length < bits && other < to && symbolAt(code, other) < 256; other++) {
        const second = symbolAt(code, other);
        putLiterals(pattern | (patternOf(code, second) << length), bits, 2, first | (second << 8));
      }
    }
  }
}

function putMatchSteps(code: usize, distances: usize, lengths: usize, bits: u32): void {
  for (let symbol: u32 = 257; symbol <= LAST_SHORT_SYMBOL; symbol++) {
    const own = <u32>load<u8>(lengths + symbol);
    const before = own + lengthExtraBits(symbol);
    if (own === 0 || before >= bits) continue;
    const to = firstOfLength(distances, bits - before + 1);
    for (let rank = firstOfLength(distances, bits - before); rank < to; rank++) {
      const distance = symbolAt(distances, rank);
      for (let extra: u32 = 0; extra < (<u32>1) << (before - own); extra++) {
        const length = leastLength(symbol) + extra;
        // A match that overlaps itself is no single copy.
        if (distance > 29 || leastDistance(distance) < length) continue;
        const at = STEPS + (patternOf(code, symbol) | (extra << own) | (patternOf(distances, distance) << before)) * 8;
        store<u32>(at, (bits + distanceExtraBits(distance)) | (bits << 8) | (length << 16) | (0xff << 24));
        store<u32>(at, leastDistance(distance), BACK);
      }
    }
  }
}

/** `lengths` holds a byte for each of the 288 symbols of `code`. */
export function buildSteps(code: usize, distances: usize, lengths: usize): void {
  store<u64>(STEPS, 0);
  for (let bits: u32 = 1; bits <= STEP_BITS; bits++) {
    memory.copy(STEPS + (4 << bits), STEPS, 4 << bits);
    putLiteralSteps(code, bits);
    putMatchSteps(code, distances, lengths, bits);
  }
}

/** Where the step for the next bits lies in the table. */
export function stepFor(bits: u64): usize {
  return (<u32>bits & ((1 << STEP_BITS) - 1)) * 8;
}

/** 0 where there is no step. At most 24. */
export function bitsOf(step: usize): u64 {
  return i64.load8_u(step, STEPS + ALL_BITS);
}

/** Takes a step, and returns the new end of the output. A match may reach up to 32 KiB before the output's start. */
export function takeStep(step: usize, bits: u64, used: u64, out: usize): usize {
  const extra = <u32>bits & ~(-1 << (<u32>used));
  const back = i32.load16_s(step, STEPS + BACK) + (extra >> i32.load8_u(step, STEPS + CODE_BITS));
  v128.store(out, v128.load((out & i32.load8_s(step, STEPS + IS_MATCH)) - back));
  return out + i32.load8_u(step, STEPS + LENGTH);
}
