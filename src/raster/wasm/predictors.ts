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
