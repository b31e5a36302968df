import type { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { requireWithin } from "../core/limits.ts";
import type { Span } from "../engine/formula/grammar.ts";
import { Grammar, isName } from "../engine/formula/grammar.ts";
import { badQuery, located } from "./errors.ts";

export interface Arguments {
  readonly args: readonly Syntax[];
  /** `band=3` */
  readonly options: ReadonlyMap<string, Syntax>;
}

/** An operator is a call whose name is its symbol. */
export type CallSyntax = Span & Arguments & { readonly kind: "call"; readonly name: string };
/** Its span starts at its name. `subjectSpan` is what it applies to, with any brackets. */
export type MethodSyntax = Span &
  Arguments & { readonly kind: "method"; readonly name: string; readonly subject: Syntax; readonly subjectSpan: Span };

export type Syntax =
  | (Span & { readonly kind: "number"; readonly value: number })
  | (Span & { readonly kind: "text"; readonly value: string })
  | (Span & { readonly kind: "list"; readonly items: readonly Syntax[] })
  | (Span & { readonly kind: "name" | "reference"; readonly name: string })
  | CallSyntax
  | MethodSyntax;

/** `name = term; ...; result` */
export interface Query {
  readonly source: string;
  readonly definitions: readonly (readonly [name: string, term: Syntax])[];
  readonly result: Syntax;
  /** The source up to the result. */
  readonly preamble: string;
}

const TEXT = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[“”][^“”]*[“”]`;
/** A part of a result, such as `.mean`, belongs to the reference unless it is called. */
const REFERENCE = String.raw`\$[a-z_]\w*(?:\[[^\[\]]*\]|\.\w+(?![\w(]|\s+\())*`;
/** As in NumPy and xarray. */
const DIALECT = {
  tokens: `${TEXT}|${REFERENCE}`,
  synonyms: { "&": "and", "|": "or", "~": "not", "≥": ">=", "≤": "<=" },
};
const NO_OPTIONS = new Map<string, Syntax>();

class QueryParser extends Grammar<Syntax> {
  query(): Query {
    const definitions = this.definitions();
    const preamble = this.source.slice(0, this.offset());
    const result = this.term();
    this.end();
    return { source: this.source, definitions, result, preamble };
  }

  protected override endDefinition(): void {
    if (!this.accept(";") && !this.startsLine()) throw this.unexpected('";" and then the result');
  }

  private startsLine(): boolean {
    return this.source.slice(this.taken(), this.offset()).includes("\n");
  }

  /** Where the last token that was taken ends. */
  private taken(): number {
    return this.tokens[this.position - 1]?.to ?? 0;
  }

  protected atom(): Syntax {
    const start = this.offset();
    let subject = this.primary();
    for (
      let subjectSpan = { from: start, to: this.taken() };
      this.accept(".");
      subjectSpan = { from: start, to: this.taken() }
    ) {
      const from = this.offset();
      const name = this.peek();
      if (!isName(name)) throw this.unexpected("the name of a method, such as mean");
      this.position++;
      this.expect("(");
      const { args, options } = this.arguments();
      subject = this.above([subject, ...args], {
        kind: "method",
        name,
        subject,
        subjectSpan,
        args,
        options,
        from,
        to: this.taken(),
      });
    }
    return subject;
  }

  private primary(): Syntax {
    const from = this.offset();
    const text = this.peek();
    if (this.accept("(")) {
      const inner = this.term();
      this.expect(")");
      return inner;
    }
    if (this.accept("[")) return { kind: "list", items: this.arguments("]").args, from, to: this.taken() };
    if (/^["'“”]$/.test(text)) throw this.faulty("A text is not closed.", "End it with the same quotation mark.");
    if (!/^(\.?\d|["'“”]|\$.)/s.test(text) && !isName(text)) throw this.unexpected("a number, a name or a bracket");
    this.position++;
    const span = { from, to: this.taken() };
    if (/^\.?\d/.test(text)) return { kind: "number", value: Number(text), ...span };
    if (/^["'“”]/.test(text)) return { kind: "text", value: text.slice(1, -1).replace(/\\(["'\\])/g, "$1"), ...span };
    if (text.startsWith("$")) return { kind: "reference", name: text, ...span };
    if (this.startsLine() || !this.accept("(")) return { kind: "name", name: text, ...span };
    const { args, options } = this.arguments();
    return this.above(args, { kind: "call", name: text, args, options, from, to: this.taken() });
  }

  private arguments(closing = ")"): Arguments {
    const args: Syntax[] = [];
    const options = new Map<string, Syntax>();
    while (!this.accept(closing)) {
      const name = this.peek();
      if (closing === ")" && isName(name) && this.peek(1) === "=") {
        this.position += 2;
        options.set(name, this.term());
      } else args.push(this.term());
      if (this.peek() !== closing && !this.accept(",")) throw this.unexpected(`"," or "${closing}"`);
    }
    return { args, options };
  }

  protected operation(name: string, args: readonly Syntax[], from: number): Syntax {
    return { kind: "call", name, args, options: NO_OPTIONS, from, to: this.taken() };
  }

  private faulty(problem: string, fix: string): EarthAgentError {
    return located(
      badQuery(problem, fix),
      this.source,
      this.tokens[this.position] ?? { from: this.taken(), to: this.taken() + 1 },
    );
  }

  protected chained(fix: string): EarthAgentError {
    return this.faulty("The query chains comparisons.", fix);
  }

  protected unexpected(wanted: string): EarthAgentError {
    return this.faulty(
      this.peek() ? `The query cannot have ${quote(this.peek())} here.` : "The query ends early.",
      `Put ${wanted} there.`,
    );
  }
}

export function parseQuery(source: string): Query {
  requireWithin(
    "queryLength",
    source.length,
    "The length of the query",
    "Compute it in several calls, and refer to their results.",
  );
  return new QueryParser(source, DIALECT).query();
}

/** The last definition of a name that comes before its use. */
export function definitionOf(
  { definitions }: Query,
  { name, from }: Span & { readonly name: string },
): Syntax | undefined {
  return definitions.findLast(([defined, term]) => defined === name && term.to <= from)?.[1];
}

export const isArea = (syntax: Syntax): syntax is CallSyntax =>
  syntax.kind === "call" && /^(zones|box)$/.test(syntax.name);
