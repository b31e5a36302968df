import { requireWithin } from "../../../core/limits.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { BandOptions, ToolContext } from "../../../toolbox/declare/context.ts";
import type { Dataset, RasterRules } from "../../../toolbox/declare/params.ts";

export const BRIGHTNESS_TEMPERATURE: RasterRules = { expects: ["brightness_temperature"] };

export const TEMPERATURE: RasterRules = { expects: ["surface_temperature", "brightness_temperature"] };
export const EMISSIVITY: RasterRules = { expects: ["emissivity"] };

const MODIS_EMISSIVITY = { scale: 0.002, offset: 0.49 };

/** The original applies MODIS's scaling to any emissivity; `standard` only to integers that nothing else explains. */
export function emissivityBand(
  dataset: Dataset,
  context: ToolContext,
  { aligned, earthbench }: BandOptions = {},
): BandInput {
  return context.band(dataset, {
    aligned,
    productScaling: MODIS_EMISSIVITY,
    earthbench: { ...earthbench, scaling: MODIS_EMISSIVITY },
  });
}

export function naturalEmissivity(emissivity: string): string {
  return `within(${emissivity}, 0.5, 1.000001)`;
}

/** The first band of each file, named t0, t1 and so on. */
export function numberedBands(datasets: readonly Dataset[], context: ToolContext): Record<string, BandInput> {
  requireWithin("bandsInFormula", datasets.length, "The number of bands", "Give the bands of one scene.");
  return Object.fromEntries(datasets.map((dataset, index) => [`t${index}`, context.band(dataset)]));
}
