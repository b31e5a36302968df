import { mapInOrder, unique } from "../../core/collections.ts";
import { type Json, quote } from "../../core/json.ts";
import { plural, readText } from "../../core/text.ts";
import type { Workspace } from "../../core/workspace.ts";
import { readVector } from "../../vector/read.ts";
import { parseTable, rowsOf } from "../../vector/table.ts";
import { SeveralLayers } from "../../vector/types.ts";

/** A vector file or a table. */
export interface Attributes {
  readonly name: string;
  /** Such as "71 polygons". */
  readonly holds: string;
  /** Each field's distinct values. */
  readonly fields: ReadonlyMap<string, readonly Json[]>;
}

const LONGEST_VALUE = 40;

const TABLE = /\.[ct]sv$/i;
const VECTOR = /\.(shp|geojson|gpkg|zip|kml|kmz)(\.gz)?$/i;
const MOST_LAYERS = 12;

export function mayHoldAttributes(name: string): boolean {
  return TABLE.test(name) || VECTOR.test(name) || /\.json$/i.test(name);
}

function fieldsOf(rows: readonly Readonly<Record<string, Json | undefined>>[]): Attributes["fields"] {
  const names = unique(rows.flatMap((row) => Object.keys(row)));
  return new Map(
    names.map((name) => [name, unique(rows.map((row) => row[name] ?? "")).filter((value) => value !== "")]),
  );
}

async function readLayer(workspace: Workspace, name: string, path: string, layer?: string): Promise<Attributes> {
  const { features } = await readVector(path, { layer, guard: (sidecar) => workspace.readable(sidecar) });
  const isPoint = features.every(({ paths }) => paths.every(({ length }) => length === 1));
  const kind = features.some(({ polygons }) => polygons.length > 0) ? "polygon" : isPoint ? "point" : "line";
  return {
    name: layer === undefined ? name : `${name}, layer=${quote(layer)}`,
    holds: plural(features.length, kind),
    fields: fieldsOf(features.map(({ properties }) => properties)),
  };
}

/** Those of each layer. JSON that is a product's metadata or a catalogue's item has none. */
export async function readAttributes(workspace: Workspace, name: string, path: string): Promise<Attributes[]> {
  if (TABLE.test(path)) {
    const rows = rowsOf(await parseTable(path, readText(path)));
    return [{ name, holds: plural(rows.length, "row"), fields: fieldsOf(rows) }];
  }
  if (!VECTOR.test(path) && !/^(?![\s\S]*"stac_version")[\s\S]*"FeatureCollection"/.test(readText(path))) return [];
  try {
    return [await readLayer(workspace, name, path)];
  } catch (error) {
    if (!(error instanceof SeveralLayers)) throw error;
    return mapInOrder(error.layers.slice(0, MOST_LAYERS), 1, (layer) => readLayer(workspace, name, path, layer));
  }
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
