import type { Block } from "../../engine/kernel.ts";
import type { PackedZones } from "../../vector/rasterize.ts";
import { spansOf, zonesNear } from "../../vector/rasterize.ts";

/** One plane for each date of a stack's layers, in turn. */
export async function* planesOf(block: Block): AsyncGenerator<Float64Array> {
  for (let layer = 0; layer < block.layers; layer++) yield* await block.read(layer);
}

export async function allPlanes(block: Block): Promise<Float64Array[]> {
  const planes: Float64Array[] = [];
  for await (const plane of planesOf(block)) planes.push(plane);
  return planes;
}

/** The zones that have pixels in the window, as pairs of start and end. Without zones, all of it is zone 0. */
export function partsOf({ window }: Block, zones: PackedZones | undefined): { zone: number; spans: number[] }[] {
  if (!zones) return [{ zone: 0, spans: [0, window.width * window.height] }];
  return zonesNear(zones, window)
    .map((zone) => ({ zone, spans: spansOf(zones, zone, window) }))
    .filter(({ spans }) => spans.length > 0);
}
