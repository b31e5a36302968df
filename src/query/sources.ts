import { basename } from "node:path";
import { groupBy, lazy, mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError, present, toFailure } from "../core/errors.ts";
import { centreLonLat } from "../core/grid.ts";
import { holdsFiles, isArchive } from "../core/inputs.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { asList, isRecord, quote } from "../core/json.ts";
import { isPattern } from "../core/patterns.ts";
import { isPlaced } from "../core/projection.ts";
import { didYouMean, listSome } from "../core/text.ts";
import type { Collection } from "../data/collection.ts";
import type { Cube, Piece } from "../data/cube.ts";
import { failingPiece, inOneUnit, stepsOf } from "../data/cube.ts";
import { DERIVATIONS } from "../data/derived/derivations.ts";
import type { FileOptions } from "../data/file-cube.ts";
import { piecesOfFiles } from "../data/file-cube.ts";
import { holdsWords, inNaturalOrder, wordsIn } from "../data/file-names.ts";
import type { Reader } from "../data/reader.ts";
import { BAND_SYNONYMS } from "../data/scenes/scene.ts";
import { OPEN_AT_ONCE, openWithin } from "../data/scenes/scene-index.ts";
import type { VariableOptions } from "../data/supplies.ts";
import { cubeOf } from "../data/variable-cube.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import { SeveralVariables } from "../raster/variables.ts";
import { dateInName } from "../sensors/dates.ts";
import { isQuantity } from "../sensors/quantities.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { monthsAfter, timeStamp } from "../sensors/stamps.ts";
import { knownVariable } from "../sensors/variables.ts";
import { badQuery } from "./errors.ts";
import type { Cell, Rasters, Value } from "./values.ts";
import { Lazy } from "./values.ts";

// Where a query's values come from: variables, files and earlier results.

/** An earlier result, or a part of one. */
export interface Earlier {
  readonly value: Json;
  readonly unit?: string;
  readonly quantity?: string;
  readonly labels?: readonly {
    readonly file: string;
    readonly date?: string;
    readonly zone?: Json;
    readonly period?: string;
  }[];
}

/** What a query runs in. A tool's context is one. */
export interface Host extends Reader {
  /** Where the variables come from, in place of the data folders. */
  readonly collection?: Collection;
  lookUp?(reference: string): Earlier | undefined;
}

/** What the steps around a name say about it, since they apply to its files. */
export interface Scope extends VariableOptions {
  /** From `.of`. */
  readonly words: readonly string[];
  /** Equal for scopes that select alike. */
  readonly key: string;
}

async function latitudeOf(rasters: readonly Raster[]): Promise<number | undefined> {
  const placed = rasters.find(({ grid }) => isPlaced(grid));
  return placed && (await centreLonLat(placed.grid))?.[1];
}

export function cubeValue({ steps, measure }: Cube): Rasters {
  return {
    axis: "space",
    measure,
    areas: [],
    latitude: lazy(() => latitudeOf(steps.flatMap(({ rasters }) => rasters.slice(0, 1)))),
    slices: steps.map(({ time, open, rasters }) => ({ time, content: new Lazy([], open, rasters) })),
  };
}

function noVariable(
  name: string,
  collection: Collection,
  { method, words }: Scope,
  { workspace }: Reader,
): EarthAgentError {
  const derivations = DERIVATIONS.filter((each) => each.name === name);
  const methods = derivations.flatMap((each) => each.method ?? []);
  if (method && !methods.includes(method))
    return badQuery(
      `${name} has no method ${quote(method)}.`,
      methods.length > 0 ? `It has ${methods.join(", ")}.` : "Leave it out.",
    );
  const variables = collection.variables();
  const names = variables.map((variable) => variable.name);
  const lacking = derivations
    .findLast((each) => !method || each.method === method)
    ?.inputs.filter(({ anyOf }) => !anyOf.some((input) => collection.offers(input)));
  const labelOf = (variable: string): string => knownVariable(variable)?.label ?? variable;
  const inputs = lacking?.length
    ? `${method ? "" : `${labelOf(name)}, and no `}${lacking.map(({ anyOf }) => labelOf(present(anyOf[0]))).join(" or ")} to compute ${method ? labelOf(name) : "it"} from`
    : undefined;
  const problem = `The data${words.length > 0 ? ` of ${words.join(" and ")}` : ""} holds no ${inputs ?? knownVariable(name)?.label ?? `variable ${quote(name)}`}.`;
  const stored = variables.filter(({ derived }) => !derived).map((variable) => variable.name);
  const damaged = collection.unreadable[0] && ` ${toFailure(collection.unreadable[0].error).message}`;
  const held =
    stored.length > 0
      ? `It holds ${listSome(stored, 15)}.`
      : `There is no such raster in ${workspace.data.join(" or ")}.`;
  return new EarthAgentError("not_found", problem, `${inputs ? "" : didYouMean(name, names)}${held}${damaged ?? ""}`);
}

export function variableCube(given: string, whole: Collection, scope: Scope, reader: Reader): Cube {
  const name = BAND_SYNONYMS.get(given.toLowerCase()) ?? given.toLowerCase();
  const collection = scope.words.reduce((part, words) => part.of(words), whole);
  if (collection.scenes.length === 0 && whole.scenes.length > 0) {
    const words = unique([...whole.rasters.values()].flatMap(wordsIn));
    throw new EarthAgentError(
      "not_found",
      `No file's name holds ${scope.words.map((each) => quote(each)).join(" and ")}.`,
      didYouMean(present(scope.words[0]), words),
    );
  }
  const cube = cubeOf(name, collection, scope, reader);
  if (!cube) throw noVariable(name, collection, scope, reader);
  return cube;
}

function pathsOf(name: string, { workspace }: Reader): string[] {
  const exact = workspace.find(name);
  const pattern = exact && holdsFiles(exact) ? `${name.replace(/\/$/, "")}/${isArchive(exact) ? "**" : "*"}` : name;
  const paths =
    exact && pattern === name ? [exact] : isPattern(pattern) ? workspace.match(pattern, hasRasterExtension) : [];
  if (paths.length === 0) throw workspace.notFound(pattern);
  return inNaturalOrder(paths.map((path) => ({ path, date: dateInName(path) }))).map(({ path }) => path);
}

export async function filesCube(
  names: readonly string[],
  options: FileOptions,
  scope: Scope,
  reader: Reader,
): Promise<Cube> {
  const all = unique(names.flatMap((name) => pathsOf(name, reader)));
  const paths = all.filter((path) => scope.words.every((words) => holdsWords(reader.workspace.nameOf(path), words)));
  const name = listSome(names.map((each) => reader.workspace.nameOf(each)));
  if (paths.length === 0)
    throw new EarthAgentError("not_found", `None of ${name} has ${scope.words.join(" and ")} in its name.`);
  const damaged: Piece[] = [];
  const rasters = await mapInOrder(paths, OPEN_AT_ONCE, (path) =>
    openWithin(reader.workspace, path).catch((error: unknown) => {
      // A damaged file matters only if its date is selected.
      if (!dateInName(path) || options.dates || error instanceof SeveralVariables) throw error;
      damaged.push(failingPiece(path, error));
      return [];
    }),
  );
  if (damaged.length === paths.length) await damaged[0]?.open();
  const masked = scope.masked !== false;
  const { pieces, measure, isMasked } = await piecesOfFiles(
    rasters.flat(),
    { ...options, masked, offset: scope.offset, quality: scope.quality },
    reader,
  );
  const steps = inOneUnit(name, stepsOf([...pieces, ...damaged], reader), measure);
  return {
    name,
    measure,
    steps,
    account: () => (isMasked ? "read without the cloud and shadow that each scene's quality band marks" : ""),
  };
}

interface Entry {
  readonly date?: string;
  readonly zone?: Json;
  readonly period?: string;
  readonly cell: Cell;
}

function numberIn(item: Json | undefined): number | undefined {
  if (item === null || typeof item === "number") return item ?? Number.NaN;
  if (!isRecord(item)) return undefined;
  const numeric = Object.keys(item).filter((key) => key !== "zone" && key !== "date" && typeof item[key] === "number");
  const key = ["value", "mean"].find((each) => each in item) ?? (numeric.length === 1 ? numeric[0] : undefined);
  return key === undefined ? undefined : numberIn(item[key] as Json);
}

/** A number, a series, a number for each zone, or rows of date, zone and value. */
function entriesOf({ value, labels }: Earlier): Entry[] | undefined {
  const entries = asList(value).flatMap((outer, at) => {
    const label = labels?.length === asList(value).length ? labels[at] : undefined;
    return (Array.isArray(outer) && outer.every(isRecord) ? outer : [outer]).map((item) => {
      const row: JsonObject = isRecord(item) ? (item as JsonObject) : {};
      const date = label?.date ?? (typeof row.date === "string" ? row.date : undefined);
      const zone =
        row.zone ?? label?.zone ?? (date || !Array.isArray(value) ? undefined : label ? basename(label.file) : at + 1);
      return { date, zone, period: label?.period, cell: { value: numberIn(item as Json), file: label?.file } };
    });
  });
  return entries.length > 0 && entries.every(({ cell }) => cell.value !== undefined) ? (entries as Entry[]) : undefined;
}

function stampOfEntry({ date, period }: Entry): Stamp | undefined {
  const stamp = date === undefined ? undefined : timeStamp(date);
  return stamp && period ? { ...stamp, precision: "season", label: period, end: monthsAfter(stamp.start, 3) } : stamp;
}

export async function earlierValue(reference: string, scope: Scope, host: Host): Promise<Value> {
  const earlier = host.lookUp?.(reference);
  if (!earlier)
    throw new EarthAgentError(
      "bad_reference",
      `${reference} names no earlier result.`,
      "Results are $r1, $r2 and so on.",
    );
  const paths = asList(earlier.value);
  if (paths.length > 0 && paths.every((path) => typeof path === "string" && hasRasterExtension(path)))
    return cubeValue(await filesCube(paths as string[], {}, scope, host));
  const entries = entriesOf(earlier);
  const byTime = [...groupBy(entries ?? [], ({ date }) => date).values()];
  const names = unique((entries ?? []).flatMap(({ zone }) => (zone === undefined ? [] : [zone])));
  const times = byTime.map(([first]) => stampOfEntry(present(first)));
  const isWhole =
    byTime.every((some) => unique(some.map(({ zone }) => zone)).length === some.length) &&
    (times.length === 1 || times.every((time) => Number.isFinite(time?.start)));
  if (!entries || !isWhole)
    throw new EarthAgentError(
      "bad_reference",
      `${reference} is ${quote(earlier.value)}, which is not a raster, a number, or one for each date or zone.`,
      `Name a part of it, such as ${reference}[0] or ${reference}.mean.`,
    );
  const slices = byTime.map((some, at) => {
    const cells = new Map(some.map(({ zone, cell }) => [zone, cell]));
    return {
      time: times[at],
      content: new Lazy([], () =>
        (names.length > 0 ? names : [undefined]).map((zone) => cells.get(zone) ?? { value: Number.NaN }),
      ),
    };
  });
  const file = entries[0]?.cell.file;
  return {
    axis: names.length > 0 ? "zone" : "none",
    zones: names.length > 0 ? { file: file ?? reference, names } : undefined,
    measure: { unit: earlier.unit, quantity: isQuantity(earlier.quantity) ? earlier.quantity : undefined },
    latitude: async () =>
      latitudeOf(
        (await host.scenes.openAll(file && host.workspace.mayRead(file) ? [file] : [])).flatMap((each) =>
          "raster" in each ? each.raster : [],
        ),
      ),
    slices: slices.sort((a, b) => (a.time?.start ?? 0) - (b.time?.start ?? 0)),
  };
}
