// The query for a goal, and the words around its numbers.

import { parseQuery } from "../../query/parse.ts";
import type { Plan } from "../../run/recipe.ts";
import type { Chain } from "./meaning/chain.ts";
import type { Comparison } from "./meaning/comparison.ts";
import type { Goal } from "./meaning/request.ts";

/** One reading of a question, ready to run. Its result is `$answer`. */
export interface Draft {
  readonly query: string;
  /** The answer's opening, as a template. */
  readonly lead: string;
  /** The same without definitions, where it has any. */
  readonly inline?: string;
  /** Further calls, which the lead refers to. */
  readonly extras?: Plan["steps"];
  readonly remarks?: readonly string[];
}

/** Names from files and questions must not become placeholders. */
export const literal = (text: string): string => text.replaceAll("{{", "{ {");
const about = ({ words, scope }: Chain): string => literal(words + scope);
/** Some files shorten "month" to "m". */
const formatOf = ({ isShare, unit }: Chain): string =>
  isShare ? "|percent" : unit === "mm/m" ? "|value:mm/month" : "";
const number = (chain: Chain, reference: string): string => `{{${reference}${formatOf(chain)}}}`;
const isList = ({ times, zones }: Chain): boolean => times.length > 1 || Boolean(zones);

/** Without brackets that hold the whole of it. */
function bare(text: string): string {
  const inside = text.slice(1, -1);
  try {
    return text.startsWith("(") && parseQuery(inside) ? inside : text;
  } catch {
    return text;
  }
}

function ofValue(chain: Chain): Draft {
  const query = bare(chain.peak ?? chain.text);
  if (chain.space) return { query, lead: `The map of ${about(chain)} is {{$answer}}.` };
  if (isList(chain)) return { query, lead: `The ${about(chain)}: ${number(chain, "$answer")}` };
  if (!chain.peak) return { query, lead: `The ${about(chain)} is ${number(chain, "$answer")}{{$answer|basis}}.` };
  return { query, lead: `The ${about(chain)} is ${number(chain, "$answer")}.` };
}

function ofComparison({ a, b, how, isReversed }: Comparison): Draft {
  const difference = isReversed ? "b - a" : "a - b";
  const result = { difference, ratio: "a / b", percent: `(100 * (${difference}) / b).as("%")` }[how];
  const query = `a = ${bare(a.text)}; b = ${bare(b.text)}; ${result}`;
  const inline = result.replace(/\b[ab]\b/g, (name) => (name === "a" ? a : b).text);
  const other = literal(a.words === b.words ? b.scope.trim() : `the ${b.words}${b.scope}`);
  if (isList(a) || isList(b)) {
    const [first, second] = isReversed ? [b, a] : [a, b];
    const link = how === "ratio" ? "divided by" : "minus";
    return {
      query,
      inline,
      lead: `The ${about(first)}, ${link} the ${about(second)}${how === "percent" ? `, in percent of that ${other}` : ""}: {{$answer}}`,
    };
  }
  const gap =
    how === "ratio"
      ? "{{$answer}} times that"
      : `{{$answer|size}}${a.isShare ? " (as a share of 1)" : ""} {{$answer.a|versus:$answer.b}}`;
  const sides = `${number(a, "$answer.a")} against ${number(b, "$answer.b")}`;
  return {
    query,
    inline,
    lead: `The ${about(a)} is ${gap} ${other}: ${sides}.${how === "difference" ? ` The ${isReversed ? "fall" : "difference"} is {{$answer}}{{$answer|interval}}.` : ""}`,
  };
}

function ofExtreme({ chain, along, keys, lists }: Goal & { kind: "extreme" }): Draft {
  const find = (key: string): string => `${chain.text}.arg${key}(${along})`;
  const ids = keys.map((key, at) => (at === 0 ? "answer" : key));
  const lines = keys.map((key, at) => {
    const link =
      /zones\("[^"]*"\)/.test(chain.text) && along === "zone"
        ? "in zone"
        : along === "zone" || chain.times[0]?.precision.match(/month|season|year/)
          ? "in"
          : "on";
    return `The ${key === "max" ? "highest" : "lowest"} ${about(chain)} is ${number(chain, `$${ids[at]}.value`)}, ${link} {{$${ids[at]}.label|count}}.`;
  });
  const extras = [
    ...keys.slice(1).map((key) => ({ id: key, tool: "query", args: { expression: find(key) } })),
    ...(lists ? [{ id: "all", tool: "query", args: { expression: chain.text } }] : []),
  ];
  return {
    query: find(keys[0] ?? "max"),
    extras,
    lead: [...lines, ...(lists ? [`All of them: ${number(chain, "$all")}`] : [])].join("\n"),
  };
}

export function draftOf(goal: Goal): Draft {
  if (goal.kind === "comparison") return ofComparison(goal.comparison);
  if (goal.kind === "extreme") return ofExtreme(goal);
  const { chain, kind, per } = goal;
  const query = bare(chain.text);
  if (kind === "count") return { query, lead: `The ${about(chain)} is {{$answer|count}}{{$answer|basis}}.` };
  if (kind === "value") return ofValue(chain);
  if (chain.zones) return { query, lead: `The trend per ${per} of the ${about(chain)}: {{$answer|result}}` };
  const [unit, p] = per === "year" ? ["", " (p = {{$answer.p_value}})"] : [` per ${per}`, ""];
  return {
    query,
    lead: `The ${about(chain)} changes by {{$answer}}${unit}{{$answer|interval}}${p}.`,
    remarks: chain.words.includes("yearly ") ? [] : ["The seasonal cycle was not removed."],
  };
}
