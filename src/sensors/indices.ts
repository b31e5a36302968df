import { unique } from "../core/collections.ts";
import { BAND_NAMES, type BandName } from "./products.ts";
import type { Quantity } from "./quantities.ts";

export interface SpectralIndex {
  readonly name: string;
  readonly longName: string;
  readonly measures: string;
  /** Over common band names, which stand for reflectance. */
  readonly formula: string;
  readonly source: string;
  /** Unchanged when all bands are multiplied by one number, so it can be computed from numbers of unknown scale. */
  readonly scaleFree?: boolean;
  /** A normalised difference: outside −1 to 1 it comes from negative reflectance, and is invalid. */
  readonly bounded?: boolean;
  /** Where other tools know the index by a quantity of its own. */
  readonly quantity?: Quantity;
}

type Definition = Pick<SpectralIndex, "formula" | "scaleFree" | "bounded">;

const normalised = (a: string, b: string): Definition => ({
  formula: `(${a} - ${b}) / (${a} + ${b})`,
  scaleFree: true,
  bounded: true,
});
const ratio = (formula: string): Definition => ({ formula, scaleFree: true });
const absolute = (formula: string): Definition => ({ formula });

const RSE = "Remote Sensing of Environment";
const IJRS = "International Journal of Remote Sensing";

export const INDICES: readonly SpectralIndex[] = [
  {
    name: "NDVI",
    longName: "normalised difference vegetation index",
    measures: "green vegetation",
    ...normalised("nir", "red"),
    source: "Rouse et al. (1974), NASA SP-351",
    quantity: "ndvi",
  },
  {
    name: "EVI",
    longName: "enhanced vegetation index",
    measures: "dense vegetation",
    ...absolute("2.5 * (nir - red) / (nir + 6 * red - 7.5 * blue + 1)"),
    source: `Huete et al. (2002), ${RSE} 83`,
    quantity: "evi",
  },
  {
    name: "EVI2",
    longName: "two-band enhanced vegetation index",
    measures: "dense vegetation, without blue",
    ...absolute("2.5 * (nir - red) / (nir + 2.4 * red + 1)"),
    source: `Jiang et al. (2008), ${RSE} 112`,
  },
  {
    name: "SAVI",
    longName: "soil-adjusted vegetation index",
    measures: "vegetation over soil",
    ...absolute("1.5 * (nir - red) / (nir + red + 0.5)"),
    source: `Huete (1988), ${RSE} 25`,
  },
  {
    name: "OSAVI",
    longName: "optimised soil-adjusted vegetation index",
    measures: "crops over soil",
    ...absolute("(nir - red) / (nir + red + 0.16)"),
    source: `Rondeaux, Steven and Baret (1996), ${RSE} 55`,
  },
  {
    name: "MSAVI",
    longName: "modified soil-adjusted vegetation index",
    measures: "sparse vegetation",
    ...absolute("(2 * nir + 1 - sqrt((2 * nir + 1) ^ 2 - 8 * (nir - red))) / 2"),
    source: `Qi et al. (1994), ${RSE} 48`,
  },
  {
    name: "SR",
    longName: "simple ratio",
    measures: "green vegetation",
    ...ratio("nir / red"),
    source: "Jordan (1969), Ecology 50",
  },
  {
    name: "DVI",
    longName: "difference vegetation index",
    measures: "green vegetation",
    ...absolute("nir - red"),
    source: `Tucker (1979), ${RSE} 8`,
  },
  {
    name: "RDVI",
    longName: "renormalised difference vegetation index",
    measures: "absorbed light",
    ...absolute("(nir - red) / sqrt(nir + red)"),
    source: `Roujean and Breon (1995), ${RSE} 51`,
  },
  {
    name: "NIRv",
    longName: "near-infrared reflectance of vegetation",
    measures: "photosynthesis",
    ...absolute("nir * (nir - red) / (nir + red)"),
    source: "Badgley, Field and Berry (2017), Science Advances 3",
  },
  {
    name: "ARVI",
    longName: "atmospherically resistant vegetation index",
    measures: "vegetation through haze",
    ...normalised("nir", "(2 * red - blue)"),
    source: "Kaufman and Tanré (1992), IEEE Transactions on Geoscience and Remote Sensing 30",
  },
  {
    name: "GNDVI",
    longName: "green normalised difference vegetation index",
    measures: "chlorophyll",
    ...normalised("nir", "green"),
    source: `Gitelson, Kaufman and Merzlyak (1996), ${RSE} 58`,
  },
  {
    name: "CIG",
    longName: "green chlorophyll index",
    measures: "chlorophyll",
    ...ratio("nir / green - 1"),
    source: "Gitelson, Gritz and Merzlyak (2003), Journal of Plant Physiology 160",
  },
  {
    name: "CIRE",
    longName: "red-edge chlorophyll index",
    measures: "chlorophyll",
    ...ratio("nir / rededge1 - 1"),
    source: "Gitelson, Gritz and Merzlyak (2003), Journal of Plant Physiology 160",
  },
  {
    name: "NDRE",
    longName: "normalised difference red-edge index",
    measures: "chlorophyll",
    ...normalised("nir", "rededge1"),
    source: "Gitelson and Merzlyak (1994), Journal of Photochemistry and Photobiology B 22",
  },
  {
    name: "MTCI",
    longName: "MERIS terrestrial chlorophyll index",
    measures: "chlorophyll",
    ...ratio("(rededge2 - rededge1) / (rededge1 - red)"),
    source: `Dash and Curran (2004), ${IJRS} 25`,
  },
  {
    name: "PSRI",
    longName: "plant senescence reflectance index",
    measures: "senescence",
    ...ratio("(red - blue) / rededge2"),
    source: "Merzlyak et al. (1999), Physiologia Plantarum 106",
  },
  {
    name: "NGRDI",
    longName: "normalised green-red difference index",
    measures: "vegetation, from visible light",
    ...normalised("green", "red"),
    source: `Tucker (1979), ${RSE} 8`,
  },
  {
    name: "VARI",
    longName: "visible atmospherically resistant index",
    measures: "vegetation, from visible light",
    ...ratio("(green - red) / (green + red - blue)"),
    source: `Gitelson et al. (2002), ${RSE} 80`,
  },
  {
    name: "GLI",
    longName: "green leaf index",
    measures: "vegetation, from visible light",
    ...normalised("2 * green", "(red + blue)"),
    source: "Louhaichi, Borman and Johnson (2001), Geocarto International 16",
  },
  {
    name: "NDMI",
    longName: "normalised difference moisture index",
    measures: "vegetation moisture",
    ...normalised("nir", "swir1"),
    source: `Wilson and Sader (2002), ${RSE} 80`,
  },
  {
    name: "MSI",
    longName: "moisture stress index",
    measures: "moisture stress",
    ...ratio("swir1 / nir"),
    source: `Hunt and Rock (1989), ${RSE} 30`,
  },
  {
    name: "NMDI",
    longName: "normalised multi-band drought index",
    measures: "drought",
    ...ratio("(nir - (swir1 - swir2)) / (nir + (swir1 - swir2))"),
    source: "Wang and Qu (2007), Geophysical Research Letters 34",
  },
  {
    name: "NDWI",
    longName: "normalised difference water index",
    measures: "open water",
    ...normalised("green", "nir"),
    source: `McFeeters (1996), ${IJRS} 17`,
  },
  {
    name: "MNDWI",
    longName: "modified normalised difference water index",
    measures: "open water among buildings",
    ...normalised("green", "swir1"),
    source: `Xu (2006), ${IJRS} 27`,
  },
  {
    name: "AWEIsh",
    longName: "automated water extraction index",
    measures: "open water among shadows",
    ...absolute("blue + 2.5 * green - 1.5 * (nir + swir1) - 0.25 * swir2"),
    source: `Feyisa et al. (2014), ${RSE} 140`,
  },
  {
    name: "WRI",
    longName: "water ratio index",
    measures: "open water",
    ...ratio("(green + red) / (nir + swir1)"),
    source: "Shen and Li (2010), 18th International Conference on Geoinformatics",
    quantity: "wri",
  },
  {
    name: "NDTI",
    longName: "normalised difference turbidity index",
    measures: "turbidity",
    ...normalised("red", "green"),
    source: `Lacaux et al. (2007), ${RSE} 106`,
    quantity: "ndti",
  },
  {
    name: "NDCI",
    longName: "normalised difference chlorophyll index",
    measures: "chlorophyll in water",
    ...normalised("rededge1", "red"),
    source: `Mishra and Mishra (2012), ${RSE} 117`,
  },
  {
    name: "NDSI",
    longName: "normalised difference snow index",
    measures: "snow",
    ...normalised("green", "swir1"),
    source: `Hall, Riggs and Salomonson (1995), ${RSE} 54`,
    quantity: "ndsi",
  },
  {
    name: "NBR",
    longName: "normalised burn ratio",
    measures: "burnt land",
    ...normalised("nir", "swir2"),
    source: "Key and Benson (2006), FIREMON, RMRS-GTR-164-CD",
    quantity: "nbr",
  },
  {
    name: "NBR2",
    longName: "normalised burn ratio 2",
    measures: "recovery after fire",
    ...normalised("swir1", "swir2"),
    source: "USGS, Landsat Normalized Burn Ratio 2",
  },
  {
    name: "BAI",
    longName: "burned area index",
    measures: "charcoal",
    ...absolute("1 / ((0.1 - red) ^ 2 + (0.06 - nir) ^ 2)"),
    source: `Chuvieco, Martín and Palacios (2002), ${IJRS} 23`,
  },
  {
    name: "MIRBI",
    longName: "mid-infrared burn index",
    measures: "burnt savanna",
    ...absolute("10 * swir2 - 9.8 * swir1 + 2"),
    source: `Trigg and Flasse (2001), ${IJRS} 22`,
  },
  {
    name: "NDBI",
    longName: "normalised difference built-up index",
    measures: "built-up land",
    ...normalised("swir1", "nir"),
    source: `Zha, Gao and Ni (2003), ${IJRS} 24`,
    quantity: "ndbi",
  },
  {
    name: "BSI",
    longName: "bare soil index",
    measures: "bare soil",
    ...normalised("(swir1 + red)", "(nir + blue)"),
    source: "Rikimaru, Roy and Miyatake (2002), Tropical Ecology 43",
  },
  {
    name: "MBI",
    longName: "modified bare soil index",
    measures: "bare soil",
    ...ratio("(swir1 - swir2 - nir) / (swir1 + swir2 + nir) + 0.5"),
    source: "Nguyen et al. (2021), Land 10",
  },
];

export function indexNamed(name: string): SpectralIndex | undefined {
  return INDICES.find((index) => index.name.toLowerCase() === name.toLowerCase());
}

/** The formula as it is computed. */
export function guardedFormula({ formula, bounded }: SpectralIndex): string {
  return bounded ? `within(${formula}, -1, 1)` : formula;
}

export function bandsOf({ formula }: SpectralIndex): BandName[] {
  return unique(formula.match(/[a-z]\w*/g) ?? []).flatMap((word) => BAND_NAMES.filter((name) => name === word));
}
