import type { Block } from "../engine/kernel.ts";

/** One plane for each date of a stack's layers, in turn. */
export async function* planesOf(block: Block): AsyncGenerator<Float64Array> {
  for (let layer = 0; layer < block.layers; layer++) yield* await block.read(layer);
}

export async function allPlanes(block: Block): Promise<Float64Array[]> {
  const planes: Float64Array[] = [];
  for await (const plane of planesOf(block)) planes.push(plane);
  return planes;
}
