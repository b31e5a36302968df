// Deflate's canonical Huffman codes (RFC 1951, 3.2.2). A code is a record in memory with these fields.

/** u16 for each length: how many symbols have it. */
const COUNTS: usize = 0;
/** u16 for each length: where its symbols start in SORTED. */
const FIRSTS: usize = 32;
/** u16: the symbols, by length and then by value. */
const SORTED: usize = 96;
/** u16 for each symbol: its bits, in the order that they are read. */
const PATTERNS: usize = SORTED + 2 * 288;
/** u16 for each value of the next bits: `symbol << 4 | length`, or 0 where the code is longer. */
const LOOKUP: usize = PATTERNS + 2 * 288;
const LOOKUP_BITS: u32 = 10;
export const CODE_BYTES = 96 + 4 * 288 + (2 << 10);

export function firstOfLength(code: usize, length: u32): u32 {
  return load<u16>(code + length * 2, FIRSTS);
}

export function symbolAt(code: usize, rank: u32): u32 {
  return load<u16>(code + rank * 2, SORTED);
}

export function patternOf(code: usize, symbol: u32): u32 {
  return load<u16>(code + symbol * 2, PATTERNS);
}

function sortSymbols(code: usize, lengths: usize, count: u32): bool {
  memory.fill(code, 0, 32);
  for (let symbol: u32 = 0; symbol < count; symbol++) {
    const at = code + <usize>load<u8>(lengths + symbol) * 2;
    store<u16>(at, load<u16>(at, COUNTS) + 1, COUNTS);
  }
  let unused = 1;
  let end: u32 = 0;
  for (let length: u32 = 1; length <= 15; length++) {
    const symbols = <u32>load<u16>(code + length * 2, COUNTS);
    unused = unused * 2 - <i32>symbols;
    if (unused < 0) return false;
    end += symbols;
    store<u16>(code + length * 2, end, FIRSTS);
  }
  store<u16>(code + 32, end, FIRSTS);
  // Filling each length from its end leaves FIRSTS at its start.
  for (let symbol = <i32>count - 1; symbol >= 0; symbol--) {
    const length = <u32>load<u8>(lengths + symbol);
    if (length === 0) continue;
    const rank = firstOfLength(code, length) - 1;
    store<u16>(code + length * 2, rank, FIRSTS);
    store<u16>(code + rank * 2, symbol, SORTED);
  }
  return true;
}

/** Builds a code from the length of each symbol. Returns false where the lengths are too short to be told apart. */
export function buildCode(code: usize, lengths: usize, count: u32): bool {
  if (!sortSymbols(code, lengths, count)) return false;
  store<u16>(code, 0, LOOKUP);
  let pattern: u32 = 0;
  for (let length: u32 = 1; length <= 15; length++) {
    // A table for one more bit is the same table twice, and then the codes of just that length.
    if (length <= LOOKUP_BITS) memory.copy(code + LOOKUP + (1 << length), code + LOOKUP, 1 << length);
    for (let rank = firstOfLength(code, length); rank < firstOfLength(code, length + 1); rank++) {
      const symbol = symbolAt(code, rank);
      store<u16>(code + symbol * 2, pattern, PATTERNS);
      if (length <= LOOKUP_BITS) store<u16>(code + pattern * 2, (symbol << 4) | length, LOOKUP);
      // Adds one to the mirrored number: its highest zero is set, and the ones above it are cleared.
      const zero = ((<u32>1) << 31) >> clz<u32>(pattern ^ ((1 << length) - 1));
      pattern = (pattern & (zero - 1)) | zero;
    }
  }
  return true;
}

function decodeLong(code: usize, bits: u32): u32 {
  let offset: u32 = 0;
  for (let length: u32 = 1; length <= 15; length++) {
    offset = (offset << 1) | ((bits >> (length - 1)) & 1);
    const symbols = <u32>load<u16>(code + length * 2, COUNTS);
    if (offset < symbols) return (symbolAt(code, firstOfLength(code, length) + offset) << 4) | length;
    offset -= symbols;
  }
  return 0;
}

/** `symbol << 4 | length` for the code at the start of `bits`, or 0 if there is none. */
export function decode(code: usize, bits: u32): u32 {
  const found = <u32>load<u16>(code + (bits & ((1 << LOOKUP_BITS) - 1)) * 2, LOOKUP);
  return found !== 0 ? found : decodeLong(code, bits);
}
