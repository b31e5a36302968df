import { entryOf, mapInOrder, range } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { Bounds } from "../core/grid.ts";
import { didYouMean, plural } from "../core/text.ts";
import type { Zones } from "../data/zones.ts";
import type { Span } from "../engine/formula/grammar.ts";
import type { DatedPeriod } from "../sensors/periods.ts";
import { DATED_PERIODS } from "../sensors/periods.ts";
import { boxArea, zonesInFile, zonesNamed } from "./areas.ts";
import { badQuery, located } from "./errors.ts";
import { type CallSyntax, isArea, type MethodSyntax, type Syntax } from "./parse.ts";
import type { Host, Scope } from "./sources.ts";
import type { Value } from "./values.ts";

export type Axis =
  | { readonly name: "space"; readonly zones?: Zones; readonly field?: string }
  | { readonly name: "time"; readonly period?: DatedPeriod }
  | { readonly name: "zone" };

/** What a call's arguments are evaluated by. */
export interface Evaluator {
  readonly source: string;
  readonly host: Host;
  /** Zones and areas by their text, so that those of several steps are read once and measured together. */
  readonly shapes: Map<string, Promise<Zones>>;
  value(syntax: Syntax, scope: Scope): Promise<Value>;
  /** What a name such as `z` in `z = zones(…)` stands for. Anything else stands for itself. */
  spelledOut(syntax: Syntax): Syntax;
}

/** How a function or a method is called. */
export interface Signature {
  /** Such as `.percentile(axis, p)`. */
  readonly usage: string;
  readonly least: number;
  readonly most?: number;
  readonly options?: readonly string[];
}

const AXES = ["space", "time", "zone", ...DATED_PERIODS];
const ZONES: Signature = { usage: 'zones("file", "field")', least: 1, most: 2, options: ["layer", "crs"] };
const BOX: Signature = { usage: "box(west, south, east, north)", least: 4 };

/** The arguments of one call, each read as what its place needs. An error points at the argument. */
export class Call {
  constructor(
    readonly syntax: CallSyntax | MethodSyntax,
    private readonly signature: Signature,
    readonly scope: Scope,
    private readonly evaluator: Evaluator,
  ) {
    const { least, most = least, options = [] } = signature;
    const stray = [...syntax.options].find(([name]) => !options.includes(name));
    if (stray) throw this.wrong(`${syntax.name} has no option ${stray[0]}.`, stray[1]);
    if (syntax.args.length < least || syntax.args.length > most)
      throw this.wrong(`${syntax.name} is given ${plural(syntax.args.length, "argument")}.`, syntax);
  }

  get host(): Host {
    return this.evaluator.host;
  }

  get count(): number {
    return this.syntax.args.length;
  }

  /** The text of the query that ends with this call. */
  get spelled(): string {
    const { syntax } = this;
    return this.evaluator.source.slice(syntax.kind === "method" ? syntax.subjectSpan.from : syntax.from, syntax.to);
  }

  has(key: number | string): boolean {
    return (typeof key === "number" ? this.syntax.args[key] : this.syntax.options.get(key)) !== undefined;
  }

  value(key: number): Promise<Value> {
    return this.evaluator.value(this.argument(key), this.scope);
  }

  /** A year or a zone's number may come without quotes. */
  text(key: number | string): string {
    return this.textIn(this.argument(key));
  }

  /** One text, or a list of them. */
  texts(key: number | string): string | string[] {
    const given = this.argument(key);
    return given.kind === "list" ? given.items.map((item) => this.textIn(item)) : this.textIn(given);
  }

  choice<Word extends string>(key: number | string, words: readonly Word[]): Word {
    const given = this.argument(key);
    const word = words.find((each) => each === (given.kind === "name" ? given.name : this.textIn(given)).toLowerCase());
    if (word) return word;
    throw this.wrong(`This is not one of ${words.join(", ")}.`, given);
  }

  async number(key: number | string): Promise<number> {
    const given = this.argument(key);
    const { literal } = given.kind === "text" ? {} : (await this.evaluator.value(given, this.scope)).measure;
    if (literal !== undefined && Number.isFinite(literal)) return literal;
    throw this.wrong("This must be a number that the query spells out.", given);
  }

  async numberOr<Other>(key: number | string, other: Other): Promise<number | Other> {
    return this.has(key) ? this.number(key) : other;
  }

  /** An option that lies within limits, or its usual value. */
  async amount(key: number | string, usual: number, least: number, most: number): Promise<number> {
    const value = await this.numberOr(key, usual);
    if (value >= least && value <= most) return value;
    throw this.wrong(`This must be from ${least} to ${most}.`, this.argument(key));
  }

  async whole(key: number | string, usual: number, least: number, most: number): Promise<number> {
    const value = await this.amount(key, usual, least, most);
    if (Number.isInteger(value)) return value;
    throw this.wrong("This must be a whole number.", this.argument(key));
  }

  async axis(key: number): Promise<Axis> {
    const given = this.evaluator.spelledOut(this.argument(key));
    if (given.kind === "call" && given.name === "zones") {
      const call = this.inner(given, ZONES);
      return { name: "space", zones: await call.zones(), field: call.has(1) ? call.text(1) : undefined };
    }
    const word = (given.kind === "name" ? given.name : given.kind === "text" ? given.value : "").toLowerCase();
    if (word === "space" || word === "time" || word === "zone") return { name: word };
    const period = DATED_PERIODS.find((each) => each === word);
    if (period) return { name: "time", period };
    throw located(
      badQuery("This is not an axis.", `${didYouMean(word, AXES)}Use ${AXES.join(", ")} or ${ZONES.usage}.`),
      this.evaluator.source,
      given,
    );
  }

  /** The area that the arguments name: a box, or all or some of a file's zones. */
  area(): Promise<Zones> {
    const { source, shapes } = this.evaluator;
    const given = this.evaluator.spelledOut(this.argument(0));
    return entryOf(shapes, [given, this.syntax].map(({ from, to }) => source.slice(from, to)).join(), async () => {
      if (!isArea(given) || (given.name === "box" && this.count > 1)) throw this.wrong("This is not an area.", given);
      const call = this.inner(given, given.name === "box" ? BOX : ZONES);
      if (given.name === "box")
        return boxArea((await mapInOrder(range(4), 1, (at) => call.number(at))) as unknown as Bounds);
      return zonesNamed(
        await call.zones(),
        range(this.count - 1).flatMap((at) => this.texts(at + 1)),
      );
    });
  }

  private zones(): Promise<Zones> {
    const [group_by, layer, crs] = [1, "layer", "crs"].map((key) => (this.has(key) ? this.text(key) : undefined));
    const open = (): Promise<Zones> => zonesInFile(this.text(0), { group_by, layer, crs }, this.host);
    return entryOf(this.evaluator.shapes, this.spelled, () =>
      open().catch((error: unknown) =>
        Promise.reject(error instanceof EarthAgentError ? located(error, this.evaluator.source, this.syntax) : error),
      ),
    );
  }

  private inner(syntax: CallSyntax, signature: Signature): Call {
    return new Call(syntax, signature, this.scope, this.evaluator);
  }

  private argument(key: number | string): Syntax {
    return present(typeof key === "number" ? this.syntax.args[key] : this.syntax.options.get(key));
  }

  private textIn(given: Syntax): string {
    if (given.kind === "text" || given.kind === "number") return String(given.value);
    throw this.wrong("This must be a text in quotes.", given);
  }

  private wrong(problem: string, span: Span): EarthAgentError {
    return located(badQuery(problem, `Write it as ${this.signature.usage}.`), this.evaluator.source, span);
  }
}
