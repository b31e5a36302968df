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

/** One zone a feature, named by a `name` field of distinct values or else by its number from 1; or one for each value of `field`. In file order. */
export function zonesOf({ path, features }: VectorLayer, field?: string): Zone[] {
  const fields = unique(features.flatMap(({ properties }) => Object.keys(properties)));
  const wanted = field ?? "name";
  const key = fields.includes(wanted) ? wanted : fields.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const nameIn = ({ properties }: VectorLayer["features"][number]): Json =>
    key === undefined || !Object.hasOwn(properties, key) || properties[key] === "" ? null : (properties[key] ?? null);
  if (field === undefined) {
    const names = features.map((feature, index) => nameIn(feature) ?? index + 1);
    const distinct = unique(names).length === names.length;
    return features.map(({ polygons, paths }, index) => ({
      polygons,
      paths,
      name: distinct ? (names[index] ?? null) : index + 1,
    }));
  }
  if (key === undefined) {
    const fix =
      fields.length > 0
        ? `Use one of: ${listSome(fields, 30)}.`
        : "It has none; a shapefile keeps them in its .dbf file.";
    throw badArgument(`${path} has no field ${quote(field)}.`, fix);
  }
  const groups = groupBy(features, (feature) => JSON.stringify(nameIn(feature)));
  return [...groups].map(([name, members]) => ({ ...mergeShapes(members), name: JSON.parse(name) as Json }));
}

/** How a table's row names its zone. A field's number could pass for a feature's, so such a row also names the field. */
export function zoneColumns(zone: Json | undefined, field: string | undefined): { zone?: Json; group_by?: string } {
  return field !== undefined && typeof zone === "number" ? { zone, group_by: field } : { zone };
}

/** The field that some rows say they were grouped by. */
export function groupingOf(rows: readonly JsonObject[]): string | undefined {
  return rows.map(({ group_by }) => group_by).find((field) => typeof field === "string");
}
