import { OLI } from "./landsat.ts";
import { GRADES, MASK_SCHEMES } from "./masks.ts";
import { reflectance } from "./modis.ts";
import { type BandName, type Product, type ProductBand, qualityBand } from "./products.ts";
import { MSI } from "./sentinel.ts";

const FILL = -9999;

function band(number: string, name?: BandName): ProductBand {
  return reflectance(`B${number.padStart(2, "0")}`, name, FILL, `B${number.replace(/^0/, "")}`);
}

function thermal(id: string, name: BandName): ProductBand {
  return {
    id,
    alias: id.replace("B", "Band"),
    name,
    quantity: "brightness_temperature",
    unit: "°C",
    scale: 0.01,
    fill: FILL,
  };
}

function hls(kind: string, bands: readonly ProductBand[]): Product {
  return {
    label: `HLS ${kind}`,
    source: "Harmonized Landsat Sentinel-2 Product User Guide, version 2.0; the Earth Engine catalogue",
    identifier: new RegExp(`HLS[-_. ]?${kind}`, "i"),
    series: "scenes",
    bands: [qualityBand("Fmask", { mask: MASK_SCHEMES.fmask, grades: GRADES.aerosol }), ...bands],
  };
}

export const HLS: readonly Product[] = [
  hls("L30", [
    ...Object.entries({ ...OLI, 9: "cirrus" } as const).map(([number, name]) => band(number, name)),
    thermal("B10", "thermal"),
    thermal("B11", "thermal2"),
  ]),
  // It is the narrow band 8A that is adjusted to match Landsat's near infrared.
  hls(
    "S30",
    Object.entries(MSI).map(([id, name]) => {
      if (id === "B08") return { ...band("08"), standsIn: "nir" };
      return id === "B8A" ? { ...band("8A", "nir"), variable: name } : band(id.slice(1), name);
    }),
  ),
];
