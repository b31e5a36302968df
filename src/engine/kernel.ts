import type { Size, Window } from "../core/grid.ts";
import type { Summary, Totals } from "../stats/summary.ts";

/** One window of a job, as a kernel sees it. */
export interface Block {
  /** The whole raster. */
  readonly grid: Size;
  /** The pixels that this call answers for. */
  readonly window: Window;
  readonly layers: number;
  /**
   * The results of a layer's formula, row by row, over the window grown by the job's `halo` on every side.
   * Invalid pixels, and those outside the raster, are NaN. Await each read before the next.
   */
  read(layer: number): Promise<Float64Array[]>;
  /**
   * The same without a copy, so the values last only until the next read and must not be returned. With `part`, they
   * cover just that window of the raster.
   */
  borrow(layer: number, part?: Window): Promise<Float64Array[]>;
  /** A summary of each of a layer's results over the window. It is far faster than reading. */
  summarize(layer: number, moments: boolean): Promise<Summary[]>;
  /**
   * The same for each part of the window, with the variance. A part is pairs of start and end, as offsets into the
   * window's rows. Where it `weighs`, the layer's last result is the weight of the others.
   */
  summarizeParts(layer: number, parts: readonly (readonly number[])[], weighs: boolean): Promise<Totals[][]>;
}

/**
 * Work that no formula can say, such as a moving window or a per-pixel series. A kernel is the default export of a
 * file `NAME.kernel.ts` beside its tool; the build makes it loadable by name in any worker. It imports no tool code.
 * A kernel that writes returns one plane a band, of the window's size. Any other returns plain data.
 */
export type Kernel<Params, Result> = (block: Block, params: Params) => Promise<Result>;

/** Names a kernel and carries its types, without loading it. */
export interface KernelRef<Params, Result> {
  readonly name: string;
  readonly signature?: Kernel<Params, Result>;
}

/** `kernelNamed<typeof import("./gi-star.kernel.ts").default>("gi-star")` */
export function kernelNamed<K extends Kernel<never, unknown>>(
  name: string,
): KernelRef<Parameters<K>[1], Awaited<ReturnType<K>>> {
  return { name };
}
