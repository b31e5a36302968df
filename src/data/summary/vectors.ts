import { unique } from "../../core/collections.ts";
import { sizeOf } from "../../core/inputs.ts";
import { type Json, quote } from "../../core/json.ts";
import { plural, readText } from "../../core/text.ts";
import type { Workspace } from "../../core/workspace.ts";
import { readVector } from "../../vector/read.ts";
import { parseTable, rowsOf } from "../../vector/table.ts";

/** A vector file or a table. */
export interface Attributes {
  readonly name: string;
  /** Such as "71 polygons". */
  readonly holds: string;
  /** Each field's distinct values. */
  readonly fields: ReadonlyMap<string, readonly Json[]>;
}

/** The whole of a file is read for its fields, which a summary can afford only for small ones. */
export const SMALL_FILE_BYTES = 20_000_000;
const LONGEST_VALUE = 40;

const TABLE = /\.[ct]sv$/i;
const VECTOR = /\.(shp|geojson|gpkg|zip|kml|kmz)$/i;

export function mayHoldAttributes(name: string): boolean {
  return TABLE.test(name) || VECTOR.test(name) || /\.json$/i.test(name);
}

function fieldsOf(rows: readonly Readonly<Record<string, Json | undefined>>[]): Attributes["fields"] {
  const names = unique(rows.flatMap((row) => Object.keys(row)));
  return new Map(
    names.map((name) => [name, unique(rows.map((row) => row[name] ?? "")).filter((value) => value !== "")]),
  );
}

/** Undefined for JSON that is a product's metadata or a catalogue's item. */
export async function readAttributes(
  workspace: Workspace,
  name: string,
  path: string,
): Promise<Attributes | undefined> {
  if (TABLE.test(path)) {
    const rows = rowsOf(await parseTable(path, readText(path)));
    return { name, holds: plural(rows.length, "row"), fields: fieldsOf(rows) };
  }
  if (!VECTOR.test(path) && !/^(?![\s\S]*"stac_version")[\s\S]*"FeatureCollection"/.test(readText(path)))
    return undefined;
  const { features } = await readVector(path, { guard: (sidecar) => workspace.readable(sidecar) });
  const isPoint = features.every(({ paths }) => paths.every(({ length }) => length === 1));
  const kind = features.some(({ polygons }) => polygons.length > 0) ? "polygon" : isPoint ? "point" : "line";
  return { name, holds: plural(features.length, kind), fields: fieldsOf(features.map(({ properties }) => properties)) };
}

export function isSmall(path: string): boolean {
  return sizeOf(path) <= SMALL_FILE_BYTES;
}

/** Names and codes tell zones apart, so more of them are shown than of a measurement. */
export function describeField(field: string, values: readonly Json[], most: number): string {
  const isMeasured = values.some((value) => typeof value === "number" && !Number.isInteger(value));
  const count = isMeasured ? Math.min(most, 1) : values.length <= 2 * most ? values.length : most;
  const shown = values.slice(0, count).map((value) => quote(value, LONGEST_VALUE));
  const rest = count < values.length ? [`… ${values.length} in all`] : [];
  return `${/^[\p{L}\d_]+$/u.test(field) ? field : quote(field)}${most > 0 ? ` (${[...shown, ...rest].join(", ") || "empty"})` : ""}`;
}

/** `most` is how many of each field's values to show. */
export function describeAttributes({ name, holds, fields }: Attributes, most: number): string {
  const filled = [...fields].filter(([, values]) => values.length > 0);
  const described = filled.map(([field, values]) => describeField(field, values, most));
  const empty = filled.length < fields.size ? `; ${plural(fields.size - filled.length, "empty field")}` : "";
  return `${name}: ${holds}; ${described.length > 0 ? `fields ${described.join(", ")}` : "no fields"}${empty}`;
}
