// AssemblyScript: TIFF's LZW and predictors. Callers leave 32 spare bytes after every buffer.

const CLEAR: u32 = 256;
const END: u32 = 257;
const TABLE = memory.data(4096 * 8, 16);
const LITERALS = memory.data(256 + 16, 16);

export function heapBase(): usize {
  return (__heap_base + 15) & ~15;
}

/**
 * Returns the bytes written, or -1 for an invalid code. Every LZW string already stands in the output, so a table
 * entry is just its address and length, and decoding is copying. Literals point into a fixed row of all byte values,
 * which spares a branch that noisy imagery would mispredict.
 */
export function lzw(source: usize, sourceLength: u32, target: usize, targetLength: u32): i32 {
  for (let byte: u32 = 0; byte < 256; byte++) {
    store<u8>(LITERALS + byte, byte);
    store<u32>(TABLE + byte * 8, LITERALS + byte);
    store<u32>(TABLE + byte * 8, 1, 4);
  }
  const totalBits = <u64>sourceLength * 8;
  const end = target + targetLength;
  let out = target;
  let bit: u64 = 0;
  let width: u32 = 9;
  let next: u32 = 258;
  let previousLength: u32 = 0;
  while (out < end && bit + width <= totalBits) {
    const at = source + <usize>(bit >> 3);
    const raw = load<u32>(at);
    const word = (rotl<u32>(raw, 8) & 0x00ff00ff) | (rotr<u32>(raw, 8) & 0xff00ff00);
    const code = (word << (<u32>bit & 7)) >> (32 - width);
    bit += width;
    if (code - CLEAR < 2) {
      if (code === END) break;
      width = 9;
      next = 258;
      previousLength = 0;
      continue;
    }
    if (previousLength !== 0 && next < 4096) {
      store<u32>(TABLE + next * 8, out - previousLength);
      store<u32>(TABLE + next * 8, previousLength + 1, 4);
      next++;
      if (next + 1 === 1 << width && width < 12) width++;
    }
    if (code >= next) return -1;
    const from = load<u32>(TABLE + code * 8);
    let length = load<u32>(TABLE + code * 8, 4);
    store<u64>(out, load<u64>(from));
    if (length > 8) {
      length = min(length, <u32>(end - out));
      for (let i: u32 = 8; i < length; i += 8) store<u64>(out + i, load<u64>(from + i));
    }
    // The newest entry may end with its own first byte, which the wide copy read too early.
    if (code + 1 === next) store<u8>(out + length - 1, load<u8>(from + length - 1));
    out += length;
    previousLength = length;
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
