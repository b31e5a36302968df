import type { BandName } from "../../sensors/products.ts";
import type { Quantity } from "../../sensors/quantities.ts";

/** Something that a question can ask about, and the ways to get it. */
export interface Variable {
  readonly label: string;
  /** How questions name it. */
  readonly phrase: string;
  readonly quantity: Quantity;
  readonly bandName?: BandName;
  /** How the names of files that hold it end or begin a word, where nothing else identifies them. */
  readonly fileWord: string;
  readonly derivation?: Derivation;
}

export interface Derivation {
  readonly tool: string;
  readonly method: string;
  /** By the tool's parameter. */
  readonly inputs: Readonly<Record<string, Variable>>;
}

function band(bandName: BandName, label: string, phrase: string, fileWord: string): Variable {
  return {
    label: `${label} reflectance`,
    phrase: `(?:${phrase}) (?:band )?(?:surface )?reflectance`,
    quantity: "reflectance",
    bandName,
    fileWord,
  };
}

const blue = band("blue", "blue", "blue", "blue");
const green = band("green", "green", "green", "green");
const red = band("red", "red", "red", "red(?![-_ ]?edge)");
const nir = band("nir", "near-infrared", "nir|near[- ]infrared", "nir");
const swir1 = band("swir1", "SWIR 1.6 µm", "swir ?1", "swir[-_]?1|swir16");
const swir2 = band("swir2", "SWIR 2.2 µm", "swir ?2", "swir[-_]?2|swir22");

/** The single-channel tool's default wavelength is band 10's, so no other thermal band may stand in. */
const band10: Variable = {
  label: "brightness temperature",
  phrase: "brightness temperatures?",
  quantity: "brightness_temperature",
  fileWord: "bt(?:[-_]?b?10|(?![-_]?b?\\d\\d?(?!\\d)))",
};

function index(quantity: Quantity, phrase: string, method: string, inputs: Record<string, Variable>): Variable {
  const label = quantity.toUpperCase();
  return {
    label,
    phrase: `(?:${phrase}) ${quantity}|${phrase}|${quantity}`,
    quantity,
    fileWord: quantity,
    derivation: { tool: `calculate_batch_${quantity}`, method, inputs },
  };
}

const NORMALISED = "normali[sz]ed difference";
const nirAndRed = { input_nir_paths: nir, input_red_paths: red };

export const SURFACE_TEMPERATURE: Variable = {
  label: "surface temperature",
  phrase: "(?:land[- ])?surface temperatures?(?: lst)?|lst|(?<!(?:air|sea|brightness) )temperatures?",
  quantity: "surface_temperature",
  fileWord: "lst",
  derivation: {
    tool: "lst_single_channel",
    method: "by the single-channel method (10.9 µm, emissivity from NDVI, no atmospheric correction)",
    inputs: { bt_path: band10, red_path: red, nir_path: nir },
  },
};

export const VARIABLES: readonly Variable[] = [
  band10,
  SURFACE_TEMPERATURE,
  index("ndvi", `${NORMALISED} vegetation index`, "as (NIR − red)/(NIR + red)", nirAndRed),
  index("evi", "enhanced vegetation index", "as 2.5 (NIR − red)/(NIR + 6 red − 7.5 blue + 1)", {
    ...nirAndRed,
    input_blue_paths: blue,
  }),
  index("ndwi", `${NORMALISED} water index`, "as Gao's moisture index, (NIR − SWIR)/(NIR + SWIR)", {
    input_nir_paths: nir,
    input_swir_paths: swir1,
  }),
  index("ndbi", `${NORMALISED} built-up index`, "as (SWIR − NIR)/(SWIR + NIR)", {
    input_swir_paths: swir1,
    input_nir_paths: nir,
  }),
  index("nbr", "normali[sz]ed burn ratio", "as (NIR − SWIR)/(NIR + SWIR)", {
    input_nir_paths: nir,
    input_swir_paths: swir2,
  }),
  index("ndti", `${NORMALISED} turbidity index`, "as (red − green)/(red + green)", {
    input_red_paths: red,
    input_green_paths: green,
  }),
  index("ndsi", `${NORMALISED} snow index`, "as (green − SWIR)/(green + SWIR)", {
    green_file_list: green,
    swir_file_list: swir1,
  }),
  index("wri", "water ratio index", "as (green + red)/(NIR + SWIR)", {
    input_green_paths: green,
    ...nirAndRed,
    input_swir_paths: swir1,
  }),
  index("fvc", "fractional vegetation cover", "from NDVI, with 0.1 as bare soil and 0.9 as full cover", nirAndRed),
  { label: "TVDI", phrase: "tvdi", quantity: "tvdi", fileWord: "tvdi" },
  blue,
  green,
  red,
  nir,
  swir1,
  swir2,
];

export const QA_PIXEL: Variable = {
  label: "QA_PIXEL",
  phrase: "qa_pixel",
  quantity: "landsat_qa_pixel",
  fileWord: "qa[-_]?pixel",
};
