import { mapInOrder } from "../../core/collections.ts";
import type { Owned } from "../../data/fields/extents.ts";
import type { BandInput, Field } from "../../data/fields/field.ts";
import { storedField } from "../../data/fields/field.ts";
import { onGrid } from "../../data/fields/regrid.ts";
import type { Warp } from "../../engine/warp.ts";
import { SAMPLING_METHODS } from "../../engine/warp.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Dataset } from "../../toolbox/declare/params.ts";
import { choice } from "../../toolbox/declare/params.ts";

export const resamplingParam = choice("Classes and quality flags always use nearest.", SAMPLING_METHODS, {
  default: "nearest",
});

/** A copy keeps what its source means, so Level-1 numbers stay as they are for a later calibration. */
export function allBands(raster: Dataset, context: ToolContext): BandInput[] {
  return raster.bands.map((_, index) => context.band(raster, { index }));
}

export function onGridAll(
  bands: readonly BandInput[],
  target: Owned,
  method: Warp["method"],
  context: ToolContext,
): Promise<Field[]> {
  return mapInOrder(bands, 1, (band) => onGrid(storedField(band), target, context, method));
}

/** Whether resampling only moves values. */
export function isExact(bands: readonly BandInput[], method: Warp["method"]): boolean {
  return /nearest|mode/.test(method) || bands.every(({ meaning }) => isCodes(meaning));
}
