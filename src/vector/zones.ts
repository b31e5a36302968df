import { groupBy, unique } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { type Json, type JsonObject, quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { mergeShapes } from "./geometry.ts";
import type { Shape, VectorLayer } from "./types.ts";

export interface Zone extends Shape {
  /** Null for the features that have no value in the grouping field. */
  readonly name: Json;
}

/** Each feature's value, or null. The field's letter case matters only where two differ by it. */
export function valuesInField({ path, features }: VectorLayer, field: string, mayLack = false): Json[] {
  const fields = unique(features.flatMap(({ properties }) => Object.keys(properties)));
  const key = fields.includes(field) ? field : fields.find((name) => name.toLowerCase() === field.toLowerCase());
  if (key === undefined && !mayLack) {
    const fix =
      fields.length > 0
        ? `Use one of: ${listSome(fields, 30)}.`
        : "It has none; a shapefile keeps them in its .dbf file.";
    throw badArgument(`${path} has no field ${quote(field)}.`, fix);
  }
  return features.map(({ properties }) =>
    key === undefined || !Object.hasOwn(properties, key) || properties[key] === "" ? null : (properties[key] ?? null),
  );
}

/** One zone a feature, named by a `name` field of distinct values or else by its number from 1; or one for each value of `field`. In file order. */
export function zonesOf(layer: VectorLayer, field?: string): Zone[] {
  const values = valuesInField(layer, field ?? "name", field === undefined);
  if (field === undefined) {
    const names = values.map((value, index) => value ?? index + 1);
    const distinct = unique(names).length === names.length;
    return layer.features.map(({ polygons, paths }, index) => ({
      polygons,
      paths,
      name: distinct ? (names[index] ?? null) : index + 1,
    }));
  }
  return [...groupBy(layer.features.entries(), ([index]) => JSON.stringify(values[index]))].map(([name, members]) => ({
    ...mergeShapes(members.map(([, feature]) => feature)),
    name: JSON.parse(name) as Json,
  }));
}

/** How a table's row names its zone. A field's number could pass for a feature's, so such a row also names the field. */
export function zoneColumns(zone: Json | undefined, field: string | undefined): { zone?: Json; group_by?: string } {
  return field !== undefined && typeof zone === "number" ? { zone, group_by: field } : { zone };
}

/** The field that some rows say they were grouped by. */
export function groupingOf(rows: readonly JsonObject[]): string | undefined {
  return rows.map(({ group_by }) => group_by).find((field) => typeof field === "string");
}
