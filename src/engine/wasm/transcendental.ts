import { keepWhere } from "./lanes";

// ln 2 in two parts, the first short enough that its product with an exponent is exact.
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
/** 1.5 * 2^52: adding it moves a small integer into the low bits of a float64, and back. */
const INTEGER_BIAS = 6755399441055744.0;

function step(sum: v128, x: v128, coefficient: f64): v128 {
  return f64x2.add(f64x2.mul(sum, x), f64x2.splat(coefficient));
}

/** The logarithm takes two short loops over this many bytes at a time: one long one leaves the processor waiting. */
const RUN: usize = 2048;
const EXPONENTS = memory.data(2048, 16);

/** x = m * 2^k with m near 1. Writes (m - 1) / (m + 1), and k; or in place of k the logarithm, if that is not finite. */
function splitExponents(bytes: usize, out: usize, a: usize): void {
  const one = f64x2.splat(1);
  const bias = f64x2.splat(INTEGER_BIAS);
  for (let i: usize = 0; i < bytes; i += 16) {
    let x = v128.load(a + i);
    let correction = f64x2.sub(x, x);
    const subnormal = f64x2.lt(x, f64x2.splat(f64.MIN_NORMAL_VALUE));
    if (v128.any_true(v128.or(subnormal, f64x2.eq(x, f64x2.splat(Infinity))))) {
      correction = v128.bitselect(x, v128.and(subnormal, f64x2.splat(-54)), f64x2.eq(x, f64x2.splat(Infinity)));
      correction = v128.bitselect(f64x2.splat(-Infinity), correction, f64x2.eq(x, f64x2.splat(0)));
      correction = keepWhere(correction, f64x2.ge(x, f64x2.splat(0)));
      x = v128.bitselect(f64x2.mul(x, f64x2.splat(18014398509481984.0)), x, subnormal);
    }
    // The exponent is kept positive by its bias of 1023, since there is no fast signed shift.
    const exponent = i64x2.shr_u(i64x2.add(x, i64x2.sub(one, f64x2.splat(Math.SQRT1_2))), 52);
    const m = i64x2.add(i64x2.sub(x, i64x2.shl(exponent, 52)), one);
    const k = f64x2.sub(i64x2.add(exponent, bias), f64x2.splat(INTEGER_BIAS + 1023));
    v128.store(i, f64x2.add(k, correction), EXPONENTS);
    v128.store(out + i, f64x2.div(f64x2.sub(m, one), f64x2.add(m, one)));
  }
}

/** ln m − 2s = 2 atanh s − 2s, as a series whose terms are paired so that few wait for each other. */
function tailOf(s: v128): v128 {
  const z = f64x2.mul(s, s);
  const z2 = f64x2.mul(z, z);
  const z4 = f64x2.mul(z2, z2);
  const first = f64x2.add(
    step(f64x2.splat(2.0 / 5), z, 2.0 / 3),
    f64x2.mul(z2, step(f64x2.splat(2.0 / 9), z, 2.0 / 7)),
  );
  const second = f64x2.add(
    step(f64x2.splat(2.0 / 13), z, 2.0 / 11),
    f64x2.mul(z2, step(f64x2.splat(2.0 / 17), z, 2.0 / 15)),
  );
  const third = f64x2.mul(f64x2.mul(z4, z4), step(f64x2.splat(2.0 / 21), z, 2.0 / 19));
  return f64x2.mul(f64x2.mul(s, z), f64x2.add(first, f64x2.add(f64x2.mul(z4, second), third)));
}

function sumSeries(bytes: usize, out: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const s = v128.load(out + i);
    const k = v128.load(i, EXPONENTS);
    const small = f64x2.add(f64x2.add(tailOf(s), f64x2.mul(k, f64x2.splat(LN2_LOW))), f64x2.add(s, s));
    v128.store(out + i, f64x2.add(small, f64x2.mul(k, f64x2.splat(LN2_HIGH))));
  }
}

/** Emissivities and transmittances lie near 1, where k is 0. The same bits come out, for half the work. */
function logarithmNearOne(bytes: usize, out: usize, a: usize): bool {
  const one = f64x2.splat(1);
  let isFar = i64x2.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const s = f64x2.div(f64x2.sub(x, one), f64x2.add(x, one));
    isFar = v128.or(isFar, f64x2.gt(f64x2.abs(f64x2.sub(x, one)), f64x2.splat(0.25)));
    v128.store(i, s, EXPONENTS);
  }
  if (v128.any_true(isFar)) return false;
  for (let i: usize = 0; i < bytes; i += 16) {
    const s = v128.load(i, EXPONENTS);
    v128.store(out + i, f64x2.add(tailOf(s), f64x2.add(s, s)));
  }
  return true;
}

export function logarithm(bytes: usize, out: usize, a: usize): void {
  let isNearOne = true;
  for (let i: usize = 0; i < bytes; i += RUN) {
    isNearOne = isNearOne && logarithmNearOne(min(RUN, bytes - i), out + i, a + i);
    if (isNearOne) continue;
    splitExponents(min(RUN, bytes - i), out + i, a + i);
    sumSeries(min(RUN, bytes - i), out + i);
  }
}

function powerOfTwo(k: v128): v128 {
  return i64x2.shl(f64x2.add(k, f64x2.splat(INTEGER_BIAS + 1023)), 52);
}

/** x = k ln 2 + r with r small, and e^r as its Taylor series. */
export function exponential(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    // Beyond these bounds the result is 0 or infinity anyway. pmin and pmax let a NaN through.
    const x = f64x2.pmin(f64x2.pmax(v128.load(a + i), f64x2.splat(-750)), f64x2.splat(750));
    const k = f64x2.nearest(f64x2.mul(x, f64x2.splat(Math.LOG2E)));
    const r = f64x2.sub(f64x2.sub(x, f64x2.mul(k, f64x2.splat(LN2_HIGH))), f64x2.mul(k, f64x2.splat(LN2_LOW)));
    const z = f64x2.mul(r, r);
    let even = step(step(f64x2.splat(1.0 / 479001600), z, 1.0 / 3628800), z, 1.0 / 40320);
    let odd = step(step(f64x2.splat(1.0 / 6227020800), z, 1.0 / 39916800), z, 1.0 / 362880);
    even = step(step(step(even, z, 1.0 / 720), z, 1.0 / 24), z, 0.5);
    odd = step(step(step(odd, z, 1.0 / 5040), z, 1.0 / 120), z, 1.0 / 6);
    const series = f64x2.add(f64x2.add(f64x2.mul(z, f64x2.add(even, f64x2.mul(odd, r))), r), f64x2.splat(1));
    // Two factors, since 2^k alone may not be representable.
    const half = f64x2.floor(f64x2.mul(k, f64x2.splat(0.5)));
    v128.store(out + i, f64x2.mul(f64x2.mul(series, powerOfTwo(half)), powerOfTwo(f64x2.sub(k, half))));
  }
}

export function power(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) {
    const x = load<f64>(a + i);
    // IEEE makes NaN^0 equal 1, which would revive an invalid pixel.
    store<f64>(out + i, abs(x) >= 0 ? x ** load<f64>(b + i) : x);
  }
}
