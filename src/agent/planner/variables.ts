import { present } from "../../core/errors.ts";
import { INDICES } from "../../sensors/indices.ts";
import { type KnownVariable, knownVariable } from "../../sensors/variables.ts";

/** A variable of the data, and how questions name it. */
export interface Variable extends KnownVariable {
  readonly phrase: string;
}

const spoken = (name: string, phrase: string): Variable => ({ ...present(knownVariable(name)), phrase });
const reflectance = (name: string, words = name): Variable =>
  spoken(name, `(?:${words}) (?:band )?(?:surface )?reflectance`);

function abbreviated(name: string, inFull: string): Variable {
  const words = inFull.toLowerCase().replace("normalised", "normali[sz]ed").replace(/[()]/g, "");
  return spoken(name, `${words} ${name}|${words}|${name}`);
}

export const SURFACE_TEMPERATURE = spoken(
  "lst",
  "(?:land[- ])?surface temperatures?(?: lst)?|lst|(?<!(?:air|sea|brightness) )temperatures?",
);

/** A phrase that holds another comes before it. */
export const VARIABLES: readonly Variable[] = [
  spoken("bt", "brightness temperatures?"),
  SURFACE_TEMPERATURE,
  ...INDICES.filter(({ name }) => knownVariable(name.toLowerCase())?.word === name)
    .toSorted((a, b) => b.longName.length - a.longName.length)
    .map(({ name, longName }) => abbreviated(name.toLowerCase(), longName)),
  abbreviated("fvc", "fractional vegetation cover"),
  spoken("tvdi", "tvdi"),
  ...["blue", "green", "red"].map((name) => reflectance(name)),
  reflectance("nir", "nir|near[- ]infrared"),
  reflectance("swir1", "swir ?1"),
  reflectance("swir2", "swir ?2"),
];
