// Summaries taken on stored samples, four or eight to a vector instead of two. Each writes five float64: the count,
// sum, minimum and maximum of the valid samples, and whether any invalid one is not NaN already.
// They need 16 bytes of room after the samples.
import { keepWhere } from "./lanes";

/** Few enough bytes that no lane overflows. */
const RUN: usize = 1 << 17;

function total(lanes: v128): f64 {
  const pairs = i64x2.add(i64x2.extend_low_i32x4_s(lanes), i64x2.extend_high_i32x4_s(lanes));
  return <f64>(i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1));
}

/** `lowest` is the least value of the samples' type. A `fill` that the type cannot hold matches nothing. */
export function observeShorts(samples: usize, length: usize, fill: f64, lowest: i32, out: usize): void {
  // Unsigned samples are shifted into the signed range, and the results are shifted back.
  const shift = lowest + 32768;
  const flip = i16x8.splat(<i16>shift);
  const hasFill = fill >= lowest && fill < lowest + 65536 && fill === floor(fill);
  const fills = i16x8.splat(<i16>(<i32>fill));
  const matters = i16x8.splat(hasFill ? -1 : 0);
  let least = i16x8.splat(i16.MAX_VALUE);
  let most = i16x8.splat(i16.MIN_VALUE);
  let sum: f64 = 0;
  let count = <f64>length;
  const whole = samples + (length & ~7) * 2;
  for (let at = samples; at < whole; ) {
    let sums = i32x4.splat(0);
    let dropped = sums;
    for (const end = min(whole, at + RUN); at < end; at += 16) {
      const invalid = v128.and(i16x8.eq(v128.load(at), fills), matters);
      const x = v128.xor(v128.load(at), flip);
      dropped = i16x8.add(dropped, invalid);
      sums = i32x4.add(sums, i32x4.dot_i16x8_s(v128.andnot(x, invalid), i16x8.splat(1)));
      least = i16x8.min_s(least, i16x8.max_s(x, v128.xor(invalid, i16x8.splat(i16.MIN_VALUE))));
      most = i16x8.max_s(most, i16x8.min_s(x, v128.xor(invalid, i16x8.splat(i16.MAX_VALUE))));
    }
    sum += total(sums);
    count += total(i32x4.extadd_pairwise_i16x8_s(dropped));
  }
  v128.store(out, least);
  v128.store(out, most, 16);
  let low: i32 = i16.MAX_VALUE;
  let high: i32 = i16.MIN_VALUE;
  for (let lane: usize = 0; lane < 16; lane += 2) {
    low = min(low, i32.load16_s(out + lane));
    high = max(high, i32.load16_s(out + lane, 16));
  }
  for (let at = whole; at < samples + length * 2; at += 2) {
    const x = <i32>(<i16>(i32.load16_s(at) ^ shift));
    if (<f64>(x + shift) === fill) count--;
    else {
      sum += x;
      low = min(low, x);
      high = max(high, x);
    }
  }
  store<f64>(out, count);
  store<f64>(out, sum + count * shift, 8);
  store<f64>(out, count > 0 ? <f64>(low + shift) : Infinity, 16);
  store<f64>(out, count > 0 ? <f64>(high + shift) : -Infinity, 24);
  store<f64>(out, count < <f64>length ? 1 : 0, 32);
}

function highHalf(x: v128): v128 {
  return i64x2.shuffle(x, x, 1, 1);
}

export function observeFloats(samples: usize, length: usize, fill: f64, _lowest: i32, out: usize): void {
  const whole = samples + length * 4;
  v128.store(whole, f32x4.splat(NaN));
  const fills = f32x4.splat(<f64>(<f32>fill) === fill ? <f32>fill : NaN);
  let least = f32x4.splat(Infinity);
  let most = f32x4.splat(-Infinity);
  let counts = i32x4.splat(0);
  let dropped = counts;
  let sum: f64 = 0;
  // Short runs keep the rounding error of the sum small.
  for (let at = samples; at < whole; ) {
    let lowSums = f64x2.splat(0);
    let highSums = lowSums;
    for (const end = min(whole, at + 8192); at < end; at += 16) {
      const x = v128.load(at);
      const valid = v128.and(f32x4.lt(f32x4.abs(x), f32x4.splat(Infinity)), f32x4.ne(x, fills));
      counts = i32x4.sub(counts, valid);
      dropped = v128.or(dropped, v128.andnot(f32x4.eq(x, x), valid));
      least = f32x4.pmin(least, keepWhere(x, valid));
      most = f32x4.pmax(most, keepWhere(x, valid));
      lowSums = f64x2.add(lowSums, f64x2.promote_low_f32x4(v128.and(x, valid)));
      highSums = f64x2.add(highSums, f64x2.promote_low_f32x4(highHalf(v128.and(x, valid))));
    }
    const sums = f64x2.add(lowSums, highSums);
    sum += f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
  }
  least = f32x4.pmin(least, highHalf(least));
  most = f32x4.pmax(most, highHalf(most));
  store<f64>(out, total(counts));
  store<f64>(out, sum, 8);
  store<f64>(out, min(f32x4.extract_lane(least, 0), f32x4.extract_lane(least, 1)), 16);
  store<f64>(out, max(f32x4.extract_lane(most, 0), f32x4.extract_lane(most, 1)), 24);
  store<f64>(out, v128.any_true(dropped) ? 1 : 0, 32);
}
