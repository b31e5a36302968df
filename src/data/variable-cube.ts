import { lazy, mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError, present, toFailure } from "../core/errors.ts";
import { upToArchive } from "../core/inputs.ts";
import { quote } from "../core/json.ts";
import { splitVariable } from "../core/variables.ts";
import { nearestTo, partnerOf } from "../sensors/stamps.ts";
import { knownVariable } from "../sensors/variables.ts";
import type { Collection } from "./collection.ts";
import type { Cube, Piece, Step } from "./cube.ts";
import { commonMeasure, failingPiece, inOneUnit, stepsOf } from "./cube.ts";
import type { Derivation } from "./derived/derivations.ts";
import { DERIVATIONS } from "./derived/derivations.ts";
import { kindOf } from "./file-cube.ts";
import { DATE_OR_SERIAL } from "./file-names.ts";
import { describeOrigin, warnOfIncomplete } from "./provenance.ts";
import type { Reader } from "./reader.ts";
import { gradingBands, lacksQualityBand, masked, qualityBands, warnOfNoMask } from "./scenes/masking.ts";
import { isRaw, measureOf, physicalOf } from "./scenes/physical.ts";
import { finest } from "./scenes/scene.ts";
import type { Supply, VariableOptions } from "./supplies.ts";
import { chiefBand, oneSeries, suppliesByWord, suppliesOf } from "./supplies.ts";

// A variable of a collection, by name, as a cube.

function pieceOf(supply: Supply, expectsMask: boolean, options: VariableOptions, reader: Reader): Piece {
  const { scene, inputs, derivation } = supply;
  const masks = options.masked === false ? [] : qualityBands(scene);
  const grades = options.quality ? inputs.flat().flatMap((band) => gradingBands(band, scene)) : [];
  return {
    scene,
    kind: kindOf(chiefBand(supply), scene),
    rasters: unique([...inputs.flat(), ...masks, ...grades].map(({ raster }) => raster)),
    async open() {
      const calibration = { presumes: true, offset: options.offset, quality: options.quality };
      const fields = await mapInOrder(inputs, 1, (copies) =>
        physicalOf(finest(scene, copies), scene, reader, { ...calibration, isCorrected: Boolean(derivation?.suits) }),
      );
      const field = derivation ? await derivation.compute(fields, reader, scene, options.air) : present(fields[0]);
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
  const shapeOf = (name: string): string => upToArchive(name).replace(DATE_OR_SERIAL, "*");
  const used = supplies.flatMap(({ scene, inputs }) => [...inputs.flat(), ...qualityBands(scene)]);
  const shapes = new Set(used.map((band) => shapeOf(splitVariable(collection.nameOf(band)).file)));
  return collection.unreadable
    .filter(({ name }) => shapes.has(shapeOf(name)))
    .map(({ name, error }) => failingPiece(name, error));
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
      /^(Landsat|Sentinel-2|HLS|ECOSTRESS)/.test(chiefBand(supply).found?.product.label ?? ""),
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

/** A variable that a file holds on several levels is not missing: a level must be chosen. */
function requireOneLevel(name: string, { unreadable }: Collection): void {
  for (const { name: file, error } of unreadable) {
    const { code, message } = toFailure(error);
    const [, variable = "", step] = /:([^\s:]+) varies along .*"(:[^"]+)"/.exec(message) ?? [];
    if (variable.split("/").at(-1)?.toLowerCase() !== name) continue;
    const whole = `${splitVariable(file).file}:${variable}${step}`;
    throw new EarthAgentError(code, message, `In a query: files(${quote(whole, 300)}).`);
  }
}

/** Undefined where the data has no such variable. `name` is in lower case. */
export function cubeOf(
  name: string,
  collection: Collection,
  options: VariableOptions,
  reader: Reader,
): Cube | undefined {
  const named = suppliesOf(name, collection, options);
  if (named.length === 0) requireOneLevel(name, collection);
  const supplies = named.length > 0 || options.method ? named : suppliesByWord(name, collection);
  if (supplies.length > 0) return sceneCube(name, supplies, collection, options, reader);
  const derivation = DERIVATIONS.find(
    (each) =>
      each.name === name &&
      !each.suits &&
      (!options.method || each.method === options.method) &&
      collection.allows(each),
  );
  return derivation && pairedCube(derivation, collection, options, reader);
}
