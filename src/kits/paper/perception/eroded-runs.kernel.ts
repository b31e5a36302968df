import type { Block } from "../../../engine/kernel.ts";

/**
 * For each row, the columns at which a mask turns on and off after a 3 x 3 erosion. It needs whole rows and a halo
 * of 1. The layer is 0 for background; the NaN outside the image counts as foreground.
 */
export default async function erodedRuns(block: Block, _: undefined): Promise<Int32Array[]> {
  const { width, height } = block.window;
  const [mask] = (await block.read(0)) as [Float64Array];
  const stride = width + 2;
  return Array.from({ length: height }, (_unused, row) => {
    const edges: number[] = [];
    for (let column = 0, solid = 0; column < stride; column++) {
      const top = row * stride + column;
      solid = mask[top] !== 0 && mask[top + stride] !== 0 && mask[top + 2 * stride] !== 0 ? solid + 1 : 0;
      if (solid >= 3 !== (edges.length % 2 === 1)) edges.push(column - 2);
    }
    if (edges.length % 2 === 1) edges.push(width);
    return Int32Array.from(edges);
  });
}
