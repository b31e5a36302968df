import type { Block } from "../../engine/kernel.ts";

/** How often each pair of valid values occurs. It stops early once there are more than `most` pairs. */
export default async function pairs(block: Block, most: number): Promise<[a: number, b: number, count: number][]> {
  const [first, second] = (await block.read(0)) as [Float64Array, Float64Array];
  const table = new Map<number, Map<number, [number, number, number]>>();
  const found: [number, number, number][] = [];
  for (let at = 0; at < first.length && found.length <= most; at++) {
    const a = first[at] as number;
    const b = second[at] as number;
    if (Number.isNaN(a + b)) continue;
    let cell = table.get(a)?.get(b);
    if (!cell) {
      cell = [a, b, 0];
      found.push(cell);
      table.set(a, (table.get(a) ?? new Map()).set(b, cell));
    }
    cell[2]++;
  }
  return found;
}
