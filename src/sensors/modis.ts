import { range } from "../core/collections.ts";
import { legend } from "./classes.ts";
import { IGBP } from "./legends.ts";
import { GRADES, MASK_SCHEMES } from "./masks.ts";
import { type BandName, fillCodes, flags, type Product, type ProductBand, qualityBand } from "./products.ts";

const MODIS_LAND_BANDS: readonly BandName[] = ["red", "nir", "blue", "green", "nir2", "swir1", "swir2"];

export function reflectance(id: string, name: BandName | undefined, fill: number, alias?: string): ProductBand {
  return { id, alias, name, quantity: "reflectance", scale: 0.0001, fill };
}

function modisReflectance(fill: number): ProductBand[] {
  return MODIS_LAND_BANDS.map((name, at) => ({
    ...reflectance(`sur_refl_b0${at + 1}`, name, fill, `b0?${at + 1}`),
    variable: `reflectance_${at + 1}`,
  }));
}

export function temperature(id: string): ProductBand {
  const name = /Night/.test(id) ? undefined : "thermal";
  return { id, name, quantity: "surface_temperature", scale: 0.02, fill: 0 };
}

export function emissivities(...numbers: number[]): ProductBand[] {
  const facts = { quantity: "emissivity", scale: 0.002, offset: 0.49, fill: 0, byte: true } as const;
  return numbers.map((number) => ({ id: `Emis_${number}`, ...facts }));
}

/** Day and night each have their own flags. */
export function temperatureQuality(grades: ProductBand["grades"] & {}): ProductBand[] {
  return [
    qualityBand("QC_Day", { grades: { ...grades, of: /^LST(_Day)?$/ } }),
    qualityBand("QC_Night", { grades: { ...grades, of: /^LST(_Night)?$/ } }),
    qualityBand("QC", { grades }),
  ];
}

export const LEAF_AREA: readonly ProductBand[] = [
  { id: "Lai", quantity: "leaf_area_index", scale: 0.1, ...fillCodes(249, 255), most: 10, byte: true },
  { id: "Fpar", quantity: "fpar", scale: 0.01, ...fillCodes(249, 255), most: 1, byte: true },
];

export const SNOW: readonly ProductBand[] = [
  ...flags("QA", "Class", "pnt", "Cloud_Persistence"),
  {
    id: "NDSI_Snow_Cover",
    alias: "snow[-_. ]?cover",
    variable: "snow_cover",
    quantity: "snow_cover",
    // Missing, no decision, night, inland water, ocean, cloud, and faults of the detector.
    fill: 255,
    otherFills: [200, 201, 211, 237, 239, 250, 251, 252, 253, 254],
    most: 100,
  },
];

export const FIRE: readonly ProductBand[] = [
  ...flags("QA"),
  {
    id: "FireMask",
    quantity: "flags",
    ...legend([
      [0, "not processed, input missing"],
      [1, "not processed"],
      [2, "not processed, for another reason"],
      [3, "water"],
      [4, "cloud"],
      [5, "land without fire"],
      [6, "unknown"],
      [7, "fire, low confidence"],
      [8, "fire, nominal confidence"],
      [9, "fire, high confidence"],
    ]),
  },
  { id: "MaxFRP", variable: "frp", quantity: "fire_power", scale: 0.1 },
];

export const BURNED_AREA: readonly ProductBand[] = [
  ...flags("QA", "Uncertainty", "First_Day", "Last_Day"),
  // 0 is land that did not burn, -1 is unmapped and -2 is water.
  { id: "Burn_Date", quantity: "day_of_year", fill: -1, otherFills: [-2], most: 366 },
];

/** The codes end at the top of the type, which is unsigned for most yearly sums. */
const [SIGNED, UNSIGNED] = [fillCodes(32761, 32767), fillCodes(65529, 65535)];
const water = (id: string, codes = SIGNED): ProductBand => ({
  id,
  quantity: "evapotranspiration",
  scale: 0.1,
  ...codes,
});
const carbon = (id: string, codes = SIGNED): ProductBand => ({ id, quantity: "productivity", scale: 0.0001, ...codes });

const latentHeat = (id: string): ProductBand => ({
  id,
  quantity: "latent_heat",
  scale: 10_000,
  ...SIGNED,
});

/** One flag for each band: 0 is a full inversion, and 1 a magnitude inversion. */
export function inversionQuality(...bands: string[]): ProductBand[] {
  return bands.map((band) =>
    qualityBand(`Mandatory_Quality_${band}`, { grades: { ...GRADES.rank, of: new RegExp(`_${band}$`) } }),
  );
}

const BRDF_BANDS = range(7).map((at) => `Band${at + 1}`);
const ALBEDO_BANDS = [...BRDF_BANDS, "vis", "nir", "shortwave"];

export function tiled(
  label: string,
  guide: string,
  identifier: RegExp,
  bands: readonly ProductBand[],
  telltale?: RegExp,
): Product {
  return {
    label,
    source: `${guide} User Guide; the Earth Engine catalogue`,
    identifier,
    series: "tiles",
    bands,
    telltale,
  };
}

export const MODIS: readonly Product[] = [
  tiled(
    "MODIS vegetation indices",
    "MOD13",
    /M[OY]D13(?:Q1|A[1-3]|C[12])/i,
    [
      qualityBand("pixel_reliability", {
        alias: "SummaryQA|reliability|Rely",
        mask: MASK_SCHEMES.modisReliability,
        grades: GRADES.rank,
      }),
      qualityBand("VI_Quality", { alias: "DetailedQA", grades: GRADES.mandatory }),
      ...flags("Quality", "QA", "day_of_the_year", "DayOfYear", "DOY"),
      { id: "NDVI", quantity: "ndvi", scale: 0.0001, fill: -3000 },
      { id: "EVI", quantity: "evi", scale: 0.0001, fill: -3000 },
      ...Object.entries({ red: "red", NIR: "nir", blue: "blue", MIR: "swir2" } as const).map(([id, name]) =>
        reflectance(`${id}_reflectance`, name, -1000, id),
      ),
      ...modisReflectance(-1000),
    ],
    /SummaryQA|DetailedQA/i,
  ),
  tiled(
    "MODIS land surface temperature",
    "MOD11",
    /M[OY]D11(?:A[12]|B[1-3]|C[1-3])/i,
    [
      ...temperatureQuality(GRADES.temperatureError),
      ...flags("Clear_day_cov", "Clear_night_cov", "Clear_sky_days", "Clear_sky_nights"),
      ...["Day", "Night"].map((time) => ({
        ...temperature(`LST_${time}_Aggregated`),
        alias: `LST_${time}_\\dkm_Aggregated`,
        name: undefined,
        isSecondary: true,
      })),
      ...["LST_Day", "LST_Night", "LST"].map(temperature),
      ...emissivities(20, 22, 23, 29, 31, 32),
    ],
    /QC_(?:Day|Night)|Emis_?3[12]/i,
  ),
  tiled("MODIS temperature and emissivity", "MOD21", /M[OY]D21(?:A1[DN]|A2|C[1-3])/i, [
    ...temperatureQuality(GRADES.mandatory),
    ...["LST_Day", "LST_Night", "LST"].map(temperature),
    ...emissivities(29, 31, 32),
  ]),
  tiled(
    "MODIS surface reflectance",
    "MOD09",
    /M[OY]D09(?:A1|Q1|GA|GQ)/i,
    [
      qualityBand("state", { alias: "StateQA", mask: MASK_SCHEMES.modisState }),
      qualityBand("QC", { alias: "QA", grades: GRADES.mandatory }),
      ...flags("day_of_year", "DayOfYear"),
      ...modisReflectance(-28672),
      // No land product has these, but the bands for water vapour go by the same names, and must share their scale.
      ...[17, 18, 19].map((number) => ({
        ...reflectance(`sur_refl_b${number}`, undefined, -28672),
        variable: `reflectance_${number}`,
      })),
    ],
    /sur[-_ ]?refl[-_ ]?(?:b\d\d|state(?:_\d+m)?)|StateQA|state_1km/i,
  ),
  tiled(
    "MODIS leaf area",
    "MOD15",
    /M[OYC]D15A[23]H?/i,
    [qualityBand("FparLai_QC", { grades: GRADES.leafArea }), ...flags("FparExtra_QC", "QC"), ...LEAF_AREA],
    /(?:Lai|Fpar)_500m|FparLai_QC/i,
  ),
  tiled("MODIS 8-day evapotranspiration", "MOD16", /M[OY]D16A2/i, [
    qualityBand("QC", { grades: GRADES.leafArea }),
    water("ET"),
    water("PET"),
    ...["LE", "PLE"].map(latentHeat),
  ]),
  tiled("MODIS yearly evapotranspiration", "MOD16", /M[OY]D16A3/i, [
    ...flags("QC"),
    water("ET", UNSIGNED),
    water("PET", UNSIGNED),
    ...["LE", "PLE"].map(latentHeat),
  ]),
  tiled("MODIS 8-day productivity", "MOD17", /M[OY]D17A2H/i, [
    qualityBand("QC", { grades: GRADES.leafArea }),
    carbon("Gpp"),
    carbon("PsnNet"),
  ]),
  tiled("MODIS yearly productivity", "MOD17", /M[OY]D17A3H/i, [...flags("QC"), carbon("Gpp", UNSIGNED), carbon("Npp")]),
  tiled(
    "MODIS nadir reflectance",
    "MCD43",
    /MCD43A4/i,
    [
      ...inversionQuality(...BRDF_BANDS),
      ...flags("Quality"),
      ...modisReflectance(32767).map((band, at) => ({ ...band, id: `Nadir_Reflectance_Band${at + 1}` })),
    ],
    /Nadir_Reflectance_Band\d/i,
  ),
  tiled(
    "MODIS albedo",
    "MCD43",
    /MCD43(?:A3|C3)/i,
    [
      ...inversionQuality(...ALBEDO_BANDS),
      ...flags("Quality"),
      ...ALBEDO_BANDS.flatMap((band) =>
        ["BSA", "WSA"].map(
          (sky): ProductBand => ({
            id: `Albedo_${sky}_${band}`,
            quantity: "albedo",
            scale: 0.001,
            fill: 32767,
            isSecondary: band !== "shortwave",
          }),
        ),
      ),
    ],
    /Albedo_[BW]SA_[a-z]+\d?/i,
  ),
  tiled(
    "MODIS daily snow cover",
    "MOD10A1",
    /M[OY]D10A1F?/i,
    [
      qualityBand("Basic_QA", { grades: GRADES.rank }),
      ...SNOW,
      {
        id: "Snow_Albedo_Daily_Tile",
        variable: "snow_albedo",
        quantity: "cover",
        fill: 255,
        otherFills: [101, 111, 125, 137, 139, 150, 151, 250, 251, 252, 253, 254],
        most: 100,
      },
      { id: "NDSI", quantity: "ndsi", scale: 0.0001, fill: -32768, otherFills: [32767] },
    ],
    /(?:NDSI_Snow_Cover|Snow_Albedo_Daily_Tile)(?:_Class|_Basic_QA|_Algorithm_Flags_QA)?/i,
  ),
  tiled(
    "MODIS 8-day snow extent",
    "MOD10A2",
    /M[OY]D10A2/i,
    [
      ...flags("Eight_Day_Snow_Cover"),
      {
        id: "Maximum_Snow_Extent",
        quantity: "flags",
        fill: 255,
        ...legend([
          [0, "missing"],
          [1, "no decision"],
          [11, "night"],
          [25, "no snow"],
          [37, "lake"],
          [39, "ocean"],
          [50, "cloud"],
          [100, "lake ice"],
          [200, "snow"],
          [254, "detector saturated"],
        ]),
      },
    ],
    /Maximum_Snow_Extent/i,
  ),
  tiled("MODIS fire", "MOD14", /M[OY]D14A[12]/i, FIRE, /MaxFRP|FireMask/i),
  tiled("MODIS burned area", "MCD64A1", /MCD64A1/i, BURNED_AREA),
  tiled(
    "MODIS vegetation cover",
    "MOD44B",
    /MOD44B/i,
    [
      ...flags("Quality", "Cloud"),
      ...["Percent_Tree_Cover", "Percent_NonTree_Vegetation", "Percent_NonVegetated"].map(
        // 200 is water.
        (id): ProductBand => ({ id, quantity: "cover", fill: 253, otherFills: [200], most: 100 }),
      ),
    ],
    /Percent_(?:Tree_Cover|NonTree_Vegetation|NonVegetated)/i,
  ),
  tiled("MODIS aerosol", "MCD19", /MCD19A2/i, [
    ...flags("QA"),
    ...["047", "055"].map(
      (band): ProductBand => ({ id: `Optical_Depth_${band}`, quantity: "optical_depth", scale: 0.001, fill: -28672 }),
    ),
  ]),
  tiled(
    "MODIS land cover",
    "MCD12Q1",
    /MCD12Q1/i,
    [
      ...flags("QC"),
      { id: "LC_Type1", quantity: "land_cover", fill: 255, ...IGBP },
      ...range(4).map(
        (at): ProductBand => ({
          id: `LC_Type${at + 2}`,
          quantity: "land_cover",
          fill: 255,
          zeroIsFlag: true,
          isSecondary: true,
        }),
      ),
    ],
    /LC_Type[1-5]/i,
  ),
];
