import type { Block } from "../../engine/kernel.ts";
import type { Runs } from "../../stats/regions.ts";

/** The window must span whole rows. */
export default async function runs(block: Block): Promise<Runs> {
  const { width, height } = block.window;
  const [pixels] = (await block.read(0)) as [Float64Array];
  const [rows, starts, ends, values]: [number[], number[], number[], number[]] = [[0], [], [], []];
  for (let row = 0; row < height; row++) {
    for (let start = 0, end = 1; start < width; start = end++) {
      const value = pixels[row * width + start] as number;
      if (Number.isNaN(value)) continue;
      while (end < width && pixels[row * width + end] === value) end++;
      starts.push(start);
      ends.push(end);
      values.push(value);
    }
    rows.push(starts.length);
  }
  return {
    rows: new Int32Array(rows),
    starts: new Int32Array(starts),
    ends: new Int32Array(ends),
    values: new Float64Array(values),
  };
}
