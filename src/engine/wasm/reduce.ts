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

function count(table: usize, key: u64, shift: u64, prefix: u64): void {
  if ((key >> shift) >> 16 !== prefix) return;
  const bin = table + <usize>((key >> shift) & 0xffff) * 4;
  store<u32>(bin, load<u32>(bin) + 1);
}

// Each tally counts one 16-bit digit of an order-preserving key, among the finite values whose higher digits are
// `prefix`.

/** For values of the form `origin + key / perUnit`. */
export function tallyIntegers(
  bytes: usize,
  register: usize,
  table: usize,
  shift: u64,
  prefix: u64,
  origin: f64,
  perUnit: f64,
): void {
  for (let at = register; at < register + bytes; at += 8) {
    const steps = (load<f64>(at) - origin) * perUnit;
    if (steps >= -0.5 && steps < 4294967296.0)
      count(table, <u64>reinterpret<u64>(steps + 6755399441055744.0) & 0xffffffff, shift, prefix);
  }
}

export function tallyFloat32(bytes: usize, register: usize, table: usize, shift: u64, prefix: u64): void {
  for (let at = register; at < register + bytes; at += 8) {
    const x = load<f64>(at);
    const bits = reinterpret<i32>(<f32>x);
    if (abs(x) < Infinity) count(table, <u64>(<u32>(bits ^ ((bits >> 31) | i32.MIN_VALUE))), shift, prefix);
  }
}

export function tallyFloat64(bytes: usize, register: usize, table: usize, shift: u64, prefix: u64): void {
  for (let at = register; at < register + bytes; at += 8) {
    const bits = load<i64>(at);
    if (abs(load<f64>(at)) < Infinity) count(table, <u64>(bits ^ ((bits >> 63) | i64.MIN_VALUE)), shift, prefix);
  }
}
