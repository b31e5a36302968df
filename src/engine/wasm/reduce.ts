import { finiteMask, keepWhere } from "./lanes";

function total(a: v128, b: v128): f64 {
  const sum = f64x2.add(a, b);
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

/** Writes the count, sum, minimum and maximum of the finite values. Two sets of lanes hide the latency of adding. */
export function summarize(bytes: usize, register: usize, out: usize): void {
  let count = i64x2.splat(0);
  let sumA = f64x2.splat(0);
  let sumB = sumA;
  let minA = f64x2.splat(Infinity);
  let minB = minA;
  let maxA = f64x2.splat(-Infinity);
  let maxB = maxA;
  for (let at = register; at < register + bytes; at += 32) {
    const finiteA = finiteMask(v128.load(at));
    const finiteB = finiteMask(v128.load(at, 16));
    const a = keepWhere(v128.load(at), finiteA);
    const b = keepWhere(v128.load(at, 16), finiteB);
    count = i64x2.sub(count, i64x2.add(finiteA, finiteB));
    sumA = f64x2.add(sumA, v128.and(a, finiteA));
    sumB = f64x2.add(sumB, v128.and(b, finiteB));
    minA = f64x2.pmin(minA, a);
    minB = f64x2.pmin(minB, b);
    maxA = f64x2.pmax(maxA, a);
    maxB = f64x2.pmax(maxB, b);
  }
  const lowest = f64x2.pmin(minA, minB);
  const highest = f64x2.pmax(maxA, maxB);
  store<f64>(out, <f64>(i64x2.extract_lane(count, 0) + i64x2.extract_lane(count, 1)));
  store<f64>(out, total(sumA, sumB), 8);
  store<f64>(out, min(f64x2.extract_lane(lowest, 0), f64x2.extract_lane(lowest, 1)), 16);
  store<f64>(out, max(f64x2.extract_lane(highest, 0), f64x2.extract_lane(highest, 1)), 24);
}

/** Writes the sums of the second, third and fourth powers of the finite values' distances from `mean`. */
export function centralSums(bytes: usize, register: usize, mean: f64, out: usize): void {
  const zero = f64x2.splat(0);
  let second = zero;
  let third = zero;
  let fourth = zero;
  for (let at = register; at < register + bytes; at += 16) {
    const x = v128.load(at);
    const distance = v128.and(f64x2.sub(x, f64x2.splat(mean)), finiteMask(x));
    const square = f64x2.mul(distance, distance);
    second = f64x2.add(second, square);
    third = f64x2.add(third, f64x2.mul(square, distance));
    fourth = f64x2.add(fourth, f64x2.mul(square, square));
  }
  store<f64>(out, total(second, zero));
  store<f64>(out, total(third, zero), 8);
  store<f64>(out, total(fourth, zero), 16);
}

function firstFinite(plane: usize, runs: usize, end: usize): f64 {
  for (let run = runs; run < end; run += 8) {
    for (let at = plane + load<usize>(run) * 8; at < plane + load<usize>(run, 4) * 8; at += 8)
      if (abs(load<f64>(at)) < Infinity) return load<f64>(at);
  }
  return 0;
}

function nearestTo(target: f64, plane: usize, runs: usize, end: usize): f64 {
  let nearest = firstFinite(plane, runs, end);
  for (let run = runs; run < end; run += 8) {
    for (let at = plane + load<usize>(run) * 8; at < plane + load<usize>(run, 4) * 8; at += 8)
      if (abs(load<f64>(at) - target) < abs(nearest - target)) nearest = load<f64>(at);
  }
  return nearest;
}

/**
 * Writes the count, sum, minimum, maximum and second central sum of the finite values in runs of a plane. A run is
 * its start and its end, as u32.
 */
export function summarizeRuns(plane: usize, runs: usize, length: usize, out: usize): void {
  // Sums are taken about one of the values, so that the variance stays accurate far from zero.
  const first = firstFinite(plane, runs, runs + length * 8);
  summarizeAbout(first, plane, runs, length, out);
  const count = load<f64>(out);
  const mean = load<f64>(out, 8) / count;
  // About a value more than eight deviations out, the sums cancel and lose digits.
  const varies = load<f64>(out, 16) < load<f64>(out, 24);
  if (varies && (first - mean) * (first - mean) * count > 64 * load<f64>(out, 32))
    summarizeAbout(nearestTo(mean, plane, runs, runs + length * 8), plane, runs, length, out);
}

function summarizeAbout(origin: f64, plane: usize, runs: usize, length: usize, out: usize): void {
  const zero = f64x2.splat(0);
  let counts = zero;
  let sums = zero;
  let squares = zero;
  let least = f64x2.splat(Infinity);
  let most = f64x2.splat(-Infinity);
  for (let run = runs; run < runs + length * 8; run += 8) {
    const end = plane + load<usize>(run, 4) * 8;
    for (let at = plane + load<usize>(run) * 8; at < end; at += 16) {
      const x = at + 8 < end ? v128.load(at) : f64x2.replace_lane(v128.load(at), 1, NaN);
      const valid = finiteMask(x);
      const gap = v128.and(f64x2.sub(x, f64x2.splat(origin)), valid);
      counts = i64x2.sub(counts, valid);
      sums = f64x2.add(sums, gap);
      squares = f64x2.add(squares, f64x2.mul(gap, gap));
      least = f64x2.pmin(least, keepWhere(x, valid));
      most = f64x2.pmax(most, keepWhere(x, valid));
    }
  }
  const count = <f64>(i64x2.extract_lane(counts, 0) + i64x2.extract_lane(counts, 1));
  const sum = total(sums, zero);
  store<f64>(out, count);
  store<f64>(out, sum + origin * count, 8);
  store<f64>(out, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)), 16);
  store<f64>(out, max(f64x2.extract_lane(most, 0), f64x2.extract_lane(most, 1)), 24);
  store<f64>(out, count > 0 ? max(0, total(squares, zero) - (sum * sum) / count) : 0, 32);
}

/** Writes the total weight, weighted sum and weighted second central sum of the same. `origin` is near their mean. */
export function weighRuns(plane: usize, weights: usize, runs: usize, length: usize, origin: f64, out: usize): void {
  const zero = f64x2.splat(0);
  let totals = zero;
  let sums = zero;
  let squares = zero;
  for (let run = runs; run < runs + length * 8; run += 8) {
    const end = load<usize>(run, 4) * 8;
    for (let at = load<usize>(run) * 8; at < end; at += 16) {
      const x = at + 8 < end ? v128.load(plane + at) : f64x2.replace_lane(v128.load(plane + at), 1, NaN);
      const weight = v128.and(v128.load(weights + at), finiteMask(x));
      const gap = v128.and(f64x2.sub(x, f64x2.splat(origin)), finiteMask(x));
      totals = f64x2.add(totals, weight);
      sums = f64x2.add(sums, f64x2.mul(weight, gap));
      squares = f64x2.add(squares, f64x2.mul(f64x2.mul(weight, gap), gap));
    }
  }
  const all = total(totals, zero);
  const sum = total(sums, zero);
  store<f64>(out, all);
  store<f64>(out, sum + origin * all, 8);
  store<f64>(out, max(0, total(squares, zero) - (sum * sum) / all), 16);
}

// Selection works on keys: unsigned integers in the order of the values. An invalid value's key has all bits set.

/** For values of the form `origin + key / perUnit`. */
export function integerKeys(bytes: usize, keys: usize, register: usize, origin: f64, perUnit: f64): void {
  // Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits.
  const bias = f64x2.splat(6755399441055744.0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const steps = f64x2.mul(f64x2.sub(v128.load(register + i), f64x2.splat(origin)), f64x2.splat(perUnit));
    v128.store(keys + i, keepWhere(i64x2.sub(f64x2.add(steps, bias), bias), f64x2.eq(steps, steps)));
  }
}

export function float32Keys(bytes: usize, keys: usize, register: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(register + i);
    const bits = f32x4.demote_f64x2_zero(x);
    const key = v128.xor(bits, v128.or(i32x4.shr_s(bits, 31), i32x4.splat(i32.MIN_VALUE)));
    v128.store(keys + i, keepWhere(i64x2.extend_low_i32x4_u(key), finiteMask(x)));
  }
}

export function float64Keys(bytes: usize, keys: usize, register: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(register + i);
    const key = v128.xor(x, v128.or(i64x2.shr_s(x, 63), i64x2.splat(i64.MIN_VALUE)));
    v128.store(keys + i, keepWhere(key, finiteMask(x)));
  }
}

function increment(at: usize): void {
  store<u32>(at, load<u32>(at) + 1);
}

/**
 * Counts one 16-bit digit of the keys whose higher digits are `prefix`. Other keys are counted in four spare bins
 * after the table, which is cheaper than a branch. `bins` is scratch space of half the keys' size.
 */
export function tally(bytes: usize, keys: usize, bins: usize, table: usize, shift: i32, prefix: u64): void {
  const spare = i32x4(65536, 65537, 65538, 65539);
  const wanted = i64x2.splat(prefix);
  const invalid = i64x2.splat(-1);
  for (let i: usize = 0; i < bytes; i += 32) {
    const a = v128.load(keys + i);
    const b = v128.load(keys + i, 16);
    const digitsA = i64x2.shr_u(a, shift);
    const digitsB = i64x2.shr_u(b, shift);
    const fitsA = v128.andnot(i64x2.eq(i64x2.shr_u(digitsA, 16), wanted), i64x2.eq(a, invalid));
    const fitsB = v128.andnot(i64x2.eq(i64x2.shr_u(digitsB, 16), wanted), i64x2.eq(b, invalid));
    const digits = v128.and(i32x4.shuffle(digitsA, digitsB, 0, 2, 4, 6), i32x4.splat(0xffff));
    const four = v128.bitselect(digits, spare, i32x4.shuffle(fitsA, fitsB, 0, 2, 4, 6));
    v128.store(bins + (i >> 1), i32x4.add(i32x4.shl(four, 2), i32x4.splat(<i32>table)));
  }
  for (let at = bins; at < bins + (bytes >> 1); at += 16) {
    const a = load<usize>(at);
    const b = load<usize>(at, 4);
    const c = load<usize>(at, 8);
    const d = load<usize>(at, 12);
    increment(a);
    increment(b);
    increment(c);
    increment(d);
  }
}

/** Counts each value of a run of 16-bit samples. `flip` is xor-ed in first, to put signed values in order. */
export function countSamples(samples: usize, count: usize, table: usize, flip: u32): void {
  const end = samples + count * 2;
  const flips = <u64>flip * (((<u64>0x10001) << 32) | 0x10001);
  let at = samples;
  for (; at + 8 <= end; at += 8) {
    const four = load<u64>(at) ^ flips;
    increment(table + <usize>(four & 0xffff) * 4);
    increment(table + <usize>((four >> 16) & 0xffff) * 4);
    increment(table + <usize>((four >> 32) & 0xffff) * 4);
    increment(table + <usize>(four >> 48) * 4);
  }
  for (; at < end; at += 2) increment(table + (<u32>load<u16>(at) ^ flip) * 4);
}

/** The first bin in use, going by `step` from `from`; or `to`. */
export function firstUsedBin(table: usize, from: i32, to: i32, step: i32): i32 {
  let bin = from;
  while (bin !== to && load<u32>(table + bin * 4) === 0) bin += step;
  return bin;
}
