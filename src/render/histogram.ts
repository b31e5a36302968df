import { range as indexes } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Computation } from "../engine/computation.ts";
import { kernelNamed } from "../engine/kernel.ts";
import type { Raster } from "../raster/types.ts";
import { summarizeValues } from "../stats/summary.ts";
import { roundedRange } from "./colour-scale.ts";
import { countInBins } from "./count-in-bins.kernel.ts";
import { scaledInput } from "./preview.ts";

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
  const {
    range: [low, high],
    step,
  } = roundedRange([min, max], bins);
  const edges = indexes(Math.round((high - low) / step) + 1).map((index) =>
    Number((low + index * step).toPrecision(15)),
  );
  return [Math.min(min, low), ...edges.slice(1, -1), Math.max(max, high)];
}

/** There must be at least one value. */
export function histogramOfValues(values: readonly number[]): Histogram {
  const { min, max } = summarizeValues(values);
  const edges = edgesFor(min, max, Math.ceil(Math.log2(values.length)) + 1, values.every(Number.isInteger));
  return { edges, counts: [...countInBins(values, edges)] };
}

/** Counts every valid pixel of a band, in two passes. Undefined where there is none. */
export async function histogramOfRaster(
  raster: Raster,
  band: number,
  computation: Computation,
): Promise<Histogram | undefined> {
  const input = scaledInput(raster, band);
  const job = { inputs: { x: input }, formula: "x" };
  const { min, max, count } = present((await computation.summarize(job))[0]);
  if (count === 0) return undefined;
  const isWhole = raster.layout.format !== "float" && input.scale === 1 && input.offset === 0;
  const edges = edgesFor(min, max, RASTER_BINS, isWhole);
  let counts = edges.slice(1).map(() => 0);
  await computation.gather({ kernel, params: edges, layers: [job], planes: 1 }, (part) => {
    counts = counts.map((total, bin) => total + present(part[bin]));
  });
  return { edges, counts };
}
