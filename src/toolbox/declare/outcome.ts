import type { Failure } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";

/** Which file, and which date, a value belongs to. */
export interface Label {
  readonly file: string;
  readonly date?: string;
  /** The valid pixels behind the value. */
  readonly valid?: number;
}

/** The kinds of warning that put a number in doubt, for code to branch on. */
export type Caution =
  | "assumed_scaling"
  | "implausible"
  | "missing_partner"
  | "mixed_units"
  | "mostly_rejected"
  | "no_data"
  | "raw_numbers"
  | "undeclared_fill"
  | "wrong_partner";

/** What a value is, beyond its number. It travels with the value when a later call refers to it. */
export interface Annotation {
  readonly unit?: string;
  readonly quantity?: string;
  /** One for each item of a list. */
  readonly labels?: readonly Label[];
  /** For a value that comes from one file, such as the largest of a series. */
  readonly label?: Label;
}

export interface Success extends Annotation {
  readonly ok: true;
  /** Later calls refer to this result as `$` and the id. */
  readonly id: string;
  readonly value: Json;
  /** The files written, as absolute paths. */
  readonly outputs: readonly string[];
  readonly warnings: readonly string[];
  readonly cautions?: readonly Caution[];
  /** What was recognised or repaired; nothing here is a doubt. */
  readonly notes?: readonly string[];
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
