import { bisectRight } from "d3-array";
import type { Point } from "../core/grid.ts";
import { forEachAbove, type Regions } from "./regions.ts";

// A run has two sides: number 2 * run is its left one, and the next is its right one. Outlines go up the left sides
// and down the right ones.

const TRACED = -1;

/** The outlines of 4-connected regions, in pixel coordinates. */
export class Outlines {
  /** For each side, the next along its outline. */
  private readonly nextSide: Int32Array;
  /** For each region its first run, and for each run the next of its region or -1. */
  private readonly firstRun: Int32Array;
  private readonly nextRun: Int32Array;

  constructor(private readonly found: Regions) {
    this.nextSide = new Int32Array(2 * found.regions.length);
    this.firstRun = new Int32Array(found.sizes.length).fill(-1);
    this.nextRun = new Int32Array(found.regions.length);
  }

  /** Each run starts as a ring of its own, which is spliced into those of the runs that it touches. */
  *link(): Generator<undefined, void> {
    const { found, nextSide, firstRun, nextRun } = this;
    const { rows, regions } = found;
    for (let run = regions.length - 1; run >= 0; run--) {
      nextSide[2 * run] = 2 * run + 1;
      nextSide[2 * run + 1] = 2 * run;
      nextRun[run] = firstRun[regions[run] as number] as number;
      firstRun[regions[run] as number] = run;
    }
    let [lastRun, lastAbove] = [-1, -1];
    const splice = (above: number, run: number): void => {
      if (regions[above] !== regions[run]) return;
      nextSide[run === lastRun ? 2 * lastAbove + 1 : 2 * run] = nextSide[2 * above + 1] as number;
      nextSide[2 * above + 1] = 2 * run + 1;
      lastRun = run;
      lastAbove = above;
    };
    for (let row = 1; row + 1 < rows.length; row++) {
      // Where a region touches itself at a corner, joining there makes a hole that touches the outline, which is valid.
      forEachAbove(found, row, true, splice);
      yield;
    }
  }

  /** A region's outline, then its holes. It can be asked for once. */
  *ringsOf(region: number): Generator<Point[]> {
    for (let run = this.firstRun[region] as number; run >= 0; run = this.nextRun[run] as number) {
      if (this.nextSide[2 * run] !== TRACED) yield this.trace(2 * run);
      if (this.nextSide[2 * run + 1] !== TRACED) yield this.trace(2 * run + 1);
    }
  }

  private trace(first: number): Point[] {
    const { rows, ends } = this.found;
    const columnOf = (side: number, row: number): number =>
      side === 2 * (rows[row] as number) ? 0 : (ends[(side - 1) >> 1] as number);
    const ring: Point[] = [];
    let row = bisectRight(rows, first >> 1) - 1;
    for (
      let side = first, next = this.nextSide[side] as number;
      next !== TRACED;
      next = this.nextSide[side] as number
    ) {
      const [x, y] = [columnOf(side, row), row + (side & 1)];
      row = y - 1 + (next & 1);
      if (columnOf(next, row) !== x) ring.push([x, y], [columnOf(next, row), y]);
      this.nextSide[side] = TRACED;
      side = next;
    }
    return ring;
  }
}
