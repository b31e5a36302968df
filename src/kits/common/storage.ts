import { present } from "../../core/errors.ts";
import type { BandInput } from "../../data/fields/field.ts";
import { isInteger } from "../../raster/types.ts";
import { poolSummaries } from "../../stats/summary.ts";
import type { ToolContext, WriteOptions } from "../../toolbox/declare/context.ts";

const INTEGER_TYPES = [
  { type: "uint8", lowest: 0, highest: 255 },
  { type: "uint16", lowest: 0, highest: 65535 },
  { type: "int32", lowest: -2147483647, highest: 2147483647 },
] as const;

/** The narrowest integer type that holds a range of values and, beyond it, nodata. */
export function integerStorage(min: number, max: number): Pick<WriteOptions, "type" | "nodata"> {
  const fit = INTEGER_TYPES.find(({ lowest, highest }) => min >= lowest && max < highest);
  return fit ? { type: fit.type, nodata: fit.highest } : { type: "float64" };
}

async function storageOf(
  bands: readonly BandInput[],
  exact: boolean,
  gapless: boolean,
  context: ToolContext,
): Promise<WriteOptions> {
  const whole = bands.every(({ raster, scale, offset }) => isInteger(raster.layout) && scale === 1 && offset === 0);
  if (!whole || !exact)
    return { type: bands.some(({ raster }) => raster.layout.type === "float64") ? "float64" : "float32" };
  const { reading } = present(bands[0]);
  const same = INTEGER_TYPES.find(({ type }) => bands.every((band) => band.raster.layout.type === type));
  const nodata = reading.fills.find((fill) => bands.every((band) => band.reading.fills.includes(fill)));
  if (same && nodata !== undefined && nodata >= same.lowest && nodata <= same.highest)
    return { type: same.type, nodata };
  if (same && gapless && bands.every((band) => band.reading.fills.length + band.reading.masks.length === 0))
    return { type: same.type };
  // No value is free to mean nodata until the data says so.
  const ranges = await context.engine.each(bands, (band) =>
    context.engine.summarize({ inputs: { band }, formula: "band" }),
  );
  const { min, max } = poolSummaries(ranges.flat());
  return integerStorage(min, max);
}

/**
 * How to write a copy of the first raster among `bands` so that it means the same. With `exact`, values were only
 * moved, so integers stay integers. With `gapless`, no pixel became invalid.
 */
export async function likeSource(
  bands: readonly BandInput[],
  { exact, gapless = false }: { readonly exact: boolean; readonly gapless?: boolean },
  context: ToolContext,
): Promise<WriteOptions> {
  const { raster } = present(bands[0]);
  const described = bands
    .filter((band) => band.raster === raster)
    .map(({ meaning: { quantity, unit, bandName, classes, classColours }, reading }) => ({
      quantity,
      unit,
      bandName,
      classes,
      classColours,
      description: raster.bands[reading.band]?.description,
    }));
  return { ...(await storageOf(bands, exact, gapless, context)), bands: described };
}
