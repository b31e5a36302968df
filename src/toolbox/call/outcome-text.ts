import { mapValues } from "../../core/collections.ts";
import { isRecord, type Json } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { describeInterval } from "../declare/interval.ts";
import type { Label, Outcome, Success } from "../declare/outcome.ts";

/** Gives a file the short name that a later call can use. */
export type Shorten = (path: string) => string;

const LIST_SHOWN_WHOLE = 30;
const PATHS_SHOWN_WHOLE = 4;
const LONGEST_VALUE = 2000;
const DIGITS = 7;

export function compact(value: Json, shorten: Shorten): unknown {
  if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS));
  if (typeof value === "string") return shorten(value);
  if (Array.isArray(value)) return abridge(value, LIST_SHOWN_WHOLE, (item) => compact(item, shorten));
  return isRecord(value) ? mapValues(value, (item) => compact(item, shorten)) : value;
}

function abridge<T, U>(items: readonly T[], most: number, show: (item: T, index: number) => U): (U | string)[] {
  if (items.length <= most) return items.map(show);
  const head = Math.min(5, most - 2);
  const last = items.length - 1;
  return [...items.slice(0, head).map(show), `… ${last - head} more …`, show(items[last] as T, last)];
}

function describeValue({ value, labels }: Success, shorten: Shorten): string {
  const json = (item: Json): string => JSON.stringify(compact(item, shorten));
  if (!Array.isArray(value) || !labels || labels.length === 0) return json(value);
  const dates = labels.map(({ date }) => date);
  if (value.every((item, index) => item === labels[index]?.file)) {
    const span = dates.length > 1 && !dates.includes(undefined) ? `, ${dates[0]} to ${dates.at(-1)}` : "";
    return `${plural(value.length, "file")}${span}: ${abridge(value, PATHS_SHOWN_WHOLE, json).join(", ")}`;
  }
  // Rows name their own dates and zones.
  if (value.every((item) => isRecord(item) && "date" in item)) return json(value);
  const byDate = !dates.includes(undefined) && new Set(dates).size === dates.length;
  const name = (label?: Label): string =>
    label?.zone !== undefined
      ? String(label.zone)
      : ((byDate ? (label?.period ?? label?.date) : shorten(label?.file ?? "")) ?? "");
  return `[${abridge(value, LIST_SHOWN_WHOLE, (item, index) => `${name(labels[index])}: ${json(item)}`).join(", ")}]`;
}

/** The first line of an outcome's text: its value, unit, label and share of valid pixels. Long lists are cut. */
export function headline(outcome: Success, shorten: Shorten, text = describeValue(outcome, shorten)): string {
  const { unit, label, pixels, value } = outcome;
  const facts = [
    Array.isArray(value) &&
      value.length > LIST_SHOWN_WHOLE &&
      typeof value[0] !== "string" &&
      plural(value.length, "item"),
    unit && unit !== "1" && `in ${unit}`,
    label && typeof value !== "string" && (label.date ?? (!outcome.sentence && shorten(label.file))),
    outcome.p_value !== undefined && `p = ${JSON.stringify(compact(outcome.p_value, shorten))}`,
    outcome.intervals && abridge(outcome.intervals, LIST_SHOWN_WHOLE, (each) => describeInterval(each)).join("; "),
    pixels && `${Number(((100 * pixels.valid) / pixels.total).toFixed(1))}% of ${plural(pixels.total, "pixel")} valid`,
  ].filter(Boolean);
  return `${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}`;
}

/** An outcome as a model reads it. Whatever is cut from the text is still whole behind the id. */
export function outcomeText(outcome: Outcome, shorten: Shorten): string {
  if (!outcome.ok) return `Error (${outcome.error.code}): ${outcome.error.message}`;
  return [
    `$${outcome.id} = ${headline(outcome, shorten)}`,
    ...outcome.warnings.map((warning) => `Warning: ${warning}`),
    ...[outcome.sentence ?? [], outcome.notes ?? []].flat().map((note) => `Note: ${note}`),
  ].join("\n");
}
