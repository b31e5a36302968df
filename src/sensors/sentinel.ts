import { MASK_SCHEMES } from "./masks.ts";
import type { BandName, Product, ProductBand } from "./products.ts";

const MSI: Readonly<Record<string, BandName>> = {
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
  const classes: ProductBand = { id: "SCL", quantity: "flags", mask: MASK_SCHEMES.sentinel2 };
  return { label, identifier, hasBaseline: true, bands: [classes, ...reflective] };
}

/** For files that do not tell their level. */
export const SENTINEL_2 = sentinel2("Sentinel-2", /T\d\d[A-Z]{3}_\d{8}T\d{6}/i);

export const SENTINEL_1: Product = {
  label: "Sentinel-1",
  identifier: /(?<![a-z\d])S1[A-D][-_](?:IW|EW|S[1-6M])|^iw-/i,
  bands: (["vv", "vh", "hh", "hv"] as const).map((name) => ({ id: name.toUpperCase(), name, quantity: "backscatter" })),
};

export const SENTINEL: readonly Product[] = [
  sentinel2("Sentinel-2 Level-2A", /S2[A-D]_\w*L2A/i),
  sentinel2("Sentinel-2 Level-1C (top of atmosphere)", /S2[A-D]_\w*L1C/i),
  SENTINEL_2,
  SENTINEL_1,
];
