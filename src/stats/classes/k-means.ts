import { range } from "../../core/collections.ts";
import { Random } from "../random.ts";
import type { Examples, Labeller } from "./examples.ts";

export interface Clusters {
  readonly centres: readonly (readonly number[])[];
  readonly squares: number;
}

const MOST_ITERATIONS = 300;

function squaredGap(a: Float64Array, first: number, b: Float64Array, second: number, bands: number): number {
  let sum = 0;
  for (let band = 0; band < bands; band++) {
    const gap = (a[first * bands + band] as number) - (b[second * bands + band] as number);
    sum += gap * gap;
  }
  return sum;
}

/** k-means++ (Arthur and Vassilvitskii, 2007). There are fewer than `k` where the points are too few. */
function seedCentres(points: Float64Array, bands: number, k: number, random: Random): Float64Array {
  const gaps = new Float64Array(points.length / bands).fill(Number.POSITIVE_INFINITY);
  const chosen = [random.integer(0, gaps.length - 1)];
  while (chosen.length < k) {
    let total = 0;
    for (let point = 0, last = chosen.at(-1) as number; point < gaps.length; point++) {
      gaps[point] = Math.min(gaps[point] as number, squaredGap(points, point, points, last, bands));
      total += gaps[point] as number;
    }
    if (total === 0) break;
    let [point, rest] = [0, random.uniform(0, total)];
    for (; point < gaps.length - 1 && rest >= (gaps[point] as number); point++) rest -= gaps[point] as number;
    chosen.push(point);
  }
  return Float64Array.from(chosen.flatMap((point) => [...points.subarray(point * bands, (point + 1) * bands)]));
}

/** Lloyd's iterations. A point is looked at again only once the centres have moved enough to matter (Hamerly, 2010). */
export function kMeans({ count, bands, values }: Examples, wanted: number, seed: number): Clusters {
  const points = values.map((_, at) => values[(at % bands) * count + Math.floor(at / bands)] as number);
  let centres = seedCentres(points, bands, wanted, new Random(seed));
  const k = centres.length / bands;
  const [labels, margins] = [new Int32Array(count).fill(-1), new Float64Array(count)];
  const [sums, sizes] = [new Float64Array(k * bands), new Int32Array(k)];
  const join = (point: number, label: number, sign: number): void => {
    sizes[label] = (sizes[label] as number) + sign;
    for (let band = 0, at = label * bands; band < bands; band++, at++)
      sums[at] = (sums[at] as number) + sign * (points[point * bands + band] as number);
  };
  const relabel = (point: number): boolean => {
    let [nearest, least, second] = [0, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let label = 0; label < k; label++) {
      const gap = squaredGap(points, point, centres, label, bands);
      second = Math.min(second, Math.max(least, gap));
      if (gap < least) nearest = label;
      least = Math.min(least, gap);
    }
    margins[point] = Math.sqrt(second) - Math.sqrt(least);
    const before = labels[point] as number;
    if (nearest === before) return false;
    if (before >= 0) join(point, before, -1);
    join(point, nearest, 1);
    labels[point] = nearest;
    return true;
  };
  let shifts = new Float64Array(k);
  for (let iteration = 0, hasMoved = true; hasMoved && iteration < MOST_ITERATIONS; iteration++) {
    const farthest = Math.max(...shifts);
    hasMoved = false;
    for (let point = 0; point < count; point++) {
      if (iteration > 0)
        margins[point] = (margins[point] as number) - farthest - (shifts[labels[point] as number] as number);
      if ((margins[point] as number) <= 0 && relabel(point)) hasMoved = true;
    }
    const before = centres;
    centres = before.map((old, at) => {
      const size = sizes[Math.floor(at / bands)] as number;
      return size > 0 ? (sums[at] as number) / size : old;
    });
    shifts = shifts.map((_, label) => Math.sqrt(squaredGap(before, label, centres, label, bands)));
  }
  return {
    centres: range(k).map((label) => [...centres.subarray(label * bands, (label + 1) * bands)]),
    squares: labels.reduce((sum, label, point) => sum + squaredGap(points, point, centres, label, bands), 0),
  };
}

export function nearestLabeller(centres: Clusters["centres"]): Labeller {
  const flat = Float64Array.from(centres.flat());
  const point = new Float64Array(flat.length / centres.length);
  return (planes, pixels, labels) => {
    for (const pixel of pixels) {
      for (let band = 0; band < point.length; band++) point[band] = (planes[band] as Float64Array)[pixel] as number;
      for (let label = 0, least = Number.POSITIVE_INFINITY; label < centres.length; label++) {
        const gap = squaredGap(point, 0, flat, label, point.length);
        if (gap < least) labels[pixel] = label;
        least = Math.min(least, gap);
      }
    }
  };
}
