import { arcOver } from "../../core/ground.ts";
import type { Block } from "../../engine/kernel.ts";
import { Nearest, type Segments } from "../../vector/nearest.ts";
import { forEachPlace, type Placing } from "./places.ts";

/** Metres along the ground to the nearest segment, and 0 where the layer is 1. */
export default async function distance(
  block: Block,
  { placing, segments }: { readonly placing: Placing; readonly segments: Segments },
): Promise<Float64Array[]> {
  const [inside] = (await block.read(0)) as [Float64Array];
  const [nearest, output] = [new Nearest(segments), new Float64Array(inside.length)];
  await forEachPlace(
    placing,
    block.window,
    (at) => inside[at] !== 1,
    (at, x, y, z) => {
      output[at] = arcOver(nearest.distanceFrom(x, y, z));
    },
  );
  return [output];
}
