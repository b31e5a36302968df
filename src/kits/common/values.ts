import { EarthAgentError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";

export function valuesOf(series: readonly (number | null)[]): number[] {
  return series.filter((value) => value !== null);
}

export function requireValues(param: string, found: number, needed: number): void {
  if (found >= needed) return;
  throw new EarthAgentError(
    "no_data",
    `${param} holds ${plural(found, "value")}.`,
    `Give at least ${needed}; null counts as missing.`,
  );
}
