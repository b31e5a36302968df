import type { RasterRules } from "../../toolbox/params.ts";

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
