import type { Legend } from "./classes.ts";
import { CORINE, DYNAMIC_WORLD, ESRI, NLCD, WORLDCOVER } from "./legends.ts";
import { flags, type Product, type ProductBand } from "./products.ts";

function classMap(
  label: string,
  source: string,
  identifier: RegExp,
  band: Legend & Pick<ProductBand, "id"> & Partial<ProductBand>,
): Product {
  return {
    label,
    source,
    identifier,
    sole: band.id,
    bands: [...flags("InputQuality"), { quantity: "land_cover", ...band }],
  };
}

const percent = (id: string): ProductBand => ({ id, quantity: "cover", fill: 255, otherFills: [-128], most: 100 });

export const LAND_MAPS: readonly Product[] = [
  classMap("ESA WorldCover", "WorldCover Product User Manual 2.0", /world[-_ ]?cover/i, {
    id: "Map",
    fill: 0,
    ...WORLDCOVER,
  }),
  classMap(
    "Dynamic World",
    "Brown et al. (2022), Scientific Data 9; the Earth Engine catalogue",
    /dynamic[-_ ]?world/i,
    {
      id: "label",
      ...DYNAMIC_WORLD,
    },
  ),
  classMap(
    "Esri and Impact Observatory land cover",
    "Karra et al. (2021), IGARSS",
    /^\d\d[C-X]_\d{4}0101-\d{4}(?:0101|1231)$|io[-_ ]?lulc|esri.*(?:lulc|land[-_ ]?cover)/i,
    { id: "lulc", fill: 0, ...ESRI },
  ),
  classMap(
    "NLCD land cover",
    "MRLC, National Land Cover Database class legend",
    /nlcd(?!.*(?:imp|canopy|tcc|tree|chg|cnf))/i,
    { id: "landcover", alias: "land_cover|LndCov", fill: 0, otherFills: [250], ...NLCD },
  ),
  classMap(
    "CORINE land cover",
    "Copernicus Land Monitoring Service, CLC Product User Manual",
    /corine|(?<![a-z])CLC(?:1990|20\d\d)/i,
    {
      id: "landcover",
      fill: 48,
      otherFills: [-128, 999],
      ...CORINE,
    },
  ),
  {
    label: "JRC Global Surface Water",
    source: "JRC, Global Surface Water Data Users Guide; the Earth Engine catalogue",
    identifier: /^[a-z]+_\d+[EW]_\d+[NS]_?v1_\d|GlobalSurfaceWater|JRC[-_ ]?GSW/i,
    bands: [...flags("transitions", "transition"), percent("occurrence"), percent("recurrence")],
  },
  {
    label: "NASADEM",
    source: "NASADEM User Guide",
    identifier: /NASADEM_HGT(?!.*(?:num|swb|aspect|shade))/i,
    sole: "elevation",
    bands: [{ id: "elevation", quantity: "elevation", fill: -32768 }],
  },
  {
    label: "Copernicus DEM",
    source: "Copernicus DEM Product Handbook",
    identifier: /Copernicus_DSM_(?:COG_)?\d\d_[NS]\d\d_00_[EW]\d{3}_00_DEM/i,
    sole: "elevation",
    bands: [{ id: "elevation", quantity: "elevation", fill: -32767 }],
  },
  {
    label: "GHSL built-up",
    source: "JRC, GHSL Data Package 2023; the Earth Engine catalogue",
    identifier: /GHS_BUILT_[SV]/i,
    telltale: /built_(?:surface(?:_nres)?|volume_(?:total|nres))/i,
    bands: [
      ...["built_surface_nres", "built_surface"].map((id): ProductBand => ({ id, quantity: "built_surface" })),
      ...["built_volume_nres", "built_volume_total"].map((id): ProductBand => ({ id, quantity: "built_volume" })),
    ],
  },
];
