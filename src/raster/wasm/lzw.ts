// Every LZW string already stands in the output, so a table entry is an address and a length, and decoding is copying.
// A run of codes of one width goes through three short loops: unpack, measure, copy. One loop that does all three is
// less than half as fast, because each read waits for the address of the write before it.

const CLEAR: u32 = 256;
const END: u32 = 257;
const TABLE_SIZE: u32 = 4096;
/** A writer may go on without clearing a full table. The slots past its end take the writes and are never looked up. */
const SLOTS: u32 = 2 * TABLE_SIZE;

// All three are indexed by slot: the number of the table entry that a code completes.
const CODES = memory.data(SLOTS * 4 + 64, 16);
const STARTS = memory.data(SLOTS * 4 + 64, 16);
const LENGTHS = memory.data(SLOTS * 4 + 64, 16);
/** Literals point into this row of all byte values, which spares a branch that noisy imagery would mispredict. */
const LITERALS = memory.data(256 + 16, 16);

function fourSlots(slot: u32): v128 {
  return i32x4.add(i32x4.splat(slot), i32x4(0, 1, 2, 3));
}

/** Puts the four bytes that hold each code into its lane, most significant first. */
function byteOrder(bits: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(bits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x00010203));
}

/** 2^(bits mod 8), by way of a float's exponent: SIMD has no shift by lane. */
function alignment(bits: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(i32x4.shl(i32x4.add(v128.and(bits, i32x4.splat(7)), i32x4.splat(127)), 23));
}

/** A bit for each code that is CLEAR, END or not in the table yet. */
function stops(codes: v128, slots: v128): i32 {
  return i32x4.bitmask(v128.or(i32x4.eq(i32x4.shr_u(codes, 1), i32x4.splat(CLEAR >> 1)), i32x4.gt_s(codes, slots)));
}

/** Unpacks codes eight at a time, which is a whole number of bytes. Returns the slot of the first stop, or `last`. */
function unpack(input: usize, bit: u32, width: u32, first: u32, last: u32): u32 {
  const lowBits = i32x4.add(i32x4.splat(bit), i32x4.mul(i32x4.splat(width), i32x4(0, 1, 2, 3)));
  const highBits = i32x4.add(lowBits, i32x4.splat(4 * width));
  const lowOrder = byteOrder(lowBits);
  const highOrder = byteOrder(highBits);
  const lowShift = alignment(lowBits);
  const highShift = alignment(highBits);
  for (let slot = first, at = input; slot < last; slot += 8, at += width) {
    const low = i32x4.shr_u(i32x4.mul(v128.swizzle(v128.load(at), lowOrder), lowShift), 32 - width);
    const high = i32x4.shr_u(i32x4.mul(v128.swizzle(v128.load(at), highOrder), highShift), 32 - width);
    v128.store(CODES + slot * 4, low);
    v128.store(CODES + slot * 4, high, 16);
    const found = stops(low, fourSlots(slot)) | (stops(high, fourSlots(slot + 4)) << 4);
    if (found !== 0) return min(last, slot + ctz(found));
  }
  return last;
}

/** The next entry is this code's string where it will stand, and one more byte. `at` is four times the slot. */
function measureOne(at: usize, out: usize): usize {
  const length = load<u32>(load<usize>(at, CODES) * 4, LENGTHS);
  store<u32>(at, length + 1, LENGTHS + 4);
  store<usize>(at, out, STARTS + 4);
  return out + length;
}

function measure(first: u32, last: u32, start: usize): usize {
  let out = start;
  let at = <usize>first * 4;
  for (; at + 16 <= last * 4; at += 16)
    out = measureOne(at + 12, measureOne(at + 8, measureOne(at + 4, measureOne(at, out))));
  for (; at < last * 4; at += 4) out = measureOne(at, out);
  return out;
}

function sourceOf(at: usize): usize {
  return load<usize>(load<usize>(at, CODES) * 4, STARTS);
}

function copyAny(at: usize, end: usize): void {
  const from = sourceOf(at);
  const out = load<usize>(at, STARTS + 4);
  const length = min(load<usize>(at, LENGTHS + 4) - 1, end - out);
  for (let i: usize = 0; i < length; i += 8) store<u64>(out + i, load<u64>(from + i));
  // The newest entry ends with its own first byte, which the wide copy may have read too early.
  store<u8>(out + length - 1, load<u8>(from + length - 1));
}

function copyStrings(first: u32, last: u32, end: usize): void {
  for (let slot = first; slot < last; ) {
    const at = <usize>slot * 4;
    const out = load<usize>(at, STARTS + 4);
    if (out >= end) return;
    const long = i32x4.gt_s(v128.load(at, LENGTHS + 4), i32x4.splat(9));
    if (slot + 4 > last || v128.any_true(v128.or(long, i32x4.eq(v128.load(at, CODES), fourSlots(slot))))) {
      copyAny(at, end);
      slot++;
      continue;
    }
    const second = load<usize>(at, STARTS + 8);
    const third = load<usize>(at, STARTS + 12);
    const fourth = load<usize>(at, STARTS + 16);
    store<u64>(out, load<u64>(sourceOf(at)));
    store<u64>(second, load<u64>(sourceOf(at + 4)));
    store<u64>(third, load<u64>(sourceOf(at + 8)));
    store<u64>(fourth, load<u64>(sourceOf(at + 12)));
    slot += 4;
  }
}

let pausedAt: u32 = 0;

/** The bit of the source at which the last call paused, or 0 if it did not. */
export function lzwPause(): u32 {
  return pausedAt;
}

/**
 * Returns the bytes written, or -1 for an invalid code. It pauses at the first clear after `enough` bytes, where a
 * later call can go on knowing nothing but the position.
 */
export function lzw(
  source: usize,
  firstBit: u32,
  sourceLength: u32,
  target: usize,
  targetLength: u32,
  enough: u32,
): i32 {
  pausedAt = 0;
  for (let byte: u32 = 0; load<u32>(LENGTHS + 255 * 4) === 0; byte++) {
    store<u8>(LITERALS + byte, byte);
    store<usize>(STARTS + byte * 4, LITERALS + byte);
    store<u32>(LENGTHS + byte * 4, 1);
  }
  const end = target + targetLength;
  let out = target;
  let input = source;
  let bit = firstBit;
  // The first code after a clear completes no entry, so it gets END's slot.
  let slot = END;
  while (out < end) {
    const width = min<u32>(12, 32 - clz<u32>(slot + 1));
    const available = (<u32>min<usize>(source + sourceLength - input, 1 << 20) * 8 - bit) / width;
    if (available === 0) break;
    const last = min(slot + available, width < 12 ? (1 << width) - 1 : SLOTS);
    const stop = unpack(input, bit, width, slot, last);
    out = measure(slot, stop, out);
    copyStrings(slot, stop, end);
    bit += (stop - slot + <u32>(stop < last)) * width;
    input += bit >> 3;
    bit &= 7;
    slot = min(stop, TABLE_SIZE);
    if (stop === last || out >= end) continue;
    const code = load<u32>(CODES + stop * 4);
    if (code === END) break;
    if (code !== CLEAR) return -1;
    slot = END;
    if (out - target < enough) continue;
    pausedAt = <u32>(input - source) * 8 + bit;
    break;
  }
  return <i32>(min(out, end) - target);
}
