import type { Block } from "../engine/kernel.ts";

/** A bin holds its lower edge, and the last holds its upper edge too. NaN is in none. */
export function countInBins(values: ArrayLike<number>, edges: readonly number[]): Float64Array {
  const counts = new Float64Array(edges.length - 1);
  const [low, high, last] = [edges[0] as number, edges.at(-1) as number, counts.length - 1];
  const perUnit = counts.length / (high - low);
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number;
    if (!(value >= low && value <= high)) continue;
    let bin = Math.min(last, ((value - low) * perUnit) | 0);
    // Rounding can put a value that lies on an edge one bin out.
    if (value < (edges[bin] as number)) bin--;
    else if (bin < last && value >= (edges[bin + 1] as number)) bin++;
    counts[bin] = (counts[bin] as number) + 1;
  }
  return counts;
}

export default async function countWindow(block: Block, edges: readonly number[]): Promise<Float64Array> {
  return countInBins((await block.borrow(0))[0] ?? [], edges);
}
