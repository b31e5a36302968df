import { present } from "../../core/errors.ts";
import type { Field } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { ToolContext, WriteOptions } from "../../toolbox/declare/context.ts";
import type { Label } from "../../toolbox/declare/outcome.ts";

/** Writes fields as bands that record what they hold, and gives the file's label. */
export async function writeFields(
  path: string,
  fields: readonly Field[],
  context: ToolContext,
  options: WriteOptions = {},
): Promise<Label> {
  const bands = fields.map(({ meaning: { quantity, unit, bandName, classes, classColours } }, at) => ({
    quantity,
    unit,
    bandName,
    ...(isCodes({ quantity }) && { classes, classColours }),
    ...options.bands?.[at],
  }));
  await context.write(path, jobOf(fields), { ...options, bands });
  return labelOfWritten(context, options.date);
}

/** Of the raster that was written last. */
export function labelOfWritten({ trace }: ToolContext, date: string | undefined): Label {
  const { path, summaries } = present(trace.written.at(-1));
  const { count, total } = present(summaries[0]);
  return { file: path, date: date || undefined, valid: count, share: count / total };
}
