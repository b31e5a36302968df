import { keepWhere } from "./lanes";

function storeIntegers(out: usize, four: v128): void {
  v128.store(out, f64x2.convert_low_i32x4_s(four));
  v128.store(out, f64x2.convert_low_i32x4_s(i64x2.shuffle(four, four, 1, 1)), 16);
}

export function loadUint8(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storeIntegers(out + i, i32x4.extend_low_i16x8_u(v128.load8x8_u(from + (i >> 3))));
}

export function loadInt8(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 32)
    storeIntegers(out + i, i32x4.extend_low_i16x8_s(v128.load8x8_s(from + (i >> 3))));
}

export function loadUint16(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 32) storeIntegers(out + i, v128.load16x4_u(from + (i >> 2)));
}

export function loadInt16(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 32) storeIntegers(out + i, v128.load16x4_s(from + (i >> 2)));
}

export function loadInt32(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 32) storeIntegers(out + i, v128.load(from + (i >> 1)));
}

export function loadUint32(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(out + i, f64x2.convert_low_i32x4_u(v128.load64_zero(from + (i >> 1))));
}

export function loadFloat32(bytes: usize, out: usize, from: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(out + i, f64x2.promote_low_f32x4(v128.load64_zero(from + (i >> 1))));
}

export function loadFloat64(bytes: usize, out: usize, from: usize): void {
  memory.copy(out, from, bytes);
}

/** Invalidates values equal to `fill`, or larger in magnitude than `limit`. */
export function dropValue(bytes: usize, register: usize, fill: f64, limit: f64): void {
  const fills = f64x2.splat(fill);
  const limits = f64x2.splat(limit);
  for (let at = register; at < register + bytes; at += 16) {
    const x = v128.load(at);
    v128.store(at, keepWhere(x, v128.and(f64x2.ne(x, fills), f64x2.le(f64x2.abs(x), limits))));
  }
}

export function dropMasked(bytes: usize, register: usize, mask: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    v128.store(register + i, keepWhere(v128.load(register + i), f64x2.ne(v128.load(mask + i), f64x2.splat(0))));
  }
}

/** Values that are NaN, or larger in magnitude than `limit`, are stored as `invalid`. */
export function storeFloat32(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  const invalids = f32x4.splat(<f32>invalid);
  const limits = f32x4.splat(<f32>limit);
  for (let i: usize = 0; i < bytes; i += 32) {
    const low = f32x4.demote_f64x2_zero(v128.load(register + i));
    const four = i64x2.shuffle(low, f32x4.demote_f64x2_zero(v128.load(register + i, 16)), 0, 2);
    v128.store(to + (i >> 1), v128.bitselect(four, invalids, f32x4.le(f32x4.abs(four), limits)));
  }
}

function storeEach<T>(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  for (let i: usize = 0; i < bytes >> 3; i++) {
    const x = load<f64>(register + i * 8);
    store<T>(to + i * sizeof<T>(), <T>(abs(x) <= limit ? x : invalid));
  }
}

export function storeUint8(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  storeEach<u8>(bytes, to, register, invalid, limit);
}

export function storeUint16(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  storeEach<u16>(bytes, to, register, invalid, limit);
}

export function storeInt32(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  storeEach<i32>(bytes, to, register, invalid, limit);
}

export function storeFloat64(bytes: usize, to: usize, register: usize, invalid: f64, limit: f64): void {
  const invalids = f64x2.splat(invalid);
  const limits = f64x2.splat(limit);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(register + i);
    v128.store(to + i, v128.bitselect(x, invalids, f64x2.le(f64x2.abs(x), limits)));
  }
}
