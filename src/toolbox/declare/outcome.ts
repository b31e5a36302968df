import type { Failure } from "../../core/errors.ts";
import type { Remarks } from "../../core/findings.ts";
import type { Json } from "../../core/json.ts";

/** Which file, and which date, a value belongs to. */
export interface Label {
  readonly file: string;
  readonly date?: string;
  /** The valid pixels behind the value. */
  readonly valid?: number;
  /** Their share of the pixels of its image or zone, from 0 to 1. */
  readonly share?: number;
  readonly zone?: Json;
  /** Where the date is only the start of a period, such as `summer 2018`. */
  readonly period?: string;
}

/** What a value is, beyond its number. It travels with the value when a later call refers to it. */
export interface Annotation {
  readonly unit?: string;
  readonly quantity?: string;
  /** One for each item of a list. */
  readonly labels?: readonly Label[];
  /** For a value that comes from one file, such as the largest of a series. */
  readonly label?: Label;
}

/** A number or a series that a query computed on its way. */
export interface Part extends Annotation {
  readonly value: Json;
}

/** A 95% confidence interval, in the unit of its value. */
export interface Interval {
  /** Null where there are too few values. */
  readonly low: number | null;
  readonly high: number | null;
  /** How many dates it rests on: those of one series, or of two periods. */
  readonly dates: readonly number[];
  readonly method: string;
}

/** What comes beside the value of a query. */
export interface QueryFacts {
  /** Exactly what was computed. */
  readonly sentence?: string;
  /** Of a trend. For several, one for each. */
  readonly p_value?: Json;
  /** Of a trend or a difference of means: one for each such number of the value, in order. */
  readonly intervals?: readonly Interval[];
  /** By their names in the query, or else by their text. */
  readonly parts?: Readonly<Record<string, Part>>;
  /** A query for the raster that best stands for what was reduced. */
  readonly map?: string;
}

export interface Success extends Annotation, QueryFacts, Remarks {
  readonly ok: true;
  /** Later calls refer to this result as `$` and the id. */
  readonly id: string;
  readonly value: Json;
  /** The files written, as absolute paths. */
  readonly outputs: readonly string[];
  readonly pixels?: { readonly valid: number; readonly total: number };
}

export interface Failed {
  readonly ok: false;
  readonly id: string;
  readonly error: Failure;
}

export type Outcome = Success | Failed;

/** In input pixels. `total` may grow when a tool needs another pass. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}
