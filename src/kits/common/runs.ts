import { EarthAgentError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { sharedIntegers } from "../../core/shared-memory.ts";
import type { Expression } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Runs } from "../../stats/regions.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type runs from "./runs.kernel.ts";

/** A layer as runs of equal values. Regions can span the whole image, so all are held in memory: about 60 bytes each. */
export async function readRuns(
  layer: Expression,
  context: ToolContext,
  most: number = LIMITS.labelledRuns,
): Promise<Runs> {
  const [parts, rows]: [Runs[], number[]] = [[], [0]];
  await context.engine.gather(
    { kernel: kernelNamed<typeof runs>("runs"), params: undefined as never, layers: [layer], wholeRows: true },
    (part) => {
      const before = rows.at(-1) as number;
      if (before + part.starts.length > most) {
        const problem = `The raster changes value more than ${most.toLocaleString("en")} times along its rows, too often for regions.`;
        throw new EarthAgentError(
          "too_large",
          problem,
          "Reclassify it, smooth it with focal_filter, or clip it first.",
        );
      }
      for (const end of part.rows.subarray(1)) rows.push(before + end);
      parts.push(part);
    },
  );
  const length = rows.at(-1) as number;
  const joined = <T extends Int32Array | Float64Array>(whole: T, list: keyof Runs): T => {
    let at = 0;
    for (const part of parts) {
      whole.set(part[list], at);
      at += part[list].length;
    }
    return whole;
  };
  return {
    rows: sharedIntegers(rows),
    starts: joined(new Int32Array(new SharedArrayBuffer(4 * length)), "starts"),
    ends: joined(new Int32Array(new SharedArrayBuffer(4 * length)), "ends"),
    values: joined(new Float64Array(length), "values"),
  };
}
