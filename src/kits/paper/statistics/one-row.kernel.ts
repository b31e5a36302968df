import type { Block } from "../../../engine/kernel.ts";

/** The sum and count of the valid values in one row of the raster, over all of the layer's results. */
export default async function oneRow(block: Block, row: number): Promise<{ sum: number; count: number }> {
  const { y, width, height } = block.window;
  const totals = { sum: 0, count: 0 };
  if (row < y || row >= y + height) return totals;
  for (const plane of await block.read(0)) {
    for (const value of plane.subarray((row - y) * width, (row - y + 1) * width)) {
      if (Number.isNaN(value)) continue;
      totals.sum += value;
      totals.count++;
    }
  }
  return totals;
}
