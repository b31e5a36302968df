import type { Window } from "../core/grid.ts";
import { readWindow } from "../raster/read.ts";
import { EMPTY_SUMMARY, type Summary } from "../stats/summary.ts";
import { Machine } from "./machine.ts";
import { DIGIT_BINS, type TallyPass, tallyAt } from "./reducers.ts";
import type { Layer, StoredSource, TaskResult } from "./task.ts";

/** The band, where a pass asks for no more than the histogram of one 16-bit band as it is stored. */
export function countable({ program, sources }: Layer, { lattice }: TallyPass): StoredSource | undefined {
  const [reading] = sources;
  if (reading?.kind !== "stored") return undefined;
  const isPlain = sources.length === 1 && reading.masks.length === 0 && !reading.resample;
  const isWhole = program.verbatim && lattice.kind === "integer" && reading.layout.type.endsWith("16");
  return isPlain && isWhole ? reading : undefined;
}

function summarizeCounts(counts: Uint32Array, lowest: number, total: number): Summary {
  let { count, sum, min, max } = EMPTY_SUMMARY;
  for (let bin = 0; bin < counts.length; bin++) {
    const times = counts[bin] as number;
    if (times === 0) continue;
    max = lowest + bin;
    min = Math.min(min, max);
    count += times;
    sum += times * max;
  }
  return { total, count, sum, min, max, m2: Number.NaN, m3: Number.NaN, m4: Number.NaN };
}

/** Most satellite bands are 16-bit, and counting them directly spares five passes in float64. */
export async function countStored(
  { layout, band, fills, slot }: StoredSource,
  window: Window,
): Promise<TaskResult<"tally">> {
  const machine = new Machine();
  const [pixels, lowest] = [window.width * window.height, layout.type === "int16" ? -DIGIT_BINS / 2 : 0];
  const [plane, table] = [machine.allocate(pixels * 2), machine.allocate(DIGIT_BINS * 4)];
  await readWindow(layout, window, [{ band, bytes: machine.bytes(plane, pixels * 2) }]);
  machine.bytes(table, DIGIT_BINS * 4).fill(0);
  machine.run.countSamples(plane, pixels, table, -lowest);
  const counts = new Uint32Array(machine.run.memory.buffer, table, DIGIT_BINS);
  for (const fill of fills) counts[fill - lowest] = 0;
  const tally = tallyAt(machine, table);
  return { result: [tally], observed: [[slot, summarizeCounts(tally.counts, lowest + tally.first, pixels)]] };
}
