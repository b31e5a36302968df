/** Operations that take registers and fill one. */
export type Operation =
  | "add"
  | "subtract"
  | "multiply"
  | "divide"
  | "minimum"
  | "maximum"
  | "power"
  | "negate"
  | "absolute"
  | "squareRoot"
  | "roundDown"
  | "roundUp"
  | "roundEven"
  | "logarithm"
  | "exponential"
  | "sine"
  | "cosine"
  | "tangent"
  | "arcSine"
  | "arcCosine"
  | "arcTangent"
  | "finite"
  | "toFloat32"
  | "less"
  | "lessOrEqual"
  | "equal"
  | "notEqual"
  | "isInvalid"
  | "isFiniteValue"
  | "choose"
  | "within"
  | "maskBits";

/** Arguments are the positions of earlier steps. An input step gives stored values, with invalid ones as NaN. */
export type Step =
  | { readonly op: "input"; readonly index: number }
  | { readonly op: "constant"; readonly value: number }
  | { readonly op: Operation; readonly args: readonly number[] };

/** A compiled formula: plain data, never code. */
export interface Program {
  readonly steps: readonly Step[];
  readonly results: readonly number[];
  /** A comparison with an invalid pixel is invalid, rather than false. */
  readonly strict: boolean;
  /** The only result is an input, at most scaled. */
  readonly verbatim?: boolean;
}

/** The set that a result's values come from. The coarser it is, the fewer passes a percentile needs. */
export type Lattice =
  | {
      readonly kind: "integer";
      readonly lowest: number;
      readonly bits: 16 | 32;
      readonly scale: number;
      readonly offset: number;
    }
  | { readonly kind: "float32" }
  | { readonly kind: "float64" };

/**
 * A scale such as 0.0001 is applied as a division by 10000, which rounds correctly: a stored 3000 becomes exactly
 * the 0.3 that a threshold is written as, where the product would be 0.30000000000000004.
 */
export function divisorFor(scale: number): number | undefined {
  const divisor = Math.round(1 / scale);
  return divisor > 1 && 1 / divisor === scale ? divisor : undefined;
}

export function applyScale(stored: number, scale: number, offset: number): number {
  const divisor = divisorFor(scale);
  return (divisor ? stored / divisor : stored * scale) + offset;
}
