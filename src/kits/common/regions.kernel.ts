import type { Block } from "../../engine/kernel.ts";
import { findRegions, type Regions } from "../../stats/regions.ts";

/** The window must span whole rows. */
export default async function regions(block: Block, { diagonal }: { readonly diagonal: boolean }): Promise<Regions> {
  const [pixels] = (await block.borrow(0)) as [Float64Array];
  return findRegions(pixels, block.window.width, diagonal);
}
