import { entryOf, lazy, mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { asList, quote } from "../core/json.ts";
import { requireWithin } from "../core/limits.ts";
import { didYouMean, nearest } from "../core/text.ts";
import { codeOf } from "../data/classes/labels.ts";
import { Collection } from "../data/collection.ts";
import type { Cube } from "../data/cube.ts";
import { requireSoundAtmosphere } from "../data/derived/surface-temperature.ts";
import type { Zones } from "../data/zones.ts";
import { FUNCTION_NAMES, NAMED_CONSTANTS } from "../engine/formula/functions.ts";
import { apply } from "./arithmetic.ts";
import type { Evaluator, Signature } from "./call.ts";
import { Call } from "./call.ts";
import { badQuery, located } from "./errors.ts";
import { MAP_STEPS } from "./map-steps.ts";
import type { Method } from "./method.ts";
import type { CallSyntax, MethodSyntax, Query, Syntax } from "./parse.ts";
import { definitionOf, isArea } from "./parse.ts";
import { REDUCTIONS } from "./reductions.ts";
import { SELECTIONS } from "./selections.ts";
import { SERIES_STEPS } from "./series-steps.ts";
import type { Host, Scope } from "./sources.ts";
import { cubeValue, earlierValue, filesCube, variableCube } from "./sources.ts";
import type { Numbers, Value } from "./values.ts";
import { constant } from "./values.ts";

export const METHODS: ReadonlyMap<string, Method> = new Map(
  Object.entries({ ...SELECTIONS, ...REDUCTIONS, ...SERIES_STEPS, ...MAP_STEPS }),
);

/** What other libraries call these steps. */
const OTHER_NAMES = new Map(
  Object.entries({
    sel: "during",
    filter: "where",
    clip: "within",
    avg: "mean",
    average: "mean",
    quantile: "percentile",
    idxmax: "argmax",
    idxmin: "argmin",
    stddev: "std",
    resample: "mean",
    groupby: "mean",
  }),
);

const FILES: Signature = { usage: 'files("pattern", band=1, dates="dates.txt")', least: 1, options: ["band", "dates"] };
const VARIABLE: Signature = {
  usage: 'lst(method="mono_window", water_vapour=2.5)',
  least: 0,
  options: ["method", "water_vapour", "emissivity"],
};

/** A reduction of space, as the query spells it. */
export interface Reduced {
  readonly value: Numbers;
  readonly text: string;
  /** The raster that was reduced, as a query of its own. */
  readonly subject: string;
}

/** Binds a query's names to the data and checks its axes and units. No pixel is read. */
export class Compiler implements Evaluator {
  readonly source: string;
  readonly shapes = new Map<string, Promise<Zones>>();
  readonly named = new Map<string, Value>();
  readonly reduced: Reduced[] = [];
  /** The numbers among which an extreme was looked for. */
  readonly ranked: Pick<Reduced, "value" | "text">[] = [];
  private readonly collection = lazy(
    () => this.host.collection ?? Collection.open(this.host.workspace, this.host.scenes),
  );
  private readonly known = new Map<string, Promise<Value>>();
  /** By how the query spells each, with the times that each of its uses selects. */
  private readonly cubes = new Map<string, { made: Set<Cube>; uses: Scope["wants"][] }>();
  readonly namedAreas = new Set<string>();
  private steps = 0;

  constructor(
    private readonly query: Query,
    readonly host: Host,
  ) {
    this.source = query.source;
  }

  async value(syntax: Syntax, scope: Scope): Promise<Value> {
    requireWithin(
      "querySteps",
      ++this.steps,
      "The number of steps in the query",
      "Compute it in several calls, and refer to their results.",
    );
    try {
      // The stack unwinds here, however long a chain of definitions is.
      await Promise.resolve();
      return await this.compile(syntax, scope);
    } catch (error) {
      throw error instanceof EarthAgentError ? located(error, this.source, syntax) : error;
    }
  }

  /** Where each variable or set of files comes from, once the whole query is compiled. */
  origins(): Map<string, string> {
    const all = [...this.cubes].map(([name, { made, uses }]) => {
      const accounts = [...made].map((cube) => cube.account((time) => uses.some((wants) => wants?.(time) ?? true)));
      return [name, unique(accounts).join(", or ")] as const;
    });
    return new Map(all.filter(([, origin]) => origin));
  }

  private compile(syntax: Syntax, scope: Scope): Value | Promise<Value> {
    switch (syntax.kind) {
      case "number":
        return constant(syntax.value);
      case "text":
        return this.once(syntax, scope, () => filesCube([syntax.value], {}, scope, this.host));
      case "reference":
        return entryOf(this.known, syntax.name + scope.key, () => earlierValue(syntax.name, scope, this.host));
      case "name":
        return this.name(syntax, scope);
      case "call":
        return this.call(syntax, scope);
      case "method":
        return this.method(syntax, scope);
      case "list":
        throw badQuery("A list is not a value.", "Lists go in files(…), dates= and .within(…).");
    }
  }

  /** A cube is made once, however often the query names it. */
  private async once(syntax: Syntax, scope: Scope, make: (scope: Scope) => Cube | Promise<Cube>): Promise<Value> {
    const text = this.source.slice(syntax.from, syntax.to);
    const { made, uses } = entryOf(this.cubes, `${text}${scope.key}`, () => ({ made: new Set<Cube>(), uses: [] }));
    uses.push(scope.wants);
    const valueIn = async (own: Scope): Promise<Value> => {
      const cube = await make(own);
      made.add(cube);
      return cubeValue(cube);
    };
    return this.shared(`${text}${scope.key}`, scope, valueIn);
  }

  /** The times that will be asked for matter only where a name fits several sets of files without them. */
  private shared(key: string, scope: Scope, make: (scope: Scope) => Promise<Value>): Promise<Value> {
    const plain = entryOf(this.known, key, () => make({ ...scope, wants: undefined }));
    return scope.wants ? plain.catch(() => make(scope)) : plain;
  }

  spelledOut(syntax: Syntax): Syntax {
    const definition = syntax.kind === "name" && definitionOf(this.query, syntax);
    if (!definition || !isArea(definition)) return syntax;
    this.namedAreas.add(syntax.name);
    return definition;
  }

  private async name(syntax: Syntax & { readonly name: string }, scope: Scope): Promise<Value> {
    const { name } = syntax;
    const definition = definitionOf(this.query, syntax);
    if (definition) {
      const value = await this.shared(`=${definition.from}${scope.key}`, scope, (own) => this.value(definition, own));
      this.named.set(name, value);
      return value;
    }
    const number = Object.hasOwn(NAMED_CONSTANTS, name) ? NAMED_CONSTANTS[name] : undefined;
    return number === undefined ? this.variable(syntax, name, scope) : constant(number);
  }

  private variable(
    syntax: Syntax,
    name: string,
    scope: Scope,
    how: Pick<Scope, "method" | "air"> = {},
  ): Promise<Value> {
    return this.once(syntax, scope, async (own) =>
      variableCube(name, await this.collection(), { ...own, ...how }, this.host),
    );
  }

  private async call(syntax: CallSyntax, scope: Scope): Promise<Value> {
    const { name, args, options } = syntax;
    if (name === "files") {
      const call = new Call(syntax, FILES, scope, this);
      const band = await call.numberOr("band", undefined);
      if (band !== undefined && !(Number.isInteger(band) && band >= 1))
        throw badQuery(`There is no band ${band}.`, "Bands count from 1.");
      const dates = call.has("dates") ? call.texts("dates") : undefined;
      return this.once(syntax, scope, (own) => filesCube(asList(call.texts(0)), { band, dates }, own, this.host));
    }
    if (args.length === 0 && !FUNCTION_NAMES.includes(name)) {
      const call = new Call(syntax, VARIABLE, scope, this);
      const air = {
        water_vapour: await call.numberOr("water_vapour", undefined),
        emissivity: await call.numberOr("emissivity", undefined),
      };
      requireSoundAtmosphere(air);
      return this.variable(syntax, name, scope, { method: call.has("method") ? call.text("method") : undefined, air });
    }
    if (/^\p{L}/u.test(name) && !/^(and|or|not|negate)$/.test(name)) requireFunction(syntax);
    if (options.size > 0) throw badQuery(`${name} takes no options.`, "Give its arguments in order.");
    const operands = await mapInOrder(args.slice(0, 1), 1, (arg) => this.value(arg, scope));
    const { measure = {} } = operands[0] ?? {};
    const namesClass = /^[=!]=$/.test(name) && measure.classes;
    for (const arg of args.slice(1))
      operands.push(
        namesClass && arg.kind === "text"
          ? constant(codeOf(arg.value, measure, "The query"))
          : await this.value(arg, scope),
      );
    return apply(name, operands, this.host);
  }

  private async method(syntax: MethodSyntax, scope: Scope): Promise<Value> {
    const method = METHODS.get(syntax.name.toLowerCase());
    if (!method) {
      const meant = METHODS.get(OTHER_NAMES.get(syntax.name) ?? nearest(syntax.name, [...METHODS.keys()])[0] ?? "");
      const isFunction = FUNCTION_NAMES.includes(syntax.name) && !OTHER_NAMES.has(syntax.name);
      const fix = isFunction
        ? `Write ${syntax.name}(x).`
        : meant
          ? `The nearest: ${meant.usage}.`
          : `There are: ${[...METHODS.keys()].join(", ")}.`;
      throw badQuery(`There is no method ${quote(syntax.name)}.`, fix);
    }
    const call = new Call(syntax, method, scope, this);
    const subject = await this.value(syntax.subject, method.narrow?.(scope, call) ?? scope);
    const value = await method.apply(subject, call);
    const { from, to } = syntax.subjectSpan;
    if (subject.axis !== "space" && /^arg/i.test(syntax.name))
      this.ranked.push({ value: subject, text: this.source.slice(from, to) + scope.key });
    if (subject.axis === "space" && value.axis !== "space") {
      this.reduced.push({ value, text: call.spelled + scope.key, subject: this.source.slice(from, to) + scope.key });
    }
    return value;
  }
}

function requireFunction({ name, args }: CallSyntax): void {
  const method = METHODS.get(name);
  const namesAxis = args.some((arg) => arg.kind === "name" && /^(space|time|zone)$/.test(arg.name));
  if (FUNCTION_NAMES.includes(name) && !(method && (namesAxis || args.length === 1))) return;
  if (method) throw badQuery(`${name} follows its value, after a dot.`, `Write it as ${method.usage}.`);
  if (name === "zones" || name === "box")
    throw badQuery(`${name}(…) is not a value.`, `Put it in a step, as in x.within(${name}(…)).`);
  throw badQuery(
    `There is no function ${quote(name)}.`,
    didYouMean(name, [...FUNCTION_NAMES, "files"]) || `There are: ${FUNCTION_NAMES.join(", ")}.`,
  );
}
