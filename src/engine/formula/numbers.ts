import { type Emitter, emitCall } from "./functions.ts";
import type { Operation } from "./program.ts";

type OnNumbers = (a: number, b: number, c: number) => number;

const finite = (value: number): number => (Number.isFinite(value) ? value : Number.NaN);
const comparison =
  (holds: (a: number, b: number) => boolean): OnNumbers =>
  (a, b) =>
    Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : Number(holds(a, b));

/** What each operation of a strict program does to one pixel. */
export const ON_NUMBERS: Readonly<Record<Operation, OnNumbers>> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  minimum: Math.min,
  maximum: Math.max,
  power: (a, b) => (Number.isNaN(a) ? a : a ** b),
  negate: (a) => -a,
  absolute: Math.abs,
  squareRoot: Math.sqrt,
  roundDown: Math.floor,
  roundUp: Math.ceil,
  roundEven: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  logarithm: Math.log,
  exponential: Math.exp,
  sine: Math.sin,
  cosine: Math.cos,
  tangent: Math.tan,
  arcSine: Math.asin,
  arcCosine: Math.acos,
  arcTangent: Math.atan2,
  finite,
  toFloat32: Math.fround,
  less: comparison((a, b) => a < b),
  lessOrEqual: comparison((a, b) => a <= b),
  equal: comparison((a, b) => a === b),
  notEqual: comparison((a, b) => a !== b),
  isInvalid: (a) => Number(Number.isNaN(a)),
  isFiniteValue: (a) => Number(Number.isFinite(a)),
  choose: (test, a, b) => (Number.isNaN(test) ? test : test ? a : b),
  within: (a, low, high) => (a >= low && a <= high ? a : Number.NaN),
  maskBits: (a, mask) =>
    Number.isFinite(a + mask) && mask >= 0 ? Number(BigInt(Math.trunc(a)) & BigInt(Math.round(mask))) : Number.NaN,
};

const compute = (op: Operation, ...args: number[]): number => ON_NUMBERS[op](...(args as [number, number, number]));

/** Gives values where a compiler gives the positions of steps. */
const CALCULATOR: Emitter = {
  constant: (value) => value,
  valueOf: (value) => value,
  exact: compute,
  rounded: compute,
  compare: compute,
  guarded: (op, ...args) => finite(compute(op, ...args)),
};

/** An operator or function of the formulas, on single numbers. */
export function calculate(name: string, args: readonly number[]): number {
  return emitCall(CALCULATOR, name, args);
}
