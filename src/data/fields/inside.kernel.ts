import type { Block } from "../../engine/kernel.ts";
import { type PackedZones, spansOf, zonesNear } from "../../vector/rasterize.ts";

/** 1 in the pixels of any zone, and NaN elsewhere. */
export default async function inside({ window }: Block, zones: PackedZones): Promise<Float64Array[]> {
  const plane = new Float64Array(window.width * window.height).fill(Number.NaN);
  for (const zone of zonesNear(zones, window)) {
    const spans = spansOf(zones, zone, window);
    for (let i = 0; i < spans.length; i += 2) plane.fill(1, spans[i], spans[i + 1]);
  }
  return [plane];
}
