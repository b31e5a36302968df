import type { Size, Window } from "../core/grid.ts";
import type { PackedTile, TileSink } from "../raster/write-types.ts";
import type { Summary } from "../stats/summary.ts";
import type { Program } from "./formula/program.ts";
import type { Reading } from "./input.ts";
import type { Storage, Tally, TallyPass } from "./reducers.ts";

/** A compiled formula and the bands that it reads. */
export interface Layer {
  readonly program: Program;
  readonly readings: readonly Reading[];
}

export interface KernelCall {
  readonly name: string;
  readonly params: unknown;
  readonly halo: number;
}

/** What becomes of the pixels, and what a task then returns. */
export interface Goals {
  summary: { goal: { readonly moments: boolean }; result: Summary[] };
  tally: { goal: TallyPass; result: Tally[] };
  write: {
    goal: { readonly sink: TileSink; readonly storage: Storage };
    result: { readonly summaries: Summary[]; readonly tiles: PackedTile[] };
  };
  /** Whatever the kernel returns. */
  gather: { goal: object; result: unknown };
}

export type GoalKind = keyof Goals;
export type Goal<Kind extends GoalKind = GoalKind> = { [K in Kind]: { readonly kind: K } & Goals[K]["goal"] }[Kind];

/** One window's work, as plain data. Running it twice gives the same result and writes the same bytes. */
export interface Task {
  readonly grid: Size;
  readonly window: Window;
  /** Exactly one, unless there is a kernel. */
  readonly layers: readonly Layer[];
  readonly kernel?: KernelCall;
  readonly goal: Goal;
}

export interface TaskResult<Kind extends GoalKind = GoalKind> {
  readonly result: Goals[Kind]["result"];
  /** By layer, then by reading. */
  readonly observed: readonly (readonly Summary[])[];
}
