import { present } from "../../core/errors.ts";
import { pixelCount } from "../../core/grid.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import type { Input } from "../../engine/input.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { joinAbove, numberSets, type Regions } from "../../stats/regions.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type regionsKernel from "./regions.kernel.ts";

/**
 * The regions of a formula of `x`. Workers find those of each band of rows, and they are joined here along the seams.
 * A region can span the image, so all is held in memory: 8 bytes for a run, and 20 for a region.
 */
export async function readRegions(
  x: Input,
  formula: string,
  diagonal: boolean,
  context: ToolContext,
): Promise<Regions> {
  const { grid } = x.raster;
  // Memory is only taken where it is written to.
  const most = Math.min(LIMITS.labelledRuns, pixelCount(grid));
  const integers = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));
  const floats = (): Float64Array => new Float64Array(new SharedArrayBuffer(8 * most));
  const [rows, ends, regions, parents] = [integers(grid.height + 1), integers(most), integers(most), integers(most)];
  const [values, sizes] = [floats(), floats()];
  let [top, runs, members] = [0, 0, 0];
  const take = (band: Regions): void => {
    const fix = "Reclassify it, smooth it with focal_filter, or clip it first.";
    requireWithin("labelledRuns", runs + band.ends.length, "The number of runs of equal pixels so far", fix);
    for (const [row, start] of band.rows.entries()) rows[top + row] = runs + start;
    ends.set(band.ends, runs);
    values.set(band.values, members);
    sizes.set(band.sizes, members);
    for (let run = 0; run < band.ends.length; run++) regions[runs++] = members + (band.regions[run] as number);
    for (let left = band.values.length; left > 0; left--, members++) parents[members] = members;
    if (top > 0) joinAbove({ rows, ends }, top, diagonal, { parents, values }, regions);
    top += band.rows.length - 1;
  };
  const kernel = kernelNamed<typeof regionsKernel>("regions");
  const layers = [{ inputs: { x }, formula }];
  await context.engine.gather({ kernel, params: { diagonal }, layers, planes: 0, wholeRows: true }, take);
  const count = numberSets(parents.subarray(0, members), values, sizes);
  for (let run = 0; run < runs; run++) regions[run] = present(parents[regions[run] as number]);
  return {
    rows,
    ends: ends.subarray(0, runs),
    regions: regions.subarray(0, runs),
    values: values.subarray(0, count),
    sizes: sizes.subarray(0, count),
  };
}
