import type { Block } from "../../engine/kernel.ts";

export default async function histogram(
  block: Block,
  { min, max, bins }: { min: number; max: number; bins: number },
): Promise<Uint32Array> {
  const [values] = (await block.read(0)) as [Float64Array];
  const counts = new Uint32Array(bins);
  for (let at = 0; at < values.length; at++) {
    const bin = Math.min(bins - 1, Math.floor((((values[at] as number) - min) * bins) / (max - min)));
    if (bin >= 0) counts[bin] = (counts[bin] as number) + 1;
  }
  return counts;
}
