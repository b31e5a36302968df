import type { Block } from "../../engine/kernel.ts";
import { type PackedZones, spansOf, zonesNear } from "../../vector/rasterize.ts";

/** Each zone's value in its pixels, and NaN elsewhere. Later zones win. */
export default async function burn(
  { window }: Block,
  { zones, values }: { readonly zones: PackedZones; readonly values?: Float64Array },
): Promise<Float64Array[]> {
  const plane = new Float64Array(window.width * window.height).fill(Number.NaN);
  for (const zone of zonesNear(zones, window)) {
    const spans = spansOf(zones, zone, window);
    for (let i = 0; i < spans.length; i += 2) plane.fill(values?.[zone] ?? 1, spans[i], spans[i + 1]);
  }
  return [plane];
}
