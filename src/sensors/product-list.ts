import { ECOSTRESS } from "./ecostress.ts";
import { HLS } from "./hls.ts";
import { LAND_MAPS } from "./land-maps.ts";
import { LANDSAT } from "./landsat.ts";
import { MODIS } from "./modis.ts";
import type { Product } from "./products.ts";
import { SENTINEL } from "./sentinel.ts";
import { VIIRS } from "./viirs.ts";
import { WEATHER } from "./weather.ts";

/** The first that fits wins. HLS and ECOSTRESS name their tiles as Sentinel-2 does, so they come before it. */
export const PRODUCTS: readonly Product[] = [
  ...HLS,
  ECOSTRESS,
  ...LANDSAT,
  ...SENTINEL,
  ...MODIS,
  ...VIIRS,
  ...WEATHER,
  ...LAND_MAPS,
];
