import erfc from "@stdlib/math-base-special-erfc";
import { instantiateWasm, reserveMemory } from "../../core/assets.ts";
import { lazy } from "../../core/collections.ts";
import type { Block } from "../../engine/kernel.ts";
import { allPlanes } from "./planes.ts";

/** Planes that count as one observation, their mean. */
export interface Moment {
  readonly year: number;
  readonly planes: readonly number[];
}

export interface TrendPlan {
  /** Values are compared only within a season, whose moments are in order. The plain test has one season. */
  readonly seasons: readonly (readonly Moment[])[];
  readonly fewestValues: number;
}

function meanPlane(planes: readonly Float64Array[]): Float64Array {
  const first = planes[0] as Float64Array;
  if (planes.length === 1) return first;
  return first.map((_, pixel) => {
    let sum = 0;
    let count = 0;
    for (const plane of planes) {
      const value = plane[pixel] as number;
      if (Number.isNaN(value)) continue;
      sum += value;
      count++;
    }
    return sum / count;
  });
}

/** The exports of `wasm/pairs.ts`. */
interface Pairs {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  trends(
    plan: number,
    times: number,
    perYear: number,
    dates: number,
    values: number,
    pixels: number,
    fewest: number,
    work: number,
    results: number,
  ): void;
}

const pairs = lazy(() => instantiateWasm<Pairs>("pairs"));

/** Any date is a whole number of these from any other, and so exact in float32. */
const QUARTER_DAYS_A_YEAR = 1461;
/** Pixels handed over at once. Not a power of two, at which the dates of a pixel would share a line of the cache. */
const RUN = 200;

/** Sen's slope and the two-sided Mann-Kendall p-value of each pixel. */
export default async function pixelTrend(block: Block, { seasons, fewestValues }: TrendPlan): Promise<Float64Array[]> {
  const read = await allPlanes(block);
  const moments = seasons.flat();
  const series = moments.map(({ planes }) => meanPlane(planes.map((index) => read[index] as Float64Array)));
  const { memory, heapBase, trends } = pairs();
  const dates = moments.length;
  const results = heapBase();
  const values = results + 24 * RUN;
  const times = values + 8 * RUN * dates;
  const plan = times + 4 * dates;
  const work = plan + 4 * (seasons.length + 1);
  reserveMemory(
    memory,
    seasons.reduce((sum, { length }) => sum + 2 * length ** 2, work + 12 * dates + 128),
  );
  new Uint32Array(memory.buffer, plan).set([...seasons.map(({ length }) => length), 0]);
  new Float32Array(memory.buffer, times).set(
    moments.map(({ year }) => Math.round((year - 2000) * QUARTER_DAYS_A_YEAR)),
  );
  const [given, found] = [new Float64Array(memory.buffer, values), new Float64Array(memory.buffer, results)];
  const slope = new Float64Array(block.window.width * block.window.height);
  const p = slope.slice();
  // Few values of the statistic are possible, and erfc takes as long as all the pairs.
  const known = new Map<number, number>();
  for (let start = 0; start < slope.length; start += RUN) {
    const pixels = Math.min(RUN, slope.length - start);
    for (const [date, plane] of series.entries()) given.set(plane.subarray(start, start + pixels), date * pixels);
    trends(plan, times, QUARTER_DAYS_A_YEAR, dates, values, pixels, fewestValues, work, results);
    for (let i = 0; i < pixels; i++) {
      const score = Math.abs(found[3 * i + 1] as number);
      const z = score === 0 ? 0 : (score - 1) / Math.sqrt((found[3 * i + 2] as number) / 9);
      let chance = known.get(z);
      if (chance === undefined) {
        chance = erfc(z);
        known.set(z, chance);
      }
      slope[start + i] = found[3 * i] as number;
      p[start + i] = Number.isNaN(found[3 * i]) ? Number.NaN : chance;
    }
  }
  return [slope, p];
}
