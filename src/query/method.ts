import type { Call, Signature } from "./call.ts";
import { badQuery } from "./errors.ts";
import type { Scope } from "./sources.ts";
import { isCondition } from "./units.ts";
import type { Rasters, Value } from "./values.ts";
import { describeAxes } from "./values.ts";

/** A step of the language, which follows a value after a dot. */
export interface Method extends Signature {
  /** In words, given those of its subject and its arguments. */
  say(subject: string, args: readonly string[]): string;
  /** For a step that chooses among files: what it says about the names in its subject. */
  narrow?(scope: Scope, call: Call): Scope;
  apply(value: Value, call: Call): Value | Promise<Value>;
}

export function requireSpace(value: Value, step: string): Rasters {
  if (value.axis === "space") return value;
  throw badQuery(
    `${step} needs space, and this has none.`,
    `${describeAxes(value)} Put the step before space is reduced.`,
  );
}

export function requireCondition({ measure }: Value, step: string): void {
  if (!isCondition(measure)) throw badQuery(`${step} takes a condition.`, "Compare first, as in (ndvi > 0.5).");
}
