import type { SpectralIndex } from "./indices.ts";
import { INDICES } from "./indices.ts";
import type { Measure } from "./meaning.ts";
import type { BandName } from "./products.ts";
import type { Quantity } from "./quantities.ts";
import { QUANTITIES } from "./quantities.ts";

/** Something that a file's name, a band's description or a NetCDF variable can say that it holds. */
export interface KnownVariable {
  readonly name: string;
  readonly label: string;
  /** How names spell it, as a pattern. */
  readonly word: string;
  readonly measure: Measure;
  /** How numbers that come with no scale or unit are settled by their values. */
  readonly settledAs?: "index" | "temperature" | "kelvin";
  /** Its integers are the values themselves. */
  readonly isUnscaled?: boolean;
  /** The word is common in the names of places, so it counts only at either end of a name. */
  readonly isPlainWord?: boolean;
}

function band(name: BandName, label: string, word: string = name): KnownVariable {
  return {
    name,
    label: `${label} reflectance`,
    word,
    measure: { quantity: "reflectance", unit: "1", bandName: name },
    isPlainWord: true,
  };
}

function quantity(name: string, of: Quantity, word = name): KnownVariable {
  const { label, unit } = QUANTITIES[of];
  return { name, label, word, measure: { quantity: of, unit }, settledAs: unit === "K" ? "temperature" : undefined };
}

export function indexVariable({ name, quantity = "spectral_index", bounded }: SpectralIndex): KnownVariable {
  const settledAs = bounded || /^(EVI2?|[MO]?SAVI)$/.test(name) ? "index" : undefined;
  // In a file's name, these are surface reflectance and Sentinel-2's camera.
  const word = /^(SR|MSI)$/.test(name) ? "(?!)" : name;
  return { name: name.toLowerCase(), label: name, word, measure: { quantity, unit: "1" }, settledAs };
}

const SEPARATOR = "[-_. ]?";

/** The first whose word a name holds wins. */
export const KNOWN_VARIABLES: readonly KnownVariable[] = [
  quantity("lst", "surface_temperature", `lst|(?:land${SEPARATOR})?surface${SEPARATOR}temp(?:erature)?`),
  {
    ...quantity("bt2", "brightness_temperature", `bt${SEPARATOR}b?(?:11|32)`),
    label: "brightness temperature near 12 µm",
  },
  quantity(
    "bt",
    "brightness_temperature",
    `bt${SEPARATOR}b?(?:6|10|31)|bt(?!${SEPARATOR}b?\\d\\d?(?!\\d))|brightness${SEPARATOR}temp(?:erature)?`,
  ),
  ...INDICES.map(indexVariable),
  ...[10, 11, 12, 13, 14].map((number) => ({
    // Landsat's bands 10 and 11 come first, above. A scene that has the others is ASTER's.
    ...quantity(`bt_${number}`, "brightness_temperature", number > 11 ? `bt${SEPARATOR}b?${number}` : "(?!)"),
    label: `brightness temperature of ASTER band ${number}`,
  })),
  { ...quantity("precipitation", "precipitation"), isUnscaled: true },
  { ...quantity("night_lights", "night_lights", "(?!)"), isUnscaled: true },
  quantity("land_cover", "land_cover", "(?!)"),
  quantity("tvdi", "tvdi"),
  quantity("fvc", "fvc"),
  quantity("ati", "thermal_inertia"),
  quantity("water_vapour", "water_vapour", `water${SEPARATOR}vapou?r|pwv`),
  quantity("albedo", "albedo"),
  ...[2, 5, 17, 18, 19].map((number) => ({
    name: `reflectance_${number}`,
    label: `reflectance of MODIS band ${number}`,
    word: `(?:reflectance|sur${SEPARATOR}refl)${SEPARATOR}b?0?${number}`,
    measure: {},
  })),
  band("coastal", "coastal"),
  band("blue", "blue"),
  band("green", "green"),
  ...(["rededge1", "rededge2", "rededge3"] as const).map((name, at) =>
    band(name, `red-edge ${at + 1}`, `red${SEPARATOR}edge${SEPARATOR}${at + 1}`),
  ),
  band("red", "red", `red(?!${SEPARATOR}edge)`),
  { ...band("nir", "near-infrared"), isPlainWord: false },
  { ...band("swir1", "SWIR 1.6 µm", `swir${SEPARATOR}16?`), isPlainWord: false },
  { ...band("swir2", "SWIR 2.2 µm", `swir${SEPARATOR}22?`), isPlainWord: false },
];

export function knownVariable(name: string): KnownVariable | undefined {
  return KNOWN_VARIABLES.find((known) => known.name === name);
}

export function wholeWord(pattern: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\d])(?:${pattern})(?![\\p{L}\\d])`, "iu");
}

/** A pattern with Unicode classes is slow to compile, so each waits until a plain one has found its letters. */
const WORDS = KNOWN_VARIABLES.map((known) => ({
  known,
  letters: new RegExp(known.word, "i"),
  whole: wholeWord(known.word),
}));
/** Nothing but numbers, and words that go with any band. */
const NO_NAME = /^(?:[^\p{L}]|band|reflectance|refl|surface|sr|toa|boa|b(?=\d)|(?<=\d)[mtz])*$/iu;

/** The known variable that a text names, and the text without its word. */
export function variableIn(text: string): { known: KnownVariable; rest: string } | undefined {
  for (const { known, letters, whole } of WORDS) {
    const found = letters.test(text) && whole.exec(text);
    if (!found) continue;
    const before = text.slice(0, found.index);
    const after = text.slice(found.index + found[0].length);
    // "Red River" is a place.
    const standsApart = NO_NAME.test(after) || (NO_NAME.test(before) && /^[-_.]?\d/.test(after));
    if (!known.isPlainWord || standsApart) return { known, rest: `${before} ${after}` };
  }
  return undefined;
}

/** The Nile Delta and the North Slope are places. */
const RIVER =
  "river|amazon|danube|ebro|ganges|indus|irrawaddy|lena|mekong|mississippi|niger|nile|okavango|parana|po|rhine|volga|yangtze|zambezi";

/** Beside a variable's name, these say that the file holds something made from it. */
export const MADE_FROM = wholeWord(
  `anom(?:aly|alies)?|diff(?:erence)?|(?<!(?<![a-z])(?:${RIVER}).)delta|change|trend|(?<!north.)slope|std(?:ev)?|stddev|variance|z-?score|error|uncertainty|count|mask|qa|qc|quality`,
);
