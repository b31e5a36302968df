// What a folder offers to be asked about. Only headers and vector files are read.

import { basename } from "node:path";
import { entryOf, groupBy, mapInOrder, unique } from "../../core/collections.ts";
import { EarthAgentError, toFailure } from "../../core/errors.ts";
import { stem } from "../../core/files.ts";
import { Collection, type Variable } from "../../data/collection.ts";
import { wordsIn } from "../../data/file-names.ts";
import type { Reader } from "../../data/reader.ts";
import type { SceneBand } from "../../data/scenes/bands.ts";
import { qualityBands } from "../../data/scenes/masking.ts";
import { bandsHolding } from "../../data/scenes/scene.ts";
import { rastersBehind } from "../../query/passes.ts";
import { planQuery, type QueryPlan } from "../../query/query.ts";
import { isCodes, type Measure } from "../../sensors/meaning.ts";
import { knownVariable, MADE_FROM } from "../../sensors/variables.ts";
import { readVector } from "../../vector/read.ts";
import { Obstacle } from "./phrase.ts";
import { TOPICS, type Topic } from "./words/topics.ts";

/** A variable, as the start of a query. */
export interface Source {
  readonly name: string;
  readonly expression: string;
  /** Its names, long ones too. */
  readonly names: readonly string[];
  /** The words of those names, in lower case. Empty for something made from a variable, such as its anomaly. */
  readonly words: string;
  /** The words of each file's name and product. */
  readonly files: readonly string[];
  /** Its file, where that is one of several bands that have no names or dates. */
  readonly stack?: { readonly file: string; readonly bands: number };
  readonly classes?: Measure["classes"];
  /** In how many calendar years its files are dated. */
  readonly years?: number;
  readonly derived?: boolean;
  readonly isCodes?: boolean;
}

/** The features of a vector file, by one of its fields. */
export interface ZoneSet {
  readonly file: string;
  readonly field?: string;
  readonly names: readonly string[];
  readonly features: number;
}

export interface Folder {
  readonly collection: Collection;
  /** Checks a query on headers alone. */
  plan(query: string): Promise<QueryPlan>;
  readonly sources: readonly Source[];
  readonly zones: readonly ZoneSet[];
  /** The data folders' own names. */
  readonly names: readonly string[];
}

const VECTOR_FILE = /\.(geojson|shp|gpkg)$/i;
const MOST_VECTOR_FILES = 20;
const LIST_OF_DATES = /^(timeline|dates|times)(\.(txt|csv|json))?$/i;

export const spaced = (text: string): string => wordsIn(text.toLowerCase()).join(" ");

function longNames({ raster }: SceneBand): string[] {
  const attributes = raster.layout.slicing?.variable.attributes;
  return [attributes?.long_name, attributes?.standard_name].filter((name) => typeof name === "string");
}

/** A stack whose bands have no dates takes them from the folder's one list of dates. */
function expressionOf(name: string, stack: string | undefined, collection: Collection): string {
  const [list, rival] = collection.others.filter((file) => LIST_OF_DATES.test(basename(file)));
  return stack && list && !rival ? `files(${JSON.stringify(stack)}, dates=${JSON.stringify(list)})` : name;
}

function sourceOf({ name, derived, measure, scenes }: Variable, collection: Collection): Source {
  const bands = scenes.flatMap((scene) => (derived ? scene.bands : bandsHolding(scene, name)));
  const names = unique([name, ...(derived ? [] : bands.flatMap((band) => [...band.variables, ...longNames(band)]))]);
  const words = spaced(names.join(" "));
  const [first] = bands;
  const isStack = !derived && bands.length > 1 && bands.every(({ raster, date }) => raster === first?.raster && !date);
  const stack = first && isStack ? collection.nameOf(first) : undefined;
  return {
    name,
    expression: expressionOf(name, stack, collection),
    stack: stack ? { file: stack, bands: bands.length } : undefined,
    classes: measure.classes,
    years: unique(scenes.flatMap(({ date }) => date?.slice(0, 4) ?? [])).length,
    names,
    words: !knownVariable(name) && MADE_FROM.test(words) ? "" : words,
    files: unique(bands.map((band) => spaced(`${collection.nameOf(band)} ${band.found?.product.label ?? ""}`))),
    derived,
    isCodes: isCodes(measure),
  };
}

async function zoneSetsOf(file: string, { workspace }: Reader): Promise<ZoneSet[]> {
  const guard = (path: string): string => workspace.readable(path);
  try {
    const { features } = await readVector(guard(workspace.find(file) ?? file), { guard });
    const cells = features.flatMap(({ properties }) => Object.entries(properties));
    const fields = [...groupBy(cells, ([field]) => field)].map(([field, some]) => ({
      field,
      names: unique(some.flatMap(([, value]) => (typeof value === "string" && /\p{L}/u.test(value) ? value : []))),
    }));
    return [{ names: [] }, ...fields].map((each) => ({ ...each, file, features: features.length }));
  } catch (error) {
    // A file that cannot be read has no names to offer. A query that names it says why.
    if (error instanceof EarthAgentError) return [{ file, names: [], features: 0 }];
    throw error;
  }
}

export async function openFolder(reader: Reader): Promise<Folder> {
  const { workspace } = reader;
  const collection = await Collection.open(workspace, reader.scenes);
  const [damaged] = collection.unreadable;
  if (collection.scenes.length === 0)
    throw new Obstacle(
      "data",
      damaged ? toFailure(damaged.error).message : `There is no raster in ${workspace.data.join(" or ")}.`,
    );
  const vectors = collection.others.filter((name) => VECTOR_FILE.test(name)).slice(0, MOST_VECTOR_FILES);
  const plans = new Map<string, Promise<QueryPlan>>();
  return {
    collection,
    plan: (query) => entryOf(plans, query, () => planQuery(query, reader)),
    sources: collection.variables().map((variable) => sourceOf(variable, collection)),
    zones: (await mapInOrder(vectors, 1, (file) => zoneSetsOf(file, reader))).flat(),
    names: workspace.data.map((folder) => basename(folder)),
  };
}

/** Whether a quality band is among what a query reads. */
export function isMasked({ contents }: QueryPlan, { collection }: Folder): boolean {
  const read = new Set(rastersBehind(contents, true).map(({ path }) => path));
  return collection.scenes.some((scene) => qualityBands(scene).some(({ raster }) => read.has(raster.path)));
}

export function isOfTopic({ words }: Source, topic: string): boolean {
  return Boolean(TOPICS[topic]?.held.test(words) || TOPICS[topic]?.akin?.test(words));
}

/** What people take for granted of such a variable. */
export function habitsOf(source: Source): Pick<Topic, "unit" | "accumulates"> | undefined {
  return Object.entries(TOPICS).find(([name, { unit }]) => unit && isOfTopic(source, name))?.[1];
}

export function sensesOf(topic: string, { sources }: Folder): Source[] {
  const held = sources.filter(({ words, isCodes }) => !isCodes && TOPICS[topic]?.held.test(words));
  const stored = held.filter(({ derived }) => !derived);
  const akin = sources.filter((source) => !source.derived && isOfTopic(source, topic));
  return [stored, held, akin].find(({ length }) => length > 0) ?? [];
}

/** Of each file, the fields that name its features: those called so, else those that hold text, else none. */
export function namingSets(sets: readonly ZoneSet[]): ZoneSet[] {
  return [...groupBy(sets, ({ file }) => file).values()].flatMap((own) => {
    const texts = own.filter(({ names, features }) => names.length > Number(features > 1));
    const called = (pattern: RegExp): ZoneSet[] => texts.filter(({ field = "" }) => pattern.test(field));
    const choices = [called(/^name$/i), called(/name|^nm_|^nom|名/i), texts, own.slice(0, 1)];
    return choices.find(({ length }) => length > 0) ?? [];
  });
}

export const nounOf = ({ file }: ZoneSet): string => spaced(stem(file));

export function zonesCall({ file, field }: ZoneSet): string {
  return `zones(${[file, field].flatMap((text) => (text ? JSON.stringify(text) : [])).join(", ")})`;
}
