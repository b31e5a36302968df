// How a result is put into the text of an answer.

import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Remarks } from "../core/findings.ts";
import { asList, isRecord, type Json } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";
import type { Referenced, Results } from "../toolbox/call/references.ts";
import { describeInterval } from "../toolbox/declare/interval.ts";
import type { Label, QueryFacts } from "../toolbox/declare/outcome.ts";

type Found = Referenced & Partial<Remarks> & QueryFacts;

export function unanswerable(problem: string, fix = ""): EarthAgentError {
  return new EarthAgentError("no_answer", problem, fix);
}

export function formatQuantity(value: number, unit = "1"): string {
  if (unit === "%") return `${value.toFixed(value !== 0 && Math.abs(value) < 1 ? 3 : 1)}%`;
  const size = Math.abs(value);
  const isTemperature = /^(K|°C)/.test(unit) && size >= 1;
  const digits =
    size >= 10 || isTemperature
      ? value.toFixed(2)
      : size >= 0.1 || size === 0
        ? value.toFixed(3)
        : value.toPrecision(3);
  return `${digits}${unit.startsWith("1") ? "" : " "}${unit.replace(/^1/, "").replace("/", " per ")}`;
}

/** How one number is written. */
type Spelling = (value: number) => string;

const inUnit =
  (unit?: string): Spelling =>
  (value) =>
    formatQuantity(value, unit);
const whole: Spelling = (value) => (Number.isInteger(value) ? String(value) : formatQuantity(value));

/** A found extreme comes with where it was found. */
function spell(value: Json, spelling: Spelling): string {
  if (value === null)
    throw unanswerable("No valid pixel is left to compute from.", "The images may be empty, or wholly under cloud.");
  if (isRecord(value) && Object.keys(value).join() === "label,value")
    return `${spell(value.value ?? null, spelling)} (${value.label})`;
  return typeof value === "number" ? spelling(value) : typeof value === "string" ? value : JSON.stringify(value);
}

function nameOf({ zone, period, date, file = "" }: Partial<Label> = {}): string {
  return String(zone ?? period ?? date ?? basename(file));
}

function intervalAt({ intervals, unit }: Found, index: number): string {
  const interval = intervals?.[index];
  return interval ? ` (${describeInterval(interval, inUnit(unit))})` : "";
}

/** What follows the item of a list. */
type Suffix = (index: number) => string;

function series({ value, label, labels = label && [label] }: Found, spelling: Spelling, after?: Suffix): string {
  const spelled = (item: Json, index: number): string =>
    item === null ? "no valid pixels" : spell(item, spelling) + (after?.(index) ?? "");
  return asList(value)
    .map((item, index) => `  ${nameOf(labels?.[index])}  ${spelled(item, index)}`)
    .join("\n");
}

/** `spelling` is that of the column `value`. */
function table({ value }: Found, option: string, spelling = whole): string {
  if (Array.isArray(value) && value.some(Array.isArray))
    throw unanswerable(
      `The input holds ${plural(value.length, "file")}, and the answer has room for one.`,
      "Run one scene at a time.",
    );
  const rows = asList(value).filter((row) => isRecord(row));
  const columns = option ? option.split(",") : Object.keys(rows[0] ?? spell(null, whole));
  const cell = (name: string, item: Json = null): string =>
    item === null ? "-" : spell(item, name === "value" ? spelling : whole);
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(name, row[name])))];
  const widths = columns.map((_, at) => lines.reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0));
  return lines
    .map((line) => `  ${line.map((text, at) => text.padEnd(widths[at] ?? 0)).join("  ")}`.trimEnd())
    .join("\n");
}

/** By the shape that the value has on this data, which may have more dates or zones than the words were written for. */
function anyShape(found: Found, spelling = inUnit(found.unit), after?: Suffix): string {
  const { value, labels } = found;
  if (!Array.isArray(value) || value.length === 1)
    return spell(asList(value)[0] ?? null, spelling) + (after?.(0) ?? "");
  const isRow = (item: Json): boolean => isRecord(item) && Object.keys(item).join() !== "label,value";
  if (value.length > 1 && value.every(isRow)) return `\n${table(found, "", spelling)}`;
  return labels?.length === value.length ? `\n${series(found, spelling, after)}` : JSON.stringify(value);
}

/** The dates that a result has a value for. */
function datesOf({ value, label, labels = label ? [label] : [] }: Found): (string | undefined)[] {
  return labels.filter(({ valid }, index) => asList(value)[index] !== null && valid !== 0).map(({ date }) => date);
}

function spanOf(dates: readonly (string | undefined)[]): string {
  if (dates.length === 1) return dates[0] ?? "one undated image";
  return `${plural(dates.length, "date")}, ${dates[0]} to ${dates.at(-1)}`;
}

/** `{{$id|format:option}}` */
export const FORMATS: Record<string, (found: Found, option: string, results: Results) => string> = {
  /** The option is the unit, where the tools could not know it. */
  value: (found, option) => anyShape(found, inUnit(option || found.unit)),
  /** Of a share from 0 to 1. */
  percent: (found) => anyShape(found, (share) => formatQuantity(100 * share, "%")),
  count: (found) => anyShape(found, whole),
  /** The value with its intervals, the numbers that a query named, and its sentence. */
  result: (found) => {
    const named = Object.entries(found.parts ?? {})
      .filter(([name, { value }]) => /^\w+$/.test(name) && value !== null && !Array.isArray(value))
      .map(([name, part]) => `\n  ${name} = ${anyShape(part)}`);
    const value = anyShape(found, inUnit(found.unit), (index) => intervalAt(found, index));
    return [value, ...named, found.sentence ? `\n  ${found.sentence}` : ""].join("");
  },
  /** A difference without its sign. */
  size: ({ value, unit }) => spell(typeof value === "number" ? Math.abs(value) : value, inUnit(unit)),
  /** What the values are, such as "brightness temperature". The option stands in where that is unknown. */
  quantity: ({ quantity }, option) => (isQuantity(quantity) ? QUANTITIES[quantity].label : option || "value"),
  /** What the step assumed or did unasked, a line each. */
  notes: ({ notes = [] }) => notes.map((note) => `\nNote: ${note}`).join(""),
  sentence: ({ sentence = "" }) => sentence,
  interval: (found) => intervalAt(found, 0),
  series: (found, option) => series(found, inUnit(option || found.unit)),
  dates: (found) => spanOf(datesOf(found)),
  /** In brackets: the dates of a result, or else of the first series that it came from. */
  basis: (found) => {
    const dates = [found, ...Object.values(found.parts ?? {})]
      .map((each) => unique(datesOf(each).filter(Boolean)))
      .find(({ length }) => length > 0);
    return dates ? ` (${spanOf(dates)})` : "";
  },
  /** Rows of fields. The option lists the columns. */
  table: (found, option) => table(found, option),
  versus: ({ value }, other, results) => {
    const gap = Number(value) - Number(results.lookUp(other)?.value);
    return gap > 0 ? "higher than" : gap < 0 ? "lower than" : "apart from";
  },
};
