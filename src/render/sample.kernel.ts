import type { Window } from "../core/grid.ts";
import type { Block } from "../engine/kernel.ts";

/** One window's share of a reduced image. */
export interface Sampled {
  readonly cells: Window;
  readonly planes: readonly Float64Array[];
}

/** The cells whose middle pixel lies in a run of pixels, and where in the run each of those pixels is. */
function picksAlong(start: number, length: number, pixels: number, step: number): [first: number, offsets: number[]] {
  const offsets: number[] = [];
  let first = Math.floor(start / step);
  for (let cell = first; cell * step < start + length; cell++) {
    const offset = Math.min(cell * step + (step >> 1), pixels - 1) - start;
    if (offset < 0) first++;
    else if (offset < length) offsets.push(offset);
  }
  return [first, offsets];
}

/** Takes the middle pixel of each square of `step` pixels, so that every value shown is one that the file holds. */
export default async function sample(block: Block, step: number): Promise<Sampled> {
  const { window, grid } = block;
  const [x, columns] = picksAlong(window.x, window.width, grid.width, step);
  const [y, rows] = picksAlong(window.y, window.height, grid.height, step);
  const planes = (await block.borrow(0)).map((plane) => {
    if (step === 1) return plane.slice();
    const picked = new Float64Array(columns.length * rows.length);
    let cell = 0;
    for (const row of rows)
      for (let at = 0; at < columns.length; at++)
        picked[cell++] = plane[row * window.width + (columns[at] as number)] as number;
    return picked;
  });
  return { cells: { x, y, width: columns.length, height: rows.length }, planes };
}
