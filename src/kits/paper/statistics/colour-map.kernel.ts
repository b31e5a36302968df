import type { Block } from "../../../engine/kernel.ts";

export interface Palette {
  /** Red, green and blue of each entry. */
  readonly colours: Uint8Array;
  /** 3 for RGB, 4 with alpha. */
  readonly bands: number;
}

/** The colour of each entry that the layer gives. Invalid pixels are 0 in every band. */
export default async function colourise(block: Block, { colours, bands }: Palette): Promise<Float64Array[]> {
  const [entries] = (await block.read(0)) as [Float64Array];
  return Array.from({ length: bands }, (_, band) => {
    const plane = new Float64Array(entries.length);
    for (let i = 0; i < plane.length; i++) {
      const entry = entries[i] as number;
      if (!Number.isNaN(entry)) plane[i] = band === 3 ? 255 : (colours[3 * entry + band] as number);
    }
    return plane;
  });
}
