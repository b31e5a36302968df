import type { EarthAgentError } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";

/** A place in the source: from one offset up to another. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Token extends Span {
  readonly text: string;
}

const TOKEN = String.raw`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|\*\*|[<>=!]=|&&|\|\||\S`;
const SYNONYMS = new Map(Object.entries({ "**": "^", "&&": "and", "||": "or", "!": "not", "−": "-", "×": "*" }));
export const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];
const LEVELS = [["or"], ["and"], COMPARISONS, ["+", "-"], ["*", "/"]];
const PRECEDENCE = new Map(LEVELS.flatMap((level, index) => level.map((symbol) => [symbol, index] as const)));
const NAME_PARTS = 'Name its parts: "a = ...; b = ...; a + b".';

export function isName(text: string): boolean {
  return /^[\p{L}_]/u.test(text) && !PRECEDENCE.has(text);
}

/** What a language adds to the tokens of formulas. */
export interface Dialect {
  readonly tokens?: string;
  readonly synonyms?: Readonly<Record<string, string>>;
}

/** The operators and definitions that formulas and queries share. Each brings its own atoms. */
export abstract class Grammar<Node extends object> {
  protected readonly tokens: Token[];
  protected position = 0;
  private depth = 0;
  private readonly heights = new Map<Node, number>();

  constructor(
    protected readonly source: string,
    { tokens, synonyms = {} }: Dialect = {},
  ) {
    const spellings = new Map([...SYNONYMS, ...Object.entries(synonyms)]);
    this.tokens = Array.from(
      source.matchAll(new RegExp(tokens ? `${tokens}|${TOKEN}` : TOKEN, "giu")),
      ({ 0: text, index }) => ({
        text: spellings.get(text) ?? text,
        from: index,
        to: index + text.length,
      }),
    );
  }

  protected abstract atom(): Node;
  /** `from` is where the operation starts in the source. It ends at the last token that was taken. */
  protected abstract operation(name: string, args: readonly Node[], from: number): Node;
  protected abstract unexpected(wanted: string): EarthAgentError;
  protected abstract chained(fix: string): EarthAgentError;

  /** `name = term; ...` */
  protected definitions(): [string, Node][] {
    const definitions: [string, Node][] = [];
    while (this.peek(1) === "=" && isName(this.peek())) {
      const name = this.peek();
      this.position += 2;
      definitions.push([name, this.term()]);
      this.endDefinition();
    }
    return definitions;
  }

  protected endDefinition(): void {
    this.expect(";");
  }

  protected end(): void {
    this.accept(";");
    if (this.peek()) throw this.unexpected("an operator");
  }

  protected term(lowest = 0): Node {
    const from = this.offset();
    let left = this.operand();
    let compared = false;
    for (
      let level = PRECEDENCE.get(this.peek());
      level !== undefined && level >= lowest;
      level = PRECEDENCE.get(this.peek())
    ) {
      const name = this.peek();
      if (compared && COMPARISONS.includes(name)) throw this.chained('Write "a < x and x < b".');
      compared = COMPARISONS.includes(name);
      this.position++;
      left = this.apply(name, [left, this.term(level + 1)], from);
    }
    return left;
  }

  private operand(): Node {
    requireWithin("formulaDepth", ++this.depth, "The nesting of the formula", NAME_PARTS);
    const from = this.offset();
    let term: Node;
    if (this.accept("-")) term = this.apply("negate", [this.operand()], from);
    else if (this.accept("+")) term = this.operand();
    else if (this.accept("not")) term = this.apply("not", [this.term(LEVELS.indexOf(COMPARISONS))], from);
    else {
      term = this.atom();
      if (this.accept("^")) term = this.apply("^", [term, this.operand()], from);
    }
    this.depth--;
    return term;
  }

  protected apply(name: string, args: readonly Node[], from: number): Node {
    return this.above(args, this.operation(name, args, from));
  }

  /** A long sum has no brackets, yet is as deep as it is long, and whatever walks it recurses that far. */
  protected above(parts: readonly Node[], node: Node): Node {
    const height = 1 + parts.reduce((most, part) => Math.max(most, this.heights.get(part) ?? 0), 0);
    requireWithin("formulaChain", height, "The number of operations in a row", NAME_PARTS);
    this.heights.set(node, height);
    return node;
  }

  /** Where the next token starts. */
  protected offset(): number {
    return this.tokens[this.position]?.from ?? this.source.length;
  }

  protected peek(ahead = 0): string {
    return this.tokens[this.position + ahead]?.text ?? "";
  }

  protected accept(text: string): boolean {
    if (this.peek() !== text) return false;
    this.position++;
    return true;
  }

  protected expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`"${text}"`);
  }
}
