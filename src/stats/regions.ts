/** An image as runs of equal values that cover each row, with the region of each. Invalid pixels make regions too. */
export interface Runs {
  /** Where each row's runs start in the other lists, and then their length. */
  readonly rows: Int32Array;
  /** The column after each run. A run starts where the one before it ends. */
  readonly ends: Int32Array;
  readonly regions: Int32Array;
}

/** Connected pixels of one value. Regions are numbered from 0, in reading order. */
export interface Regions extends Runs {
  readonly sizes: Float64Array;
  readonly values: Float64Array;
}

const isSame = (a: number, b: number): boolean => a === b || (Number.isNaN(a) && Number.isNaN(b));

/** Visits each run of a row with the runs above that touch it, from left to right. */
export function forEachAbove(
  { rows, ends }: Omit<Runs, "regions">,
  row: number,
  diagonal: boolean,
  visit: (above: number, run: number) => void,
): void {
  const first = rows[row] as number;
  const last = rows[row + 1] as number;
  for (let above = rows[row - 1] as number, run = first; run < last; ) {
    visit(above, run);
    const lead = (ends[above] as number) - (ends[run] as number);
    if (diagonal && lead === 0 && run + 1 < last) {
      visit(above + 1, run);
      visit(above, run + 1);
    }
    above += +(lead <= 0);
    run += +(lead >= 0);
  }
}

/** Disjoint sets, in which every member points to an earlier one or to itself. */
export function join(parents: Int32Array, a: number, b: number): void {
  let p = a;
  let q = b;
  for (; parents[p] !== p; p = parents[p] as number) parents[p] = parents[parents[p] as number] as number;
  for (; parents[q] !== q; q = parents[q] as number) parents[q] = parents[parents[q] as number] as number;
  parents[Math.max(p, q)] = Math.min(p, q);
}

/** Replaces each member's parent with the number of its set, and moves the sets' values and sizes to the front. */
export function numberSets(parents: Int32Array, values: Float64Array, sizes: Float64Array): number {
  let count = 0;
  for (let member = 0; member < parents.length; member++) {
    const parent = parents[member] as number;
    const size = sizes[member] as number;
    const set = parent === member ? count++ : (parents[parent] as number);
    parents[member] = set;
    values[set] = values[member] as number;
    sizes[set] = size + (parent === member ? 0 : (sizes[set] as number));
  }
  return count;
}

/** Joins what touches across the top of a row and has one value. `memberOf` takes a run to its place in the lists. */
export function joinAbove(
  runs: Omit<Runs, "regions">,
  row: number,
  diagonal: boolean,
  { parents, values }: { parents: Int32Array; values: Float64Array },
  memberOf?: Int32Array,
): void {
  forEachAbove(runs, row, diagonal, (above, run) => {
    const a = memberOf ? (memberOf[above] as number) : above;
    const b = memberOf ? (memberOf[run] as number) : run;
    if (isSame(values[a] as number, values[b] as number)) join(parents, a, b);
  });
}

/** The regions of whole rows of pixels, which it overwrites. */
export function findRegions(pixels: Float64Array, width: number, diagonal: boolean): Regions {
  const rows = new Int32Array(pixels.length / width + 1);
  const ends = new Int32Array(pixels.length);
  let count = 0;
  for (let row = 0, at = 0; at < pixels.length; row++) {
    let value = pixels[at++] as number;
    // No branch depends on the pixels: in speckle, a processor would guess many of them wrong.
    for (let column = 1; column < width; column++) {
      const next = pixels[at++] as number;
      pixels[count] = value;
      ends[count] = column;
      count += +(next !== value) & (+!Number.isNaN(next) | +!Number.isNaN(value));
      value = next;
    }
    pixels[count] = value;
    ends[count++] = width;
    rows[row + 1] = count;
  }
  const [parents, sizes] = [new Int32Array(count), new Float64Array(count)];
  for (let run = 0; run < count; run++) {
    parents[run] = run;
    sizes[run] = (ends[run] as number) - (run === 0 ? 0 : (ends[run - 1] as number) % width);
  }
  for (let row = 1; row + 1 < rows.length; row++) joinAbove({ rows, ends }, row, diagonal, { parents, values: pixels });
  const sets = numberSets(parents, pixels, sizes);
  return {
    rows,
    ends: ends.slice(0, count),
    regions: parents,
    values: pixels.slice(0, sets),
    sizes: sizes.slice(0, sets),
  };
}
