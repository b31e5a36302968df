/** `x` where the mask is set, NaN elsewhere. All bits set is a NaN. */
export function keepWhere(x: v128, mask: v128): v128 {
  return v128.or(x, v128.not(mask));
}

export function finiteMask(x: v128): v128 {
  return f64x2.lt(f64x2.abs(x), f64x2.splat(Infinity));
}
