import { GRADES, MASK_SCHEMES } from "./masks.ts";
import {
  BURNED_AREA,
  emissivities,
  FIRE,
  inversionQuality,
  LEAF_AREA,
  reflectance,
  SNOW,
  temperature,
  temperatureQuality,
  tiled,
} from "./modis.ts";
import { type BandName, flags, type Product, type ProductBand, qualityBand } from "./products.ts";

const BANDS: Readonly<Record<string, BandName>> = {
  I1: "red",
  I2: "nir",
  I3: "swir1",
  M3: "blue",
  M4: "green",
  M5: "red",
  M7: "nir",
  M8: "nir2",
  M10: "swir1",
  M11: "swir2",
};

const reflective = (prefix: string, fill: number): ProductBand[] =>
  Object.entries(BANDS).map(([id, name]) => reflectance(`${prefix}_${id}`, name, fill, id));

/** From Suomi NPP, NOAA-20 or NOAA-21. */
const viirs = (label: string, number: string, ending: string, bands: readonly ProductBand[]): Product =>
  tiled(`VIIRS ${label}`, `VNP${number}`, new RegExp(`V(?:NP|J[12])${number}(?:${ending})`, "i"), bands);

const lights = (id: string, more: Partial<ProductBand> = {}): ProductBand => ({
  id,
  quantity: "night_lights",
  ...more,
});
const BLACK_MARBLE = { scale: 0.1, fill: 65535, otherFills: [Math.fround(-999.9)] };

export const VIIRS: readonly Product[] = [
  viirs("vegetation indices", "13", "A[1-3]|C[12]", [
    qualityBand("pixel_reliability", { mask: MASK_SCHEMES.viirsReliability, grades: GRADES.viirsReliability }),
    ...flags("VI_Quality", "day_of_the_year"),
    ...(["ndvi", "evi"] as const).map(
      (quantity): ProductBand => ({
        id: quantity.toUpperCase(),
        quantity,
        scale: 0.0001,
        fill: -15000,
        otherFills: [-13000],
      }),
    ),
    { id: "EVI2", quantity: "spectral_index", scale: 0.0001, fill: -15000, otherFills: [-13000] },
    ...Object.entries({
      red: "red",
      NIR: "nir",
      blue: "blue",
      green: "green",
      SWIR1: "nir2",
      SWIR2: "swir1",
      SWIR3: "swir2",
    } as const).map(([id, name]) => reflectance(`${id}_reflectance`, name, -1000)),
  ]),
  viirs("surface reflectance", "09", "A1|H1|GA", [
    qualityBand("State", { mask: MASK_SCHEMES.modisState }),
    qualityBand("QF1", { mask: MASK_SCHEMES.viirsDaily }),
    qualityBand("QC", { grades: GRADES.mandatory }),
    ...flags("QF2", "QF3", "QF4", "QF5", "QF6", "QF7", "Day_Of_Year"),
    ...reflective("SurfReflect", -28672),
  ]),
  viirs("temperature and emissivity", "21", "A1[DN]|A2|C[1-3]", [
    ...temperatureQuality(GRADES.mandatory),
    ...["LST_Day", "LST_Night", "LST"].map(temperature),
    ...emissivities(14, 15, 16),
  ]),
  viirs("leaf area", "15", "A2H", [
    qualityBand("FparLai_QC", { grades: GRADES.viirsLeafArea }),
    ...flags("FparExtra_QC"),
    ...LEAF_AREA,
  ]),
  viirs("nadir reflectance", "43", "[IM]A4", [
    ...inversionQuality(...Object.keys(BANDS)),
    ...flags("Quality"),
    ...reflective("Nadir_Reflectance", 32767),
  ]),
  viirs("daily snow cover", "10", "A1F?", [
    // 1 is poor in version 1.
    qualityBand("Basic_QA", { grades: GRADES.zero }),
    ...SNOW,
    { id: "NDSI", quantity: "ndsi", scale: 0.001, fill: 32767, otherFills: [21100, 23900, 25100, 25200, 25300, 25400] },
  ]),
  viirs("fire", "14", "A1", FIRE),
  viirs("burned area", "64", "A1", BURNED_AREA),
  viirs("Black Marble night lights", "46", "A[2-4]", [
    // 1 is a fleeting light in version 1, and an outlier in version 2.
    qualityBand("Mandatory_Quality_Flag", { grades: GRADES.zero }),
    ...flags("QF_Cloud_Mask", "Snow_Flag", "Quality", "Num"),
    lights("Gap_Filled_DNB_BRDF_Corrected_NTL", { ...BLACK_MARBLE, variable: "gap_filled" }),
    lights("DNB_BRDF_Corrected_NTL", BLACK_MARBLE),
    ...["AllAngle", "NearNadir", "OffNadir"].map((view) =>
      lights(`${view}_Composite_Snow_Free`, { ...BLACK_MARBLE, isSecondary: view !== "AllAngle" }),
    ),
  ]),
  {
    label: "VIIRS night lights",
    source: "Earth Observation Group, VIIRS Nighttime Light; the Earth Engine catalogue",
    identifier: /SVDNB|(?<![a-z])VNL_|VCM(?:SL)?CFG|VIIRS_DNB/i,
    telltale: /avg_rad(?:e9h)?|cf_cvg/i,
    bands: [
      // Where no night was clear, the radiance is 0 and not missing.
      { id: "cf_cvg", quantity: "count", zeroIsFlag: true, mask: { cloud: "qa == 0" } },
      { id: "cvg", quantity: "count" },
      lights("avg_rad", { alias: "avg_rade9h|average(?:_masked)?" }),
      lights("median", { isSecondary: true }),
    ],
  },
];
