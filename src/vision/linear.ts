import { present } from "../core/errors.ts";

export type Vector = Float32Array;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>, length = a.length): number {
  let [even, odd] = [0, 0];
  let i = 1;
  for (; i < length; i += 2) {
    even += (a[i - 1] as number) * (b[i - 1] as number);
    odd += (a[i] as number) * (b[i] as number);
  }
  return even + odd + (i === length ? (a[i - 1] as number) * (b[i - 1] as number) : 0);
}

/** Adds `factor` times `source` to `target`, and returns `target`. */
export function addScaled<T extends Vector | Float64Array>(target: T, source: ArrayLike<number>, factor: number): T {
  for (let i = 0; i < target.length; i++) target[i] = (target[i] as number) + factor * (source[i] as number);
  return target;
}

export function scaled(vector: Vector, factor: number): Vector {
  return addScaled(new Float32Array(vector.length), vector, factor);
}

export function unit(vector: Vector): Vector {
  return scaled(vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));
}

export function meanVector(vectors: readonly Vector[]): Vector {
  const sum: Vector = new Float32Array(present(vectors[0]).length);
  for (const vector of vectors) addScaled(sum, vector, 1 / vectors.length);
  return sum;
}

/** The product of a matrix, given as rows, and a vector. */
export function times(rows: readonly Vector[], vector: Vector): Vector {
  const product = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) product[i] = dot(rows[i] as Vector, vector);
  return product;
}

function transposed(rows: readonly Vector[]): Vector[] {
  const columns = Array.from(present(rows[0]), () => new Float32Array(rows.length));
  for (const [j, row] of rows.entries())
    for (let i = 0; i < row.length; i++) (columns[i] as Vector)[j] = row[i] as number;
  return columns;
}

/** The dot product of every pair of rows. */
function gram(rows: readonly Vector[]): Vector[] {
  const result = rows.map(() => new Float32Array(rows.length));
  for (const [i, row] of rows.entries()) {
    for (let j = 0; j <= i; j++) {
      const product = dot(row, rows[j] as Vector);
      (result[i] as Vector)[j] = product;
      (result[j] as Vector)[i] = product;
    }
  }
  return result;
}

/** Solves (matrix + ridge · I) x = b for each b, by Cholesky's method. The matrix must be positive semi-definite. */
export function solve(matrix: readonly Vector[], ridge: number, sides: readonly Vector[]): Vector[] {
  const lower: Vector[] = [];
  const forward = (b: Vector, count: number): Vector => {
    const y = new Float32Array(matrix.length);
    for (let j = 0; j < count; j++) {
      const row = lower[j] as Vector;
      y[j] = ((b[j] as number) - dot(row, y, j)) / (row[j] as number);
    }
    return y;
  };
  for (const [i, given] of matrix.entries()) {
    const row = forward(given, i);
    row[i] = Math.sqrt(Math.max(ridge, (given[i] as number) + ridge - dot(row, row, i)));
    lower.push(row);
  }
  return sides.map((b) => {
    const x = forward(b, matrix.length);
    for (let i = matrix.length - 1; i >= 0; i--) {
      const row = lower[i] as Vector;
      const value = (x[i] as number) / (row[i] as number);
      addScaled(x, row, -value)[i] = value;
    }
    return x;
  });
}

/** Weighted least squares with a penalty: for each list of targets, the coefficients that predict it from the rows. */
export function fitRidge(
  rows: readonly Vector[],
  targets: readonly Vector[],
  weights: ArrayLike<number>,
  ridge: number,
): Vector[] {
  const roots = Float32Array.from(weights, Math.sqrt);
  const x = rows.map((row, i) => scaled(row, roots[i] as number));
  const y = targets.map((target) => target.map((value, i) => value * (roots[i] as number)));
  const columns = transposed(x);
  // Both forms give the same answer; the smaller system is solved.
  if (x.length < columns.length) return solve(gram(x), ridge, y).map((dual) => times(columns, dual));
  const sides = y.map((target) => times(columns, target));
  return solve(gram(columns), ridge, sides);
}

const SUBSPACE_ITERATIONS = 12;

/** The `count` directions of most variance, with the variance along each. */
export function principalAxes(
  covariance: readonly Vector[],
  count: number,
  random: () => number,
): { axis: Vector; variance: number }[] {
  let axes: Vector[] = Array.from({ length: count }, () => Float32Array.from(covariance, () => random() - 0.5));
  for (let pass = 0; pass < SUBSPACE_ITERATIONS; pass++) {
    const next: Vector[] = [];
    for (const axis of axes) {
      const image = times(covariance, axis);
      for (const earlier of next) addScaled(image, earlier, -dot(image, earlier));
      next.push(unit(image));
    }
    axes = next;
  }
  return axes.map((axis) => ({ axis, variance: Math.max(0, dot(axis, times(covariance, axis))) }));
}

/** Numbers from 0 to 1 that are the same on every run (Park and Miller's generator). */
export function repeatableRandom(): () => number {
  let state = 20_250_923;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function softmax(logits: ArrayLike<number>): number[] {
  const values = Array.from(logits);
  const most = values.reduce((a, b) => Math.max(a, b));
  const powers = values.map((value) => Math.exp(value - most));
  const total = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / total);
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
