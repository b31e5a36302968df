import { present } from "../core/errors.ts";
import { METHODS } from "./compile.ts";
import type { CallSyntax, MethodSyntax, Query, Syntax } from "./parse.ts";
import { SELECTIONS } from "./selections.ts";

const OPERATORS = new Map(
  Object.entries({
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "^": "to the power",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "==": "equals",
    "!=": "differs from",
    and: "and",
    or: "or",
  }),
);

function callWords(syntax: CallSyntax, source: string): string {
  const { name, args } = syntax;
  const [first, second, ...rest] = args.map((arg) => bracketed(arg, source));
  const operator = OPERATORS.get(name);
  if (operator) return `${first} ${operator} ${second}`;
  if (name === "negate") return `-${first}`;
  if (name === "not") return `not ${first}`;
  if (name === "zones") return `the zones of ${first}${second ? ` by ${second}` : ""}`;
  if (name === "box") return `the box from ${first}, ${second} to ${rest.join(", ")}`;
  if (name === "files" || args.length === 0) return source.slice(syntax.from, syntax.to);
  return `${name}(${args.map((arg) => words(arg, source)).join(", ")})`;
}

/** In brackets where the words around it could be read as part of it. */
function bracketed(syntax: Syntax, source: string): string {
  const isCompound = syntax.kind === "method" || (syntax.kind === "call" && OPERATORS.has(syntax.name));
  return isCompound ? `(${words(syntax, source)})` : words(syntax, source);
}

function methodWords(syntax: MethodSyntax, source: string): string {
  const { subject } = syntax;
  const name = syntax.name.toLowerCase();
  // A selection follows its subject, and a reduction leads it. Only a selection of a reduction could be misread.
  const isSelection = (step: string): boolean => Object.hasOwn(SELECTIONS, step.toLowerCase());
  const readsOn =
    subject.kind === "method"
      ? !isSelection(name) || (isSelection(subject.name) && subject.name !== "where")
      : /^(share|area)$/.test(name);
  const args = syntax.args.map((arg) => (name === "where" ? words(arg, source) : bracketed(arg, source)));
  const said = present(METHODS.get(name)).say(readsOn ? words(subject, source) : bracketed(subject, source), args);
  const options = [...syntax.options].map(([key, value]) => `${key} ${words(value, source)}`);
  return options.length > 0 ? `${said} (with ${options.join(", ")})` : said;
}

function words(syntax: Syntax, source: string): string {
  if (syntax.kind === "method") return methodWords(syntax, source);
  if (syntax.kind === "call") return callWords(syntax, source);
  if (syntax.kind === "list") return syntax.items.map((item) => words(item, source)).join(", ");
  return syntax.kind === "text" ? syntax.value : source.slice(syntax.from, syntax.to);
}

/** Exactly what a query computes, and from what. `used` are the definitions that its result needs. */
export function sentenceOf(
  { source, definitions, result }: Query,
  used: (name: string) => boolean,
  origins: ReadonlyMap<string, string>,
): string {
  const defined = definitions.filter(([name]) => used(name)).map(([name, term]) => `${name} is ${words(term, source)}`);
  const main = `${words(result, source)}${defined.length > 0 ? `, where ${defined.join("; ")}` : ""}.`;
  const sources = [...origins].map(([name, origin]) => `${name} is ${origin}.`);
  return [main.replace(/^the /, "The "), ...sources].join(" ");
}
