// Joins a run of operations into one WebAssembly loop, so that values between them stay in the processor's registers.
// A loop is put together from the fixed instructions below. Nothing of a formula's text reaches it, and it can only
// compute: it imports a memory and no function.
import { range } from "../../core/collections.ts";
import type { Operation } from "./program.ts";

/** Operations that have a routine of their own in `wasm/`, and so end a loop. */
export type Routine =
  "logarithm" | "exponential" | "power" | "sine" | "cosine" | "tangent" | "arcSine" | "arcCosine" | "arcTangent";
export type Inline = Exclude<Operation, Routine>;

/** Two float64 at each turn of the loop: from a register, a constant, or an earlier line. */
export type Operand = { readonly address: number } | { readonly constant: number } | { readonly line: number };

export interface Line {
  readonly op: Inline;
  readonly args: readonly Operand[];
  /** The register to store in, if the value is needed after the loop. */
  readonly address?: number;
}

/** Instructions in the binary format of the WebAssembly specification. */
type Code = readonly number[];

function unsigned(value: number): Code {
  return value < 128 ? [value] : [(value % 128) | 128, ...unsigned(Math.floor(value / 128))];
}

function simd(opcode: number): (...args: Code[]) => Code {
  return (...args) => [...args.flat(), 0xfd, ...unsigned(opcode)];
}

const [eq, ne, lt, le] = [simd(0x47), simd(0x48), simd(0x49), simd(0x4b)];
const [not, and, or, select] = [simd(0x4d), simd(0x4e), simd(0x50), simd(0x52)];
const [abs, add, subtract, trunc] = [simd(0xec), simd(0xf0), simd(0xf1), simd(0x7a)];

const constant = (value: number): Code => [0xfd, 0x0c, ...new Uint8Array(Float64Array.of(value, value).buffer)];
const [ZERO, ONE] = [constant(0), constant(1)];
/** Adding 1.5 * 2^52 leaves an integer's two's complement in the low bits. */
const INTEGER_BIAS = constant(1.5 * 2 ** 52);

/** All bits set is a NaN. */
const keepWhere = (x: Code, mask: Code): Code => or(x, not(mask));
const isFiniteMask = (x: Code): Code => lt(abs(x), constant(Number.POSITIVE_INFINITY));

/** A constant other than NaN, which needs no test. */
const isNumber = (x: Code): boolean =>
  x[1] === 0x0c && x[0] === 0xfd && !Number.isNaN(new Float64Array(Uint8Array.from(x.slice(2)).buffer)[0]);

type Template = (a: Code, b: Code, c: Code) => Code;

const unary =
  (opcode: number): Template =>
  (a) =>
    simd(opcode)(a);
const binary =
  (opcode: number): Template =>
  (a, b) =>
    simd(opcode)(a, b);

/** In a strict program, a comparison with NaN is NaN. Otherwise it is 0. */
function templates(strict: boolean): Record<Inline, Template> {
  const comparison =
    (compare: typeof eq): Template =>
    (a, b) =>
      strict
        ? or(and(compare(a, b), ONE), isNumber(b) ? ne(a, a) : or(ne(a, a), ne(b, b)))
        : and(and(compare(a, b), ONE), and(eq(a, a), eq(b, b)));
  return {
    add: binary(0xf0),
    subtract: binary(0xf1),
    multiply: binary(0xf2),
    divide: binary(0xf3),
    minimum: binary(0xf4),
    maximum: binary(0xf5),
    absolute: unary(0xec),
    negate: unary(0xed),
    squareRoot: unary(0xef),
    roundUp: unary(0x74),
    roundDown: unary(0x75),
    roundEven: unary(0x94),
    // Rounding a float64 result gives exactly the float32 one for + - * / and sqrt, so one set of operations serves both.
    toFloat32: (a) => simd(0x5f)(simd(0x5e)(a)),
    finite: (a) => subtract(a, subtract(a, a)),
    less: comparison(lt),
    lessOrEqual: comparison(le),
    equal: comparison(eq),
    notEqual: comparison(ne),
    isInvalid: (a) => and(ne(a, a), ONE),
    isFiniteValue: (a) => and(isFiniteMask(a), ONE),
    choose: (test, a, b) => or(select(a, b, ne(test, ZERO)), ne(test, test)),
    within: (a, low, high) => keepWhere(a, and(le(low, a), le(a, high))),
    maskBits: (a, mask) =>
      keepWhere(
        subtract(or(and(add(trunc(a), INTEGER_BIAS), add(mask, INTEGER_BIAS)), INTEGER_BIAS), INTEGER_BIAS),
        and(isFiniteMask(a), le(ZERO, mask)),
      ),
  };
}

const TEMPLATES = { strict: templates(true), lenient: templates(false) };

export function isInline(op: Operation): op is Inline {
  return op in TEMPLATES.strict;
}

const get = (local: number): Code => [0x20, ...unsigned(local)];
const set = (local: number): Code => [0x21, ...unsigned(local)];
const sized = (bytes: Code): Code => [...unsigned(bytes.length), ...bytes];
const [BYTES, OFFSET, FIRST_LINE] = [0, 1, 2];
const access = (opcode: number, address: number): Code => [0xfd, opcode, 4, ...unsigned(address)];

/** Vectors taken side by side, so that the processor has other work while one waits for a division. */
const ABREAST = 2;

function operand(given: Operand, vector: number): Code {
  if ("line" in given) return get(FIRST_LINE + given.line * ABREAST + vector);
  if ("constant" in given) return constant(given.constant);
  return [...get(OFFSET), ...access(0x00, given.address + 16 * vector)];
}

/** The header, the type (i32) -> (), the memory "m" "m", one function, and its export as "run". */
const PREAMBLE: Code = [
  ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...[1, ...sized([1, 0x60, 1, 0x7f, 0])],
  ...[2, ...sized([1, 1, 0x6d, 1, 0x6d, 2, 0, 0])],
  ...[3, ...sized([1, 0])],
  ...[7, ...sized([1, 3, 0x72, 0x75, 0x6e, 0, 0])],
];

/** A module whose `run(bytes)` takes the lines over that many bytes of the registers, a positive multiple of 32. */
export function assembleLoop(lines: readonly Line[], strict: boolean): Uint8Array<ArrayBuffer> {
  const turn = lines.flatMap(({ op, args, address }, line) =>
    range(ABREAST).flatMap((vector): Code => {
      const [a = [], b = [], c = []] = args.map((arg) => operand(arg, vector));
      const local = FIRST_LINE + line * ABREAST + vector;
      const stored =
        address === undefined ? [] : [...get(OFFSET), ...get(local), ...access(0x0b, address + 16 * vector)];
      return [...TEMPLATES[strict ? "strict" : "lenient"][op](a, b, c), ...set(local), ...stored];
    }),
  );
  const locals = [2, 1, 0x7f, ...unsigned(lines.length * ABREAST), 0x7b];
  // Advances the offset, and goes round again while it is below the bytes.
  const again = [...get(OFFSET), 0x41, 16 * ABREAST, 0x6a, 0x22, OFFSET, ...get(BYTES), 0x49, 0x0d, 0];
  const body = [...locals, 0x03, 0x40, ...turn, ...again, 0x0b, 0x0b];
  return Uint8Array.from([...PREAMBLE, 10, ...sized([1, ...sized(body)])]);
}
