import { type Ground, measureAt } from "../../core/ground.ts";
import type { Block } from "../../engine/kernel.ts";
import { type PackedZones, spansOf, zonesNear } from "../../vector/rasterize.ts";

export interface Tally {
  pixels: number;
  /** In m². */
  area: number;
}

export interface AreaSetting {
  readonly ground: Ground;
  /** Without them, the whole raster is zone 0. */
  readonly zones?: PackedZones;
  /** A zone is given up once it has more classes than this. */
  readonly most: number;
}

/** The pixels of each value in each zone; invalid ones are under NaN. */
export default async function areas(
  block: Block,
  { ground, zones, most }: AreaSetting,
): Promise<[number, Map<number, Tally>][]> {
  const { x, y, width, height } = block.window;
  const covered = zones
    ? zonesNear(zones, block.window).map((zone) => ({ zone, spans: spansOf(zones, zone, block.window) }))
    : [{ zone: 0, spans: Array.from({ length: 2 * height }, (_, index) => Math.ceil(index / 2) * width) }];
  if (covered.length === 0) return [];
  const [values] = (await block.read(0)) as [Float64Array];
  return covered.map(({ zone, spans }) => {
    const tallies = new Map<number, Tally>();
    for (let i = 0; i < spans.length && tallies.size <= most + 1; i += 2) {
      const row = Math.floor((spans[i] as number) / width);
      for (let start = spans[i] as number, end = start + 1; start < (spans[i + 1] as number); start = end++) {
        const value = values[start] as number;
        // Over so short a run, the area of its middle pixel stands for all.
        const limit = Math.min(spans[i + 1] as number, start + 64);
        while (end < limit && Object.is(values[end], value)) end++;
        const tally = tallies.get(value) ?? { pixels: 0, area: 0 };
        if (tally.pixels === 0) tallies.set(value, tally);
        tally.pixels += end - start;
        tally.area += (end - start) * measureAt(ground, "area", x + (start + end - 1) / 2 - row * width, y + row);
      }
    }
    return [zone, tallies];
  });
}
