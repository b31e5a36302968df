import type { Block } from "../../engine/kernel.ts";

/** Takes the valid values around a pixel, which it may reorder, and the pixel's own. */
type Filter = (around: Float64Array, own: number, looks: number) => number;

function sum(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] as number;
  return total;
}

function variance(values: Float64Array): number {
  const mean = sum(values) / values.length;
  let total = 0;
  for (let i = 0; i < values.length; i++) total += ((values[i] as number) - mean) ** 2;
  return total / values.length;
}

const FILTERS = {
  sum,
  mean: (around) => sum(around) / around.length,
  std: (around) => Math.sqrt(variance(around)),
  min: (around) => around.reduce((a, b) => Math.min(a, b)),
  max: (around) => around.reduce((a, b) => Math.max(a, b)),
  median(around) {
    around.sort();
    return ((around[(around.length - 1) >> 1] as number) + (around[around.length >> 1] as number)) / 2;
  },
  majority(around, own) {
    around.sort();
    let [winner, most] = [own, 0];
    for (let start = 0, end = 0; start < around.length; start = end) {
      while (around[end] === around[start]) end++;
      if (end - start > most || (end - start === most && around[start] === own))
        [winner, most] = [around[start] as number, end - start];
    }
    return winner;
  },
  lee(around, own, looks) {
    const [mean, spread] = [sum(around) / around.length, variance(around)];
    return mean + (spread > 0 ? Math.max(0, 1 - (mean * mean) / looks / spread) : 0) * (own - mean);
  },
} satisfies Record<string, Filter>;

export interface Focal {
  readonly method: keyof typeof FILTERS;
  readonly halo: number;
  readonly looks?: number;
  /** The values are powers, and the result is wanted in decibels. */
  readonly toDecibels?: boolean;
}

export default async function focal(
  block: Block,
  { method, halo, looks = 1, toDecibels }: Focal,
): Promise<Float64Array[]> {
  const { width, height } = block.window;
  const [values] = (await block.read(0)) as [Float64Array];
  const [stride, side, filter]: [number, number, Filter] = [width + 2 * halo, 2 * halo + 1, FILTERS[method]];
  const [around, output] = [new Float64Array(side * side), new Float64Array(width * height).fill(Number.NaN)];
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const own = values[(row + halo) * stride + column + halo] as number;
      if (Number.isNaN(own)) continue;
      let count = 0;
      for (let down = 0; down < side; down++) {
        for (let at = (row + down) * stride + column, end = at + side; at < end; at++)
          if (!Number.isNaN(values[at])) around[count++] = values[at] as number;
      }
      const result = filter(count === around.length ? around : around.subarray(0, count), own, looks);
      output[row * width + column] = toDecibels ? 10 * Math.log10(result) : result;
    }
  }
  return [output];
}
