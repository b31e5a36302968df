/**
 * Moves the values of `[from, to)` that are below `limit` to the front, and returns where the others start. No branch
 * depends on the values: on random data a processor would guess half of them wrong.
 */
function partition(values: Float64Array, from: number, to: number, limit: number): number {
  let below = from;
  for (let i = from; i < to; i++) {
    const value = values[i] as number;
    values[i] = values[below] as number;
    values[below] = value;
    below += +(value < limit);
  }
  return below;
}

/** The same for the values that equal `least`, where none is below it. */
function gatherLeast(values: Float64Array, from: number, to: number, least: number): number {
  let equal = from;
  for (let i = from; i < to; i++) {
    const value = values[i] as number;
    values[i] = values[equal] as number;
    values[equal] = value;
    equal += +(value === least);
  }
  return equal;
}

function middleOf(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

/** The median of the first `count` values, in linear time. It reorders them, and none may be NaN. */
export function selectMedian(values: Float64Array, count: number): number {
  if (count === 0) return Number.NaN;
  const rank = (count - 1) >> 1;
  let from = 0;
  let to = count;
  let next = Number.POSITIVE_INFINITY;
  for (;;) {
    const quarter = (to - from) >> 2;
    const pivot = middleOf(
      values[from + quarter] as number,
      values[(from + to) >> 1] as number,
      values[to - 1 - quarter] as number,
    );
    const split = partition(values, from, to, pivot);
    if (rank < split) {
      to = split;
      next = pivot;
    } else if (split > from) from = split;
    else {
      from = gatherLeast(values, from, to, pivot);
      if (rank >= from) continue;
      if (count % 2 === 1 || rank + 1 < from) return pivot;
      for (let i = from; i < to; i++) next = Math.min(next, values[i] as number);
      return (pivot + next) / 2;
    }
  }
}
