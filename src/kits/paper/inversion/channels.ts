import { badArgument } from "../../../core/errors.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import type { Dataset } from "../../../toolbox/declare/params.ts";

/** The bands under some keys of `bt_paths`, in that order. Key `19V` is `t19V` in a formula. */
export function channels(
  files: Readonly<Record<string, Dataset>>,
  context: ToolContext,
  needed: readonly string[],
  optional: readonly string[] = [],
): Record<string, BandInput> {
  const byKey = new Map(Object.entries(files).map(([key, file]) => [key.toUpperCase(), file]));
  const missing = needed.filter((key) => !byKey.has(key));
  if (missing.length > 0)
    throw badArgument(`bt_paths lacks ${missing.join(", ")}.`, `Give a file under each of ${needed.join(", ")}.`);
  return Object.fromEntries(
    [...needed, ...optional].flatMap((key) => {
      const file = byKey.get(key);
      return file ? [[`t${key}`, context.band(file)]] : [];
    }),
  );
}

/** A microwave brightness temperature of 0 or less is a fill value. */
export function allPositive(inputs: Readonly<Record<string, BandInput>>): string {
  return Object.keys(inputs)
    .map((name) => `${name} > 0`)
    .join(" and ");
}
