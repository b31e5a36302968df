import { finiteMask, keepWhere } from "./lanes";

function finiteLanes(x: v128): v128 {
  return keepWhere(x, finiteMask(x));
}

export function add(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.add(v128.load(a + i), v128.load(b + i)));
}

export function subtract(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.sub(v128.load(a + i), v128.load(b + i)));
}

export function multiply(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.mul(v128.load(a + i), v128.load(b + i)));
}

export function divide(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.div(v128.load(a + i), v128.load(b + i)));
}

export function minimum(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.min(v128.load(a + i), v128.load(b + i)));
}

export function maximum(bytes: usize, out: usize, a: usize, b: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.max(v128.load(a + i), v128.load(b + i)));
}

export function negate(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.neg(v128.load(a + i)));
}

export function absolute(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.abs(v128.load(a + i)));
}

export function squareRoot(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.sqrt(v128.load(a + i)));
}

export function roundDown(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.floor(v128.load(a + i)));
}

export function roundUp(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.ceil(v128.load(a + i)));
}

export function roundEven(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, f64x2.nearest(v128.load(a + i)));
}

/** Infinities become NaN. */
export function finite(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(out + i, finiteLanes(v128.load(a + i)));
}

/** Rounding a float64 result gives exactly the float32 one for + - * / and sqrt, so one set of operations serves both. */
export function toFloat32(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(out + i, f64x2.promote_low_f32x4(f32x4.demote_f64x2_zero(v128.load(a + i))));
}
