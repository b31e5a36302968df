import type { Block } from "../engine/kernel.ts";
import type { Summary } from "../stats/summary.ts";
import { type PackedZones, spansOf, zonesNear } from "../vector/rasterize.ts";

/** For each zone with pixels in the window, a summary of every result of every layer. */
export type ZoneSummaries = [zone: number, summaries: Summary[]][];

export default async function zonal(block: Block, zones: PackedZones): Promise<ZoneSummaries> {
  const covered = zonesNear(zones, block.window)
    .map((zone) => ({ zone, spans: spansOf(zones, zone, block.window), summaries: [] as Summary[] }))
    .filter(({ spans }) => spans.length > 0);
  const parts = covered.map(({ spans }) => spans);
  for (let layer = 0; layer < block.layers && covered.length > 0; layer++) {
    const found = await block.summarize(layer, parts);
    for (const [index, { summaries }] of covered.entries()) summaries.push(...(found[index] as Summary[]));
  }
  return covered.map(({ zone, summaries }) => [zone, summaries]);
}
