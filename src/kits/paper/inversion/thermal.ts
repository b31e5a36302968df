import { requireWithin } from "../../../core/limits.ts";
import type { BandInput, BandOptions, ToolContext } from "../../../toolbox/call/context.ts";
import type { Dataset, RasterRules } from "../../../toolbox/declare/params.ts";

/** Planck's second radiation constant, in µm K. */
export const C2 = 14387.7;

export const BRIGHTNESS_TEMPERATURE: RasterRules = { expects: ["brightness_temperature"] };

/** A temperature outside what Earth's surface can have is invalid. */
export function earthly(kelvin: string): string {
  return `within(${kelvin}, 150, 400)`;
}

/** The temperature of a grey body from its brightness temperature. It corrects for emissivity, not the atmosphere. */
export function greyBody(brightness: string, emissivity: string, wavelength: string): string {
  return `(${brightness} / (1 + (${wavelength} * ${brightness} / ${C2}) * log(${emissivity})))`;
}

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
