import type { Block } from "../../engine/kernel.ts";

export interface Bins {
  readonly lowest: number;
  readonly highest: number;
  readonly count: number;
  /** Whether the highest NDVI itself belongs to the last bin. */
  readonly closed: boolean;
}

export interface Edges {
  readonly coldest: Float64Array;
  readonly hottest: Float64Array;
}

/** The lowest and highest temperature in each NDVI bin. The layer gives NDVI and temperature, both NaN where unusable. */
export default async function tvdiEdges(block: Block, { lowest, highest, count, closed }: Bins): Promise<Edges> {
  const [ndvi, temperature] = (await block.read(0)) as [Float64Array, Float64Array];
  const coldest = new Float64Array(count).fill(Number.POSITIVE_INFINITY);
  const hottest = new Float64Array(count).fill(Number.NEGATIVE_INFINITY);
  const width = (highest - lowest) / count;
  for (let i = 0; i < ndvi.length; i++) {
    const v = ndvi[i] as number;
    if (!(v < highest || (closed && v === highest))) continue;
    let bin = Math.floor((v - lowest) / width);
    // The edges decide, not the quotient, which can round across one.
    if (v < lowest + bin * width) bin--;
    else if (v >= lowest + (bin + 1) * width) bin++;
    bin = Math.min(bin, count - 1);
    coldest[bin] = Math.min(coldest[bin] as number, temperature[i] as number);
    hottest[bin] = Math.max(hottest[bin] as number, temperature[i] as number);
  }
  return { coldest, hottest };
}
