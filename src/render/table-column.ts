import { unique } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { type Json, type JsonObject, quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { capitalised, type Labelled, nameOfMeasure } from "./figure.ts";

/** One numeric field of a table's rows. */
export interface Column extends Labelled {
  /** Such as "Surface temperature, mean". */
  readonly label: string;
  /** What each row is of: its zone, or else its first other field. */
  readonly keys: readonly Json[];
  readonly values: readonly (number | null)[];
}

/** The fields that a table's own unit applies to. A count of pixels is not in kelvin. */
const LEVELS = /^(mean|median|min|max|value)$/;
const AMOUNTS = /^(std|sum)$/;

export function nameOfKey(key: Json): string {
  return typeof key === "string" ? key : key === null ? "(no name)" : quote(key);
}

export function columnOf(rows: readonly JsonObject[], field: string, table: Labelled): Column {
  const fields = unique(rows.flatMap(Object.keys));
  const numeric = fields.filter((name) => rows.every((row) => typeof (row[name] ?? 0) === "number"));
  if (!numeric.includes(field)) {
    const fix = numeric.length > 0 ? `Give field as one of: ${listSome(numeric, 12)}.` : "Give a table of numbers.";
    throw badArgument(`The table has no field of numbers named ${quote(field)}.`, fix);
  }
  const key = fields.includes("zone") ? "zone" : fields.find((name) => name !== field);
  const isMeasured = LEVELS.test(field) || AMOUNTS.test(field);
  const name = isMeasured ? nameOfMeasure(table) : undefined;
  return {
    label: name ? `${name}, ${field}` : capitalised(field),
    unit: isMeasured ? table.unit : undefined,
    quantity: LEVELS.test(field) ? table.quantity : undefined,
    keys: rows.map((row, index) => (key === undefined ? index + 1 : (row[key] ?? null))),
    values: rows.map((row) => (row[field] ?? null) as number | null),
  };
}
