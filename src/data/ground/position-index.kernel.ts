import type { Block } from "../../engine/kernel.ts";

/** A height less the mean of the other pixels within `halo` of it. A gap among them leaves none. */
export default async function positionIndex(block: Block, halo: number): Promise<Float64Array[]> {
  const { width, height } = block.window;
  const [heights] = (await block.read(0)) as [Float64Array];
  const [stride, side] = [width + 2 * halo, 2 * halo + 1];
  const [output, columns] = [new Float64Array(width * height), new Float64Array(stride)];
  for (let row = 0; row < height; row++) {
    columns.fill(0);
    for (let start = row * stride; start < (row + side) * stride; start += stride)
      for (let at = 0; at < stride; at++) columns[at] = (columns[at] as number) + (heights[start + at] as number);
    for (let column = 0; column < width; column++) {
      const own = heights[(row + halo) * stride + column + halo] as number;
      let sum = 0;
      for (let at = column; at < column + side; at++) sum += columns[at] as number;
      output[row * width + column] = own - (sum - own) / (side * side - 1);
    }
  }
  return [output];
}
