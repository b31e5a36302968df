import { basename, dirname } from "node:path";
import { groupBy, unique } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { splitVariable } from "../core/variables.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { timeStamp } from "../sensors/stamps.ts";
import { knownVariable } from "../sensors/variables.ts";
import type { Collection } from "./collection.ts";
import type { Derivation } from "./derived/derivations.ts";
import { DERIVATIONS } from "./derived/derivations.ts";
import type { Atmosphere } from "./derived/surface-temperature.ts";
import { DATE_OR_SERIAL, holdsWords, patternFor, seriesKey, wordsIn } from "./file-names.ts";
import type { SceneBand } from "./scenes/bands.ts";
import type { Calibration } from "./scenes/physical.ts";
import type { Scene } from "./scenes/scene.ts";
import { bandsHolding } from "./scenes/scene.ts";

// Which scenes give a variable, from a file or by a derivation.

export interface VariableOptions extends Pick<Calibration, "offset" | "quality"> {
  /** By default cloud is removed, where a scene has a quality band. */
  readonly masked?: boolean;
  /** Computes it in this way, even where a file holds it. */
  readonly method?: string;
  /** What the caller knows of the air, for a surface temperature. */
  readonly air?: Atmosphere;
  /** The times that will be asked for. Among rival sets of files, one that has none of them is no rival. */
  readonly wants?: (time: Stamp) => boolean;
}

/** How one scene gives the variable. */
export interface Supply {
  readonly scene: Scene;
  /** The variable's own bands, or for each input of the derivation its bands. */
  readonly inputs: readonly (readonly SceneBand[])[];
  readonly derivation?: Derivation;
}

export const chiefBand = ({ inputs }: Supply): SceneBand => present(inputs[0]?.[0]);

/** Supplies of one series make one cube. Landsat and Sentinel-2 are alike enough to share one. */
export function seriesOf(supply: Supply, collection: Collection): string {
  const band = chiefBand(supply);
  const { found, raster, rest } = band;
  const layer = supply.derivation ? "" : (found?.band.id ?? (raster.layout.slicing && band.variables.at(-1)) ?? "");
  const series = found && !found.byBandAlone && !supply.scene.sensorBy ? found.product.series : undefined;
  if (series === "scenes") return "satellites";
  if (series) return `${found?.product.identifier.exec(found.scene)?.[0].toUpperCase()} ${layer}`;
  const folder = dirname(splitVariable(collection.nameOf(band)).file).replace(/^\.$/, "");
  const place = `${knownVariable(basename(folder).toLowerCase()) ? dirname(folder) : folder} ${rest}`;
  return found && !supply.scene.sensorBy ? `${seriesKey(place)} ${layer}` : seriesKey(`${place} ${found ? "" : layer}`);
}

export function patternsOf(bands: readonly SceneBand[], collection: Collection): string[] {
  const names = unique(bands.map((band) => collection.nameOf(band)));
  return [...groupBy(names, (name) => name.replace(DATE_OR_SERIAL, "*")).values()].map((some) => patternFor(some));
}

/** How to ask for one of several rival sets. */
function wayTo(name: string, own: readonly Supply[], all: readonly Supply[], collection: Collection): string {
  const others = all.filter((supply) => !own.includes(supply)).map(chiefBand);
  const bands = own.map(chiefBand);
  const first = present(bands[0]);
  const tells = (has: (band: SceneBand) => boolean): boolean => bands.every(has) && !others.some(has);
  const alias = own[0]?.derivation
    ? undefined
    : first.variables
        .toSorted((a, b) => Number(b.startsWith(name)) - Number(a.startsWith(name)))
        .find((each) => tells(({ variables }) => variables.includes(each)));
  const textOf = (band: SceneBand): string => `${collection.nameOf(band)} ${band.found?.product.label ?? ""}`;
  const word = wordsIn(textOf(first)).find(
    (each) => /\p{L}/u.test(each) && tells((band) => holdsWords(textOf(band), each)),
  );
  return alias ?? (word ? `${name}.of(${quote(word)})` : `files(${quote(patternsOf(bands, collection)[0], 300)})`);
}

/** It never picks among rival sets of files: that would be a guess. */
export function oneSeries(
  name: string,
  supplies: readonly Supply[],
  collection: Collection,
  { wants }: VariableOptions,
): Supply[] {
  const sets = [...groupBy(supplies, (supply) => seriesOf(supply, collection)).values()];
  const stored = sets.filter((set) => set.some(({ derivation }) => !derivation));
  const isWanted = (set: readonly Supply[]): boolean =>
    set.some(({ scene: { date } }) => !wants || (date && wants(timeStamp(date))));
  const rivals = present(
    [stored.filter(isWanted), sets.filter(isWanted), sets.slice(0, 1)].find(({ length }) => length > 0),
  );
  if (rivals.length === 1) return present(rivals[0]);
  const ways = rivals.map((set) => wayTo(name, set, supplies, collection));
  throw badArgument(`Several sets of files could be ${name}.`, `Choose one: ${listSome(ways, 8)}.`);
}

export function suppliesOf(name: string, collection: Collection, { method, air = {} }: VariableOptions): Supply[] {
  const derivations = DERIVATIONS.filter(
    (each) => each.name === name && !each.pairs && (!method || each.method === method),
  );
  return collection.scenes.flatMap((scene): Supply[] => {
    const own = method ? [] : bandsHolding(scene, name);
    if (own.length > 0)
      return [...groupBy(own, ({ found, variables }) => found?.band.id ?? variables.join()).values()].map((bands) => ({
        scene,
        inputs: [bands],
      }));
    const inputsOf = ({ inputs }: Derivation): SceneBand[][] =>
      inputs.map(({ anyOf: [input = ""] }) => bandsHolding(scene, input));
    const derivation = derivations.find(
      (each) => (method || (each.suits?.(scene, air) ?? true)) && inputsOf(each).every(({ length }) => length > 0),
    );
    return derivation ? [{ scene, inputs: inputsOf(derivation), derivation }] : [];
  });
}

/** Bands by a word that their files' names share, for files that say nothing else of themselves. */
export function suppliesByWord(name: string, collection: Collection): Supply[] {
  if (knownVariable(name)) return [];
  return collection.scenes.flatMap((scene) => {
    const bands = scene.bands.filter((band) => holdsWords(collection.nameOf(band).replace(/\.\w+(?=:|$)/, ""), name));
    return [...groupBy(bands, ({ variables }) => variables.join()).values()].map((some) => ({ scene, inputs: [some] }));
  });
}
