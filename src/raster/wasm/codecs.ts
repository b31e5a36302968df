// AssemblyScript: TIFF's LZW and predictors. Callers leave 64 spare bytes after every buffer.

const CLEAR: u32 = 256;
const END: u32 = 257;
const TABLE_SIZE: u32 = 4096;
/** A writer may go on without clearing a full table. The entries past its end take the writes and are never read. */
const SLOTS: u32 = 2 * TABLE_SIZE;
/** Marks a copy whose last byte is its own first. */
const OVERLAPS: u64 = 1 << 63;

// A table entry and a copy are alike: an address in the low half, a length in the high.
const TABLE = memory.data(SLOTS * 8, 16);
const COPIES = memory.data(SLOTS * 8, 16);
const LITERALS = memory.data(256 + 16, 16);

export function heapBase(): usize {
  return (__heap_base + 15) & ~15;
}

function copyShort(out: usize, copy: u64): usize {
  store<u64>(out, load<u64>(<usize>copy));
  return out + <usize>(copy >> 32);
}

function copyAny(out: usize, end: usize, copy: u64): usize {
  const from = <usize>copy;
  const length = min(<usize>((copy & ~OVERLAPS) >> 32), end - out);
  for (let i: usize = 0; i < length; i += 8) store<u64>(out + i, load<u64>(from + i));
  store<u8>(out + length - 1, load<u8>(from + length - 1));
  return out + length;
}

/** Makes the copies listed between two slots. Short ones go four at a time, so their addresses are known early. */
function makeCopies(first: u32, last: u32, start: usize, end: usize): void {
  let out = start;
  for (let slot = first; slot < last && out < end; ) {
    const at = COPIES + slot * 8;
    const a = load<u64>(at);
    const b = load<u64>(at, 8);
    const c = load<u64>(at, 16);
    const d = load<u64>(at, 24);
    if (slot + 4 <= last && (a | b | c | d) >> 35 === 0) {
      out = copyShort(copyShort(copyShort(copyShort(out, a), b), c), d);
      slot += 4;
    } else {
      out = copyAny(out, end, a);
      slot++;
    }
  }
}

/**
 * Returns the bytes written, or -1 for an invalid code. Every LZW string already stands in the output, so decoding
 * is copying. Literals point into a fixed row of all byte values, which spares a branch that noisy imagery would
 * mispredict. Codes of one width are first turned into a list of copies, and the copies made afterwards: in a single
 * loop, each read waits for the address of the write before it.
 */
export function lzw(source: usize, sourceLength: u32, target: usize, targetLength: u32): i32 {
  if (load<u64>(TABLE) === 0) {
    for (let byte: u32 = 0; byte < 256; byte++) {
      store<u8>(LITERALS + byte, byte);
      store<u64>(TABLE + byte * 8, ((<u64>1) << 32) | (LITERALS + byte));
    }
  }
  const end = target + targetLength;
  let out = target;
  let input = source;
  let bit: u32 = 0;
  // The slot that the next code completes. The first code after a clear completes none, so it gets END's.
  let slot = END;
  let pending: u64 = 0;
  while (out < end) {
    input += bit >> 3;
    bit &= 7;
    const width = min<u32>(12, 32 - clz<u32>(slot + 1));
    const available = (<u32>min<usize>(source + sourceLength - input, 1 << 20) * 8 - bit) / width;
    if (available === 0) break;
    const first = slot;
    const last = min(slot + available, width < 12 ? (1 << width) - 1 : SLOTS - 4);
    const start = out;
    let code: u32 = 0;
    for (; slot < last; slot++) {
      const raw = load<u32>(input + (bit >> 3));
      code = (((rotl<u32>(raw, 8) & 0x00ff00ff) | (rotr<u32>(raw, 8) & 0xff00ff00)) << (bit & 7)) >> (32 - width);
      bit += width;
      if (code - CLEAR < 2) break;
      store<u64>(TABLE + slot * 8, pending);
      let copy = load<u64>(TABLE + code * 8);
      const length = copy >> 32;
      if (code >= slot) {
        // Whatever follows a full output is padding.
        if (code > slot && out >= end) break;
        if (code > slot) return -1;
        copy |= OVERLAPS;
      }
      pending = ((length + 1) << 32) | out;
      out += <usize>length;
      store<u64>(COPIES + slot * 8, copy);
    }
    makeCopies(first, slot, start, end);
    if (code === END) break;
    slot = code === CLEAR ? END : min(slot, TABLE_SIZE);
  }
  return <i32>(min(out, end) - target);
}

function accumulate<T>(row: usize, rowBytes: u32, stride: u32): void {
  const step = stride * sizeof<T>();
  const end = row + rowBytes;
  for (let lane = row; lane < row + step; lane += sizeof<T>()) {
    let sum = load<T>(lane);
    for (let at = lane + step; at < end; at += step) {
      sum = <T>(sum + load<T>(at));
      store<T>(at, sum);
    }
  }
}

/** Undoes predictor 2: each sample was stored as the difference from the one `stride` samples before it. */
export function undoHorizontal(data: usize, rows: u32, rowBytes: u32, stride: u32, sampleBytes: u32): void {
  for (let row = data; row < data + rows * rowBytes; row += rowBytes) {
    if (sampleBytes === 1) accumulate<u8>(row, rowBytes, stride);
    else if (sampleBytes === 2) accumulate<u16>(row, rowBytes, stride);
    else if (sampleBytes === 4) accumulate<u32>(row, rowBytes, stride);
    else accumulate<u64>(row, rowBytes, stride);
  }
}

/** Undoes predictor 3: a row's bytes were regrouped, most significant first, then differenced. */
export function undoFloating(data: usize, rows: u32, rowBytes: u32, stride: u32, sampleBytes: u32, spare: usize): void {
  const samples = rowBytes / sampleBytes;
  for (let row = data; row < data + rows * rowBytes; row += rowBytes) {
    accumulate<u8>(row, rowBytes, stride);
    memory.copy(spare, row, rowBytes);
    for (let byte: u32 = 0; byte < sampleBytes; byte++) {
      const plane = spare + (sampleBytes - 1 - byte) * samples;
      for (let i: u32 = 0; i < samples; i++) store<u8>(row + i * sampleBytes + byte, load<u8>(plane + i));
    }
  }
}
