import type { Bounds, Size, Window } from "../core/grid.ts";
import type { PackedTile, TileSink } from "../raster/write-types.ts";
import type { Summary } from "../stats/summary.ts";
import type { Program } from "./formula/program.ts";
import type { Reading } from "./input.ts";
import type { Storage, Tally, TallyPass } from "./reducers.ts";
import type { Warp } from "./warp.ts";

/** Its valid values are summarised under `slot`. */
export type StoredSource = Reading & { readonly kind: "stored"; readonly slot: number };

export interface WarpedSource {
  readonly kind: "warped";
  readonly layer: Layer;
  readonly size: Size;
  readonly warp: Warp;
  readonly extent: Bounds;
}

/** Where one of a formula's inputs comes from. */
export type Source =
  | StoredSource
  | WarpedSource
  | { readonly kind: "kernel"; readonly call: KernelCall; readonly plane: number }
  | { readonly kind: "absent" };

/** A compiled formula and its inputs. */
export interface Layer {
  readonly program: Program;
  readonly sources: readonly Source[];
}

export interface KernelCall {
  readonly name: string;
  readonly params: unknown;
  readonly halo: number;
  readonly layers: readonly Layer[];
  /** Several inputs take its planes, so they are kept for the length of a window. */
  readonly reused: boolean;
  /** The most pixels that it takes at once. */
  readonly slice?: number;
  readonly watched?: { readonly plane: number; readonly slot: number };
}

/** What becomes of the pixels, and what a task then returns. */
export interface Goals {
  summary: { goal: { readonly moments: boolean }; result: Summary[] };
  tally: { goal: TallyPass; result: Tally[] };
  write: {
    /** `spool` is a folder beside the output, in which other machines leave their tiles. */
    goal: { readonly sink: TileSink; readonly storage: Storage; readonly spool?: string };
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
  readonly work: Layer | KernelCall;
  readonly goal: Goal;
  /** It never goes to another machine. */
  readonly local?: boolean;
}

export interface TaskResult<Kind extends GoalKind = GoalKind> {
  readonly result: Goals[Kind]["result"];
  readonly observed: readonly (readonly [slot: number, summary: Summary])[];
}
