import type { Slicing, Variable } from "../types.ts";

export type { Variable };

export interface Container {
  readonly format: Slicing["format"];
  readonly variables: readonly Variable[];
  /** HDF-EOS's description of its grids. */
  readonly structure?: string;
  /** What the file says of all its variables. */
  readonly metadata?: Readonly<Record<string, string>>;
  values(variable: Variable): number[];
}

/** The first index and the number of steps along each dimension. */
export type Slab = readonly (readonly [start: number, count: number])[];

export type Attributed = Pick<Variable, "attributes">;

export function wholeSlab({ shape }: Variable): Slab {
  return shape.map((size) => [0, size]);
}

export function textAttribute(variable: Attributed | undefined, name: string): string {
  const value = variable?.attributes[name];
  return typeof value === "string" ? value.trim() : "";
}

/** Some producers write numbers as text. */
export function numberAttributes(variable: Attributed | undefined, name: string): readonly number[] {
  const value = variable?.attributes[name] ?? [];
  if (typeof value !== "string") return value;
  return (value.match(/[^\s,{}[\]]+/g) ?? []).map(Number).filter(Number.isFinite);
}

export function leafOf(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

/** The variables that one can refer to: those of its own group, then those of the groups above. */
export function inScope({ variables }: Container, from: Variable): Variable[] {
  const groupOf = ({ name }: Variable): string => name.slice(0, name.lastIndexOf("/") + 1);
  return variables
    .filter((other) => from.name.startsWith(groupOf(other)))
    .sort((a, b) => groupOf(b).length - groupOf(a).length);
}
