import { dirname } from "node:path";
import { range } from "../../core/collections.ts";
import { release, temporaryIn } from "../../core/leftovers.ts";
import { type Input, storedInput } from "../../engine/input.ts";
import type { Job } from "../../engine/job.ts";
import { openRaster } from "../../raster/open.ts";
import type { BandInput, ToolContext } from "../../toolbox/call/context.ts";

/** Keeps a job's two results in a hidden file beside `output`, for as long as `use` needs them. */
export async function withInterim<T>(
  context: ToolContext,
  output: string,
  job: Job,
  use: (first: Input, second: Input) => Promise<T>,
): Promise<T> {
  const path = temporaryIn(dirname(output));
  try {
    const bands = range(2).map(() => ({}));
    await context.engine.write(job, path, { type: "float64", nodata: Number.NaN, bands });
    const raster = { ...(await openRaster(path)), param: path, rules: {} };
    const band = (index: number): BandInput => ({
      ...storedInput(raster, index, "all"),
      raster,
      meaning: { scale: 1, offset: 0, scaledBy: "none" },
    });
    return await use(band(0), band(1));
  } finally {
    release(path);
    // The checks on inputs are for the user's files.
    for (const [key, { dataset }] of context.trace.observations)
      if (dataset.path === path) context.trace.observations.delete(key);
  }
}
