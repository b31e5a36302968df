import type { Reduction } from "../../stats/statistics.ts";
import type { Summary } from "../../stats/summary.ts";
import { EMPTY_SUMMARY } from "../../stats/summary.ts";
import type { Field } from "../fields/field.ts";

/** One statistic of one field. */
export interface SpaceRequest extends Reduction {
  readonly field: Field;
  /** Pixels count equally, even in a statistic that weighs them by their ground area. */
  readonly unweighted?: boolean;
}

/** A number, and how many of its zone's pixels were valid. */
export interface Measured {
  readonly value: number;
  readonly valid: number;
  readonly total: number;
}

/** The pixels that some numbers rest on, in all. */
export function pixelsBehind(measured: readonly Pick<Measured, "valid" | "total">[]): Summary {
  const sum = (key: "valid" | "total"): number => measured.reduce((all, each) => all + each[key], 0);
  return { ...EMPTY_SUMMARY, count: sum("valid"), total: sum("total") };
}
