import { EarthAgentError } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { requireWithin } from "../../core/limits.ts";

/** An operator is a call whose name is its symbol. */
export type Term =
  | { readonly kind: "number"; readonly value: number }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "call"; readonly name: string; readonly args: readonly Term[] };

/** `name = term; ...; result, ...` */
export interface Formula {
  readonly definitions: readonly (readonly [name: string, term: Term])[];
  readonly results: readonly Term[];
}

interface Token {
  readonly text: string;
  readonly at: number;
}

const TOKEN = /\s*((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|\*\*|[<>=!]=|&&|\|\||\S)/giuy;
const SYNONYMS = new Map([
  ["**", "^"],
  ["&&", "and"],
  ["||", "or"],
  ["!", "not"],
  ["−", "-"],
  ["×", "*"],
]);
const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];
const LEVELS = [["or"], ["and"], COMPARISONS, ["+", "-"], ["*", "/"]];
const PRECEDENCE = new Map(LEVELS.flatMap((level, index) => level.map((symbol) => [symbol, index] as const)));

const NAME_PARTS = 'Name its parts: "a = ...; b = ...; a + b".';

export function badFormula(problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("bad_formula", problem, fix);
}

class Parser {
  private readonly tokens: Token[];
  private position = 0;
  private depth = 0;
  private readonly heights = new Map<Term, number>();

  constructor(private readonly source: string) {
    this.tokens = Array.from(source.matchAll(TOKEN), ({ 0: whole, 1: text = "", index }) => ({
      text: SYNONYMS.get(text) ?? text,
      at: index + whole.length - text.length,
    }));
  }

  formula(): Formula {
    const definitions: [string, Term][] = [];
    while (this.peek(1) === "=" && isName(this.peek())) {
      const name = this.peek();
      this.position += 2;
      definitions.push([name, this.term()]);
      this.expect(";");
    }
    const results = this.list();
    this.accept(";");
    if (this.peek()) throw this.unexpected("an operator");
    return { definitions, results };
  }

  private list(): Term[] {
    const terms = [this.term()];
    while (this.accept(",")) terms.push(this.term());
    return terms;
  }

  private term(lowest = 0): Term {
    let left = this.operand();
    let compared = false;
    for (
      let level = PRECEDENCE.get(this.peek());
      level !== undefined && level >= lowest;
      level = PRECEDENCE.get(this.peek())
    ) {
      const name = this.peek();
      if (compared && COMPARISONS.includes(name)) {
        throw badFormula(`The formula ${quote(this.source)} chains comparisons.`, 'Write "a < x and x < b".');
      }
      compared = COMPARISONS.includes(name);
      this.position++;
      left = this.call(name, [left, this.term(level + 1)]);
    }
    return left;
  }

  private operand(): Term {
    requireWithin("formulaDepth", ++this.depth, "The nesting of the formula", NAME_PARTS);
    let term: Term;
    if (this.accept("-")) term = this.call("negate", [this.operand()]);
    else if (this.accept("+")) term = this.operand();
    else if (this.accept("not")) term = this.call("not", [this.term(LEVELS.indexOf(COMPARISONS))]);
    else {
      term = this.atom();
      if (this.accept("^")) term = this.call("^", [term, this.operand()]);
    }
    this.depth--;
    return term;
  }

  private atom(): Term {
    if (this.accept("(")) {
      const inner = this.term();
      this.expect(")");
      return inner;
    }
    const text = this.peek();
    const isNumber = /^\.?\d/.test(text);
    if (!isNumber && !isName(text)) throw this.unexpected("a number, a name or a bracket");
    this.position++;
    if (isNumber) return { kind: "number", value: Number(text) };
    if (!this.accept("(")) return { kind: "name", name: text };
    const args = this.list();
    this.expect(")");
    return this.call(text, args);
  }

  /** A long sum has no brackets, yet is as deep as it is long, and whatever walks it recurses that far. */
  private call(name: string, args: readonly Term[]): Term {
    const height = 1 + args.reduce((most, arg) => Math.max(most, this.heights.get(arg) ?? 0), 0);
    requireWithin("formulaChain", height, "The number of operations in a row", NAME_PARTS);
    const term: Term = { kind: "call", name, args };
    this.heights.set(term, height);
    return term;
  }

  private peek(ahead = 0): string {
    return this.tokens[this.position + ahead]?.text ?? "";
  }

  private accept(text: string): boolean {
    if (this.peek() !== text) return false;
    this.position++;
    return true;
  }

  private expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`"${text}"`);
  }

  private unexpected(wanted: string): EarthAgentError {
    const token = this.tokens[this.position];
    const found = token ? `has ${quote(token.text)} at position ${token.at + 1}` : "ends early";
    return badFormula(`The formula ${quote(this.source)} ${found}.`, `Put ${wanted} there.`);
  }
}

function isName(text: string): boolean {
  return /^[\p{L}_]/u.test(text) && !PRECEDENCE.has(text);
}

export function parseFormula(source: string): Formula {
  requireWithin("formulaLength", source.length, "The length of the formula", "Compute it in several calls.");
  return new Parser(source).formula();
}
