import type { Point } from "../../../core/grid.ts";
import type { Block } from "../../../engine/kernel.ts";

export interface Compass {
  /** In columns and rows, with the middle of the first pixel at 0. */
  readonly centre: Point;
  /** The distance east, and north, for each column and each row. */
  readonly east: Point;
  readonly north: Point;
  readonly centreVotes: boolean;
}

export type Votes = Record<"north" | "south" | "east" | "west", number>;

/** How many of the pixels that the layer marks with 1 lie in each direction from the centre. */
export default async function compassVotes(
  block: Block,
  { centre, east, north, centreVotes }: Compass,
): Promise<Votes> {
  const { x, y, width } = block.window;
  const [marked] = (await block.read(0)) as [Float64Array];
  const votes = { north: 0, south: 0, east: 0, west: 0 };
  for (let i = 0; i < marked.length; i++) {
    if (marked[i] !== 1) continue;
    const column = x + (i % width) - centre[0];
    const row = y + Math.floor(i / width) - centre[1];
    const dx = east[0] * column + east[1] * row;
    const dy = north[0] * column + north[1] * row;
    if (Math.abs(dy) > Math.abs(dx)) votes[dy > 0 ? "north" : "south"]++;
    else if (dx !== 0 || centreVotes) votes[dx > 0 ? "east" : "west"]++;
  }
  return votes;
}
