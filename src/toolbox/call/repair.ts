import type { Findings } from "../../core/findings.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { exactSchema } from "../declare/schema.ts";
import type { ToolDeclaration } from "../declare/tool.ts";

// Slips that have one reading. Whatever could mean something else is left for an error to explain.

const VERBS = /^(calc|calculate|compute)$/;
const FILE_WORDS = /^(input|paths?|files?|filenames?|list|images?|img|rasters?|tifs?)$/;
/** Which of two such operands comes first is each tool's own convention. */
const POSITIONAL = /^[ab12]$/;
const WRAPPERS = ["arguments", "args", "parameters", "params", "kwargs"];

export function wordsOf(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)?.map((word) => word.toLowerCase()) ?? [];
}

function without(words: readonly string[], unwanted: RegExp): string {
  return words.filter((word) => !unwanted.test(word)).join("");
}

function sole<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** The tool whose name differs only in case, punctuation, its verb, or the word "batch". */
export function toolMeant<T extends ToolDeclaration>(given: string, tools: readonly T[]): T | undefined {
  const words = wordsOf(given.replace(/^(functions|tools|default_api)[.:]/, ""));
  const alike = (unwanted: RegExp): T[] =>
    tools.filter(({ name }) => without(wordsOf(name), unwanted) === without(words, unwanted));
  const spelledAlike = sole(alike(/^$/));
  if (spelledAlike) return spelledAlike;
  // "batch" asks for one result a file, which a tool that pools its files would not give.
  const runsPerFile = ({ params }: T): boolean =>
    Object.values(params).some(({ role, arity }) => role?.kind === "raster" && (arity === "one" || arity === "each"));
  const tool = sole(alike(VERBS)) ?? sole(alike(/^(calc|calculate|compute|batch)$/).filter(runsPerFile));
  const hasOperands = Object.entries(tool?.params ?? {}).some(
    ([name, { required }]) => required && POSITIONAL.test(without(wordsOf(name), FILE_WORDS)),
  );
  return hasOperands ? undefined : tool;
}

/** The parameter that an unknown name stands for: `green_file_list` for `input_green_paths`, say. */
export function parameterMeant(given: string, { params }: ToolDeclaration): string | undefined {
  const [names, words] = [Object.keys(params), wordsOf(given)];
  const known =
    names.find((name) => params[name]?.aliases?.includes(given)) ??
    sole(names.filter((name) => wordsOf(name).join("") === words.join("")));
  const core = without(words, FILE_WORDS);
  if (known || !words.some((word) => FILE_WORDS.test(word)) || POSITIONAL.test(core)) return known;
  return sole(names.filter((name) => params[name]?.role && without(wordsOf(name), FILE_WORDS) === core));
}

/** `above: false` for `mode: "below"`, and the reverse. */
function sideMeant(key: string, value: unknown, { params }: ToolDeclaration): [string, unknown] | undefined {
  if (key === "mode" && params.above && (value === "above" || value === "below")) return ["above", value === "above"];
  if (key !== "above" || typeof value !== "boolean" || !params.mode) return undefined;
  const side = value ? "above" : "below";
  return exactSchema(params.mode).enum?.includes(side) ? ["mode", side] : undefined;
}

/** Takes off a wrapper, drops what could not change the result, and respells a side. */
export function tidyArguments(
  given: Record<string, unknown>,
  tool: ToolDeclaration,
  findings: Findings,
): Record<string, unknown> {
  const isUnknown = (key: string): boolean => !Object.hasOwn(tool.params, key) && !parameterMeant(key, tool);
  const [wrapper = "", inner] = sole(Object.entries(given)) ?? [];
  if (WRAPPERS.includes(wrapper) && isUnknown(wrapper) && isRecord(inner)) {
    findings.note(`Took the arguments out of ${wrapper}.`);
    return tidyArguments(inner, tool, findings);
  }
  const entries = Object.entries(given).flatMap(([key, value]): [string, unknown][] => {
    if (!isUnknown(key)) return [[key, value]];
    if (key === "verbose") {
      findings.note("Left out verbose, which changes no result.");
      return [];
    }
    const side = sideMeant(key, value, tool);
    if (!side || side[0] in given) return [[key, value]];
    findings.note(`Read ${key} ${value} as ${side.join(" ")}.`);
    return [side];
  });
  return Object.fromEntries(entries);
}

const PYTHON_WORDS: Readonly<Record<string, string>> = { True: "true", False: "false", None: "null" };

/** A text's words, numbers and brackets: what a repair of its punctuation must leave as it was. */
function substance(text: string): string {
  return (text.match(/[^\s"'“”‘’`,:[\]{}]+|[[\]{}]/g) ?? []).map((word) => PYTHON_WORDS[word] ?? word).join(" ");
}

/**
 * Arguments that came as text. Quotes and commas are mended. Text that was cut short or has an ellipsis is not,
 * since a list with items missing would give a wrong number.
 */
export async function parseArguments(given: string, findings: Findings): Promise<unknown> {
  const text = given.trim().replace(/^```(?:json)?\s*|\s*```$/g, "");
  let parsed = tryParseJson(text);
  if (parsed === undefined && !/,\s*,|\d\s+\d/.test(text.replace(/"[^"]*"|'[^']*'/g, '""'))) {
    const { jsonrepair } = await import("jsonrepair");
    try {
      const mended = jsonrepair(text);
      if (substance(mended) === substance(text)) parsed = JSON.parse(mended);
    } catch {
      // It has no reading, and the caller says so.
    }
  }
  if (!isRecord(parsed)) return given;
  findings.note("Mended the JSON of the arguments.");
  return parsed;
}
