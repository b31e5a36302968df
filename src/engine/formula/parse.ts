import { EarthAgentError } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { requireWithin } from "../../core/limits.ts";
import { Grammar, isName } from "./grammar.ts";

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

export function badFormula(problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("bad_formula", problem, fix);
}

class Parser extends Grammar<Term> {
  formula(): Formula {
    const formula = { definitions: this.definitions(), results: this.list() };
    this.end();
    return formula;
  }

  private list(): Term[] {
    const terms = [this.term()];
    while (this.accept(",")) terms.push(this.term());
    return terms;
  }

  protected atom(): Term {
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
    return this.apply(text, args, 0);
  }

  protected operation(name: string, args: readonly Term[]): Term {
    return { kind: "call", name, args };
  }

  protected chained(fix: string): EarthAgentError {
    return badFormula(`The formula ${quote(this.source)} chains comparisons.`, fix);
  }

  protected unexpected(wanted: string): EarthAgentError {
    const found = this.peek() ? `has ${quote(this.peek())} at position ${this.offset() + 1}` : "ends early";
    return badFormula(`The formula ${quote(this.source)} ${found}.`, `Put ${wanted} there.`);
  }
}

export function parseFormula(source: string): Formula {
  requireWithin("formulaLength", source.length, "The length of the formula", "Compute it in several calls.");
  return new Parser(source).formula();
}
