/** A pivot this small beside its diagonal means that the columns depend on one another. */
const SINGULAR = 1e-10;

/** Replaces the lower half of a symmetric matrix with L, where it is L Lᵀ. False where it is singular. */
export function factorise(matrix: Float64Array, size: number): boolean {
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      const at = row * size + column;
      let rest = matrix[at] as number;
      for (let k = 0; k < column; k++)
        rest -= (matrix[row * size + k] as number) * (matrix[column * size + k] as number);
      if (column === row && !(rest > SINGULAR * (matrix[at] as number))) return false;
      matrix[at] = column === row ? Math.sqrt(rest) : rest / (matrix[column * size + column] as number);
    }
  }
  return true;
}

/** Replaces the vector that starts at `from` with L⁻¹ times it. */
export function whiten(lower: ArrayLike<number>, size: number, vector: Float64Array, from = 0): void {
  for (let row = 0; row < size; row++) {
    let rest = vector[from + row] as number;
    for (let k = 0; k < row; k++) rest -= (lower[row * size + k] as number) * (vector[from + k] as number);
    vector[from + row] = rest / (lower[row * size + row] as number);
  }
}

/** The dot product of two runs of numbers. */
export function dot(a: Float64Array, fromA: number, b: Float64Array, fromB: number, size: number): number {
  let sum = 0;
  for (let k = 0; k < size; k++) sum += (a[fromA + k] as number) * (b[fromB + k] as number);
  return sum;
}
