import { unique } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { Findings } from "../core/findings.ts";
import { listSome, plural } from "../core/text.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { isCoarser, partnerOf } from "../sensors/stamps.ts";
import { badQuery } from "./errors.ts";
import type { Numbers, Value } from "./values.ts";

/** One time of several values, as the position of each one's slice. */
export interface Row {
  readonly time?: Stamp;
  readonly positions: readonly number[];
}

const timesOf = ({ slices }: Value): Stamp[] => slices.flatMap(({ time }) => time ?? []);

function finestOf(axes: readonly Stamp[][]): Stamp[] {
  return axes.reduce((best, axis) => (isCoarser(present(best[0]).precision, present(axis[0]).precision) ? axis : best));
}

/** Finds the time among `times` that is a stamp, or that contains it as a month does a day. */
export function finderIn(times: readonly Stamp[]): (stamp: Stamp) => number | undefined {
  const places = new Map(times.map(({ label }, at) => [label, at]));
  return (stamp) => places.get(stamp.label) ?? partnerOf(stamp, times);
}

/** Times pair by their stamps. A value with one time, or none, repeats. */
export function pairTimes(values: readonly Value[], findings: Findings): Row[] {
  const axes = values.map(timesOf);
  const series = axes.filter(({ length }) => length > 1);
  if (series.length === 0) {
    const singles = axes.filter(({ length }) => length === 1);
    const [time] = singles.length > 0 ? finestOf(singles) : [];
    return [
      {
        time: time && singles.every((axis) => finderIn(axis)(time) === 0) ? time : undefined,
        positions: values.map(() => 0),
      },
    ];
  }
  const finders = axes.map((axis) => (axis.length > 1 ? finderIn(axis) : () => 0));
  const rows = finestOf(series).flatMap((time) => {
    const positions = finders.map((find) => find(time));
    return positions.every((position) => position !== undefined) ? [{ time, positions }] : [];
  });
  if (rows.length === 0) {
    const spans = series.map((axis) => `${axis[0]?.label} to ${axis.at(-1)?.label}`).join(", and ");
    throw new EarthAgentError(
      "no_data",
      `These share no time: they run from ${spans}.`,
      "Reduce each to common periods first, as in .mean(month), or to one value with .mean(time).",
    );
  }
  const unpaired = axes.map((axis, at) => {
    const used = new Set(rows.map(({ positions }) => positions[at]));
    return axis.length > 1 ? axis.filter((_, position) => !used.has(position)) : undefined;
  });
  const left = unique(unpaired.flatMap((axis) => axis?.map(({ label }) => label) ?? [])).sort();
  const text = `Times were paired by their stamps. ${plural(left.length, "time")} had no partner: ${listSome(left)}.`;
  // One side may well have been narrowed on purpose.
  if (unpaired.every((axis) => axis?.length !== 0)) findings.warn(text, { caution: "missing_partner" });
  else if (left.length > 0) findings.note(text);
  return rows;
}

/** The zones that some values share. Those without any repeat along them. */
export function sharedZones(values: readonly Value[]): Numbers["zones"] {
  const [first, ...others] = values.flatMap((value) => (value.axis === "zone" && value.zones) || []);
  if (first && values.some(({ axis }) => axis === "space"))
    throw badQuery("A raster cannot be joined with a number for each zone.", "Reduce both by the same zones(…).");
  if (others.some(({ names }) => JSON.stringify(names) !== JSON.stringify(first?.names)))
    throw badQuery("These are of different zones.", "Reduce both by the same zones(…).");
  return first;
}
