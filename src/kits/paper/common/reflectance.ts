import type { Profile } from "../../../engine/policy.ts";
import type { BandName } from "../../../sensors/products.ts";
import type { RasterRules } from "../../../toolbox/declare/params.ts";

/** MODIS, Sentinel-2 and Landsat Collection 1 all store reflectance times 10,000. */
export const TEN_THOUSANDTHS = { scale: 0.0001, offset: 0 } as const;

export function reflectance(...bandNames: BandName[]): RasterRules {
  return { expects: ["reflectance"], bandNames: bandNames.length > 0 ? bandNames : undefined };
}

/** The original adds a small constant to every index's denominator. */
export function ratio(numerator: string, denominator: string): Record<Profile, string> {
  return { standard: `(${numerator}) / (${denominator})`, earthbench: `(${numerator}) / (${denominator} + 1e-6)` };
}

/** Outside -1 to 1, a normalised difference comes from negative reflectance and means nothing. */
export function normalisedDifference(a: string, b: string): Record<Profile, string> {
  const { standard, earthbench } = ratio(`${a} - ${b}`, `${a} + ${b}`);
  return { standard: `within(${standard}, -1, 1)`, earthbench };
}
