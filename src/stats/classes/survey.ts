import { range } from "../../core/collections.ts";

// A sample within a map's classes, and what it says of the map (Olofsson et al., 2014).

const sumOf = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** The points of each class: `each`, or all its pixels, and then a share of the rest of `total` by largest remainder. */
export function allocate(pixels: readonly number[], each: number, total?: number): number[] {
  const first = pixels.map((count) => Math.min(count, each));
  const rest = (total ?? 0) - sumOf(first);
  if (rest <= 0) return first;
  // In integers, so that equal remainders tie.
  const left = BigInt(sumOf(pixels) - sumOf(first));
  const claims = pixels.map((count, at) => BigInt(count - (first[at] as number)) * BigInt(rest));
  const shares = claims.map((claim) => Number(claim / left));
  const lucky = range(pixels.length)
    .sort((a, b) => Number(((claims[b] as bigint) % left) - ((claims[a] as bigint) % left)))
    .slice(0, rest - sumOf(shares));
  return first.map((points, at) => points + (shares[at] as number) + Number(lucky.includes(at)));
}

/** A figure, and half the width of its 95% interval. NaN where it is undefined. */
export type Estimate = readonly [value: number, ci95: number];

export interface Accuracy {
  readonly overall: Estimate;
  readonly classes: readonly { readonly area: Estimate; readonly users: Estimate; readonly producers: Estimate }[];
}

const estimate = (value: number, variance: number): Estimate => [value, 1.96 * Math.sqrt(variance)];

/** `matrix` has a row for each true class and a column for each mapped one, and `areas` is what the map gives each. */
export function estimateAccuracy(matrix: readonly (readonly number[])[], areas: readonly number[]): Accuracy {
  const whole = sumOf(areas);
  const points = areas.map((_, mapped) => sumOf(matrix.map((row) => row[mapped] as number)));
  const cells = matrix.map((row) =>
    row.map((count, mapped) => {
      const [weight, n] = [(areas[mapped] as number) / whole, points[mapped] as number];
      const share = count / n;
      const variance = (share * (1 - share)) / (n - 1);
      return { share, variance, p: weight && weight * share, v: weight && weight ** 2 * variance };
    }),
  );
  const diagonal = cells.flatMap((row, at) => row[at] ?? []);
  return {
    overall: estimate(sumOf(diagonal.map(({ p }) => p)), sumOf(diagonal.map(({ v }) => v))),
    classes: diagonal.map((own, at) => {
      const row = cells[at] ?? [];
      const [truth, others] = [sumOf(row.map(({ p }) => p)), sumOf(row.map((cell) => (cell === own ? 0 : cell.v)))];
      const found = own.p / truth;
      return {
        area: estimate(whole * truth, whole ** 2 * (own.v + others)),
        users: estimate(own.share, own.variance),
        producers: estimate(found, ((1 - found) ** 2 * own.v + found ** 2 * others) / truth ** 2),
      };
    }),
  };
}
