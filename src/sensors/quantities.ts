import { isTemperature } from "./units.ts";

/** No surface is this cold in kelvin, or this hot in Celsius. */
export const COLDEST_KELVIN = 150;

export interface QuantityFacts {
  readonly label: string;
  /** "1" is a pure number. */
  readonly unit?: string;
  /** An image whose mean lies outside this range is almost surely in another unit. */
  readonly plausible?: readonly [low: number, high: number];
  /** Codes rather than measurements: never scaled or interpolated. */
  readonly categorical?: boolean;
}

const normalised = (label: string): QuantityFacts => ({ label, unit: "1", plausible: [-1, 1] });

const TABLE = {
  reflectance: { label: "reflectance", unit: "1", plausible: [-0.2, 1.6] },
  surface_temperature: { label: "surface temperature", unit: "K", plausible: [COLDEST_KELVIN, 400] },
  brightness_temperature: { label: "brightness temperature", unit: "K", plausible: [50, 400] },
  emissivity: { label: "emissivity", unit: "1", plausible: [0.5, 1.000001] },
  radiance: { label: "radiance", unit: "W/(m² sr µm)" },
  transmittance: { label: "transmittance", unit: "1", plausible: [0, 1.2] },
  distance: { label: "distance", unit: "km" },
  temperature_uncertainty: { label: "temperature uncertainty", unit: "K" },
  ndvi: normalised("NDVI"),
  evi: normalised("EVI"),
  ndwi: normalised("NDWI"),
  ndbi: normalised("NDBI"),
  nbr: normalised("NBR"),
  ndti: normalised("NDTI"),
  ndsi: normalised("NDSI"),
  wri: { label: "WRI", unit: "1", plausible: [0, 50] },
  fvc: { label: "fractional vegetation cover", unit: "%", plausible: [0, 100] },
  tvdi: { label: "TVDI", unit: "1", plausible: [0, 1] },
  albedo: { label: "albedo", unit: "1", plausible: [0, 1] },
  water_vapour: { label: "precipitable water", unit: "cm", plausible: [0, 10] },
  thermal_inertia: { label: "apparent thermal inertia", unit: "1/K" },
  soil_moisture: { label: "soil moisture", plausible: [0, 1] },
  snow_depth: { label: "snow depth", unit: "cm", plausible: [0, 200] },
  snow_water_equivalent: { label: "snow water equivalent", unit: "mm", plausible: [0, 600] },
  ice_concentration: { label: "sea ice concentration", unit: "1", plausible: [0, 1] },
  polarization_ratio: normalised("polarization ratio"),
  turbidity: { label: "turbidity", unit: "NTU" },
  z_score: { label: "z-score", unit: "1" },
  temperature_difference: { label: "temperature difference", unit: "K" },
  difference: { label: "difference" },
  digital_number: { label: "uncalibrated numbers", unit: "DN" },
  backscatter: { label: "radar backscatter" },
  spectral_index: { label: "spectral index", unit: "1" },
  leaf_area_index: { label: "leaf area index", unit: "m²/m²", plausible: [0, 10] },
  fpar: { label: "fraction of absorbed PAR", unit: "1", plausible: [0, 1] },
  productivity: { label: "primary productivity", unit: "kg C/m²", plausible: [-3, 7] },
  evapotranspiration: { label: "evapotranspiration", unit: "mm" },
  latent_heat: { label: "latent heat flux", unit: "J/m²/day" },
  air_temperature: { label: "air temperature", unit: "K", plausible: [COLDEST_KELVIN, 340] },
  precipitation: { label: "precipitation" },
  snow_cover: { label: "NDSI snow cover", unit: "%", plausible: [0, 100] },
  cover: { label: "a percentage", unit: "%", plausible: [0, 100] },
  night_lights: { label: "night-time radiance", unit: "nW/(cm² sr)" },
  fire_power: { label: "fire radiative power", unit: "MW" },
  optical_depth: { label: "aerosol optical depth", unit: "1", plausible: [-0.1, 8] },
  built_surface: { label: "built-up surface", unit: "m²" },
  built_volume: { label: "built-up volume", unit: "m³" },
  day_of_year: { label: "day of the year" },
  count: { label: "count" },
  elevation: { label: "elevation", unit: "m" },
  trend: { label: "trend" },
  p_value: { label: "p-value", unit: "1", plausible: [0, 1] },
  mask: { label: "mask", categorical: true },
  landsat_qa_pixel: { label: "Landsat QA_PIXEL flags", categorical: true },
  land_cover: { label: "land cover", categorical: true },
  flags: { label: "quality flags or classes", categorical: true },
} satisfies Record<string, QuantityFacts>;

/** What a band measures. These names are recorded in outputs, so they never change. */
export type Quantity = keyof typeof TABLE;

export const QUANTITIES: Readonly<Record<Quantity, QuantityFacts>> = TABLE;

export function isQuantity(name: string | undefined): name is Quantity {
  return name !== undefined && Object.hasOwn(TABLE, name);
}

/** What a difference or a spread of some values is. 5 K between two temperatures is not a temperature of 5 K. */
export function differenceOf({ quantity, unit }: { readonly quantity?: string; readonly unit?: string }): {
  quantity?: Quantity;
  unit?: string;
} {
  if (isTemperature(unit)) return { quantity: "temperature_difference", unit };
  return { quantity: quantity || unit ? "difference" : undefined, unit };
}
