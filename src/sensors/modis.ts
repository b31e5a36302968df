import { range } from "../core/collections.ts";
import { MASK_SCHEMES } from "./masks.ts";
import { type BandName, flags, type Product, type ProductBand } from "./products.ts";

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

/** The values from `first` to `last`, in which a product gives its reason for having no value. */
function fillCodes(first: number, last: number): Pick<ProductBand, "fill" | "otherFills"> {
  return { fill: last, otherFills: range(last - first).map((step) => first + step) };
}

export const MODIS: readonly Product[] = [
  {
    label: "MODIS vegetation indices",
    identifier: /M[OY]D13(?:Q1|A[1-3]|C[12])/i,
    bands: [
      {
        id: "pixel_reliability",
        alias: "SummaryQA|reliability|Rely",
        quantity: "flags",
        mask: MASK_SCHEMES.modisReliability,
      },
      ...flags("VI_Quality", "Quality", "QA", "DetailedQA", "day_of_the_year", "DOY"),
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
        (id): ProductBand => ({
          id,
          name: id === "LST_Night" ? undefined : "thermal",
          quantity: "surface_temperature",
          scale: 0.02,
          fill: 0,
        }),
      ),
      ...["Emis_31", "Emis_32"].map(
        (id): ProductBand => ({ id, quantity: "emissivity", scale: 0.002, offset: 0.49, fill: 0, byte: true }),
      ),
    ],
  },
  {
    label: "MODIS surface reflectance",
    identifier: /M[OY]D09(?:A1|Q1|GA|GQ)/i,
    bands: [
      { id: "state", alias: "StateQA", quantity: "flags", mask: MASK_SCHEMES.modisState },
      ...flags("QC", "QA", "day_of_year"),
      ...modisReflectance(-28672),
    ],
  },
  {
    label: "MODIS leaf area",
    identifier: /M[OYC]D15A[23]H/i,
    bands: [
      ...flags("FparLai_QC", "FparExtra_QC", "QC"),
      { id: "Lai", quantity: "leaf_area_index", scale: 0.1, ...fillCodes(249, 255), byte: true },
      { id: "Fpar", quantity: "fpar", scale: 0.01, ...fillCodes(249, 255), byte: true },
    ],
  },
  {
    label: "MODIS 8-day evapotranspiration",
    identifier: /M[OY]D16A2/i,
    bands: [
      ...flags("QC"),
      ...["ET", "PET"].map(
        (id): ProductBand => ({ id, quantity: "evapotranspiration", scale: 0.1, ...fillCodes(32761, 32767) }),
      ),
    ],
  },
  {
    label: "MODIS 8-day productivity",
    identifier: /M[OY]D17A2H/i,
    bands: [
      ...flags("QC"),
      ...["Gpp", "PsnNet"].map(
        (id): ProductBand => ({ id, quantity: "productivity", scale: 0.0001, ...fillCodes(32761, 32767) }),
      ),
    ],
  },
  {
    label: "MODIS nadir reflectance",
    identifier: /MCD43A4/i,
    bands: [
      ...flags("Quality"),
      ...modisReflectance(32767).map((band, index) => ({ ...band, id: `Nadir_Reflectance_Band${index + 1}` })),
    ],
  },
  {
    label: "MODIS land cover",
    identifier: /MCD12Q1/i,
    bands: flags("QC", ...range(5).map((type) => `LC_Type${type + 1}`)),
  },
];
