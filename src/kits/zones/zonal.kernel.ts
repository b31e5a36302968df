import type { Block } from "../../engine/kernel.ts";
import type { Summary } from "../../stats/summary.ts";
import { type PackedZones, spansOf, zonesNear } from "../../vector/rasterize.ts";

/** For each zone with pixels in the window, a summary of every result of every layer. */
export type ZoneSummaries = [zone: number, summaries: Summary[]][];

function firstValid(values: Float64Array, spans: readonly number[]): number {
  for (let i = 0; i < spans.length; i += 2) {
    for (let at = spans[i] as number; at < (spans[i + 1] as number); at++)
      if (Number.isFinite(values[at])) return values[at] as number;
  }
  return 0;
}

function summarize(values: Float64Array, spans: readonly number[]): Summary {
  // Sums are taken about one of the values, so that the variance stays accurate far from zero.
  const origin = firstValid(values, spans);
  let total = 0;
  let count = 0;
  let sum = 0;
  let squares = 0;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < spans.length; i += 2) {
    const end = spans[i + 1] as number;
    total += end - (spans[i] as number);
    for (let at = spans[i] as number; at < end; at++) {
      const value = values[at] as number;
      if (!Number.isFinite(value)) continue;
      const gap = value - origin;
      count++;
      sum += gap;
      squares += gap * gap;
      if (value < min) min = value;
      if (value > max) max = value;
    }
  }
  const m2 = count > 0 ? Math.max(0, squares - (sum * sum) / count) : 0;
  return { total, count, sum: sum + origin * count, min, max, m2, m3: Number.NaN, m4: Number.NaN };
}

export default async function zonal(block: Block, zones: PackedZones): Promise<ZoneSummaries> {
  const covered = zonesNear(zones, block.window)
    .map((zone) => ({ zone, spans: spansOf(zones, zone, block.window), summaries: [] as Summary[] }))
    .filter(({ spans }) => spans.length > 0);
  for (let layer = 0; layer < block.layers && covered.length > 0; layer++) {
    for (const values of await block.read(layer))
      for (const { spans, summaries } of covered) summaries.push(summarize(values, spans));
  }
  return covered.map(({ zone, summaries }) => [zone, summaries]);
}
