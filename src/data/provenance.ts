import { groupBy, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { listSome } from "../core/text.ts";
import { isCodes } from "../sensors/meaning.ts";
import { timeStamp } from "../sensors/stamps.ts";
import type { Collection } from "./collection.ts";
import type { Reader } from "./reader.ts";
import type { SceneBand } from "./scenes/bands.ts";
import { qualityBands } from "./scenes/masking.ts";
import { bandsHolding } from "./scenes/scene.ts";
import type { Supply, VariableOptions } from "./supplies.ts";
import { chiefBand, patternsOf, seriesOf } from "./supplies.ts";

// Where a variable's values come from, and what is missing, in words.

export function describeOrigin(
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
export function warnOfIncomplete(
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
