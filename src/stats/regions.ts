import type { Point } from "../core/grid.ts";

/** An image as runs of equal valid values, in reading order. */
export interface Runs {
  /** Where each row's runs start in the other lists, and then their length. */
  readonly rows: Int32Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly values: Float64Array;
}

/** Connected pixels of one value. Regions are numbered from 0, in reading order. */
export interface Regions {
  readonly ofRun: Int32Array;
  readonly sizes: readonly number[];
  readonly values: readonly number[];
}

function forEachContact({ rows, starts, ends }: Runs, diagonal: boolean, visit: (a: number, b: number) => void): void {
  const reach = diagonal ? 1 : 0;
  for (let row = 0; row + 1 < rows.length; row++) {
    const first = rows[row] as number;
    let above = rows[Math.max(0, row - 1)] as number;
    for (let run = first; run < (rows[row + 1] as number); run++) {
      while (above < first && (ends[above] as number) + reach <= (starts[run] as number)) above++;
      if (run > first && ends[run - 1] === starts[run]) visit(run - 1, run);
      for (let other = above; other < first && (starts[other] as number) < (ends[run] as number) + reach; other++)
        visit(other, run);
    }
  }
}

export function findRegions(runs: Runs, diagonal: boolean): Regions {
  const parents = runs.starts.map((_, run) => run);
  const rootOf = (run: number): number => {
    let at = run;
    for (; parents[at] !== at; at = parents[at] as number) parents[at] = parents[parents[at] as number] as number;
    return at;
  };
  forEachContact(runs, diagonal, (a, b) => {
    if (runs.values[a] !== runs.values[b]) return;
    const [p, q] = [rootOf(a), rootOf(b)];
    parents[Math.max(p, q)] = Math.min(p, q);
  });
  const [ofRun, sizes, values] = [new Int32Array(parents.length), [] as number[], [] as number[]];
  for (let run = 0; run < ofRun.length; run++) {
    const root = rootOf(run);
    const region = root === run ? values.push(runs.values[run] as number) - 1 : (ofRun[root] as number);
    ofRun[run] = region;
    sizes[region] = (sizes[region] ?? 0) + (runs.ends[run] as number) - (runs.starts[run] as number);
  }
  return { ofRun, sizes, values };
}

/** Each region's value once small ones have joined their largest neighbour, and on until a large one, as in GDAL. */
export function sievedValues(
  runs: Runs,
  { ofRun, sizes, values }: Regions,
  smallest: number,
  diagonal: boolean,
): number[] {
  const largest = new Int32Array(sizes.length).fill(-1);
  const offer = (region: number, neighbour: number): void => {
    if ((sizes[neighbour] as number) > (sizes[largest[region] as number] ?? 0)) largest[region] = neighbour;
  };
  forEachContact(runs, diagonal, (a, b) => {
    if (ofRun[a] === ofRun[b]) return;
    offer(ofRun[a] as number, ofRun[b] as number);
    offer(ofRun[b] as number, ofRun[a] as number);
  });
  const visitor = new Int32Array(sizes.length).fill(-1);
  return values.map((value, region) => {
    for (let at = region; at >= 0 && visitor[at] !== region; at = largest[at] as number) {
      if ((sizes[at] as number) >= smallest) return values[at] as number;
      visitor[at] = region;
    }
    return value;
  });
}

/** The left or right side of a run. Outlines go up the left sides and down the right ones. */
interface Side {
  readonly x: number;
  readonly row: number;
  readonly left: boolean;
  next?: Side;
}

/** Links each side to the next along the outline. On a line between rows, the ends of sides pair up from the left. */
function link(sides: readonly Side[]): void {
  const ends = sides.flatMap((side) => [
    { side, y: side.row, arrives: side.left },
    { side, y: side.row + 1, arrives: !side.left },
  ]);
  // Where a region touches itself at a corner, this order makes a hole that touches the outline, which is valid.
  ends.sort((a, b) => a.y - b.y || a.side.x - b.side.x || Number(b.side.left) - Number(a.side.left));
  for (let i = 0; i < ends.length; i += 2) {
    const [a, b] = [ends[i], ends[i + 1]] as [(typeof ends)[number], (typeof ends)[number]];
    if (a.arrives) a.side.next = b.side;
    else b.side.next = a.side;
  }
}

/** The rings of each 4-connected region in pixel coordinates: its outline, then its holes. */
export function outlinesOf(runs: Runs, { ofRun, sizes }: Regions): Point[][][] {
  const sidesOf = sizes.map((): Side[] => []);
  for (let row = 0, run = 0; run < ofRun.length; run++) {
    while (run >= (runs.rows[row + 1] as number)) row++;
    sidesOf[ofRun[run] as number]?.push(
      { x: runs.starts[run] as number, row, left: true },
      { x: runs.ends[run] as number, row, left: false },
    );
  }
  return sidesOf.map((sides) => {
    link(sides);
    const rings: Point[][] = [];
    for (const first of sides) {
      const ring: Point[] = [];
      for (let side = first, next = side.next; next; side = next, next = side.next) {
        const y = side.left ? side.row : side.row + 1;
        if (next.x !== side.x) ring.push([side.x, y], [next.x, y]);
        side.next = undefined;
      }
      if (ring.length > 0) rings.push(ring);
    }
    return rings;
  });
}
