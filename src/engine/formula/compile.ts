import { unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { SampleType } from "../../raster/types.ts";
import { type Emitter, emitCall, NAMED_CONSTANTS } from "./functions.ts";
import { ON_NUMBERS } from "./numbers.ts";
import type { Formula } from "./parse.ts";
import { badFormula, parseFormula, type Term } from "./parse.ts";
import { divisorFor, type Lattice, type Operation, type Program, type Step } from "./program.ts";

export interface Arithmetic {
  readonly precision: "float64" | "float32";
  /** Infinities are invalid, and so is a comparison with an invalid pixel. */
  readonly strict: boolean;
}

export interface Variable {
  readonly name: string;
  readonly type: SampleType;
  readonly scale: number;
  readonly offset: number;
  /** For values that were computed, and come as float64. */
  readonly lattice?: Lattice;
}

export interface Compiled extends Program {
  readonly lattices: readonly Lattice[];
}

const FOLDED: readonly Operation[] = ["add", "subtract", "multiply", "divide", "power", "negate"];

const FLOAT32: Lattice = { kind: "float32" };
const FLOAT64: Lattice = { kind: "float64" };

function latticeOf({ type, scale, offset, lattice }: Variable): Lattice {
  if (lattice) return lattice;
  const unscaled = scale === 1 && offset === 0;
  if (type.startsWith("float")) return type === "float32" && unscaled ? FLOAT32 : FLOAT64;
  // The stored number must be recoverable from the scaled one.
  if (!(scale > 0 && Math.abs(offset / scale) < 1e12)) return FLOAT64;
  const bits = type.endsWith("32") ? 32 : 16;
  return { kind: "integer", lowest: type.startsWith("int") ? -(2 ** (bits - 1)) : 0, bits, scale, offset };
}

/** A lattice on which the values of all these lie. */
export function commonLattice(lattices: readonly Lattice[]): Lattice {
  if (unique(lattices.map((lattice) => JSON.stringify(lattice))).length === 1) return present(lattices[0]);
  const fitsFloat32 = (lattice: Lattice): boolean =>
    lattice.kind === "integer"
      ? lattice.bits === 16 && lattice.scale === 1 && lattice.offset === 0
      : lattice.kind === "float32";
  return { kind: lattices.every(fitsFloat32) ? "float32" : "float64" };
}

class Builder implements Emitter {
  readonly steps: Step[] = [];
  readonly lattices = new Map<number, Lattice>();
  private readonly known = new Map<string, number>();
  private readonly single: boolean;

  constructor(private readonly arithmetic: Arithmetic) {
    this.single = arithmetic.precision === "float32";
  }

  variable(variable: Variable, index: number): number {
    const { type, scale, offset } = variable;
    const fitsFloat32 = type === "float32" || !/32|64/.test(type);
    let value = this.add({ op: "input", index });
    if (this.single && !fitsFloat32) value = this.exact("toFloat32", value);
    const divisor = this.single ? undefined : divisorFor(scale);
    if (scale !== 1) value = this.rounded(divisor ? "divide" : "multiply", value, this.constant(divisor ?? scale));
    if (offset !== 0) value = this.rounded("add", value, this.constant(offset));
    const untouched = this.steps[value]?.op === "input";
    this.lattices.set(value, this.single && !untouched ? FLOAT32 : latticeOf(variable));
    return value;
  }

  constant(value: number): number {
    return this.add({ op: "constant", value }, Object.is(value, -0) ? "-0" : String(value));
  }

  valueOf(position: number): number | undefined {
    const step = this.steps[position];
    return step?.op === "constant" ? step.value : undefined;
  }

  exact(op: Operation, ...args: number[]): number {
    const values = args.map((arg) => this.valueOf(arg));
    if (FOLDED.includes(op) && !values.includes(undefined))
      return this.constant(ON_NUMBERS[op](...(values as [number, number, number])));
    const first = this.steps[args[0] as number];
    // Finite bounds drop infinities anyway.
    if (op === "within" && first?.op === "finite" && !this.single && values.slice(1).every(Number.isFinite))
      return this.exact(op, ...first.args, ...args.slice(1));
    const position = this.add({ op, args: this.single ? args.map((arg) => this.narrowed(arg)) : args });
    // These only drop values, so what is left lies on the same lattice.
    const kept =
      op === "within" || op === "finite" ? args[0] : op === "choose" && Number.isNaN(values[2]) ? args[1] : undefined;
    const lattice = kept === undefined ? undefined : this.lattices.get(kept);
    if (lattice) this.lattices.set(position, lattice);
    return position;
  }

  rounded(op: Operation, ...args: number[]): number {
    const result = this.exact(op, ...args);
    return this.single && this.valueOf(result) === undefined ? this.exact("toFloat32", result) : result;
  }

  guarded(op: Operation, ...args: number[]): number {
    const result = this.rounded(op, ...args);
    if (!this.arithmetic.strict || Number.isFinite(this.valueOf(result))) return result;
    return this.exact("finite", result);
  }

  compare(op: Operation, ...args: number[]): number {
    // A stored 0.6 equals the threshold 0.6 only once that is a float32 too.
    const onFloat32 = args.some((arg) => this.lattices.get(arg)?.kind === "float32");
    return this.exact(op, ...(onFloat32 ? args.map((arg) => this.narrowed(arg)) : args));
  }

  private narrowed(position: number): number {
    const value = this.valueOf(position);
    return value === undefined ? position : this.constant(Math.fround(value));
  }

  /** An expression that occurs twice is computed once. */
  private add(step: Step, key = JSON.stringify(step)): number {
    const position = this.known.get(key) ?? this.steps.push(step) - 1;
    this.known.set(key, position);
    return position;
  }
}

function emitTerm(builder: Builder, term: Term, scope: ReadonlyMap<string, number>): number {
  if (term.kind === "number") return builder.constant(term.value);
  if (term.kind === "call") {
    return emitCall(
      builder,
      term.name,
      term.args.map((arg) => emitTerm(builder, arg, scope)),
    );
  }
  const position = scope.get(term.name);
  if (position !== undefined) return position;
  throw badFormula(
    `The formula uses ${term.name}, which is not defined.`,
    `Use one of: ${[...scope.keys()].join(", ")}.`,
  );
}

/** Drops the steps that no result needs. Inputs stay, so that each is always observed. */
function prune(steps: readonly Step[], results: readonly number[]): Pick<Program, "steps" | "results"> {
  const needed = new Set(results);
  for (let position = steps.length - 1; position >= 0; position--) {
    const step = present(steps[position]);
    if (step.op === "input") needed.add(position);
    else if ("args" in step && needed.has(position)) for (const arg of step.args) needed.add(arg);
  }
  const order = [...needed].sort((a, b) => a - b);
  const moved = new Map(order.map((from, to) => [from, to]));
  const move = (position: number): number => present(moved.get(position));
  const kept = order.map((position) => present(steps[position]));
  return {
    steps: kept.map((step) => ("args" in step ? { ...step, args: step.args.map(move) } : step)),
    results: results.map(move),
  };
}

export function compileFormula(
  source: string | Formula,
  variables: readonly Variable[],
  constants: Readonly<Record<string, number>>,
  arithmetic: Arithmetic,
): Compiled {
  const { definitions, results: terms } = typeof source === "string" ? parseFormula(source) : source;
  const builder = new Builder(arithmetic);
  const scope = new Map<string, number>();
  for (const [name, value] of Object.entries({ ...NAMED_CONSTANTS, ...constants }))
    scope.set(name, builder.constant(value));
  for (const [index, variable] of variables.entries()) scope.set(variable.name, builder.variable(variable, index));
  for (const [name, term] of definitions) scope.set(name, emitTerm(builder, term, scope));
  const results = terms.map((term) => emitTerm(builder, term, scope));
  const lattices = results.map((result) => builder.lattices.get(result) ?? FLOAT64);
  const [only, ...others] = terms;
  const verbatim =
    definitions.length + others.length === 0 &&
    only?.kind === "name" &&
    variables.some(({ name }) => name === only.name);
  return { ...prune(builder.steps, results), strict: arithmetic.strict, verbatim, lattices };
}
