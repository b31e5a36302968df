import { median } from "./trend.ts";

/** Fills `costs[start]` with the cost of each segment that stops before `end`. It is called for every end in turn. */
type CostsEndingAt = (end: number, costs: Float64Array) => void;
type CostModel = (signal: readonly number[]) => CostsEndingAt;

const SHORTEST = 2;
/** Totals this close are a tie, which goes to the earlier break rather than to rounding. */
const TIE = 1e-12;

function ofSquares(cost: (squares: number, length: number) => number): CostModel {
  return (signal) => (end, costs) => {
    let [mean, squares] = [0, 0];
    for (let start = end - 1; start >= 0; start--) {
      const gap = (signal[start] as number) - mean;
      mean += gap / (end - start);
      squares += gap * ((signal[start] as number) - mean);
      costs[start] = cost(squares, end - start);
    }
  };
}

/** A new value adds its distance from the interval between the two middle values. */
const absolute: CostModel = (signal) => {
  const sorted = new Float64Array(signal.length);
  return (end, costs) => {
    for (let count = 0, cost = 0; count < end; count++) {
      const value = signal[end - 1 - count] as number;
      if (count > 0)
        cost += Math.max(0, (sorted[(count - 1) >> 1] as number) - value, value - (sorted[count >> 1] as number));
      let [low, high] = [0, count];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((sorted[middle] as number) < value) low = middle + 1;
        else high = middle;
      }
      sorted.copyWithin(low + 1, low, count)[low] = value;
      costs[end - 1 - count] = cost;
    }
  };
};

const radialBasis: CostModel = (signal) => {
  const squared = (i: number, j: number): number => ((signal[i] as number) - (signal[j] as number)) ** 2;
  const pairs = new Float64Array((signal.length * (signal.length - 1)) / 2);
  for (let j = 1, at = 0; j < signal.length; j++) for (let i = 0; i < j; i++) pairs[at++] = squared(i, j);
  const bandwidth = median(pairs) || 1;
  const kernelSums = new Float64Array(signal.length);
  return (end, costs) => {
    for (let start = end - 1, withNewest = 0; start >= 0; start--) {
      if (start < end - 1) withNewest += Math.exp(-Math.min(100, Math.max(0.01, squared(start, end - 1) / bandwidth)));
      kernelSums[start] = (kernelSums[start] as number) + 2 * withNewest + 1;
      costs[start] = end - start - (kernelSums[start] as number) / (end - start);
    }
  };
};

const MODELS = {
  l2: ofSquares((squares) => squares),
  l1: absolute,
  normal: ofSquares((squares, length) => length * Math.log(squares / length + 1e-6)),
  rbf: radialBasis,
};

/** The ends of the segments with the least total of cost and penalty, found exactly. Breaks are multiples of `jump`. */
export function segmentEnds(
  signal: readonly number[],
  model: keyof typeof MODELS,
  penalty: number,
  jump: number,
): number[] {
  const n = signal.length;
  const [fill, costs] = [MODELS[model](signal), new Float64Array(n)];
  const [least, previous] = [new Float64Array(n + 1).fill(Number.POSITIVE_INFINITY, 1), new Int32Array(n + 1)];
  for (let end = 1; end <= n; end++) {
    fill(end, costs);
    for (let start = 0; start <= end - SHORTEST; start += jump) {
      const total = (least[start] as number) + (costs[start] as number) + penalty;
      if (total + TIE * Math.abs(total) < (least[end] as number)) [least[end], previous[end]] = [total, start];
    }
  }
  const ends: number[] = [];
  for (let end = n; end > 0; end = previous[end] as number) ends.unshift(end);
  return ends;
}
