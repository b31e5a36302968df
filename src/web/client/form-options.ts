// What a form can offer for a field, and the arguments that its values stand for.

import type { Field, MapFile, Result, ToolForm } from "../api.ts";
import { post } from "./http.ts";
import type { Place } from "./projections.ts";
import type { FormValues } from "./saved.ts";
import type { Session } from "./session.ts";

const MOST_OFFERED = 1000;

export interface Option {
  readonly value: string;
  readonly label?: string;
  /** The file, or the first of several. */
  readonly path?: string;
}

export type Options = Readonly<Record<string, readonly Option[]>>;
export type Pair = readonly [key: string, value: string];

/** A polygon of longitudes and latitudes, drawn as an example of a class. */
export interface Example {
  readonly name: string;
  readonly ring: readonly Place[];
}

export const examplesKey = ({ name }: Field): string => `${name} drawn`;

/** A file goes by its name, unless a later result or the data has that name too. */
function resultFiles(results: readonly Result[], holds: Field["holds"], taken: Set<string>): Option[] {
  return results.flatMap(({ id, title, kind, files }) => {
    const fitting = files.filter((file) => holds === "any" || file.kind === (holds === "scene" ? "raster" : holds));
    const [{ path, name } = { path: "", name: "" }, other] = fitting;
    const isTaken = taken.has(name);
    for (const file of files) taken.add(file.name);
    if (!path || (isTaken && kind !== "files")) return [];
    const value = kind === "files" && (other || isTaken) ? `$${id}` : name;
    return { value, path, label: `${other ? `${fitting.length} files` : name} ($${id}, ${title})` };
  });
}

export function fileOptions({ holds, takesQuery }: Field, { contents, results }: Session): Options {
  const { layers = [], overlays = [], others = [], variables = [] } = contents.value ?? {};
  const stored = holds === "vector" ? [] : layers.filter(({ composites }) => !composites);
  const files = new Map(
    stored.flatMap((layer) => layer.files).map(({ name, path }): [string, MapFile["path"]] => [name, path]),
  );
  const sets = stored.filter(({ origin }) => !files.has(origin) && origin.includes("*"));
  const data: Option[] = [
    ...(holds === "scene" && stored.length > 1 ? [{ value: ".", label: "The whole folder, as one scene" }] : []),
    ...(holds === "vector" || holds === "any"
      ? overlays.map(({ title, zones }) => ({ value: title, path: zones?.path }))
      : []),
    ...sets.map(({ origin, title, files: [first] }) => ({
      value: origin,
      label: `${origin} (${title})`,
      path: first?.path,
    })),
    ...Array.from(files, ([value, path]) => ({ value, path })).slice(0, MOST_OFFERED),
    ...(holds === "raster" ? [] : others.slice(0, MOST_OFFERED).map((value) => ({ value }))).filter(
      ({ value }) => holds !== "vector" || /\.csv$/i.test(value),
    ),
  ];
  return {
    Results: resultFiles(results, holds, new Set(data.map(({ value }) => value))),
    Data: data,
    Variables: takesQuery ? variables.map(({ name }) => ({ value: name })) : [],
  };
}

export function valueOptions({ control }: Field, { results }: Session): Options {
  const fitting = results.filter(({ kind }) => (control === "number" ? kind === "value" : kind !== "files"));
  return { Results: fitting.map(({ id, title }) => ({ value: `$${id}`, label: `$${id} ${title}` })) };
}

/** The file that the form names for the first of its fields which hold one of these. */
export function fileNamed(
  tool: ToolForm,
  values: FormValues,
  session: Session,
  ...holds: Field["holds"][]
): string | undefined {
  const paths = holds
    .flatMap((kind) => tool.fields.filter((field) => field.holds === kind))
    .map((field) => {
      const [name] = [values[field.name]].flat();
      return Object.values(fileOptions(field, session))
        .flat()
        .find(({ value }) => value === name)?.path;
    });
  return paths.find(Boolean);
}

/** What is not JSON goes as text, and the toolbox reads it or says what it wants. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function listIn(text: string, { type }: Field): unknown {
  if (/^[[{]|^\$[^,]*$/.test(text)) return parsed(text);
  const isWords = type.startsWith("string");
  const items = text.split(isWords || /[^\d\s.eE+-]/.test(text) ? /[,\n]/ : /\s+/).map((item) => item.trim());
  if (type.endsWith("|string") && items.length === 1) return text;
  return items.filter(Boolean).map((item) => (isWords ? item : parsed(item)));
}

function argumentOf(field: Field, value: unknown): unknown {
  const { control } = field;
  if (typeof value === "string") {
    const text = value.trim();
    if (!text) return undefined;
    if (control === "list") return listIn(text, field);
    return /^(text|query|attribute)$/.test(control) || (control === "files" && !text.startsWith("["))
      ? text
      : parsed(text);
  }
  if (!Array.isArray(value)) return value;
  if (/^(named|pairs|band_names)$/.test(control)) {
    const pairs = (value as Pair[]).filter(([key, each]) => key && each);
    const entries = pairs.map(([key, each]) => [key, control === "named" ? each : parsed(each)]);
    return pairs.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  const items = value
    .filter((item) => item !== "")
    .map((item) => (typeof item === "string" ? argumentOf(field, item) : item));
  if (items.length === 0) return undefined;
  return control === "files" && items.length === 1 ? items[0] : items;
}

/** Examples that were drawn are saved as a file, which the call then names. */
export async function argumentsOf({ fields }: ToolForm, values: FormValues, folder: string): Promise<object> {
  const args = Object.fromEntries(fields.map((field) => [field.name, argumentOf(field, values[field.name])]));
  for (const field of fields) {
    const shapes = (values[examplesKey(field)] ?? []) as Example[];
    if (shapes.length === 0) continue;
    args[field.name] = (await post<{ name: string }>("examples", { folder, shapes })).name;
    for (const { name } of fields.filter(({ control }) => control === "attribute")) args[name] = "class";
  }
  return args;
}
