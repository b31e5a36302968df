import { alternatives, type JsonSchema } from "../../toolbox/declare/schema.ts";
import type { Offer } from "../offer.ts";

// Every repetition is bounded, since a small model that starts to repeat itself may never stop.
const COMMON_RULES = String.raw`
char ::= [^"\\\x00-\x1F\x7F] | "\\" ["\\/nt]
string ::= "\"" char{0,160} "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,11})
number ::= integer ("." [0-9]{1,12})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
scalar ::= string | number | boolean
thought ::= "\"thought\": \"" char{1,300} "\", "
answer ::= "\"answer\": \"" char{1,600} "\""`;

const MOST_ITEMS = 12;

/** GBNF spells a literal as JSON does. */
const literal = (text: string): string => JSON.stringify(text);

/** A grammar in llama.cpp's GBNF that allows only a valid call of one of these tools or, if it may, an answer. */
export function replyGrammar(tools: readonly Offer[], mayAnswer: boolean): string {
  const rules = new Map<string, string>();
  const rule = (body: string): string => {
    const name = rules.get(body) ?? `r${rules.size}`;
    rules.set(body, name);
    return name;
  };
  const several = (item: string): string => `(${item} (", " ${item}){0,${MOST_ITEMS - 1}})?`;

  const fields = ({ properties = {}, required = [] }: JsonSchema): string => {
    const all = Object.entries(properties).map(([key, schema]) => ({
      needed: required.includes(key),
      text: `${literal(`${JSON.stringify(key)}: `)} ${value(schema)}`,
    }));
    const [needed = [], optional = []] = [true, false].map((is) =>
      all.flatMap((each) => (each.needed === is ? each.text : [])),
    );
    const maybe = (rest: readonly string[]): string => rest.map((text) => `(", " ${text})?`).join(" ");
    if (needed.length > 0) return `${needed.join(' ", " ')} ${maybe(optional)}`;
    const starts = optional.map((text, index) => `${text} ${maybe(optional.slice(index + 1))}`);
    return starts.length > 0 ? `(${starts.join(" | ")})?` : "";
  };

  const option = (schema: JsonSchema): string => {
    const { type, items, properties, additionalProperties: others } = schema;
    if (schema.enum) return schema.enum.map((word) => literal(JSON.stringify(word))).join(" | ");
    if (type === "array") return `"[" ${several(value(items ?? {}))} "]"`;
    if (type !== "object") return type ?? "scalar";
    if (properties) return `"{" ${fields(schema)} "}"`;
    return `"{" ${several(`string ": " ${value(typeof others === "object" ? others : {})}`)} "}"`;
  };
  const value = (schema: JsonSchema): string => rule(alternatives(schema).map(option).join(" | "));

  const calls = tools.map(
    ({ name, schema }) => `${literal(`${JSON.stringify(name)}, "arguments": `)} ${value(schema())}`,
  );
  const replies = [
    ...(calls.length > 0 ? [`${literal('"tool": ')} ${rule(calls.join(" | "))}`] : []),
    ...(mayAnswer || calls.length === 0 ? ["answer"] : []),
  ];
  const own = [...rules].map(([body, name]) => `${name} ::= ${body}`);
  return [`root ::= "{" thought? (${replies.join(" | ")}) "}"`, ...own, COMMON_RULES].join("\n");
}
