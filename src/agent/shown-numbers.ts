import type { ModelMessage } from "ai";
import { unique } from "../core/collections.ts";
import { asList, isRecord, type Json } from "../core/json.ts";
import type { ModelCall, RunEvent } from "../run/events.ts";
import { numbersIn } from "../run/written-numbers.ts";
import { headline } from "../toolbox/call/outcome-text.ts";
import { valueLines } from "../toolbox/call/result-text.ts";
import type { Success } from "../toolbox/declare/outcome.ts";
import type { TurnSetting } from "./turn.ts";

/** A number in a result, with its unit and the zone or date that it is of. */
export interface Measured {
  readonly value: number;
  readonly unit?: string;
  readonly of: readonly string[];
}

/** What the model saw of one step. */
export interface Shown {
  readonly step: string;
  readonly values: readonly Measured[];
  /** The zones that it names. Their numbers measure nothing. */
  readonly zones: readonly string[];
  /** Counts, shares of valid pixels and the numbers of warnings. */
  readonly asides: readonly number[];
  /** What the model typed in. */
  readonly given: readonly number[];
  /** Those of them that only select: thresholds, places and percentiles. */
  readonly settings: readonly number[];
}

const UNITS_OF_FIELDS: readonly [RegExp, string | undefined][] = [
  [/km2$/, "km²"],
  [/m2$/, "m²"],
  [/(_ha|hectares)$/, "ha"],
  [/percent/, "%"],
  [/count|pixels|valid|share|fraction|^p(_value)?$/, undefined],
];
const SETTING =
  /(?:[<>≤≥]=?|[=!]=)\s*-?[\d.]+(?![\w.]|\s*[-+*/])|threshold\w*":"?-?[\d.]+|\b(?:box|at|percentile)\([^()]*\)/g;
const NAMING_FIELDS = ["zone", "label", "date"];
const MOST_INTERVALS = 30;
/** Results are shown to seven digits. */
const key = (value: number): number => Number(value.toPrecision(7));

export const valuesIn = (text: string): number[] => numbersIn(text).flatMap(({ readings }) => readings[0]?.value ?? []);
const valuesInJson = (text: string): number[] => valuesIn(text.replaceAll(",", ", "));
const namesAmong = (items: readonly unknown[]): string[] =>
  items.flatMap((item) => (item === undefined || item === null ? [] : String(item)));

function measuredIn(value: Json, unit: string | undefined, of: readonly string[]): Measured[] {
  if (typeof value === "number") return [{ value, unit, of }];
  if (Array.isArray(value)) return value.flatMap((item) => measuredIn(item, unit, of));
  if (!isRecord(value)) return [];
  const names = [...of, ...namesAmong(NAMING_FIELDS.map((field) => value[field]))];
  return Object.entries(value).flatMap(([field, item]) => {
    const [, own] = UNITS_OF_FIELDS.find(([pattern]) => pattern.test(field)) ?? [undefined, unit];
    return NAMING_FIELDS.includes(field) ? [] : measuredIn(item, own, names);
  });
}

function measuredBy(outcome: Success): Measured[] {
  const items = [outcome, ...Object.values(outcome.parts ?? {})].flatMap(({ value, unit, labels, label }) =>
    (labels ? asList(value) : [value]).flatMap((item, index) => {
      const { zone, date, period } = labels?.[index] ?? label ?? {};
      return measuredIn(item, unit, namesAmong([zone, period ?? date]));
    }),
  );
  return [...items, ...measuredIn(outcome.p_value ?? null, undefined, [])];
}

function endsOfIntervals({ intervals = [], unit }: Success): Measured[] {
  const ends = intervals.length > MOST_INTERVALS ? [] : intervals.flatMap(({ low, high }) => [low, high]);
  return ends.flatMap((value) => (value === null ? [] : { value, unit, of: [] }));
}

/** What the model was told in return for each call. */
export function toldTo(events: readonly RunEvent[]): { call: ModelCall; text: string }[] {
  let calls: readonly ModelCall[] = [];
  return events.flatMap((event) => {
    if (event.type === "model_replied") calls = event.calls;
    const messages = event.type === "model_told" ? (event.messages as ModelMessage[]) : [];
    return messages
      .flatMap((message) => (message.role === "tool" ? message.content : []))
      .flatMap((part, index) => {
        const call = calls[index];
        return call && part.type === "tool-result" && "value" in part.output
          ? { call, text: String(part.output.value) }
          : [];
      });
  });
}

/**
 * The latest step comes first. Only what the model was shown counts: among the hundreds of values behind a long list's
 * id, almost any number would find a match.
 */
export function shownNumbers({ run, resultTokens }: TurnSetting): Shown[] {
  const shorten = (path: string): string => run.toolbox.workspace.nameOf(path);
  const pages = toldTo(run.events).filter(({ call }) => call.tool === "show_result");
  const steps = run.events.filter((event) => event.type === "tool_finished").reverse();
  return steps.flatMap(({ args, outcome }): Shown[] => {
    if (!outcome.ok) return [];
    const ofStep = new RegExp(`^\\$${outcome.id}\\b`);
    const paged = pages.filter(({ text }) => ofStep.test(text)).map(({ text }) => text);
    // Positions in a list are not results.
    const lines = [...valueLines(outcome, shorten, resultTokens), ...paged]
      .join("\n")
      .replace(/^\[\d+\]|from=\d+/gm, "");
    const seen = new Set((lines.match(/-?\d+(\.\d+)?(e[-+]?\d+)?/g) ?? []).map((digits) => key(Number(digits))));
    const given = valuesInJson(JSON.stringify(args));
    const all = measuredBy(outcome);
    // A number that the model typed in is not vouched for by coming out again.
    const values = all.filter(({ value }) => seen.has(key(value)) && !given.includes(value));
    const zones = unique(all.flatMap(({ of }) => of));
    const known = new Set([...all.map(({ value }) => key(value)), ...zones.map(Number)]);
    const facts = [headline(outcome, shorten, ""), ...outcome.warnings, lines].join("\n");
    const asides = valuesInJson(facts).filter((value) => !known.has(key(value)));
    const count = Array.isArray(outcome.value) && outcome.labels ? [outcome.value.length] : [];
    const settings = valuesInJson(JSON.stringify(args).match(SETTING)?.join(" ") ?? "");
    const warnedOf = outcome.warnings.flatMap((text) => (/\bzones?\b/.test(text) ? (text.match(/\d+/g) ?? []) : []));
    return [
      {
        step: outcome.id,
        values: [...values, ...endsOfIntervals(outcome)],
        zones: [...zones, ...warnedOf],
        asides: [...asides, ...count],
        given,
        settings,
      },
    ];
  });
}
