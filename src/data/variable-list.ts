// The variables that a collection offers, for people and for a model.

import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import type { Bounds } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { listClasses } from "../sensors/classes.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { knownVariable } from "../sensors/variables.ts";
import type { Collection, Variable } from "./collection.ts";
import { footprintOf } from "./fields/extents.ts";
import { bandsHolding } from "./scenes/scene.ts";

export interface VariableFacts {
  readonly name: string;
  readonly derived: boolean;
  /** As its file describes it. */
  readonly longName?: string;
  readonly quantity?: string;
  readonly unit?: string;
  /** Of a map: its codes and their names. */
  readonly classes?: string;
  readonly dates: readonly IsoDate[];
  /** West, south, east and north, in degrees. */
  readonly footprint?: Bounds;
}

const unitOf = ({ unit }: Pick<VariableFacts, "unit">): string => (unit && unit !== "1" ? ` (${unit})` : "");

async function factsOf({ name, derived, measure, scenes }: Variable): Promise<VariableFacts> {
  const { quantity, unit } = measure;
  const bands = scenes.flatMap((scene) => (derived ? scene.bands.slice(0, 1) : bandsHolding(scene, name)));
  const dates = unique(scenes.flatMap(({ date }) => date ?? [])).sort();
  const longName = derived ? undefined : bands[0]?.raster.layout.slicing?.variable.attributes.long_name;
  const described = typeof longName === "string" && longName.toLowerCase() !== name && { longName };
  return {
    name,
    derived,
    ...described,
    quantity,
    unit,
    ...(measure.classes && quantity === "land_cover" && { classes: listClasses(measure) }),
    dates,
    footprint: await footprintOf(bands.map(({ raster }) => raster)),
  };
}

export function listVariables(collection: Collection): Promise<VariableFacts[]> {
  return mapInOrder(collection.variables(), 1, factsOf);
}

/** Variables of the same dates and place share a line. Up to `mostDates` dates are spelled out, once. */
export function describeVariables(variables: readonly VariableFacts[], mostDates = 0): string[] {
  const spelled = new Set<string>();
  const listOnce = ([first]: readonly VariableFacts[]): string => {
    const { dates = [] } = first ?? {};
    const list = `; on ${dates.join(", ")}`;
    if (dates.length < 3 || dates.length > mostDates || spelled.has(list)) return "";
    spelled.add(list);
    return list;
  };
  const extentOf = ({ dates, footprint }: VariableFacts): string =>
    [
      dates.length > 1 ? `${dates.length} dates, ${dates[0]} to ${dates.at(-1)}` : (dates[0] ?? "no date"),
      ...(footprint ? [`box(${footprint.map((degrees) => Number(degrees.toFixed(3))).join(", ")})`] : []),
    ].join("; ");
  const section = (heading: string, some: readonly VariableFacts[]): string[] =>
    some.length === 0
      ? []
      : [
          heading,
          ...[...groupBy(some, extentOf)].map(
            ([extent, alike]) =>
              `  ${alike.map((each) => `${each.name}${each.longName ? ` ${quote(each.longName, 60)}` : ""}${unitOf(each)}`).join(", ")}: ${extent}${listOnce(alike)}`,
          ),
        ];
  return [
    ...section(
      "Variables, for query:",
      variables.filter(({ derived }) => !derived),
    ),
    ...variables.flatMap(({ name, classes }) => (classes ? `  The classes of ${name}: ${classes}` : [])),
    ...section(
      "Computed when asked for:",
      variables.filter(({ derived }) => derived),
    ),
  ];
}

/** The names alone, in one short line. */
export function nameVariables(collection: Collection, most: number): string {
  const all = collection.variables();
  const named = (some: readonly Variable[]): string =>
    listSome(
      some.map(({ name, measure }) => `${name}${unitOf(measure)}`),
      most,
    );
  // A band of no known meaning is the least likely to be asked for.
  const stored = all
    .filter(({ derived }) => !derived)
    .sort((a, b) => Number(!knownVariable(a.name)) - Number(!knownVariable(b.name)));
  const derived = all
    .filter((each) => each.derived)
    .sort((a, b) => Number(!unitOf(a.measure)) - Number(!unitOf(b.measure)));
  return `Variables for query: ${named(stored)}${derived.length > 0 ? `; computed: ${named(derived)}` : ""}`;
}
