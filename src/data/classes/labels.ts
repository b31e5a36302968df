import { groupBy, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { byCodePoint, didYouMean, listSome } from "../../core/text.ts";
import { type Legend, legend } from "../../sensors/classes.ts";
import type { Measure } from "../../sensors/meaning.ts";
import type { VectorLayer } from "../../vector/types.ts";
import { valuesInField } from "../../vector/zones.ts";
import { burned } from "../fields/crop.ts";
import type { Owned } from "../fields/extents.ts";
import { type Field, formulaField } from "../fields/field.ts";
import type { Reader } from "../reader.ts";
import { placeZones, Zones } from "../zones.ts";
import { MOST_CLASSES } from "./limit.ts";

// What a field of a vector file says its features are.

export type ClassLabel = string | number;

/** For each feature; undefined where it has none. Texts are trimmed. */
export function labelsIn(layer: VectorLayer, field: string): (ClassLabel | undefined)[] {
  const labels = valuesInField(layer, field).map((value) => {
    if (typeof value === "string") return value.trim().normalize() || undefined;
    if (typeof value !== "object") return Number(value);
    if (value === null) return undefined;
    throw badArgument(`The field ${quote(field)} holds ${quote(value)}, which is no class.`, "Choose another field.");
  });
  if (labels.some((label) => label !== undefined)) return labels;
  throw new EarthAgentError("no_data", `No feature of ${layer.path} has a value for ${quote(field)}.`);
}

/** The features that have a label, and the number that each gives its pixels. */
export interface Labelled {
  readonly zones: Zones;
  readonly values: readonly number[];
  readonly measure: Measure;
}

/** Numbered classes take their names from a field such as `class`, where that has one name for each. */
function namesBeside(layer: VectorLayer, codes: readonly (ClassLabel | undefined)[]): Legend {
  const fields = Object.keys(present(layer.features[0]).properties).filter((key) =>
    /class|name|label|cover/i.test(key),
  );
  for (const field of fields) {
    const rows = valuesInField(layer, field).flatMap((name, at) => {
      const code = codes[at];
      return typeof code === "number" ? [[code, typeof name === "string" ? name.trim() : ""] as const] : [];
    });
    const counts = [rows.map(String), rows.map(([code]) => code), rows.map(([, name]) => name)].map(
      (list) => unique<unknown>(list).length,
    );
    if (rows.every(([, name]) => name) && unique(counts).length === 1) return legend(rows);
  }
  return {};
}

function warnOfSpellings(names: readonly string[], { path }: VectorLayer, { findings }: Reader): void {
  const alike = [...groupBy(names, (name) => name.toLowerCase()).values()].filter(({ length }) => length > 1);
  if (alike.length > 0)
    findings.warn(
      `${listSome(
        alike.flat().map((name) => quote(name)),
        6,
      )} differ only in case, and are separate classes.`,
      {
        file: path,
      },
    );
}

/** Numbers are kept. Texts are numbered from 1, in the order of their code points. */
export function labelled(layer: VectorLayer, field: string, reader: Reader, allTouched = false): Labelled {
  const all = labelsIn(layer, field);
  const labels = all.filter((label) => label !== undefined);
  if (labels.length < all.length)
    reader.findings.warn(
      `${all.length - labels.length} of ${all.length} features have no ${field}, and were left out.`,
      {
        file: layer.path,
      },
    );
  const members = layer.features.flatMap((feature, at) => (all[at] === undefined ? [] : { ...feature, name: at + 1 }));
  const zones = new Zones(layer, members, allTouched);
  if (labels.every((label) => typeof label === "number")) {
    const areClasses = labels.every(Number.isInteger) && unique(labels).length <= MOST_CLASSES;
    return { zones, values: labels, measure: areClasses ? { quantity: "land_cover", ...namesBeside(layer, all) } : {} };
  }
  const names = unique(labels.map(String)).sort(byCodePoint);
  if (names.length > MOST_CLASSES)
    throw badArgument(`The field ${quote(field)} has over ${MOST_CLASSES} distinct texts.`, "Use a field of numbers.");
  warnOfSpellings(names, layer, reader);
  return {
    zones,
    values: labels.map((label) => names.indexOf(String(label)) + 1),
    measure: { quantity: "land_cover", ...legend(names.map((name, at) => [at + 1, name])) },
  };
}

/** The features' values on a grid, and nodata between them. */
export async function rasterized({ zones, values, measure }: Labelled, owner: Owned, reader: Reader): Promise<Field> {
  const { packed, reasons } = await zones.on(owner, reader);
  if (reasons.every(Boolean))
    throw new EarthAgentError("no_data", `${zones.layer.path} ${await zones.whyOutside(owner, reader)}`);
  return { ...burned(owner.grid, packed, values, measure), files: [owner.path] };
}

/** 1 on the features, and 0 elsewhere. */
export async function featureMask(zones: Zones, owner: Owned, reader: Reader): Promise<Field> {
  const inside = burned(owner.grid, (await placeZones(zones, owner, reader)).packed);
  return { ...formulaField("isfinite(inside)", { inside }, { quantity: "mask" }), files: [owner.path] };
}

/** The number of a class that `asker` gives by its number or by its name, in any case. */
export function codeOf(label: ClassLabel, { classes }: Legend, asker: string): number {
  const names = Object.entries(classes ?? {});
  const [code = label] =
    names.find(([, name]) => name === label) ??
    names.find(([, name]) => typeof label === "string" && name.toLowerCase() === label.toLowerCase()) ??
    [];
  if (String(code).trim() && Number.isInteger(Number(code))) return Number(code);
  const known = names.map(([, name]) => name);
  throw badArgument(
    `${asker} names a class ${quote(label)}, which the map does not.`,
    known.length > 0
      ? `${didYouMean(String(label), known)}Its classes are ${listSome(known, 12)}. Give any other by a number.`
      : "The map stores no names: use its class numbers.",
  );
}

/** Its name where it has one. */
export function classWords(code: number, { classes }: Legend): string {
  return classes?.[code] === undefined ? `class ${code}` : quote(classes[code]);
}
