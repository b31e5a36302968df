// AssemblyScript: Whittaker's smoother, a five-diagonal system solved for two series at a time.

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}

/**
 * `values` has a row of `columns` (f64) for each date, and is replaced. `links` and `inverses` have as many rows, and
 * `counts` one. The first three have two rows of zeros before them, and `values` two after. `penalty` holds three
 * diagonals (f64) for each date, after two dates of zeros. A series of under three values becomes NaN.
 */
export function smooth(
  values: usize,
  links: usize,
  inverses: usize,
  counts: usize,
  penalty: usize,
  dates: u32,
  columns: u32,
): void {
  const row: usize = columns * 8;
  const one = f64x2.splat(1);
  memory.fill(counts, 0, row);
  for (let date: u32 = 0; date < dates; date++) {
    const own = penalty + date * 24;
    const diagonal = v128.load64_splat(own);
    const near = v128.load64_splat(own + 8);
    const far1 = v128.load64_splat(own - 8);
    const far2 = v128.load64_splat(own - 32);
    for (let column: usize = 0, at = date * row; column < row; column += 16, at += 16) {
      const value = v128.load(values + at);
      const isValid = f64x2.lt(f64x2.abs(value), f64x2.splat(Infinity));
      const weight = v128.and(isValid, one);
      const link = v128.load(links + at - row);
      const l1 = f64x2.mul(link, v128.load(inverses + at - row));
      const l2 = f64x2.mul(far2, v128.load(inverses + at - 2 * row));
      const pivot = f64x2.sub(f64x2.add(weight, diagonal), f64x2.add(f64x2.mul(l1, link), f64x2.mul(l2, far2)));
      const earlier = f64x2.add(
        f64x2.mul(l1, v128.load(values + at - row)),
        f64x2.mul(l2, v128.load(values + at - 2 * row)),
      );
      v128.store(inverses + at, f64x2.div(one, pivot));
      v128.store(links + at, f64x2.sub(near, f64x2.mul(l1, far1)));
      v128.store(values + at, f64x2.sub(v128.and(isValid, value), earlier));
      v128.store(counts + column, f64x2.add(v128.load(counts + column), weight));
    }
  }
  for (let date = dates; date-- > 0; ) {
    const far = v128.load64_splat(penalty + date * 24 + 16);
    for (let column: usize = 0, at = date * row; column < row; column += 16, at += 16) {
      const later = f64x2.add(
        f64x2.mul(v128.load(links + at), v128.load(values + at + row)),
        f64x2.mul(far, v128.load(values + at + 2 * row)),
      );
      const value = f64x2.mul(f64x2.sub(v128.load(values + at), later), v128.load(inverses + at));
      const isEnough = f64x2.ge(v128.load(counts + column), f64x2.splat(3));
      v128.store(values + at, v128.bitselect(value, f64x2.splat(NaN), isEnough));
    }
  }
}
