import { basename, dirname } from "node:path";
import { groupBy, lazy, mapInOrder, unique } from "../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { splitVariable } from "../core/variables.ts";
import { isCodes } from "../sensors/meaning.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { nearestTo, partnerOf, timeStamp } from "../sensors/stamps.ts";
import { knownVariable } from "../sensors/variables.ts";
import type { Collection } from "./collection.ts";
import type { Cube, Piece, Step } from "./cube.ts";
import { commonMeasure, failingPiece, inOneUnit, stepsOf } from "./cube.ts";
import type { Derivation } from "./derived/derivations.ts";
import { DERIVATIONS } from "./derived/derivations.ts";
import { kindOf } from "./file-cube.ts";
import { DATE_OR_SERIAL, holdsWords, patternFor, seriesKey, wordsIn } from "./file-names.ts";
import type { Reader } from "./reader.ts";
import type { SceneBand } from "./scenes/bands.ts";
import { lacksQualityBand, masked, qualityBands, warnOfNoMask } from "./scenes/masking.ts";
import type { Calibration } from "./scenes/physical.ts";
import { isRaw, measureOf, physicalOf } from "./scenes/physical.ts";
import type { Scene } from "./scenes/scene.ts";
import { bandsHolding, finest } from "./scenes/scene.ts";

// A variable of a collection, by name, as a cube.

export interface VariableOptions extends Pick<Calibration, "offset"> {
  /** By default cloud is removed, where a scene has a quality band. */
  readonly masked?: boolean;
  /** Computes it in this way, even where a file holds it. */
  readonly method?: string;
  /** The times that will be asked for. Among rival sets of files, one that has none of them is no rival. */
  readonly wants?: (time: Stamp) => boolean;
}

/** How one scene gives the variable. */
interface Supply {
  readonly scene: Scene;
  /** The variable's own bands, or for each input of the derivation its bands. */
  readonly inputs: readonly (readonly SceneBand[])[];
  readonly derivation?: Derivation;
}

const chiefBand = ({ inputs }: Supply): SceneBand => present(inputs[0]?.[0]);

/** Supplies of one series make one cube. Landsat and Sentinel-2 are alike enough to share one. */
function seriesOf(supply: Supply, collection: Collection): string {
  const band = chiefBand(supply);
  const { found, raster, rest } = band;
  if (!found || supply.scene.sensorBy) {
    const folder = dirname(splitVariable(collection.nameOf(band)).file).replace(/^\.$/, "");
    return seriesKey(
      `${knownVariable(basename(folder).toLowerCase()) ? dirname(folder) : folder} ${rest} ${raster.layout.slicing && !supply.derivation ? band.variables.at(-1) : ""}`,
    );
  }
  const product = found.product.identifier.exec(found.scene)?.[0].toUpperCase();
  return found.product.label.startsWith("MODIS")
    ? `${product} ${supply.derivation ? "" : found.band.id}`
    : "satellites";
}

function patternsOf(bands: readonly SceneBand[], collection: Collection): string[] {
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
function oneSeries(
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

function suppliesOf(name: string, collection: Collection, { method }: VariableOptions): Supply[] {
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
    const derivation = derivations.find((each) => inputsOf(each).every(({ length }) => length > 0));
    return derivation ? [{ scene, inputs: inputsOf(derivation), derivation }] : [];
  });
}

/** Bands by a word that their files' names share, for files that say nothing else of themselves. */
function suppliesByWord(name: string, collection: Collection): Supply[] {
  if (knownVariable(name)) return [];
  return collection.scenes.flatMap((scene) => {
    const bands = scene.bands.filter((band) => holdsWords(collection.nameOf(band).replace(/\.\w+(?=:|$)/, ""), name));
    return [...groupBy(bands, ({ variables }) => variables.join()).values()].map((some) => ({ scene, inputs: [some] }));
  });
}

function pieceOf(supply: Supply, expectsMask: boolean, options: VariableOptions, reader: Reader): Piece {
  const { scene, inputs, derivation } = supply;
  const masks = options.masked === false ? [] : qualityBands(scene);
  return {
    scene,
    kind: kindOf(chiefBand(supply), scene),
    rasters: unique([...inputs.flat(), ...masks].map(({ raster }) => raster)),
    async open() {
      const calibration = { presumes: true, offset: options.offset };
      const fields = await mapInOrder(inputs, 1, (copies) =>
        physicalOf(finest(scene, copies), scene, reader, calibration),
      );
      const field = derivation ? await derivation.compute(fields, reader, scene) : present(fields[0]);
      if (!derivation && isRaw(field) && chiefBand(supply).presumed)
        reader.findings.warn("holds integers of an unknown scale, which were used as stored.", {
          file: field.files[0],
          caution: "raw_numbers",
        });
      if (options.masked === false) return field;
      if (expectsMask && lacksQualityBand(scene)) warnOfNoMask(scene, reader);
      return masked(field, scene, reader);
    },
  };
}

/** A damaged file of the series is not passed over: its date fails, if it is selected. */
function damagedPieces(supplies: readonly Supply[], collection: Collection): Piece[] {
  if (collection.unreadable.length === 0) return [];
  const shapeOf = (name: string): string => name.replace(DATE_OR_SERIAL, "*");
  const used = supplies.flatMap(({ scene, inputs }) => [...inputs.flat(), ...qualityBands(scene)]);
  const shapes = new Set(used.map((band) => shapeOf(splitVariable(collection.nameOf(band)).file)));
  return collection.unreadable
    .filter(({ name }) => shapes.has(shapeOf(name)))
    .map(({ name, error }) => failingPiece(name, error));
}

function describeOrigin(
  all: readonly Supply[],
  collection: Collection,
  { masked = true, wants }: VariableOptions,
): string {
  const wanted = all.filter(({ scene: { date } }) => date && wants?.(timeStamp(date)));
  const supplies = wanted.length > 0 ? wanted : all;
  const filesOf = (bands: readonly SceneBand[]): string => listSome(patternsOf(bands, collection), 3);
  const ways = [...groupBy(supplies, ({ derivation }) => derivation)].map(
    ([derivation, some]) =>
      `${derivation ? `computed ${derivation.how},` : "read"} from ${filesOf(some.flatMap(({ inputs }) => inputs.flat()))}`,
  );
  const masks = unique(supplies.flatMap(({ scene }) => qualityBands(scene)).map(({ found }) => found?.band.id));
  const isMeasured = !isCodes(chiefBand(present(supplies[0])).meaning);
  const cloud =
    masks.length === 0 || !isMeasured
      ? ""
      : masked
        ? `, without the cloud and shadow that ${masks.join(" or ")} marks`
        : ", with cloud left in";
  return `${ways.join(", or ")}${cloud}`;
}

/** A date that has only some of a derivation's inputs is a gap that the caller would not expect. */
function warnOfIncomplete(
  name: string,
  supplies: readonly Supply[],
  collection: Collection,
  { wants }: VariableOptions,
  reader: Reader,
): void {
  const supply = supplies.find((each) => each.derivation);
  if (!supply?.derivation) return;
  const inputs = supply.derivation.inputs.map(({ anyOf: [input = ""] }) => input);
  const series = seriesOf(supply, collection);
  const complete = new Set(supplies.map(({ scene }) => scene.date));
  const dates = collection.scenes.flatMap((scene) => {
    const { date } = scene;
    if (!date || complete.has(date) || wants?.(timeStamp(date)) === false) return [];
    const held = inputs.map((input) => bandsHolding(scene, input)).filter(({ length }) => length > 0);
    return held.length > 0 && seriesOf({ ...supply, scene, inputs: held }, collection) === series ? date : [];
  });
  if (dates.length > 0)
    reader.findings.warn(
      `${name} needs ${inputs.join(" and ")}, and one of them has no file for ${listSome(unique(dates).sort(), 8)}, so ${dates.length > 1 ? "those dates were" : "that date was"} left out.`,
      { caution: "missing_partner" },
    );
}

function sceneCube(
  name: string,
  all: readonly Supply[],
  collection: Collection,
  options: VariableOptions,
  reader: Reader,
): Cube {
  const series = oneSeries(name, all, collection, options);
  // A scene that came at two levels of processing counts once, at the higher.
  const isLevel1 = (supply: Supply): number => Number(/Level-1/.test(chiefBand(supply).found?.product.label ?? ""));
  const supplies = series.toSorted((a, b) => isLevel1(a) - isLevel1(b));
  const expectsMask = supplies.some(
    (supply) =>
      qualityBands(supply.scene).length > 0 ||
      /^(Landsat|Sentinel-2)/.test(chiefBand(supply).found?.product.label ?? ""),
  );
  const measure = commonMeasure(
    supplies.map((supply) =>
      supply.derivation ? present(knownVariable(name)).measure : measureOf(chiefBand(supply), { presumes: true }),
    ),
  );
  const pieces = [
    ...supplies.map((supply) => pieceOf(supply, expectsMask, options, reader)),
    ...damagedPieces(supplies, collection),
  ];
  return {
    name,
    measure,
    steps: inOneUnit(name, stepsOf(pieces, reader), measure),
    account(wants) {
      warnOfIncomplete(name, supplies, collection, { wants }, reader);
      return describeOrigin(supplies, collection, { ...options, wants });
    },
  };
}

/** A variable whose inputs lie in different scenes, which are paired by time. */
function pairedCube(derivation: Derivation, collection: Collection, options: VariableOptions, reader: Reader): Cube {
  const { name, inputs, pairs, how } = derivation;
  const cubes = inputs.map(({ anyOf, of }) => {
    const part = of ? collection.of(of) : collection;
    return present(
      cubeOf(present(anyOf.find((input) => part.offers(input))), part, { ...options, method: undefined }, reader),
    );
  });
  const [first, ...others] = cubes as [Cube, ...Cube[]];
  const [stampOf, find] =
    pairs === "nearest time" ? [({ acquired }: Step) => acquired, nearestTo] : [({ time }: Step) => time, partnerOf];
  const stamps = others.map(({ steps }) => steps.flatMap((step) => stampOf(step) ?? []));
  const steps = first.steps.flatMap((step): Step[] => {
    const time = stampOf(step);
    const partners = others.flatMap(
      (cube, at) => cube.steps[stamps[at]?.length === 0 ? 0 : ((time && find(time, present(stamps[at]))) ?? -1)] ?? [],
    );
    const all = [step, ...partners];
    const open = lazy(async () => derivation.compute(await mapInOrder(all, 1, (each) => each.open()), reader));
    return partners.length < others.length
      ? []
      : [{ ...step, rasters: unique(all.flatMap(({ rasters }) => rasters)), open }];
  });
  const names = cubes.map((cube) => cube.name).join(", ");
  if (steps.length === 0)
    throw new EarthAgentError(
      "no_data",
      `${name} needs ${names} of one time, and they share none.`,
      '"earth-agent info" shows their dates.',
    );
  if (steps.length < first.steps.length)
    reader.findings.note(
      `${name} has ${steps.length} of the ${first.steps.length} times of ${first.name}: the others lack one of ${names}.`,
    );
  const account: Cube["account"] = (wants) =>
    `computed ${how}, from ${cubes.map((cube) => `${cube.name} (${cube.account(wants)})`).join(" and ")}`;
  return { name, measure: present(knownVariable(name)).measure, steps, account };
}

/** Undefined where the data has no such variable. `name` is in lower case. */
export function cubeOf(
  name: string,
  collection: Collection,
  options: VariableOptions,
  reader: Reader,
): Cube | undefined {
  const named = suppliesOf(name, collection, options);
  const supplies = named.length > 0 || options.method ? named : suppliesByWord(name, collection);
  if (supplies.length > 0) return sceneCube(name, supplies, collection, options, reader);
  const derivation = DERIVATIONS.find(
    (each) => each.name === name && (!options.method || each.method === options.method) && collection.allows(each),
  );
  return derivation && pairedCube(derivation, collection, options, reader);
}
