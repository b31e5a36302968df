import type { Block } from "../../engine/kernel.ts";
import { forEachPlace, type Placing } from "./places.ts";

/** The places in space of a mask's pixels that have a neighbour outside it. No other can be the nearest. */
export default async function maskEdge(block: Block, placing: Placing): Promise<Float64Array> {
  const { width } = block.window;
  const [mask] = (await block.read(0)) as [Float64Array];
  const stride = width + 2;
  const three = (at: number): number => (mask[at - 1] as number) + (mask[at] as number) + (mask[at + 1] as number);
  const isEdge = (pixel: number): boolean => {
    const at = pixel + stride + 1 + 2 * Math.floor(pixel / width);
    return mask[at] === 1 && three(at - stride) + three(at) + three(at + stride) !== 9;
  };
  const places: number[] = [];
  await forEachPlace(placing, block.window, isEdge, (_, x, y, z) => {
    if (!Number.isNaN(x)) places.push(x, y, z);
  });
  return Float64Array.from(places);
}
