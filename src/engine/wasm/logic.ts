import { finiteMask, keepWhere } from "./lanes";

/** What a comparison with NaN gives: NaN where invalid pixels must stay invalid, or 0 as in IEEE arithmetic. */
let unordered: f64 = NaN;

export function setUnordered(value: f64): void {
  unordered = value;
}

function truth(mask: v128): v128 {
  return v128.and(mask, f64x2.splat(1));
}

function verdict(mask: v128, x: v128, y: v128): v128 {
  return v128.bitselect(truth(mask), f64x2.splat(unordered), v128.and(f64x2.eq(x, x), f64x2.eq(y, y)));
}

export function less(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const y = v128.load(b + i);
    v128.store(out + i, verdict(f64x2.lt(x, y), x, y));
  }
}

export function lessOrEqual(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const y = v128.load(b + i);
    v128.store(out + i, verdict(f64x2.le(x, y), x, y));
  }
}

export function equal(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const y = v128.load(b + i);
    v128.store(out + i, verdict(f64x2.eq(x, y), x, y));
  }
}

export function notEqual(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const y = v128.load(b + i);
    v128.store(out + i, verdict(f64x2.ne(x, y), x, y));
  }
}

export function isInvalid(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, truth(f64x2.ne(v128.load(a + i), v128.load(a + i))));
}

export function isFiniteValue(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, truth(finiteMask(v128.load(a + i))));
}

export function choose(bytes: usize, out: usize, condition: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const test = v128.load(condition + i);
    const chosen = v128.bitselect(v128.load(a + i), v128.load(b + i), f64x2.ne(test, f64x2.splat(0)));
    v128.store(out + i, keepWhere(chosen, f64x2.eq(test, test)));
  }
}

export function within(bytes: usize, out: usize, a: usize, low: usize, high: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    v128.store(out + i, keepWhere(x, v128.and(f64x2.ge(x, v128.load(low + i)), f64x2.le(x, v128.load(high + i)))));
  }
}

/** Bitwise and with a non-negative mask. Adding 1.5 * 2^52 leaves an integer's two's complement in the low bits. */
export function maskBits(bytes: usize, out: usize, a: usize, mask: usize): void {
  const magic = f64x2.splat(6755399441055744.0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(a + i);
    const y = v128.load(mask + i);
    const bits = v128.or(v128.and(f64x2.add(f64x2.trunc(x), magic), f64x2.add(y, magic)), magic);
    v128.store(out + i, keepWhere(f64x2.sub(bits, magic), v128.and(finiteMask(x), f64x2.ge(y, f64x2.splat(0)))));
  }
}
