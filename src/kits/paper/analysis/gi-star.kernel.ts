import type { Block } from "../../../engine/kernel.ts";

export interface Neighbourhood {
  readonly neighbours: readonly { readonly down: number; readonly across: number; readonly weight: number }[];
  readonly halo: number;
  /** Of the whole image. */
  readonly mean: number;
  readonly deviation: number;
  readonly count: number;
  /** What an invalid or outside pixel counts as; NaN leaves it out. */
  readonly absent: number;
}

/** Equal weights over the whole image have no variance, but rounding can leave a trace of one. */
const NO_VARIANCE = 1e-12;

function addTimes(line: Float64Array, values: Float64Array, from: number, weight: number): void {
  for (let i = 0; i < line.length; i++) (line[i] as number) += weight * (values[from + i] as number);
}

export default async function giStar(
  block: Block,
  { neighbours, halo, mean, deviation, count, absent }: Neighbourhood,
): Promise<Float64Array[]> {
  const { width, height } = block.window;
  const [values] = (await block.borrow(0)) as [Float64Array];
  for (let i = 0; i < values.length; i++) values[i] = (Number.isNaN(values[i]) ? absent : (values[i] as number)) - mean;
  const stride = width + 2 * halo;
  const offsets = Int32Array.from(neighbours, ({ down, across }) => down * stride + across);
  const weights = Float64Array.from(neighbours, ({ weight }) => weight);
  const scores = new Float64Array(width * height);
  const spreadOf = (sum: number, squares: number): number => {
    const variance = count * squares - sum * sum;
    return variance > NO_VARIANCE * count * squares ? deviation * Math.sqrt(variance / (count - 1)) : Number.NaN;
  };
  const amongValid = (centre: number): number => {
    let excess = 0;
    let sum = 0;
    let squares = 0;
    for (let k = 0; k < offsets.length; k++) {
      const value = values[centre + (offsets[k] as number)] as number;
      if (Number.isNaN(value)) continue;
      const weight = weights[k] as number;
      excess += weight * value;
      sum += weight;
      squares += weight * weight;
    }
    return excess / spreadOf(sum, squares);
  };
  const spread = spreadOf(
    weights.reduce((sum, weight) => sum + weight, 0),
    weights.reduce((sum, weight) => sum + weight * weight, 0),
  );
  for (let row = 0; row < height; row++) {
    const [first, line] = [(row + halo) * stride + halo, scores.subarray(row * width, (row + 1) * width)];
    for (let k = 0; k < offsets.length; k++)
      addTimes(line, values, first + (offsets[k] as number), weights[k] as number);
    for (let column = 0; column < width; column++) {
      const excess = line[column] as number;
      if (Number.isNaN(values[first + column])) line[column] = Number.NaN;
      else line[column] = Number.isNaN(excess) ? amongValid(first + column) : excess / spread;
    }
  }
  return [scores];
}
