import type { Bounds, Grid, Window } from "../core/grid.ts";
import type { Summary } from "../stats/summary.ts";
import type { Formula } from "./formula/parse.ts";
import type { Input } from "./input.ts";
import type { KernelRef } from "./kernel.ts";
import type { Policy } from "./policy.ts";
import type { Warp } from "./warp.ts";

/** A formula over named inputs. It has one result, or several separated by commas. */
export interface Expression {
  readonly inputs: Readonly<Record<string, Input | WarpedInput | KernelInput>>;
  readonly formula: string | Formula;
  readonly constants?: Readonly<Record<string, number>>;
  /** Overrides the policy's. */
  readonly precision?: Policy["precision"];
}

/** The one result of an expression on another grid, brought onto this one as it is read. */
export interface WarpedInput {
  readonly kind: "warped";
  readonly layer: Expression;
  readonly grid: Grid;
  readonly warp: Warp;
  /** Where that grid lies, in this one's pixels. A window that misses it reads nothing. */
  readonly extent: Bounds;
}

/** One of the planes that a kernel gives, computed window by window and never stored. */
export interface KernelInput {
  readonly kind: "kernel";
  readonly run: InnerKernel;
  readonly plane: number;
}

interface KernelWork {
  readonly layers: readonly Expression[];
  /** Pixels of context that the kernel needs on every side. */
  readonly halo?: number;
  /** How many float64 planes the kernel holds at once; by default two for each layer. */
  readonly planes?: number;
  /** For a slow kernel: its time for a pixel of one band, over a formula's. It sends small jobs to workers too. */
  readonly effort?: number;
}

export interface InnerKernel extends KernelWork {
  readonly kernel: { readonly name: string };
  readonly params: unknown;
  /** It only picks among its layers' values, so comparisons and percentiles can treat them as stored. */
  readonly picksValues?: boolean;
  /** It gives few planes however many it holds, so a window that is too large for it can be done in slices. */
  readonly slices?: boolean;
  /** Learns, after each pass, what one of the planes held. */
  readonly watch?: { readonly plane: number; take(summary: Summary): void };
}

interface Placed {
  /** The grid of the results; by default that of the first input. */
  readonly on?: Grid;
  /** For a reduction: the only part of the grid to read. */
  readonly region?: Window;
}

export interface FormulaJob extends Expression, Placed {}

export interface KernelJob<Params, Result> extends KernelWork, Placed {
  readonly kernel: KernelRef<Params, Result>;
  readonly params: Params;
  /** Each window spans the raster's width, and windows come from top to bottom. */
  readonly wholeRows?: boolean;
}

export type Job = FormulaJob | (InnerKernel & Placed & { readonly wholeRows?: boolean });

/** The first band that a job reads on its own grid. */
export function firstInput(job: Job): Input | undefined {
  const [input] = Object.values(("layers" in job ? job.layers[0] : job)?.inputs ?? {});
  return input && "kind" in input ? undefined : input;
}
