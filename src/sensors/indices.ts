import { unique } from "../core/collections.ts";
import { BAND_NAMES, type BandName } from "./products.ts";
import type { Quantity } from "./quantities.ts";

export interface SpectralIndex {
  readonly name: string;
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

const TABLE: readonly (readonly [name: string, measures: string, Definition, source: string, quantity?: Quantity])[] = [
  ["NDVI", "green vegetation", normalised("nir", "red"), "Rouse et al. (1974), NASA SP-351", "ndvi"],
  [
    "EVI",
    "dense vegetation",
    absolute("2.5 * (nir - red) / (nir + 6 * red - 7.5 * blue + 1)"),
    `Huete et al. (2002), ${RSE} 83`,
    "evi",
  ],
  [
    "EVI2",
    "dense vegetation, without blue",
    absolute("2.5 * (nir - red) / (nir + 2.4 * red + 1)"),
    `Jiang et al. (2008), ${RSE} 112`,
  ],
  ["SAVI", "vegetation over soil", absolute("1.5 * (nir - red) / (nir + red + 0.5)"), `Huete (1988), ${RSE} 25`],
  [
    "OSAVI",
    "crops over soil",
    absolute("(nir - red) / (nir + red + 0.16)"),
    `Rondeaux, Steven and Baret (1996), ${RSE} 55`,
  ],
  [
    "MSAVI",
    "sparse vegetation",
    absolute("(2 * nir + 1 - sqrt((2 * nir + 1) ^ 2 - 8 * (nir - red))) / 2"),
    `Qi et al. (1994), ${RSE} 48`,
  ],
  ["SR", "green vegetation", ratio("nir / red"), "Jordan (1969), Ecology 50"],
  ["DVI", "green vegetation", absolute("nir - red"), `Tucker (1979), ${RSE} 8`],
  ["RDVI", "absorbed light", absolute("(nir - red) / sqrt(nir + red)"), `Roujean and Breon (1995), ${RSE} 51`],
  [
    "NIRv",
    "photosynthesis",
    absolute("nir * (nir - red) / (nir + red)"),
    "Badgley, Field and Berry (2017), Science Advances 3",
  ],
  [
    "ARVI",
    "vegetation through haze",
    normalised("nir", "(2 * red - blue)"),
    "Kaufman and Tanré (1992), IEEE Transactions on Geoscience and Remote Sensing 30",
  ],
  ["GNDVI", "chlorophyll", normalised("nir", "green"), `Gitelson, Kaufman and Merzlyak (1996), ${RSE} 58`],
  [
    "CIG",
    "chlorophyll",
    ratio("nir / green - 1"),
    "Gitelson, Gritz and Merzlyak (2003), Journal of Plant Physiology 160",
  ],
  [
    "CIRE",
    "chlorophyll",
    ratio("nir / rededge1 - 1"),
    "Gitelson, Gritz and Merzlyak (2003), Journal of Plant Physiology 160",
  ],
  [
    "NDRE",
    "chlorophyll",
    normalised("nir", "rededge1"),
    "Gitelson and Merzlyak (1994), Journal of Photochemistry and Photobiology B 22",
  ],
  ["MTCI", "chlorophyll", ratio("(rededge2 - rededge1) / (rededge1 - red)"), `Dash and Curran (2004), ${IJRS} 25`],
  ["PSRI", "senescence", ratio("(red - blue) / rededge2"), "Merzlyak et al. (1999), Physiologia Plantarum 106"],
  ["NGRDI", "vegetation, from visible light", normalised("green", "red"), `Tucker (1979), ${RSE} 8`],
  [
    "VARI",
    "vegetation, from visible light",
    ratio("(green - red) / (green + red - blue)"),
    `Gitelson et al. (2002), ${RSE} 80`,
  ],
  [
    "GLI",
    "vegetation, from visible light",
    normalised("2 * green", "(red + blue)"),
    "Louhaichi, Borman and Johnson (2001), Geocarto International 16",
  ],
  ["NDMI", "vegetation moisture", normalised("nir", "swir1"), `Wilson and Sader (2002), ${RSE} 80`],
  ["MSI", "moisture stress", ratio("swir1 / nir"), `Hunt and Rock (1989), ${RSE} 30`],
  [
    "NMDI",
    "drought",
    ratio("(nir - (swir1 - swir2)) / (nir + (swir1 - swir2))"),
    "Wang and Qu (2007), Geophysical Research Letters 34",
  ],
  ["NDWI", "open water", normalised("green", "nir"), `McFeeters (1996), ${IJRS} 17`],
  ["MNDWI", "open water among buildings", normalised("green", "swir1"), `Xu (2006), ${IJRS} 27`],
  [
    "AWEIsh",
    "open water among shadows",
    absolute("blue + 2.5 * green - 1.5 * (nir + swir1) - 0.25 * swir2"),
    `Feyisa et al. (2014), ${RSE} 140`,
  ],
  ["NDTI", "turbidity", normalised("red", "green"), `Lacaux et al. (2007), ${RSE} 106`, "ndti"],
  ["NDCI", "chlorophyll in water", normalised("rededge1", "red"), `Mishra and Mishra (2012), ${RSE} 117`],
  ["NDSI", "snow", normalised("green", "swir1"), `Hall, Riggs and Salomonson (1995), ${RSE} 54`, "ndsi"],
  ["NBR", "burnt land", normalised("nir", "swir2"), "Key and Benson (2006), FIREMON, RMRS-GTR-164-CD", "nbr"],
  ["NBR2", "recovery after fire", normalised("swir1", "swir2"), "USGS, Landsat Normalized Burn Ratio 2"],
  [
    "BAI",
    "charcoal",
    absolute("1 / ((0.1 - red) ^ 2 + (0.06 - nir) ^ 2)"),
    `Chuvieco, Martín and Palacios (2002), ${IJRS} 23`,
  ],
  ["MIRBI", "burnt savanna", absolute("10 * swir2 - 9.8 * swir1 + 2"), `Trigg and Flasse (2001), ${IJRS} 22`],
  ["NDBI", "built-up land", normalised("swir1", "nir"), `Zha, Gao and Ni (2003), ${IJRS} 24`, "ndbi"],
  [
    "BSI",
    "bare soil",
    normalised("(swir1 + red)", "(nir + blue)"),
    "Rikimaru, Roy and Miyatake (2002), Tropical Ecology 43",
  ],
  ["MBI", "bare soil", ratio("(swir1 - swir2 - nir) / (swir1 + swir2 + nir) + 0.5"), "Nguyen et al. (2021), Land 10"],
];

export const INDICES: readonly SpectralIndex[] = TABLE.map(([name, measures, definition, source, quantity]) => ({
  name,
  measures,
  ...definition,
  source,
  quantity,
}));

export function bandsOf({ formula }: SpectralIndex): BandName[] {
  return unique(formula.match(/[a-z]\w*/g) ?? []).flatMap((word) => BAND_NAMES.filter((name) => name === word));
}
