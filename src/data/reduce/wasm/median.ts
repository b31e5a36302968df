// Quickselect on float32, four values at a time. A list ends with a vector of NaN, which no comparison counts.

/** For each mask of four lanes, the byte order that moves those lanes to the front. */
const PACKING = memory.data(16 * 16, 16);

export function preparePacking(): void {
  for (let mask: u32 = 0; mask < 16; mask++) {
    let at = PACKING + mask * 16;
    for (let lanes = mask; lanes !== 0; lanes &= lanes - 1, at += 4)
      store<u32>(at, 0x03020100 + ctz(lanes) * 0x04040404);
  }
}

export function total(lanes: v128): i32 {
  const pairs = i32x4.add(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return i32x4.extract_lane(i32x4.add(pairs, i32x4.shuffle(pairs, pairs, 1, 0, 3, 2)), 0);
}

function pack(to: usize, values: v128, kept: v128): usize {
  const mask = i32x4.bitmask(kept);
  v128.store(to, v128.swizzle(values, v128.load(mask * 16, PACKING)));
  return to + popcnt(mask) * 4;
}

function keepBelow(values: usize, end: usize, limit: v128): void {
  let to = values;
  for (let at = values; at < end; at += 16) to = pack(to, v128.load(at), f32x4.lt(v128.load(at), limit));
}

function keepAbove(values: usize, end: usize, limit: v128): void {
  let to = values;
  for (let at = values; at < end; at += 16) to = pack(to, v128.load(at), f32x4.gt(v128.load(at), limit));
}

/** The least value above `limit` once all are multiplied by `sign`, multiplied back. */
function neighbour(values: usize, end: usize, limit: f32, sign: f32): f32 {
  let least = f32x4.splat(Infinity);
  for (let at = values; at < end; at += 16) {
    const four = f32x4.mul(v128.load(at), f32x4.splat(sign));
    least = f32x4.pmin(least, v128.or(four, f32x4.le(four, f32x4.splat(limit * sign))));
  }
  least = f32x4.pmin(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
  return sign * f32x4.extract_lane(f32x4.pmin(least, i32x4.shuffle(least, least, 1, 0, 3, 2)), 0);
}

function middleOf(a: v128, b: v128, c: v128): v128 {
  return f32x4.pmax(f32x4.pmin(a, b), f32x4.pmin(f32x4.pmax(a, b), c));
}

/** One of the values, in every lane: where there are many, the middle of the middles of nine. */
function pivotOf(values: usize, count: u32): v128 {
  const quarter = count & ~3;
  if (count < 32)
    return middleOf(
      v128.load32_splat(values),
      v128.load32_splat(values + 2 * quarter),
      v128.load32_splat(values + count * 4 - 4),
    );
  const middles = middleOf(
    v128.load(values + quarter),
    v128.load(values + 2 * quarter),
    v128.load(values + 3 * quarter),
  );
  return middleOf(
    i32x4.shuffle(middles, middles, 0, 0, 0, 0),
    i32x4.shuffle(middles, middles, 1, 1, 1, 1),
    i32x4.shuffle(middles, middles, 3, 3, 3, 3),
  );
}

/** The median of at least one value. It destroys them, none may be NaN, and it needs 32 bytes of room after them. */
export function median(values: usize, length: u32): f64 {
  let count = length;
  let low = (length - 1) >> 1;
  let high = length >> 1;
  while (true) {
    const end = values + count * 4;
    v128.store(end, f32x4.splat(NaN));
    const pivot = pivotOf(values, count);
    let under = i32x4.splat(0);
    let upTo = under;
    for (let at = values; at < end; at += 16) {
      under = i32x4.sub(under, f32x4.lt(v128.load(at), pivot));
      upTo = i32x4.sub(upTo, f32x4.le(v128.load(at), pivot));
    }
    const below = <u32>total(under);
    const notAbove = <u32>total(upTo);
    if (high < below) {
      keepBelow(values, end, pivot);
      count = below;
    } else if (low >= notAbove) {
      keepAbove(values, end, pivot);
      count -= notAbove;
      low -= notAbove;
      high -= notAbove;
    } else {
      const own = f32x4.extract_lane(pivot, 0);
      const other =
        low < below ? neighbour(values, end, own, -1) : high < notAbove ? own : neighbour(values, end, own, 1);
      return (<f64>own + <f64>other) / 2;
    }
  }
}
