import { DAY_MS } from "../core/calendar.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { IsoDate } from "./dates.ts";
import type { SceneMetadata } from "./metadata.ts";
import type { ProductBand } from "./products.ts";

/** Stored × scale + offset is top-of-atmosphere reflectance or, with `planck`, a thermal band's radiance. */
export interface Level1Calibration {
  readonly scale: number;
  readonly offset: number;
  readonly planck?: readonly [k1: number, k2: number];
}

interface Constants {
  readonly planck: readonly [k1: number, k2: number];
  /** Solar irradiance in W/(m² µm), by band number. */
  readonly irradiance: Readonly<Record<string, number>>;
}

/** For MTL files from before the collections: Chander, Markham and Helder (2009), Remote Sensing of Environment 113. */
const CONSTANTS: Readonly<Record<string, Constants>> = {
  LANDSAT_4: { planck: [671.62, 1284.3], irradiance: { 1: 1983, 2: 1795, 3: 1539, 4: 1028, 5: 219.8, 7: 83.49 } },
  LANDSAT_5: { planck: [607.76, 1260.56], irradiance: { 1: 1983, 2: 1796, 3: 1536, 4: 1031, 5: 220, 7: 83.44 } },
  LANDSAT_7: {
    planck: [666.09, 1282.71],
    irradiance: { 1: 1997, 2: 1812, 3: 1533, 4: 1039, 5: 230.8, 7: 84.9, 8: 1362 },
  },
};

const DEGREE = Math.PI / 180;

/** In astronomical units, from the Sun's mean anomaly (the Astronomical Almanac's low-precision formula). */
function sunDistance(date: IsoDate): number {
  const anomaly = (357.529 + (0.98560028 * (Date.parse(date) - Date.UTC(2000, 0, 1))) / DAY_MS) * DEGREE;
  return 1.00014 - 0.01671 * Math.cos(anomaly) - 0.00014 * Math.cos(2 * anomaly);
}

export function isThermal({ name, id }: ProductBand): boolean {
  return /^(thermal|B6_VCID)/.test(name ?? id);
}

/** How a Landsat Level-1 band's numbers become physical, by its scene's MTL file. */
export function level1Calibration(band: ProductBand, mtl: SceneMetadata): Level1Calibration {
  const number = band.id.slice(1);
  const lacks = (name: string): EarthAgentError =>
    new EarthAgentError("corrupt_file", `${mtl.path} has no number for ${name}.`, "Download the MTL file again.");
  const item = (name: string): number => {
    const value = Number(mtl.item(name));
    if (!Number.isFinite(value)) throw lacks(name);
    return value;
  };
  const own = (name: string): number => item(`${name}_BAND_${number}`);
  const thermal = isThermal(band);
  const sunHeight = thermal ? 1 : Math.sin(item("SUN_ELEVATION") * DEGREE);
  if (sunHeight <= 0)
    throw new EarthAgentError("no_data", `${mtl.id} was taken at night, so has no reflectance.`, "Ask for thermal.");
  const stated = `${thermal ? "K1_CONSTANT" : "REFLECTANCE_MULT"}_BAND_${number}`;
  if (mtl.item(stated) !== undefined) {
    if (!thermal) return { scale: own("REFLECTANCE_MULT") / sunHeight, offset: own("REFLECTANCE_ADD") / sunHeight };
    return {
      scale: own("RADIANCE_MULT"),
      offset: own("RADIANCE_ADD"),
      planck: [own("K1_CONSTANT"), own("K2_CONSTANT")],
    };
  }
  const constants = CONSTANTS[mtl.item("SPACECRAFT_ID") ?? ""];
  const irradiance = thermal ? 1 : constants?.irradiance[number];
  // A collection's MTL always states it, so one that does not was cut short.
  if (!constants || !irradiance || !mtl.date || mtl.item("COLLECTION_NUMBER")) throw lacks(stated);
  // These older files round RADIANCE_MULT to three decimals, which costs 0.4 K; the range is exact.
  const gain =
    (own("RADIANCE_MAXIMUM") - own("RADIANCE_MINIMUM")) / (own("QUANTIZE_CAL_MAX") - own("QUANTIZE_CAL_MIN"));
  const bias = own("RADIANCE_MINIMUM") - gain * own("QUANTIZE_CAL_MIN");
  if (thermal) return { scale: gain, offset: bias, planck: constants.planck };
  const factor = (Math.PI * sunDistance(mtl.date) ** 2) / (irradiance * sunHeight);
  return { scale: gain * factor, offset: bias * factor };
}

const tirs = (scale: number, k1: number, k2: number): Level1Calibration => ({ scale, offset: 0.1, planck: [k1, k2] });

const THERMAL: Readonly<Record<string, Level1Calibration>> = {
  "8 B10": tirs(3.342e-4, 774.8853, 1321.0789),
  "8 B11": tirs(3.342e-4, 480.8883, 1201.1442),
  "9 B10": tirs(3.8e-4, 799.0284, 1329.2405),
  "9 B11": tirs(3.49e-4, 475.6581, 1198.3494),
};

/** Of band 10, or of band 6 before Landsat 8. */
export function planckConstants(satellite: number): readonly [k1: number, k2: number] {
  return present((THERMAL[`${satellite} B10`] ?? CONSTANTS[`LANDSAT_${satellite}`])?.planck);
}

/** What every MTL file of Landsat 8 or 9 states. Only the sun's height is the scene's own, so reflectance lacks that factor. */
export function fixedConstants(satellite: string, band: ProductBand): Level1Calibration {
  return THERMAL[`${satellite} ${band.id}`] ?? { scale: 2e-5, offset: -0.1 };
}
