// A result as a model reads it: whole where it is short, and otherwise in lines that it can page through.

import { unique } from "../../core/collections.ts";
import { asList, isRecord, type Json, type JsonObject } from "../../core/json.ts";
import { listSome, plural } from "../../core/text.ts";
import { linesWithin } from "../../core/tokens.ts";
import { describeInterval } from "../declare/interval.ts";
import type { Label, Outcome, QueryFacts, Success } from "../declare/outcome.ts";
import { compact, headline, outcomeText, type Shorten } from "./outcome-text.ts";
import type { Referenced } from "./references.ts";

export const WHOLE_TOKENS = 3000;
/** Files are passed on by their id, so a long list of them is not worth reading. */
const WHOLE_FILES_TOKENS = 300;
const LINES_OF_A_CUT_TABLE = 8;
const LONGEST_NAMED_LIST = 12;
const LONGEST_LINE = 400;
/** Items that differ by this much in their shares of valid pixels cannot be compared without them. */
const UNEVEN_SHARES = 0.2;

const isCut = (text: string): boolean => text.includes("…");
const isTable = (value: Json): value is JsonObject[] =>
  Array.isArray(value) && value.length > 1 && value.every((row) => isRecord(row));

function areUneven(labels: readonly Label[] = []): boolean {
  const shares = labels.flatMap(({ share }) => share ?? []).sort((a, b) => a - b);
  return (shares.at(-1) ?? 0) - (shares[0] ?? 0) > UNEVEN_SHARES;
}

/** A line for each part that is short enough, under the accessor that reaches it. */
function linesOfParts(value: Json, at: string, show: (item: Json) => string): string[] {
  const text = show(value);
  const parts = Array.isArray(value)
    ? value.map((item, index) => [`${at}[${index}]`, item] as const)
    : Object.entries(isRecord(value) ? value : {}).map(([key, item]) => [`${at}.${key}`, item as Json] as const);
  if (parts.length > 0 && (!at || text.length > LONGEST_LINE || isCut(text)))
    return parts.flatMap(([path, item]) => linesOfParts(item, path, show));
  return (text.match(new RegExp(`.{1,${LONGEST_LINE}}`, "gsu")) ?? []).map((piece) => (at ? `${at}: ${piece}` : piece));
}

/** All of a value, and a heading that says how to read its lines. */
export function resultLines(
  { value, labels, intervals, p_value }: Referenced & QueryFacts,
  shorten: Shorten,
): { heading: string; lines: string[] } {
  const show = (item: Json): string => JSON.stringify(compact(item, shorten));
  if (!Array.isArray(value)) return { heading: "its parts", lines: linesOfParts(value, "", show) };
  const own = labels?.length === value.length ? labels : undefined;
  const withShares = areUneven(own);
  const factsAt = (index: number): string => {
    const interval = intervals?.length === value.length ? intervals[index] : undefined;
    const facts = [
      Array.isArray(p_value) && `p = ${show(p_value[index] ?? null)}`,
      interval && describeInterval(interval),
      withShares && `${Number((100 * (own?.[index]?.share ?? 0)).toFixed(1))}% valid`,
    ].filter(Boolean);
    return facts.length > 0 ? ` (${facts.join("; ")})` : "";
  };
  if (isTable(value)) {
    const columns = unique(value.flatMap((row) => Object.keys(row)));
    const lines = value.map((row, index) => columns.map((name) => show(row[name] ?? null)).join(", ") + factsAt(index));
    if (!lines.some(isCut)) return { heading: `${plural(value.length, "row")} of ${columns.join(", ")}`, lines };
  }
  const byDate = new Set(own?.flatMap(({ date }) => date ?? [])).size === value.length;
  const nameAt = (index: number): string => {
    const { zone, period, date, file = "" } = own?.[index] ?? {};
    const name = zone === undefined ? (byDate ? (period ?? date) : file !== value[index] && shorten(file)) : show(zone);
    return `[${index}]${name ? ` ${name}` : ""}`;
  };
  const lines = value.flatMap((item, index) =>
    linesOfParts(item, nameAt(index), show).map((line) => line + factsAt(index)),
  );
  return { heading: plural(value.length, "item"), lines };
}

/** What a query named on its way, which an answer often quotes beside the result. A long series is only announced. */
function namedNumbers({ id, parts = {} }: Success, shorten: Shorten): string[] {
  return Object.entries(parts)
    .filter(([name]) => /^\w+$/.test(name))
    .map(([name, part]) => {
      const { length } = asList(part.value);
      if (length > LONGEST_NAMED_LIST) return `$${id}.${name} has ${plural(length, "item")}`;
      // The first of its files would pass for the only one.
      const label = part.label?.date ? part.label : undefined;
      return `$${id}.${name} = ${headline({ ok: true, id, outputs: [], warnings: [], ...part, label }, shorten)}`;
    });
}

/** The lines of a result that hold its values. */
export function valueLines(outcome: Success, shorten: Shorten, tokens = WHOLE_TOKENS): string[] {
  const { id, value, labels } = outcome;
  const brief = headline(outcome, shorten);
  const named = namedNumbers(outcome, shorten);
  const hasOwnFacts =
    Array.isArray(value) && (outcome.intervals?.length === value.length || Array.isArray(outcome.p_value));
  if (!isCut(brief) && !isTable(value) && !areUneven(labels) && !hasOwnFacts) return [`$${id} = ${brief}`, ...named];
  const { heading, lines } = resultLines(outcome, shorten);
  const areFiles = Array.isArray(value) && value[0] === labels?.[0]?.file;
  const shown = linesWithin(lines, areFiles ? Math.min(tokens, WHOLE_FILES_TOKENS) : tokens);
  const shared = { ...outcome, value: null, ...(hasOwnFacts && { intervals: undefined, p_value: undefined }) };
  const first = `$${id} = ${headline(shared, shorten, heading)}:`;
  if (shown.length === lines.length) return [first, ...lines, ...named];
  const start = isTable(value) ? [first, ...shown.slice(0, LINES_OF_A_CUT_TABLE), "…"] : [`$${id} = ${brief}`];
  return [...start, ...named, `Note: this is cut short. show_result pages through "$${id}".`];
}

export function resultText(outcome: Outcome, shorten: Shorten, tokens?: number): string {
  const text = outcomeText(outcome, shorten);
  if (!outcome.ok) return text;
  const remarks = text.slice(`$${outcome.id} = ${headline(outcome, shorten)}`.length);
  const named = JSON.stringify(outcome.value);
  const saved = outcome.outputs.filter((path) => !named.includes(JSON.stringify(path))).map(shorten);
  const files = saved.length > 0 ? [`Saved: ${listSome(saved)}`] : [];
  return [...valueLines(outcome, shorten, tokens), ...files].join("\n") + remarks;
}
