import type { Block } from "../../engine/kernel.ts";
import { type PackedZones, spansOf, zonesNear } from "../../vector/rasterize.ts";

/** The zones are on the whole raster, and the output starts at its pixel `x`, `y`. */
export default async function clip(
  block: Block,
  { zones, x, y }: { zones: PackedZones; x: number; y: number },
): Promise<Float64Array[]> {
  const window = { ...block.window, x: block.window.x + x, y: block.window.y + y };
  const inside = new Uint8Array(window.width * window.height);
  for (const zone of zonesNear(zones, window)) {
    const spans = spansOf(zones, zone, window);
    for (let i = 0; i < spans.length; i += 2) inside.fill(1, spans[i], spans[i + 1]);
  }
  const bands = await block.read(0);
  for (const values of bands) for (let at = 0; at < inside.length; at++) if (!inside[at]) values[at] = Number.NaN;
  return bands;
}
