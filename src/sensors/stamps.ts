import { DAY_MS } from "../core/calendar.ts";
import { type IsoDate, instantOf } from "./dates.ts";

/** From the finest to the coarsest. */
export const PRECISIONS = ["time", "day", "month", "season", "year"] as const;
export type Precision = (typeof PRECISIONS)[number];

/** When a value is of: an instant, or a whole day, month, season or year. */
export interface Stamp {
  readonly precision: Precision;
  /** ISO, as short as its period. A season has that of its first month. */
  readonly date: IsoDate;
  /** The date, or for a season such as `summer 2018`. */
  readonly label: string;
  /** In milliseconds since 1970. The end is not included. */
  readonly start: number;
  readonly end: number;
}

export function monthsAfter(instant: number, months: number): number {
  const date = new Date(instant);
  return date.setUTCMonth(date.getUTCMonth() + months);
}

export function timeStamp(date: IsoDate): Stamp {
  const start = instantOf(date);
  const named = { date, label: date, start };
  if (date.length === 4) return { ...named, precision: "year", end: monthsAfter(start, 12) };
  if (date.length === 7) return { ...named, precision: "month", end: monthsAfter(start, 1) };
  if (date.length === 10) return { ...named, precision: "day", end: start + DAY_MS };
  return { ...named, precision: "time", end: start + (date.length === 16 ? 60_000 : 1000) };
}

export function isCoarser(a: Precision, b: Precision): boolean {
  return PRECISIONS.indexOf(a) > PRECISIONS.indexOf(b);
}

/** A winter belongs to the year that holds most of it. */
export function covers(outer: Pick<Stamp, "start" | "end">, inner: Stamp, byMiddle = false): boolean {
  const middle = (inner.start + inner.end) / 2;
  return byMiddle ? outer.start <= middle && middle < outer.end : outer.start <= inner.start && inner.end <= outer.end;
}

/** A day, with its time where it has one. */
export function withClock(date: IsoDate, clock: string | undefined): IsoDate {
  return clock && date.length === 10 ? `${date}T${clock}` : date;
}

/** For stamps in order: the last that starts no later than `instant`, or -1. */
function lastFrom(stamps: readonly Stamp[], instant: number): number {
  let low = 0;
  let high = stamps.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((stamps[middle] as Stamp).start <= instant) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The position, among stamps in order, of the one that is `stamp` or contains it. */
export function partnerOf(stamp: Stamp, stamps: readonly Stamp[]): number | undefined {
  const at = lastFrom(stamps, (stamp.start + stamp.end) / 2);
  const found = stamps[at];
  return found && covers(found, stamp, stamp.precision === "season" && found.precision === "year") ? at : undefined;
}

/** The position of the stamp that is nearest in time, and less than a day away. Ties go to the earlier. */
export function nearestTo(stamp: Stamp, stamps: readonly Stamp[]): number | undefined {
  const before = lastFrom(stamps, stamp.start);
  const gap = (at: number): number => Math.abs((stamps[at]?.start ?? Number.POSITIVE_INFINITY) - stamp.start);
  const at = gap(before) <= gap(before + 1) ? before : before + 1;
  return gap(at) < DAY_MS ? at : undefined;
}
