import { MASK_SCHEMES, type MaskScheme } from "./masks.ts";
import { type BandName, flags, type Product, type ProductBand } from "./products.ts";
import type { Quantity } from "./quantities.ts";

type Bands = Readonly<Record<string, BandName>>;

export const OLI: Bands = { 1: "coastal", 2: "blue", 3: "green", 4: "red", 5: "nir", 6: "swir1", 7: "swir2" };
export const TM: Bands = { 1: "blue", 2: "green", 3: "red", 4: "nir", 5: "swir1", 7: "swir2" };
const TIRS: Bands = { 10: "thermal", 11: "thermal2" };

const QA_PIXEL: ProductBand = { id: "QA_PIXEL", quantity: "landsat_qa_pixel", mask: MASK_SCHEMES.landsatCollection2 };

function collection2Level2(reflective: Bands, thermal: string): ProductBand[] {
  const auxiliary = (id: string, quantity: Quantity, scale: number): ProductBand => ({
    id,
    quantity,
    scale,
    fill: -9999,
  });
  return [
    QA_PIXEL,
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

function collection1Level2(reflective: Bands, thermal: Bands): ProductBand[] {
  const scaled = (prefix: string, bands: Bands, quantity: Quantity, scale: number): ProductBand[] =>
    Object.entries(bands).map(([number, name]) => ({
      id: `${prefix}_band${number}`,
      name,
      quantity,
      scale,
      fill: -9999,
      // Saturated.
      otherFills: [20000],
    }));
  return [
    { id: "pixel_qa", quantity: "flags", mask: MASK_SCHEMES.landsatCollection1Level2 },
    ...scaled("sr", reflective, "reflectance", 0.0001),
    ...scaled("bt", thermal, "brightness_temperature", 0.1),
  ];
}

/** Level-1 numbers mean nothing without the gains in their own scene's MTL file. */
function level1(bands: Bands, mask: MaskScheme): ProductBand[] {
  const numbers = (id: string, name?: BandName): ProductBand => ({ id, name, quantity: "digital_number", fill: 0 });
  return [
    QA_PIXEL,
    { id: "BQA", quantity: "flags", mask },
    // Of ETM+'s two thermal gains, the low one does not saturate on hot ground.
    numbers("B6_VCID_1", "thermal"),
    numbers("B6_VCID_2"),
    ...Object.entries(bands).map(([number, name]) => numbers(`B${number}`, name)),
  ];
}

const OLI_LEVEL_1: Bands = { ...OLI, 8: "pan", 9: "cirrus", ...TIRS };
const TM_LEVEL_1: Bands = { ...TM, 6: "thermal", 8: "pan" };

const guide = (source: string): Pick<Product, "source" | "series"> => ({ source: `USGS, ${source}`, series: "scenes" });

const LEVEL_1 = guide("Landsat Data Users Handbooks");
const COLLECTION_1 = guide("Landsat Collection 1 Surface Reflectance Product Guides");
const COLLECTION_2 = guide("Landsat Collection 2 Level-2 Science Product Guides; the Earth Engine catalogue");

// Earth Engine names a scene LC08_173053_20200205, and its collection LC08_C02_T1_L2.
export const OLI_LEVEL_2: Product = {
  ...COLLECTION_2,
  label: "Landsat 8-9 Collection 2 Level-2",
  identifier: /L[CO]0[89]_(?:(?:L2S[PR]|CU|AK|HI)(?=_)|\d{6}_\d{8}|C02_T[12]_L2)/i,
  bands: collection2Level2(OLI, "ST_B10"),
};

export const TM_LEVEL_2: Product = {
  ...COLLECTION_2,
  label: "Landsat 4-7 Collection 2 Level-2",
  identifier: /L[TE]0[457]_(?:(?:L2S[PR]|CU|AK|HI)(?=_)|\d{6}_\d{8}|C02_T[12]_L2)/i,
  bands: collection2Level2(TM, "ST_B6"),
};

/** For bands such as `SR_B4` of an unknown sensor. All share their scaling, but not their colours. */
export const ANY_LEVEL_2: Product = {
  ...OLI_LEVEL_2,
  label: "Landsat Collection 2 Level-2",
  bands: [...OLI_LEVEL_2.bands, ...TM_LEVEL_2.bands]
    .filter(({ id }) => /^S[RT]_B/.test(id))
    .map((band) => ({ ...band, name: undefined })),
};

export const LANDSAT: readonly Product[] = [
  OLI_LEVEL_2,
  TM_LEVEL_2,
  // These kept the identifier of the Level-1 scene that they were made from.
  {
    ...COLLECTION_1,
    label: "Landsat 8 Collection 1 Level-2",
    identifier: /LC08_L1[TG][PTS]_/i,
    bands: collection1Level2(OLI, TIRS),
  },
  {
    ...COLLECTION_1,
    label: "Landsat 4-7 Collection 1 Level-2",
    identifier: /L[TE]0[457]_L1[TG][PTS]_/i,
    bands: collection1Level2(TM, { 6: "thermal" }),
  },
  {
    ...LEVEL_1,
    label: "Landsat 8-9 Level-1",
    identifier: /L[COT]0[89]_L1[TG][PTS]_/i,
    bands: level1(OLI_LEVEL_1, MASK_SCHEMES.landsatCollection1),
  },
  {
    ...LEVEL_1,
    label: "Landsat 8 pre-collection Level-1",
    identifier: /L[COT]8\d{13}[A-Z]{3}\d\d/i,
    bands: level1(OLI_LEVEL_1, MASK_SCHEMES.landsatPreCollection),
  },
  {
    ...LEVEL_1,
    label: "Landsat 4-7 Level-1",
    identifier: /L[TE]0[457]_L1[TG][PTS]_|L[TE][457]\d{13}[A-Z]{3}\d\d/i,
    bands: level1(TM_LEVEL_1, MASK_SCHEMES.landsatCollection1),
  },
];
