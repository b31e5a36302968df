import type { Block } from "../../engine/kernel.ts";
import type { Totals } from "../../stats/summary.ts";
import type { PackedZones } from "../../vector/rasterize.ts";
import { partsOf } from "./planes.ts";

export interface Summing {
  /** Without them, the whole grid is zone 0. */
  readonly zones?: PackedZones;
  /** Each layer's last result is the weight of the others. */
  readonly weighs: boolean;
  /** Zones and weights always give the variance, and never more. */
  readonly moments: boolean;
}

/** For each zone with pixels in the window, the totals of every result of every layer. */
export default async function zonal(block: Block, { zones, weighs, moments }: Summing): Promise<[number, Totals[]][]> {
  const parts = partsOf(block, zones);
  const found = parts.map(({ zone }): [number, Totals[]] => [zone, []]);
  for (let layer = 0; layer < block.layers && parts.length > 0; layer++) {
    const totals =
      zones || weighs
        ? await block.summarizeParts(
            layer,
            parts.map(({ spans }) => spans),
            weighs,
          )
        : [(await block.summarize(layer, moments)).map((plain) => ({ plain, weighted: plain }))];
    for (const [index, [, all]] of found.entries()) all.push(...(totals[index] as Totals[]));
  }
  return found;
}
