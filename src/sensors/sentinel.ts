import { MASK_SCHEMES } from "./masks.ts";
import type { BandName, Product, ProductBand } from "./products.ts";

export const MSI: Readonly<Record<string, BandName>> = {
  B01: "coastal",
  B02: "blue",
  B03: "green",
  B04: "red",
  B05: "rededge1",
  B06: "rededge2",
  B07: "rededge3",
  B08: "nir",
  B8A: "nir08",
  B09: "nir09",
  B10: "cirrus",
  B11: "swir1",
  B12: "swir2",
};

/** Downloads from STAC catalogues are often named after their asset keys. */
const ASSET_KEYS: Partial<Record<BandName, string>> = { red: "red(?![-_ ]?edge)", swir1: "swir16", swir2: "swir22" };

const SCENE_CLASSES = {
  0: "no data",
  1: "saturated or defective",
  2: "dark area or cast shadow",
  3: "cloud shadow",
  4: "vegetation",
  5: "not vegetated",
  6: "water",
  7: "unclassified",
  8: "cloud, medium probability",
  9: "cloud, high probability",
  10: "thin cirrus",
  11: "snow or ice",
};

function sentinel2(label: string, identifier: RegExp): Product {
  const reflective = Object.entries(MSI).map(
    ([id, name]): ProductBand => ({
      id,
      alias: `${id.replace("B0", "B")}|${ASSET_KEYS[name] ?? name}`,
      name,
      quantity: "reflectance",
      scale: 0.0001,
      fill: 0,
    }),
  );
  const classes: ProductBand = { id: "SCL", quantity: "flags", mask: MASK_SCHEMES.sentinel2, classes: SCENE_CLASSES };
  const source = "ESA, Sentinel-2 Products Specification; the Earth Engine catalogue";
  return { label, source, identifier, series: "scenes", hasBaseline: true, bands: [classes, ...reflective] };
}

/** For files that do not tell their level, as ESA and as Earth Engine name them. */
export const SENTINEL_2 = sentinel2("Sentinel-2", /T\d\d[A-Z]{3}_\d{8}T\d{6}|\d{8}T\d{6}_\d{8}T\d{6}_T\d\d[A-Z]{3}/i);

export const SENTINEL_1: Product = {
  label: "Sentinel-1",
  source: "ESA, Sentinel-1 Product Specification",
  series: "scenes",
  identifier: /(?<![a-z\d])S1[A-D][-_](?:IW|EW|S[1-6M])|^iw-/i,
  bands: (["vv", "vh", "hh", "hv"] as const).map((name) => ({ id: name.toUpperCase(), name, quantity: "backscatter" })),
};

const VISIBLE_TO_VAPOUR = ["B01", "B02", "B03", "B04", "B05", "B06", "B07", "B08", "B09"];

/** The R package sen2r, by its page "Output file structure". From 20 m on, the eighth band is B8A, which stands in for B08. */
const SEN2R: Product = {
  ...sentinel2("Sentinel-2 from sen2r", /^S2[A-D](?:1C|2A)_\d{8}_\d{3}_[^_]*_(?:BOA|TOA|SCL)_\d\d$/),
  stacks: { 11: [...VISIBLE_TO_VAPOUR, "B11", "B12"], 12: [...VISIBLE_TO_VAPOUR, "B10", "B11", "B12"] },
};

export const SENTINEL: readonly Product[] = [
  SEN2R,
  sentinel2("Sentinel-2 Level-2A", /S2[A-D]_\w*L2A/i),
  sentinel2("Sentinel-2 Level-1C (top of atmosphere)", /S2[A-D]_\w*L1C/i),
  SENTINEL_2,
  SENTINEL_1,
];
