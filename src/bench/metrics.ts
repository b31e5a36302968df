import { unique } from "../core/collections.ts";
import { asList, isRecord, type Json, mapStrings } from "../core/json.ts";
import type { MadeCall } from "./attempts.ts";
import { type Call, DATA_ROOT, OUT_ROOT } from "./questions.ts";

export const OUTPUT_PARAMETER = /^(output_(path|paths|path_list|file|filename)|save_name)$/;
const LISTING_TOOL = /get_filelist$|^find_files$/;

/** As Python compares parsed JSON: key order is ignored, and true equals 1. */
function sameInput(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => sameInput(item, b[index]));
  if (isRecord(a) && isRecord(b)) {
    const keys = Object.keys(a);
    return (
      keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameInput(a[key], b[key]))
    );
  }
  const plain = (value: unknown): unknown => (typeof value === "boolean" ? Number(value) : value);
  return plain(a) === plain(b);
}

function commonPrefix(expert: readonly Call[], made: readonly Call[], same: (a: Call, b: Call) => boolean): number {
  const first = expert.findIndex((call, index) => !made[index] || !same(call, made[index]));
  return first < 0 ? expert.length : first;
}

function toolAnyOrder(expert: readonly Call[], made: readonly Call[]): number {
  const names = unique(expert.map(({ name }) => name));
  return names.length === 0 ? 1 : names.filter((name) => made.some((call) => call.name === name)).length / names.length;
}

function toolInOrder(expert: readonly Call[], made: readonly Call[]): number {
  let found = 0;
  for (const { name } of made) if (name === expert[found]?.name) found++;
  return expert.length === 0 ? 1 : found / expert.length;
}

function toolExactMatch(expert: readonly Call[], made: readonly Call[]): number {
  return expert.length === 0 ? 0 : commonPrefix(expert, made, (a, b) => a.name === b.name) / expert.length;
}

function parameter(expert: readonly Call[], made: readonly Call[]): number {
  const same = (a: Call, b: Call): boolean => a.name === b.name && sameInput(a.input, b.input);
  return expert.length === 0 ? 1 : commonPrefix(expert, made, same) / expert.length;
}

function efficiency(expert: readonly Call[], made: readonly Call[]): number {
  return expert.length + made.length === 0 ? 1 : made.length / expert.length;
}

/** Drops the names of outputs, and calls each later use of one by the step and position that wrote it. */
function withoutOutputNames(calls: readonly MadeCall[]): Call[] {
  const written = new Map<string, string>();
  const rename = (text: string): string => {
    const parts = text.split(/[/\\]/);
    const endings = text.startsWith(`${DATA_ROOT}/`) ? [text] : parts.map((_, from) => parts.slice(from).join("/"));
    return endings.map((ending) => written.get(ending)).find(Boolean) ?? text;
  };
  return calls.map(({ name, input, outputs }, step) => {
    if (!isRecord(input)) return { name, input };
    const entries = Object.entries(input);
    const kept = mapStrings(Object.fromEntries(entries.filter(([key]) => !OUTPUT_PARAMETER.test(key))), rename);
    const named = entries.filter(([key]) => OUTPUT_PARAMETER.test(key)).flatMap(([, value]) => asList<Json>(value));
    for (const [position, path] of (outputs ?? named).entries())
      written.set(String(path).replace(`${OUT_ROOT}/`, ""), `output ${position} of step ${step}`);
    return { name, input: kept };
  });
}

function withoutListing(calls: readonly Call[]): Call[] {
  return calls.filter(({ name }) => !LISTING_TOOL.test(name));
}

type Metric = (expert: readonly Call[], made: readonly MadeCall[]) => number;

/** The paper's five, then ours. Each takes the expert's calls and the model's. */
export const STEP_METRICS = {
  toolAnyOrder,
  toolInOrder,
  toolExactMatch,
  parameter,
  efficiency,
  parameterIgnoringOutputNames: (expert, made) => parameter(withoutOutputNames(expert), withoutOutputNames(made)),
  toolInOrderIgnoringListing: (expert, made) => toolInOrder(withoutListing(expert), withoutListing(made)),
} satisfies Record<string, Metric>;

/** The option that a reply chooses, by the paper's rules. */
export function chosenLetter(text: string): string | undefined {
  if (text.includes("FAIL")) return undefined;
  const tagged = /<Answer>([A-F])<Answer>/iu.exec(text) ?? /<Answer>([A-F])<\/Answer>/iu.exec(text);
  return tagged?.[1]?.toUpperCase() ?? text.match(/(?<![\p{L}\p{N}_])[A-F](?![\p{L}\p{N}_])/gu)?.at(-1);
}
