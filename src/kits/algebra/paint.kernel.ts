import type { Block } from "../../engine/kernel.ts";
import type { Runs } from "../../stats/regions.ts";

/** Draws runs over the layer. The window must span whole rows. */
export default async function paint(block: Block, { rows, starts, ends, values }: Runs): Promise<Float64Array[]> {
  const { y, width, height } = block.window;
  const [pixels] = (await block.read(0)) as [Float64Array];
  for (let row = 0; row < height; row++) {
    for (let run = rows[y + row] as number; run < (rows[y + row + 1] as number); run++)
      pixels.fill(values[run] as number, row * width + (starts[run] as number), row * width + (ends[run] as number));
  }
  return [pixels];
}
