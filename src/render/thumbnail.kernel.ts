import type { Size, Window } from "../core/grid.ts";
import type { Block } from "../engine/kernel.ts";

export interface Shrinking extends Size {
  /** Take one pixel for each cell rather than the mean: classes have no mean. */
  readonly picks: boolean;
}

/** One window's share of the thumbnail's cells. A cell on the window's edge gets the rest from its neighbours. */
export interface Patch {
  readonly cells: Window;
  readonly bands: readonly { readonly sums: Float64Array; readonly counts: Uint32Array }[];
}

/** The cell that each of a run of pixels falls in, counted from the first; -1 for a pixel that is not picked. */
function cellsAlong(
  start: number,
  length: number,
  pixels: number,
  cells: number,
  picks: boolean,
): [number, number, Int32Array] {
  const cellOf = (pixel: number): number => Math.floor(((pixel + 0.5) * cells) / pixels);
  const first = cellOf(start);
  const offsets = Int32Array.from({ length }, (_, index) => {
    const cell = cellOf(start + index);
    return picks && Math.floor(((cell + 0.5) * pixels) / cells) !== start + index ? -1 : cell - first;
  });
  return [first, cellOf(start + length - 1) - first + 1, offsets];
}

export default async function thumbnail(block: Block, target: Shrinking): Promise<Patch> {
  const { window, grid } = block;
  const [x, width, columns] = cellsAlong(window.x, window.width, grid.width, target.width, target.picks);
  const [y, height, rows] = cellsAlong(window.y, window.height, grid.height, target.height, target.picks);
  const bands = (await block.read(0)).map((plane) => {
    const [sums, counts] = [new Float64Array(width * height), new Uint32Array(width * height)];
    for (const [line, row] of rows.entries()) {
      for (let i = 0; row >= 0 && i < columns.length; i++) {
        const value = plane[line * columns.length + i] as number;
        const column = columns[i] as number;
        if (column < 0 || !Number.isFinite(value)) continue;
        const cell = row * width + column;
        sums[cell] = (sums[cell] as number) + value;
        counts[cell] = (counts[cell] as number) + 1;
      }
    }
    return { sums, counts };
  });
  return { cells: { x, y, width, height }, bands };
}
