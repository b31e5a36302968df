// AssemblyScript: the searches of phenology, for two series at a time and with no branch on a value.

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}

function dayAt(days: usize, date: i32): v128 {
  return v128.load64_splat(days + date * 8);
}

/**
 * `values` has a row of `columns` (f64) for each date, and `days` a number for each. The peak is sought from `from` up
 * to `to`, and the rest from `first` up to `end`. `found` gets five rows: the peak's date, or -1; the bases before and
 * after it; and on each side, the nearest date that is at or under the threshold.
 */
export function search(
  values: usize,
  days: usize,
  found: usize,
  columns: i32,
  first: i32,
  from: i32,
  to: i32,
  end: i32,
  reach: f64,
  threshold: f64,
): void {
  const row: usize = columns * 8;
  const never = f64x2.splat(Infinity);
  // From the right, so that what the odd column's partner spills into the next row is written over.
  for (let column = (columns - 1) & ~1; column >= 0; column -= 2) {
    const series = values + column * 8;
    let peak = f64x2.splat(-1);
    let peakDay = f64x2.splat(0);
    let height = f64x2.neg(never);
    for (let date = from; date < to; date++) {
      const at = series + date * row;
      const value = v128.load(at);
      const isHigher = v128.and(
        f64x2.gt(value, f64x2.pmax(height, v128.load(at - row))),
        f64x2.ge(value, v128.load(at + row)),
      );
      height = v128.bitselect(value, height, isHigher);
      peak = v128.bitselect(f64x2.splat(date), peak, isHigher);
      peakDay = v128.bitselect(dayAt(days, date), peakDay, isHigher);
    }
    let before = height;
    let after = height;
    for (let date = first; date < end; date++) {
      const away = f64x2.sub(dayAt(days, date), peakDay);
      const value = v128.bitselect(
        v128.load(series + date * row),
        never,
        f64x2.le(f64x2.abs(away), f64x2.splat(reach)),
      );
      const isBefore = f64x2.lt(away, f64x2.splat(0));
      before = f64x2.pmin(before, v128.bitselect(value, never, isBefore));
      after = f64x2.pmin(after, v128.bitselect(never, value, isBefore));
    }
    const rising = f64x2.add(before, f64x2.mul(f64x2.splat(threshold), f64x2.sub(height, before)));
    const falling = f64x2.add(after, f64x2.mul(f64x2.splat(threshold), f64x2.sub(height, after)));
    let start = f64x2.splat(0);
    let stop = never;
    for (let date = first; date < end; date++) {
      const value = v128.load(series + date * row);
      const own = f64x2.splat(date);
      start = v128.bitselect(own, start, v128.and(f64x2.lt(own, peak), f64x2.le(value, rising)));
      stop = f64x2.pmin(stop, v128.bitselect(own, never, v128.and(f64x2.gt(own, peak), f64x2.le(value, falling))));
    }
    const out = found + column * 8;
    v128.store(out, peak);
    v128.store(out + row, before);
    v128.store(out + 2 * row, after);
    v128.store(out + 3 * row, start);
    v128.store(out + 4 * row, stop);
  }
}
