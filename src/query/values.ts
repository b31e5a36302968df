import { mapInOrder } from "../core/collections.ts";
import type { Json } from "../core/json.ts";
import type { Field } from "../data/fields/field.ts";
import { OPEN_AT_ONCE } from "../data/scenes/scene-index.ts";
import type { Zones } from "../data/zones.ts";
import type { Raster } from "../raster/types.ts";
import type { Measure } from "../sensors/meaning.ts";
import type { Stamp } from "../sensors/stamps.ts";
import type { Interval } from "../stats/intervals.ts";
import type { Sample } from "../stats/trend.ts";
import { badQuery } from "./errors.ts";

/** Something that is computed when it is first asked for, and knows beforehand what it takes. */
export class Lazy<T> {
  private pending: Promise<T> | undefined;
  /** Its value, once it has been computed. */
  known: T | undefined;

  constructor(
    readonly needs: readonly Lazy<unknown>[],
    private readonly compute: () => T | Promise<T>,
    /** The files that it reads itself. */
    readonly rasters: readonly Raster[] = [],
  ) {}

  get(): Promise<T> {
    this.pending ??= Promise.resolve().then(async () => {
      this.known = await this.compute();
      return this.known;
    });
    return this.pending;
  }

  map<U>(change: (value: T) => U | Promise<U>): Lazy<U> {
    return new Lazy([this], async () => change(await this.get()));
  }

  static all<T>(items: readonly Lazy<T>[]): Lazy<T[]> {
    return new Lazy(items, () => mapInOrder(items, OPEN_AT_ONCE, (item) => item.get()));
  }
}

/** One number, and what is known about it. */
export interface Cell {
  readonly value: number;
  /** Its pixels, where it is a statistic of one image. */
  readonly valid?: number;
  readonly total?: number;
  readonly file?: string;
  /** For the result of argmax or argmin: the time or the zone that was found. */
  readonly found?: { readonly time?: Stamp; readonly zone?: Json };
  /** For a trend. */
  readonly p?: number;
  /** For a mean over time: the values that it is of. */
  readonly series?: () => Sample[];
  /** Those values are such means themselves. */
  readonly isOfMeans?: boolean;
  /** It is one measurement less another, or a mean of such. */
  readonly isDifference?: boolean;
  readonly interval?: () => Interval;
}

/** What a value holds at one time. A value without a time axis has one slice, with no time. */
export interface Slice<T> {
  readonly time?: Stamp;
  readonly content: Lazy<T>;
}

export interface Dated<T> extends Slice<T> {
  readonly time: Stamp;
}

/** What a value's numbers are. */
export interface Kind extends Measure {
  /** How many levels have been added up in it: `a + b` has 2, so that `(a + b) / 2` has their unit again. */
  readonly levels?: number;
  /** A number that the query spells out. It takes the unit of whatever it meets. */
  readonly literal?: number;
  /** The query named the unit, so a threshold is surely meant in it. */
  readonly hasStatedUnit?: boolean;
}

interface Common {
  readonly measure: Kind;
  /** Its latitude, which tells the hemisphere of its seasons. */
  readonly latitude?: () => Promise<number | undefined>;
}

/** A value that still has space. */
export interface Rasters extends Common {
  readonly axis: "space";
  readonly slices: readonly Slice<Field>[];
  /** Only what lies in all of these is selected. They are applied where space is reduced or written. */
  readonly areas: readonly Zones[];
  /** For a trend: the same with its p-value, which is worth computing only where the trend is the result. */
  readonly withP?: Lazy<Field[]>;
}

/** A value that has no space: for each time, one number, or one for each zone. */
export interface Numbers extends Common {
  readonly axis: "zone" | "none";
  readonly slices: readonly Slice<Cell[]>[];
  readonly zones?: { readonly file: string; readonly field?: string; readonly names: readonly Json[] };
}

export type Value = Rasters | Numbers;

export function constant(value: number, measure: Kind = { literal: value }): Numbers {
  return { axis: "none", measure, slices: [{ content: new Lazy([], () => [{ value }]) }] };
}

/** The same value with other slices, of the kind that it has. */
export function withSlices<V extends Value>(value: V, pick: <T>(slices: readonly Slice<T>[]) => Slice<T>[]): V {
  return { ...value, withP: undefined, slices: pick<unknown>(value.slices) };
}

export function datedSlices<T>(slices: readonly Slice<T>[], step: string): Dated<T>[] {
  if (slices.every(({ time }) => time)) return slices as Dated<T>[];
  throw badQuery(
    `${step} needs dates, and this has none.`,
    'Apply it before time is reduced, or give dates: files("…", dates="dates.txt").',
  );
}

export function describeAxes({ axis, slices }: Value): string {
  const axes = [...(axis === "none" ? [] : [axis]), ...(slices[0]?.time ? ["time"] : [])];
  return axes.length > 0 ? `It has ${axes.join(" and ")}.` : "It is already one number.";
}
