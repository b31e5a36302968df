/** A running sum along a row of one band, sixteen bytes at a time. */
function accumulateBand<T>(row: usize, rowBytes: u32): void {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const last = v128.or(v128.and(lanes, i8x16.splat(<i8>sizeof<T>() - 1)), i8x16.splat(16 - <i8>sizeof<T>()));
  const lastOfLowHalf = i64x2.replace_lane(i8x16.sub(last, i8x16.splat(8)), 0, -1);
  let carry = i8x16.splat(0);
  let at = row;
  for (; at + 16 <= row + rowBytes; at += 16) {
    let sums = v128.load(at);
    if (sizeof<T>() === 1) sums = v128.add<T>(sums, i64x2.shl(sums, 8));
    if (sizeof<T>() <= 2) sums = v128.add<T>(sums, i64x2.shl(sums, 16));
    if (sizeof<T>() <= 4) sums = v128.add<T>(sums, i64x2.shl(sums, 32));
    sums = v128.add<T>(sums, v128.swizzle(sums, lastOfLowHalf));
    v128.store(at, v128.add<T>(sums, carry));
    carry = v128.add<T>(carry, v128.swizzle(sums, last));
  }
  for (at = max(at, row + sizeof<T>()); at < row + rowBytes; at += sizeof<T>())
    store<T>(at, load<T>(at) + load<T>(at - sizeof<T>()));
}

function accumulate<T>(row: usize, rowBytes: u32, stride: u32): void {
  if (stride === 1) accumulateBand<T>(row, rowBytes);
  else accumulateBands<T>(row, rowBytes, stride);
}

function accumulateBands<T>(row: usize, rowBytes: u32, stride: u32): void {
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

function fourBytes(at: usize): v128 {
  return i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(at)));
}

/** Puts together float32 samples from their four planes of bytes, four at a time. Returns how many it did. */
function interleaveFour(row: usize, planes: usize, samples: u32): u32 {
  for (let i: u32 = 0; i + 4 <= samples; i += 4) {
    const high = v128.or(i32x4.shl(fourBytes(planes + i), 24), i32x4.shl(fourBytes(planes + samples + i), 16));
    const low = v128.or(i32x4.shl(fourBytes(planes + 2 * samples + i), 8), fourBytes(planes + 3 * samples + i));
    v128.store(row + i * 4, v128.or(high, low));
  }
  return samples & ~3;
}

/** Undoes predictor 3: a row's bytes were regrouped, most significant first, then differenced. */
export function undoFloating(data: usize, rows: u32, rowBytes: u32, stride: u32, sampleBytes: u32, spare: usize): void {
  const samples = rowBytes / sampleBytes;
  for (let row = data; row < data + rows * rowBytes; row += rowBytes) {
    accumulate<u8>(row, rowBytes, stride);
    memory.copy(spare, row, rowBytes);
    const done = sampleBytes === 4 ? interleaveFour(row, spare, samples) : 0;
    for (let byte: u32 = 0; byte < sampleBytes; byte++) {
      const plane = spare + (sampleBytes - 1 - byte) * samples;
      for (let i = done; i < samples; i++) store<u8>(row + i * sampleBytes + byte, load<u8>(plane + i));
    }
  }
}
