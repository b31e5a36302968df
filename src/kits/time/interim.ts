import { dirname } from "node:path";
import { release, temporaryIn } from "../../core/leftovers.ts";
import type { Field } from "../../data/fields/field.ts";
import { bandField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { openRaster } from "../../raster/open.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";

/** Keeps some fields in a hidden file beside `output`, for as long as `use` needs them. It pays where they are read often. */
export async function withInterim<T>(
  fields: readonly Field[],
  output: string,
  context: ToolContext,
  use: (kept: Field[]) => Promise<T>,
): Promise<T> {
  const path = temporaryIn(dirname(output));
  try {
    await context.engine.write(jobOf(fields), path, {
      type: "float64",
      nodata: Number.NaN,
      bands: fields.map(() => ({})),
    });
    const raster = await openRaster(path);
    return await use(fields.map(({ meaning }, band) => ({ ...bandField(raster, band), meaning })));
  } finally {
    release(path);
    // The checks on inputs are for the user's files.
    for (const [key, { dataset }] of context.trace.observations)
      if (dataset.path === path) context.trace.observations.delete(key);
  }
}
