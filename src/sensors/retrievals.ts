// Formulas that both a tool and a derived variable compute.

/** Planck's second radiation constant, in µm K. */
export const C2 = 14387.7;

/** A temperature outside what Earth's surface can have is invalid. */
export function earthly(kelvin: string): string {
  return `within(${kelvin}, 150, 400)`;
}

/** The temperature of a grey body from its brightness temperature. It corrects for emissivity, not the atmosphere. */
export function greyBody(brightness: string, emissivity: string, wavelength: string): string {
  return `(${brightness} / (1 + (${wavelength} * ${brightness} / ${C2}) * log(${emissivity})))`;
}

/** Of Landsat 8's band 10, in µm. */
export const BAND_10_WAVELENGTH = 10.9;

/** Over `bt`, `red`, `nir` and `wavelength`. */
export const SINGLE_CHANNEL = `v = within((nir - red) / (nir + red), -1, 1);
  emissivity = where(v < 0.2, 0.97, where(v > 0.5, 0.99, 0.986 + (0.004 / 0.3 ^ 2) * (v - 0.2) ^ 2));
  ${earthly(greyBody(earthly("bt"), "emissivity", "wavelength"))}`;

export const ATMOSPHERE_LEFT_IN =
  "The single-channel method corrects for emissivity and leaves the atmosphere in, so this is colder than the surface: by a few K in dry air, and by over 10 K in humid air. A Level-2 surface temperature band has no such bias.";

/** Over `day`, `night` and `albedo`. */
export const THERMAL_INERTIA = `swing = ${earthly("day")} - ${earthly("night")}; (1 - within(albedo, 0, 1)) / keep(swing, swing > 0)`;

/** Percent cover from NDVI, between that of bare soil and that of full cover. */
export function vegetationCover(ndvi: string): string {
  return `clip(100 * ((${ndvi} - ndvi_min) / (ndvi_max - ndvi_min)), 0, 100)`;
}

export const COVER_NDVI = { ndvi_min: 0.1, ndvi_max: 0.9 } as const;

/** The centres of the absorbing MODIS bands, in µm. */
export const ABSORBING = { 17: 0.905, 18: 0.936, 19: 0.94 };

export function transmittances(usable: (band: string) => string, divide: (band: string, by: string) => string): string {
  const [b2, b5] = [usable("b2"), usable("b5")];
  const steps = Object.entries(ABSORBING).map(([band, centre]) => {
    const continuum = `(slope * ${centre} + (${b2} - slope * 0.865))`;
    return `t${band} = ${divide(usable(`b${band}`), continuum)};`;
  });
  return `slope = (${b5} - ${b2}) / (1.24 - 0.865); ${steps.join(" ")}`;
}

export const VAPOUR_FIT = { alpha: 0.02, beta: 0.651 } as const;

/** Over MODIS bands `b2`, `b5`, `b17`, `b18` and `b19`, and the fit. It defines their transmittances `t17` to `t19`. */
export const WATER_VAPOUR = `${transmittances(
  (b) => `keep(${b}, ${b} > 0)`,
  (b, by) => `${b} / ${by}`,
)}
  (max(0, alpha - log(t19)) / beta) ^ 2`;

export const UNCORRECTED = "surface temperature, not corrected for the atmosphere";
