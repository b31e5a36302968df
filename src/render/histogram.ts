import { nice, ticks } from "d3-array";
import { range as indexes } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Field } from "../data/fields/field.ts";
import { jobOf } from "../data/fields/jobs.ts";
import type { Computation } from "../engine/computation.ts";
import type { FormulaJob } from "../engine/job.ts";
import { kernelNamed } from "../engine/kernel.ts";
import { isInteger } from "../raster/types.ts";
import { summarizeValues } from "../stats/summary.ts";
import { countInBins } from "./count-in-bins.kernel.ts";

export interface Histogram {
  readonly edges: readonly number[];
  readonly counts: readonly number[];
}

const kernel = kernelNamed<typeof import("./count-in-bins.kernel.ts").default>("count-in-bins");
const RASTER_BINS = 24;

/** Round edges. Bins narrower than 1 would leave gaps between whole numbers. */
function edgesFor(min: number, max: number, bins: number, isWhole: boolean): number[] {
  if (min === max) return [min - 0.5, min + 0.5];
  if (isWhole && max - min < 2 * bins) return indexes(max - min + 2).map((index) => min + index - 0.5);
  const [low, high] = nice(min, max, 1.5 * bins);
  const edges = ticks(low, high, 1.5 * bins);
  return [Math.min(min, low), ...edges.slice(1, -1), Math.max(max, high)];
}

/** There must be at least one value. */
export function histogramOfValues(values: readonly number[]): Histogram {
  const { min, max } = summarizeValues(values);
  const edges = edgesFor(min, max, Math.ceil(Math.log2(values.length)) + 1, values.every(Number.isInteger));
  return { edges, counts: [...countInBins(values, edges)] };
}

/** How many of a job's values lie between each edge and the next. */
export async function countBetween(
  edges: readonly number[],
  job: FormulaJob,
  computation: Computation,
): Promise<number[]> {
  let counts = edges.slice(1).map(() => 0);
  await computation.gather({ kernel, params: edges, layers: [job], on: job.on, planes: 1 }, (part) => {
    counts = counts.map((total, bin) => total + present(part[bin]));
  });
  return counts;
}

/** Counts every valid pixel of a field, in two passes. Undefined where there is none. */
export async function histogramOfField(field: Field, computation: Computation): Promise<Histogram | undefined> {
  const job = jobOf([field]);
  const { min, max, count } = present((await computation.summarize(job))[0]);
  if (count === 0) return undefined;
  const { node, meaning } = field;
  const isWhole =
    node.kind === "stored" && isInteger(node.input.raster.layout) && meaning.scale === 1 && meaning.offset === 0;
  const edges = edgesFor(min, max, RASTER_BINS, isWhole);
  return { edges, counts: await countBetween(edges, job, computation) };
}
