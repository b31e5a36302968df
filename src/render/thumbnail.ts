import { present } from "../core/errors.ts";
import type { Field } from "../data/fields/field.ts";
import { jobOf } from "../data/fields/jobs.ts";
import type { Computation } from "../engine/computation.ts";
import { kernelNamed } from "../engine/kernel.ts";
import type { Shrinking } from "./thumbnail.kernel.ts";

const kernel = kernelNamed<typeof import("./thumbnail.kernel.ts").default>("thumbnail");

/** Each band at a size no larger than its own, row by row. A cell without a valid pixel is NaN. */
export async function thumbnails(
  computation: Computation,
  bands: readonly Field[],
  target: Shrinking,
): Promise<Float64Array[]> {
  const length = target.width * target.height;
  const totals = bands.map(() => ({ sums: new Float64Array(length), counts: new Float64Array(length) }));
  const job = jobOf(bands);
  await computation.gather(
    { kernel, params: target, layers: [job], on: job.on, planes: 2 * bands.length },
    ({ cells, bands: parts }) => {
      for (const [band, { sums, counts }] of totals.entries()) {
        const part = present(parts[band]);
        for (let i = 0; i < part.sums.length; i++) {
          const cell = (cells.y + Math.floor(i / cells.width)) * target.width + cells.x + (i % cells.width);
          sums[cell] = (sums[cell] as number) + (part.sums[i] as number);
          counts[cell] = (counts[cell] as number) + (part.counts[i] as number);
        }
      }
    },
  );
  return totals.map(({ sums, counts }) => sums.map((sum, cell) => sum / (counts[cell] as number)));
}
