const MODULUS: u64 = 65521;
/** Few enough bytes that no lane overflows. */
const RUN: usize = 8192;

function total(lanes: v128): u64 {
  const pairs = i64x2.add(i64x2.extend_low_i32x4_u(lanes), i64x2.extend_high_i32x4_u(lanes));
  return i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1);
}

/** Carries zlib's checksum (RFC 1950) on over more bytes. It starts at 1. */
export function adler32(checksum: u32, data: usize, length: usize): u32 {
  let a = <u64>(checksum & 0xffff);
  let b = <u64>(checksum >> 16);
  let at = data;
  for (let left = length & ~15; left > 0; left -= min(left, RUN)) {
    let sums = i32x4.splat(0);
    let earlier = sums;
    let weighted = sums;
    for (const end = at + min(left, RUN); at < end; at += 16) {
      const low = v128.load8x8_u(at);
      const high = v128.load8x8_u(at, 8);
      earlier = i32x4.add(earlier, sums);
      sums = i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.add(low, high), i16x8.splat(1)));
      const first = i32x4.dot_i16x8_s(low, i16x8(16, 15, 14, 13, 12, 11, 10, 9));
      weighted = i32x4.add(weighted, i32x4.add(first, i32x4.dot_i16x8_s(high, i16x8(8, 7, 6, 5, 4, 3, 2, 1))));
    }
    b = (b + a * min(left, RUN) + 16 * total(earlier) + total(weighted)) % MODULUS;
    a = (a + total(sums)) % MODULUS;
  }
  for (; at < data + length; at++) {
    a += load<u8>(at);
    b += a;
  }
  return <u32>(((b % MODULUS) << 16) | (a % MODULUS));
}
