import erfcinv from "@stdlib/math-base-special-erfcinv";
import gammainc from "@stdlib/math-base-special-gammainc";
import { type Analysis, eachSeries } from "./analysis.ts";
import { FEWEST_YEARS } from "./needs.ts";

/** Months by their positions. The end is not included. */
export type Months = readonly [from: number, to: number];

export interface Drought {
  readonly index: keyof typeof FEWEST_YEARS;
  /** The series has a value for every one of so many months. */
  readonly length: number;
  readonly months: number;
  readonly baseline: Months;
  readonly wanted: Months;
}

const LARGEST_SPI = 3.09;

/** How a sum is scored against the usual ones, unless they are too few or all alike. */
type Scale = (usual: readonly number[]) => ((sum: number) => number) | undefined;

/** A gamma distribution by Thom's estimate, beside the share of dry periods. */
const standardised: Scale = (usual) => {
  const wet = usual.filter((sum) => sum > 0);
  if (wet.length < 4 || wet.every((sum) => sum === wet[0])) return undefined;
  const mean = wet.reduce((a, b) => a + b) / wet.length;
  const spread = Math.log(mean) - wet.reduce((total, sum) => total + Math.log(sum), 0) / wet.length;
  if (!(spread > 0)) return undefined;
  const shape = (1 + Math.sqrt(1 + (4 * spread) / 3)) / (4 * spread);
  const dry = 1 - wet.length / usual.length;
  return (sum) => {
    const chance = dry + (1 - dry) * (sum > 0 ? gammainc((sum * shape) / mean, shape) : 0);
    return Math.min(LARGEST_SPI, Math.max(-LARGEST_SPI, -Math.SQRT2 * erfcinv(2 * Math.min(1, chance))));
  };
};

const condition: Scale = (usual) => {
  const [least, most] = [Math.min(...usual), Math.max(...usual)];
  return most > least ? (sum) => Math.min(100, Math.max(0, (100 * (sum - least)) / (most - least))) : undefined;
};

/** The index of each wanted month, and then the series' lowest value. */
export function drought({ index, length, months, baseline, wanted: [from, to] }: Drought): Analysis {
  const sums = new Float64Array(length);
  return eachSeries(length, to - from + 1, (series, results) => {
    let lowest = Number.POSITIVE_INFINITY;
    for (let month = 0; month < length; month++) {
      let sum = 0;
      for (let back = 0; back < months; back++) sum += series[month - back] ?? Number.NaN;
      sums[month] = sum;
      if ((series[month] as number) < lowest) lowest = series[month] as number;
    }
    results[to - from] = lowest;
    for (let first = from; first < Math.min(to, from + 12); first++) {
      const usual: number[] = [];
      for (let month = first % 12; month < baseline[1]; month += 12)
        if (month >= baseline[0] && Number.isFinite(sums[month])) usual.push(sums[month] as number);
      const score =
        usual.length < FEWEST_YEARS[index] ? undefined : (index === "SPI" ? standardised : condition)(usual);
      for (let month = first; score && month < to; month += 12)
        if (Number.isFinite(sums[month])) results[month - from] = score(sums[month] as number);
    }
  });
}
