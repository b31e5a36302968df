import type { Block } from "../../engine/kernel.ts";
import type { Regions } from "../../stats/regions.ts";

export type Painting = Omit<Regions, "sizes">;

/** Draws each region in its value. The window must span whole rows. */
export default async function paint(block: Block, { rows, ends, regions, values }: Painting): Promise<Float64Array[]> {
  const { y, width, height } = block.window;
  const pixels = new Float64Array(width * height);
  for (let row = y, at = 0; row < y + height; row++) {
    for (let run = rows[row] as number, column = 0; column < width; ) {
      pixels[at++] = values[regions[run] as number] as number;
      run += +(++column === ends[run]);
    }
  }
  return [pixels];
}
