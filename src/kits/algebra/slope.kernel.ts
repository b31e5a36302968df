import { type Ground, measureAt } from "../../core/ground.ts";
import type { Block } from "../../engine/kernel.ts";

export default async function slope(block: Block, ground: Ground): Promise<Float64Array[]> {
  const { x, y, width, height } = block.window;
  const [heights] = (await block.read(0)) as [Float64Array];
  const [stride, output] = [width + 2, new Float64Array(width * height)];
  const side = (middle: number, step: number): number =>
    (heights[middle - step] as number) + 2 * (heights[middle] as number) + (heights[middle + step] as number);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const at = (row + 1) * stride + column + 1;
      const perColumn = (side(at + 1, stride) - side(at - 1, stride)) / 8;
      const perRow = (side(at + stride, 1) - side(at - stride, 1)) / 8;
      // On the ground, rows and columns need not be equally spaced or at right angles.
      const across = measureAt(ground, "across", x + column, y + row);
      const down = measureAt(ground, "down", x + column, y + row);
      const skew = measureAt(ground, "skew", x + column, y + row);
      const squared =
        (down * perColumn ** 2 - 2 * skew * perColumn * perRow + across * perRow ** 2) / (across * down - skew ** 2);
      output[row * width + column] = Number.isNaN(heights[at])
        ? Number.NaN
        : (Math.atan(Math.sqrt(squared)) * 180) / Math.PI;
    }
  }
  return [output];
}
