import type { Quantity } from "./quantities.ts";

/** Common band names. `swir1` is near 1.6 µm and `swir2` near 2.2 µm. */
export type BandName = "coastal" | "blue" | "green" | "red" | "nir" | "nir2" | "swir1" | "swir2" | "thermal";

export interface ProductBand {
  /** As the provider spells it. In a file's name, `_` may be any separator. */
  readonly id: string;
  /** Other spellings, as patterns. */
  readonly alias?: string;
  readonly quantity: Quantity;
  readonly name?: BandName;
  readonly scale?: number;
  readonly offset?: number;
  readonly fill?: number;
  /** Stored in 8 bits; other measurements need 16, so an 8-bit file of that name is something derived. */
  readonly byte?: boolean;
}

export interface Product {
  readonly label: string;
  /** Finds the official identifier in a file's name or its metadata file. */
  readonly identifier: RegExp;
  /** The first that matches wins. */
  readonly bands: readonly ProductBand[];
}

const flags = (...ids: string[]): ProductBand[] => ids.map((id) => ({ id, quantity: "flags" }));

function landsatLevel2(reflective: Readonly<Record<number, BandName>>, thermal: string): ProductBand[] {
  const auxiliary = (id: string, quantity: Quantity, scale: number): ProductBand => ({
    id,
    quantity,
    scale,
    fill: -9999,
  });
  return [
    { id: "QA_PIXEL", quantity: "landsat_qa_pixel" },
    ...flags("QA_RADSAT", "SR_QA_AEROSOL", "SR_CLOUD_QA"),
    ...Object.entries(reflective).map(
      ([number, name]): ProductBand => ({
        id: `SR_B${number}`,
        name,
        quantity: "reflectance",
        scale: 0.0000275,
        offset: -0.2,
        fill: 0,
      }),
    ),
    { id: thermal, name: "thermal", quantity: "surface_temperature", scale: 0.00341802, offset: 149, fill: 0 },
    ...["ST_TRAD", "ST_URAD", "ST_DRAD"].map((id) => auxiliary(id, "radiance", 0.001)),
    auxiliary("ST_ATRAN", "transmittance", 0.0001),
    auxiliary("ST_EMIS", "emissivity", 0.0001),
    auxiliary("ST_QA", "temperature_uncertainty", 0.01),
    auxiliary("ST_CDIST", "distance", 0.01),
  ];
}

const MODIS_LAND_BANDS: readonly BandName[] = ["red", "nir", "blue", "green", "nir2", "swir1", "swir2"];

function modisReflectance(fill: number): ProductBand[] {
  return MODIS_LAND_BANDS.map((name, index) => ({
    id: `sur_refl_b0${index + 1}`,
    alias: `b0?${index + 1}`,
    name,
    quantity: "reflectance",
    scale: 0.0001,
    fill,
  }));
}

export const PRODUCTS: readonly Product[] = [
  {
    label: "Landsat 8-9 Collection 2 Level-2",
    identifier: /L[CO]0[89]_(?:L2S[PR]|CU|AK|HI)(?=_)/i,
    bands: landsatLevel2({ 1: "coastal", 2: "blue", 3: "green", 4: "red", 5: "nir", 6: "swir1", 7: "swir2" }, "ST_B10"),
  },
  {
    label: "Landsat 4-7 Collection 2 Level-2",
    identifier: /L[TE]0[457]_(?:L2S[PR]|CU|AK|HI)(?=_)/i,
    bands: landsatLevel2({ 1: "blue", 2: "green", 3: "red", 4: "nir", 5: "swir1", 7: "swir2" }, "ST_B6"),
  },
  {
    label: "MODIS vegetation indices",
    identifier: /M[OY]D13(?:Q1|A[1-3]|C[12])/i,
    bands: [
      ...flags(
        "VI_Quality",
        "Quality",
        "QA",
        "DetailedQA",
        "SummaryQA",
        "reliability",
        "Rely",
        "day_of_the_year",
        "DOY",
      ),
      { id: "NDVI", quantity: "ndvi", scale: 0.0001, fill: -3000 },
      { id: "EVI", quantity: "evi", scale: 0.0001, fill: -3000 },
      ...Object.entries({ red: "red", NIR: "nir", blue: "blue", MIR: "swir2" } as const).map(
        ([id, name]): ProductBand => ({
          id: `${id}_reflectance`,
          alias: id,
          name,
          quantity: "reflectance",
          scale: 0.0001,
          fill: -1000,
        }),
      ),
      ...modisReflectance(-1000),
    ],
  },
  {
    label: "MODIS land surface temperature",
    identifier: /M[OY]D11(?:A[12]|B[1-3]|C[1-3])/i,
    bands: [
      ...flags("QC_Day", "QC_Night", "QC", "Clear_day_cov", "Clear_night_cov", "Clear_sky_days", "Clear_sky_nights"),
      ...["LST_Day", "LST_Night", "LST"].map(
        (id): ProductBand => ({ id, quantity: "surface_temperature", scale: 0.02, fill: 0 }),
      ),
      ...["Emis_31", "Emis_32"].map(
        (id): ProductBand => ({ id, quantity: "emissivity", scale: 0.002, offset: 0.49, fill: 0, byte: true }),
      ),
    ],
  },
  {
    label: "MODIS surface reflectance",
    identifier: /M[OY]D09(?:A1|Q1|GA|GQ)/i,
    bands: [...flags("state", "QC", "QA", "day_of_year"), ...modisReflectance(-28672)],
  },
];
