import type { Findings } from "../core/findings.ts";
import { yearsAt } from "../sensors/dates.ts";
import type { Interval } from "../stats/intervals.ts";
import { differenceInterval, pairedInterval, rescaled } from "../stats/intervals.ts";
import type { Sample } from "../stats/trend.ts";
import type { Cell, Numbers, Slice } from "./values.ts";

// How sure a number is. What that takes travels with it, and is worked out only for a result.

type Certainty = Pick<Cell, "series" | "isOfMeans" | "isDifference" | "interval">;

/** More intervals than this are a table that nobody reads them in. */
const MOST_INTERVALS = 2000;

/** The valid values of some cells, each with its time in years. */
export function samplesOf(cells: readonly Cell[], slices: readonly Slice<unknown>[]): Sample[] {
  return cells.flatMap(({ value }, at): Sample[] => {
    const time = slices[at]?.time;
    return time && Number.isFinite(value) ? [[yearsAt(time.start), value]] : [];
  });
}

export function certaintyOfMean(cells: readonly Cell[], slices: readonly Slice<unknown>[]): Certainty {
  if (!slices[0]?.time) return {};
  const series = (): Sample[] => samplesOf(cells, slices);
  const isDifference = cells.every((cell) => cell.isDifference);
  const isOfMeans = cells.some((cell) => cell.series);
  return { series, isOfMeans, isDifference, interval: isDifference ? () => pairedInterval(series()) : undefined };
}

/** That of `cell × factor + offset`. */
export function rescaledCertainty(
  { series, isOfMeans, isDifference, interval }: Cell,
  factor: number,
  offset = 0,
): Certainty {
  return {
    isOfMeans,
    isDifference,
    series: series && (() => series().map(([x, y]) => [x, y * factor + offset])),
    interval: interval && (() => rescaled(interval(), factor, offset)),
  };
}

/** That of an operator's result. `literals` are the operands that the query spells out. */
export function certaintyOf(
  name: string,
  [a, b]: readonly Cell[],
  [first, second]: readonly (number | undefined)[],
): Certainty {
  if (!a) return {};
  if (name === "negate") return rescaledCertainty(a, -1);
  if (!b || !/^[-+*/]$/.test(name)) return {};
  const sign = name === "-" ? -1 : 1;
  if (second !== undefined)
    return /[*/]/.test(name)
      ? rescaledCertainty(a, name === "*" ? second : 1 / second)
      : rescaledCertainty(a, 1, sign * second);
  if (first !== undefined && name !== "/")
    return name === "*" ? rescaledCertainty(b, first) : rescaledCertainty(b, sign, first);
  if (name !== "-") return {};
  // A year's dates and a record's years scatter for different reasons.
  const [ofA, ofB] = a.isOfMeans === b.isOfMeans ? [a.series, b.series] : [];
  return { isDifference: true, interval: ofA && ofB && (() => differenceInterval(ofA(), ofB())) };
}

/** One for each number of a result that has been computed, if they all have one. */
export function intervalsOf({ slices }: Numbers, findings: Findings): Interval[] | undefined {
  const cells = slices.flatMap(({ content }) => content.known ?? []);
  if (cells.length === 0 || !cells.every(({ interval }) => interval)) return undefined;
  if (cells.length <= MOST_INTERVALS) return cells.flatMap(({ interval }) => interval?.() ?? []);
  findings.note(`Intervals are given for up to ${MOST_INTERVALS} numbers. Select fewer zones or dates to get them.`);
  return undefined;
}
