import { isRecord, type Json } from "../core/json.ts";
import type { Success } from "../toolbox/declare/outcome.ts";
import type { HowRead } from "./reading.ts";

/** A query's outcome, with the label of an extreme set beside its number. */
export function resultOf({ value, unit, labels }: Success): Pick<HowRead, "value" | "unit" | "label"> {
  if (isRecord(value) && "label" in value) return { value: value.value as Json, unit, label: value.label as Json };
  const isList = Array.isArray(value) && !value.some(isRecord);
  const label = isList ? labels?.map(({ zone, period, date }) => zone ?? period ?? date ?? null) : undefined;
  return { value, unit, label };
}
