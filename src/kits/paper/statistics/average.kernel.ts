import type { Block } from "../../../engine/kernel.ts";

export interface Averaging {
  /** Otherwise one NaN spoils its pixel. */
  readonly skipsInvalid: boolean;
  /** For each band, the range to stretch to 0..255. */
  readonly ranges?: readonly { readonly min: number; readonly max: number }[];
}

/** The mean over the layers for each band. It holds one layer at a time, so memory does not grow with their number. */
export default async function average(block: Block, { skipsInvalid, ranges }: Averaging): Promise<Float64Array[]> {
  const totals: { sums: Float64Array; counts: Uint32Array }[] = [];
  for (let layer = 0; layer < block.layers; layer++) {
    for (const [band, values] of (await block.read(layer)).entries()) {
      totals[band] ??= { sums: new Float64Array(values.length), counts: new Uint32Array(values.length) };
      const { sums, counts } = totals[band];
      for (let i = 0; i < values.length; i++) {
        const value = values[i] as number;
        if (skipsInvalid && Number.isNaN(value)) continue;
        sums[i] = (sums[i] as number) + value;
        counts[i] = (counts[i] as number) + 1;
      }
    }
  }
  return totals.map(({ sums, counts }, band) => {
    for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] as number) / (counts[i] as number);
    const range = ranges?.[band];
    return range ? sums.map((mean) => Math.floor(((mean - range.min) / (range.max - range.min || 1)) * 255)) : sums;
  });
}
