// AssemblyScript: HDF5's shuffle stores the first byte of every value, then every second byte, and so on.

function lowPairs(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

function highPairs(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

function storePairs(target: usize, a: v128, b: v128): void {
  v128.store(target, lowPairs(a, b));
  v128.store(target, highPairs(a, b), 16);
}

export function unshuffle(target: usize, source: usize, count: u32, size: u32): void {
  let done: u32 = 0;
  for (; size === 2 && done + 16 <= count; done += 16)
    storePairs(target + 2 * done, v128.load(source + done), v128.load(source + count + done));
  for (; size === 4 && done + 16 <= count; done += 16) {
    const first = v128.load(source + done);
    const second = v128.load(source + count + done);
    const third = v128.load(source + 2 * count + done);
    const fourth = v128.load(source + 3 * count + done);
    storePairs(target + 4 * done, lowPairs(first, third), lowPairs(second, fourth));
    storePairs(target + 4 * done + 32, highPairs(first, third), highPairs(second, fourth));
  }
  for (let i = done; i < count; i++)
    for (let byte: u32 = 0; byte < size; byte++)
      store<u8>(target + i * size + byte, load<u8>(source + byte * count + i));
}
