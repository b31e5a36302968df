import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Caution, Remarks } from "../core/findings.ts";
import { asList, isRecord, type Json } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";
import type { Referenced, Results } from "../toolbox/call/references.ts";
import type { Outcome, Success } from "../toolbox/declare/outcome.ts";
import type { Ending } from "./events.ts";
import type { Plan } from "./recipe.ts";
import type { Run } from "./run.ts";

/** With no model to weigh a doubt, a number under one of these is not given at all. */
const DISQUALIFYING: readonly Caution[] = [
  "assumed_scaling",
  "implausible",
  "mixed_units",
  "raw_numbers",
  "undeclared_fill",
  "wrong_partner",
];

/** A number under one of these holds, but not without its warning. */
const QUALIFYING: readonly Caution[] = [
  "missing_partner",
  "no_data",
  "assumed_sensor",
  "atmosphere",
  "cloud",
  "uneven_dates",
  "unequal_pixels",
];

const PLACEHOLDER = /\{\{(\$[^}|]+)(?:\|(\w+)(?::([^}]*))?)?\}\}/g;

export function unanswerable(problem: string, fix = ""): EarthAgentError {
  return new EarthAgentError("no_answer", problem, fix);
}

/** Throws where a step failed, or put its numbers in doubt. */
export function requireSound(tool: string, outcome: Outcome): Success {
  if (!outcome.ok) throw unanswerable(`${tool} failed: ${outcome.error.message}`);
  if (!outcome.cautions?.some((caution) => DISQUALIFYING.includes(caution))) return outcome;
  throw unanswerable(`The data would give a doubtful number. ${outcome.warnings.join(" ")}`);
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

function spell(value: Json, unit: string | undefined): string {
  if (value === null)
    throw unanswerable("No valid pixel is left to compute from.", "The images may be empty, or wholly under cloud.");
  return typeof value === "number"
    ? formatQuantity(value, unit)
    : typeof value === "string"
      ? value
      : JSON.stringify(value);
}

/** `{{$id|format:option}}` */
const FORMATS: Record<string, (found: Referenced & Partial<Remarks>, option: string, results: Results) => string> = {
  /** The option is the unit, where the tools could not know it. */
  value: ({ value, unit }, option) =>
    spell(Array.isArray(value) && value.length === 1 ? (value[0] as Json) : value, option || unit),
  /** A difference without its sign. */
  size: ({ value, unit }) => spell(typeof value === "number" ? Math.abs(value) : value, unit),
  /** What the values are, such as "brightness temperature". The option stands in where that is unknown. */
  quantity: ({ quantity }, option) => (isQuantity(quantity) ? QUANTITIES[quantity].label : option || "value"),
  /** What the step assumed or did unasked, a line each. */
  notes: ({ notes = [] }) => notes.map((note) => `\nNote: ${note}`).join(""),
  series: ({ value, labels, unit }, option) =>
    asList(value)
      .map(
        (item, index) =>
          `  ${labels?.[index]?.date ?? basename(labels?.[index]?.file ?? "")}  ${item === null ? "no valid pixels" : spell(item, option || unit)}`,
      )
      .join("\n"),
  /** The dates that a per-file result has a value for. */
  dates: ({ value, label, labels = label ? [label] : [] }) => {
    const dates = labels
      .filter(({ valid }, index) => asList(value)[index] !== null && valid !== 0)
      .map(({ date }) => date);
    if (dates.length === 1) return dates[0] ?? "one undated image";
    return `${plural(dates.length, "date")}, ${dates[0]} to ${dates.at(-1)}`;
  },
  /** Rows of fields. The option lists the columns. */
  table: ({ value }, option) => {
    if (Array.isArray(value) && value.some(Array.isArray))
      throw unanswerable(
        `The input holds ${plural(value.length, "file")}, and the answer has room for one.`,
        "Run one scene at a time.",
      );
    const rows = asList(value).filter((row) => isRecord(row));
    const columns = option ? option.split(",") : Object.keys(rows[0] ?? spell(null, undefined));
    const cell = (item: Json = null): string =>
      item === null ? "-" : Number.isInteger(item) ? String(item) : spell(item, undefined);
    const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
    const widths = columns.map((_, at) => lines.reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0));
    return lines
      .map((line) => `  ${line.map((text, at) => text.padEnd(widths[at] ?? 0)).join("  ")}`.trimEnd())
      .join("\n");
  },
  versus: ({ value }, other, results) => {
    const gap = Number(value) - Number(results.lookUp(other)?.value);
    return gap > 0 ? "higher than" : gap < 0 ? "lower than" : "apart from";
  },
};

/** The answer's text with the results filled in, then the warnings that qualify them. */
export function renderAnswer(template: string, results: Results, outcomes: readonly Success[]): string {
  const text = template.replace(PLACEHOLDER, (whole, reference: string, format = "value", option = "") => {
    const found = results.lookUp(reference);
    return (found && FORMATS[format]?.(found, option, results)) ?? whole;
  });
  const gaps = outcomes.filter(({ cautions }) => cautions?.some((caution) => QUALIFYING.includes(caution)));
  return [text, ...unique(gaps.flatMap(({ warnings }) => warnings)).map((warning) => `Warning: ${warning}`)].join("\n");
}

/** Turns a refusal into an ending; any other error is a failure. */
export async function unlessRefused(work: () => Promise<string>): Promise<Ending> {
  try {
    return { reason: "answered", answer: await work() };
  } catch (error) {
    if (!(error instanceof EarthAgentError && error.code === "no_answer")) throw error;
    return { reason: "unanswerable", answer: null, error: { code: error.code, message: error.message } };
  }
}

export async function followPlan(run: Run, plan: Plan): Promise<string> {
  run.emit({ type: "planned", plan });
  const outcomes: Success[] = [];
  for (const { id, tool, args } of plan.steps) outcomes.push(requireSound(tool, await run.call(tool, args, id)));
  return renderAnswer(plan.answer, run.toolbox.results, outcomes);
}
