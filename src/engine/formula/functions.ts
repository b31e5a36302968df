import { plural } from "../../core/text.ts";
import { badFormula } from "./parse.ts";
import type { Operation } from "./program.ts";

/** Adds steps to a program. Every method returns the position of the step that holds the result. */
export interface Emitter {
  constant(value: number): number;
  valueOf(step: number): number | undefined;
  /** An operation whose result needs no rounding. */
  exact(op: Operation, ...args: number[]): number;
  /** An operation whose result is rounded to the program's precision. */
  rounded(op: Operation, ...args: number[]): number;
  /** The same, for one that can give an infinity, which a strict program treats as invalid. */
  guarded(op: Operation, ...args: number[]): number;
  /** An operation that compares its arguments, with constants rounded to the type of a stored band among them. */
  compare(op: Operation, ...args: number[]): number;
}

/** The number of arguments is the function's own length, less the emitter. */
type Builtin = (emit: Emitter, a: number, b: number, c: number) => number;

const truth = (emit: Emitter, x: number): number => emit.exact("notEqual", x, emit.constant(0));

function raise(emit: Emitter, base: number, exponent: number): number {
  const known = emit.valueOf(base) === undefined ? emit.valueOf(exponent) : undefined;
  if (known === 1) return base;
  if (known === 2) return emit.rounded("multiply", base, base);
  return emit.guarded("power", base, exponent);
}

const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    "+": (emit, a, b) => emit.rounded("add", a, b),
    "-": (emit, a, b) => emit.rounded("subtract", a, b),
    "*": (emit, a, b) => emit.rounded("multiply", a, b),
    "/": (emit, a, b) => emit.guarded("divide", a, b),
    "^": raise,
    "<": (emit, a, b) => emit.compare("less", a, b),
    "<=": (emit, a, b) => emit.compare("lessOrEqual", a, b),
    ">": (emit, a, b) => emit.compare("less", b, a),
    ">=": (emit, a, b) => emit.compare("lessOrEqual", b, a),
    "==": (emit, a, b) => emit.compare("equal", a, b),
    "!=": (emit, a, b) => emit.compare("notEqual", a, b),
    and: (emit, a, b) => emit.exact("multiply", truth(emit, a), truth(emit, b)),
    or: (emit, a, b) => emit.exact("maximum", truth(emit, a), truth(emit, b)),
    not: (emit, a) => emit.exact("equal", a, emit.constant(0)),
    negate: (emit, a) => emit.exact("negate", a),
    abs: (emit, a) => emit.exact("absolute", a),
    sqrt: (emit, a) => emit.rounded("squareRoot", a),
    log: (emit, a) => emit.guarded("logarithm", a),
    log10: (emit, a) => emit.rounded("divide", emit.guarded("logarithm", a), emit.constant(Math.LN10)),
    exp: (emit, a) => emit.guarded("exponential", a),
    pow: raise,
    sin: (emit, a) => emit.rounded("sine", a),
    cos: (emit, a) => emit.rounded("cosine", a),
    tan: (emit, a) => emit.rounded("tangent", a),
    asin: (emit, a) => emit.rounded("arcSine", a),
    acos: (emit, a) => emit.rounded("arcCosine", a),
    atan: (emit, a) => emit.rounded("arcTangent", a, emit.constant(1)),
    atan2: (emit, y, x) => emit.rounded("arcTangent", y, x),
    radians: (emit, a) => emit.rounded("multiply", a, emit.constant(Math.PI / 180)),
    degrees: (emit, a) => emit.rounded("multiply", a, emit.constant(180 / Math.PI)),
    floor: (emit, a) => emit.exact("roundDown", a),
    ceil: (emit, a) => emit.exact("roundUp", a),
    round: (emit, a) => emit.exact("roundEven", a),
    min: (emit, a, b) => emit.exact("minimum", a, b),
    max: (emit, a, b) => emit.exact("maximum", a, b),
    clip: (emit, x, low, high) => emit.exact("minimum", emit.exact("maximum", x, low), high),
    where: (emit, condition, a, b) => emit.exact("choose", condition, a, b),
    keep: (emit, x, condition) => emit.exact("choose", condition, x, emit.constant(Number.NaN)),
    within: (emit, x, low, high) => emit.compare("within", x, low, high),
    finite: (emit, a) => emit.exact("finite", a),
    isnan: (emit, a) => emit.exact("isInvalid", a),
    isfinite: (emit, a) => emit.exact("isFiniteValue", a),
    bits: (emit, x, mask) => emit.exact("maskBits", x, mask),
  } satisfies Record<string, Builtin>),
);

/** These take two or more arguments, folded from the left. */
const VARIADIC: ReadonlySet<string> = new Set(["min", "max"]);

/** Those that are called by name, as operators are not. */
export const FUNCTION_NAMES = [...FUNCTIONS.keys()].filter((name) => /^(?!(and|or|not|negate)$)\w/.test(name));

export function emitCall(emit: Emitter, name: string, args: readonly number[]): number {
  const builtin = FUNCTIONS.get(name);
  if (!builtin)
    throw badFormula(
      `The formula calls ${name}, which is not a function.`,
      `Use one of: ${FUNCTION_NAMES.join(", ")}.`,
    );
  if (VARIADIC.has(name) && args.length > 1) return args.reduce((a, b) => builtin(emit, a, b, b));
  if (args.length !== builtin.length - 1) {
    throw badFormula(`${name} is given ${plural(args.length, "argument")}.`, `Give it ${builtin.length - 1}.`);
  }
  return builtin(emit, ...(args as [number, number, number]));
}

export const NAMED_CONSTANTS: Readonly<Record<string, number>> = {
  nan: Number.NaN,
  inf: Number.POSITIVE_INFINITY,
  pi: Math.PI,
};
