// Results as the series of a chart.

import { basename } from "node:path";
import { groupBy } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { nameOfKey } from "./table-column.ts";

export interface Series {
  readonly name: string;
  /** null is a missing value. */
  readonly values: readonly (number | null)[];
  /** Without dates, the values are drawn at 0, 1, 2 and so on. */
  readonly dates?: readonly IsoDate[];
  /** One for each value. */
  readonly intervals?: readonly ({ readonly low: number | null; readonly high: number | null } | undefined)[];
}

/** What a value is of. */
interface Place {
  readonly file?: string;
  readonly date?: string;
  readonly period?: string;
  readonly zone?: Json;
}

/** The date of each value, where every one has its own. */
export function distinctDates(labels: readonly Place[]): IsoDate[] | undefined {
  const dates = labels.flatMap(({ date }) => date ?? []);
  return new Set(dates).size === labels.length ? dates : undefined;
}

/** A name for a series that has none but a reference: the time that it covers. */
export function spanOf(dates: readonly IsoDate[]): string {
  const sorted = dates.toSorted();
  return sorted.length > 1 ? `${sorted[0]} to ${sorted.at(-1)}` : String(sorted[0]);
}

/** What tells the values apart: their zones, or else their times, or else their files. */
export function namesOf(labels: readonly Place[]): string[] {
  if (labels.every(({ zone }) => zone !== undefined) && !(labels.length > 1 && distinctDates(labels)))
    return labels.map(({ zone = null }) => nameOfKey(zone));
  const dates = distinctDates(labels);
  return labels.map(({ file = "", period }, at) => (dates ? (period ?? present(dates[at])) : basename(file)));
}

/** A series for each zone, where the values are of several zones at several dates. */
export function seriesByZone(values: readonly (number | null)[], labels: readonly Place[]): Series[] | undefined {
  const zones = groupBy(labels.keys(), (at) => JSON.stringify(labels[at]?.zone));
  if (labels.some(({ zone, date }) => zone === undefined || !date) || zones.size === labels.length) return undefined;
  return [...zones.values()].map((members) => ({
    name: nameOfKey(labels[present(members[0])]?.zone ?? null),
    values: members.map((at) => values[at] ?? null),
    dates: members.map((at) => present(labels[at]?.date)),
  }));
}
