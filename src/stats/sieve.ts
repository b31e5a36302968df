import { forEachAbove, type Regions } from "./regions.ts";

/** Each region's largest valid neighbour, or -1. Of equals it is the first met in reading order. */
export function* largestNeighbours(found: Regions, diagonal: boolean): Generator<undefined, Int32Array> {
  const { rows, regions, sizes, values } = found;
  const largest = new Int32Array(sizes.length).fill(-1);
  const offer = (region: number, neighbour: number): void => {
    const known = largest[region] as number;
    if ((known < 0 || (sizes[neighbour] as number) > (sizes[known] as number)) && !Number.isNaN(values[neighbour]))
      largest[region] = neighbour;
  };
  const meet = (one: number, other: number): void => {
    const a = regions[one] as number;
    const b = regions[other] as number;
    if (a === b) return;
    offer(a, b);
    offer(b, a);
  };
  let latest = 0;
  const meetLeftAndAbove = (above: number, run: number): void => {
    if (run > latest) meet(latest, ++latest);
    meet(above, run);
  };
  for (let run = 1; run < (rows[1] as number); run++) meet(run - 1, run);
  for (let row = 1; row + 1 < rows.length; row++) {
    latest = rows[row] as number;
    forEachAbove(found, row, diagonal, meetLeftAndAbove);
    yield;
  }
  return largest;
}

/** Gives each small region the value of its largest neighbour, or of that one's, and on until a large one, as in GDAL. */
export function absorbSmall({ sizes, values }: Regions, largest: Int32Array, smallest: number): void {
  const visitor = new Int32Array(sizes.length).fill(-1);
  for (let region = 0; region < sizes.length; region++) {
    if (Number.isNaN(values[region])) continue;
    let at = region;
    for (; at >= 0 && visitor[at] !== region && (sizes[at] as number) < smallest; at = largest[at] as number)
      visitor[at] = region;
    if (at >= 0 && (sizes[at] as number) >= smallest) values[region] = values[at] as number;
  }
}
