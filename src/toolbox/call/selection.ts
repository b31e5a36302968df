import { join } from "node:path";
import { groupBy, mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { holdsFiles, isArchive, sizeOf } from "../../core/inputs.ts";
import { asList, isRecord, quote } from "../../core/json.ts";
import { isPattern } from "../../core/patterns.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { inNaturalOrder } from "../../data/file-names.ts";
import type { SceneIndex } from "../../data/scenes/scene-index.ts";
import { openWithin } from "../../data/scenes/scene-index.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import { dateInName, type IsoDate } from "../../sensors/dates.ts";
import { clockOf, dateOf } from "../../sensors/meaning.ts";
import { isVectorName } from "../../vector/types.ts";
import type { Dataset, RasterRules } from "../declare/params.ts";
import type { Argument } from "./arguments.ts";
import { relocator } from "./relocate.ts";

/** One input file. An error is kept rather than thrown, since pairing may yet leave the file out. */
export interface Item {
  readonly path: string;
  readonly date?: IsoDate;
  /** The time of day. */
  readonly clock?: string;
  /** What outputs are named after, where that is not the file. */
  readonly name?: string;
  readonly dataset?: Dataset;
  /** `path` is the text of a query. */
  readonly isQuery?: boolean;
  /** Why the file cannot be used. Hints for a missing one take a search, so they are made only when needed. */
  readonly error?: () => unknown;
}

/** The files that one argument names. */
export interface Selection {
  readonly argument: Argument;
  readonly items: readonly Item[];
  /** Given by a pattern or a folder, so in no order of the caller's own. */
  readonly matched: boolean;
  /** For one key of a named parameter. */
  readonly key?: string;
}

export interface SelectionSetting {
  readonly workspace: Workspace;
  readonly findings: Findings;
  readonly scenes: SceneIndex;
  /** A name means one file, and a missing one gets no hints. */
  readonly literal?: boolean;
  /** Learns the size of the rasters before any is opened, so that workers can start meanwhile. */
  expectBytes(bytes: number): void;
}

const OPEN_AT_ONCE = 8;

/** A query may be too long for a path, or hold characters that paths do not. */
const NO_PATH = /["'<>]|.{256}/s;

/** A variable's name, or a text with a step, an operator or a reference in it. A file's name ends in its format. */
export function readsAsQuery(name: string): boolean {
  return !/\.\w*[a-z]\d?(:[\w/]+)?$/i.test(name) && /^[\p{L}_][\p{L}\d_]*$|[(<>=$+]|\s[-*/]\s/u.test(name);
}

function expand(
  name: string,
  kind: string,
  setting: SelectionSetting,
): { paths: string[]; matched: boolean } | undefined {
  const { workspace, findings, literal } = setting;
  const accepts = kind === "raster" ? hasRasterExtension : () => true;
  // Files from a Mac often spell "é" as two characters.
  const decomposed = name.normalize("NFD");
  const exact = workspace.find(name) ?? (decomposed === name ? undefined : workspace.find(decomposed));
  if (kind === "folder or file") {
    if (exact) return { paths: [exact], matched: false };
    return expand(name, "file", setting) ?? expand(name, "folder", setting);
  }
  if (exact && kind === "folder" && !holdsFiles(exact)) throw badArgument(`${exact} is a file.`, "Name a folder.");
  // A zipped shapefile is one file, and a zipped scene is its rasters.
  if (exact && (kind === "folder" || (kind === "file" && isArchive(exact)) || !holdsFiles(exact)))
    return { paths: [exact], matched: false };
  if (literal) return undefined;
  if (kind === "folder") {
    const folders = isPattern(name)
      ? workspace.match(`${name.replace(/\/$/, "")}/*`, accepts).map((path) => join(path, ".."))
      : [];
    return folders.length > 0 ? { paths: [...new Set(folders)], matched: true } : undefined;
  }
  const inFolder = (folder: string): string[] =>
    workspace
      .filesUnder(folder, isArchive(folder) ? undefined : 0)
      .map((entry) => join(folder, entry))
      .filter(accepts);
  const passedOver = (outputs: string[]): void => {
    const text = `an output that also matches ${name}; only the data files were used. To use outputs, refer to their result's id.`;
    for (const file of outputs) findings.warn(text, { file });
  };
  const paths = exact ? inFolder(exact) : isPattern(name) ? workspace.match(name, accepts, passedOver) : [];
  if (exact && paths.length === 0)
    throw new EarthAgentError("not_found", `The folder ${exact} holds no ${kind}.`, "Name a file or a pattern.");
  return paths.length > 0 ? { paths, matched: true } : undefined;
}

async function open(path: string, param: string, rules: RasterRules, workspace: Workspace): Promise<Item> {
  try {
    const raster = await openWithin(workspace, path);
    const date = dateOf(raster);
    return { path, date, clock: clockOf(raster), dataset: { ...raster, date, param, rules } };
  } catch (error) {
    return { path, date: dateInName(path), error: () => error };
  }
}

/** The bands of one scene are one item, where a pattern stands for scenes. */
async function byScene(items: readonly Item[], { scenes }: SelectionSetting): Promise<Item[]> {
  const found = await mapInOrder(items, 1, async (item) => ({
    item,
    scene: await scenes.named(item.path).catch(() => undefined),
  }));
  const keyOf = ({ item, scene }: (typeof found)[number]): string =>
    scene?.bands.map(({ raster }) => raster.path).sort()[0] ?? item.path;
  return [...groupBy(found, keyOf).values()].map((same) => {
    const { item, scene } = present(same[0]);
    return same.length > 1 ? { ...item, name: scene?.name } : item;
  });
}

/** One selection, or for a named parameter one for each key. */
export async function selectFiles(argument: Argument, setting: SelectionSetting): Promise<Selection[]> {
  // A parameter that takes numbers as well as files was given numbers.
  if (Array.isArray(argument.value) && argument.value.some((item) => typeof item !== "string")) return [];
  if (argument.param.arity !== "named") return [await select(argument, setting)];
  const written = isRecord(argument.written) ? argument.written : {};
  return mapInOrder(Object.entries(argument.value as Record<string, string | string[]>), 1, async ([key, value]) => {
    const listed = Array.isArray(value) && value.length !== 1;
    return { ...(await select({ ...argument, value, listed, written: written[key] }, setting)), key };
  });
}

async function select(argument: Argument, setting: SelectionSetting): Promise<Selection> {
  const { workspace, expectBytes, literal } = setting;
  const {
    name: param,
    param: { role },
    value,
  } = argument;
  const names = asList(value as string | string[]);
  const what = role?.kind === "folder" ? "folder" : "file";
  const notFound = (name: string): EarthAgentError =>
    literal
      ? new EarthAgentError("not_found", `There is no ${what} ${quote(name, 300)}.`)
      : workspace.notFound(name, what);
  const [kind, relocate] = [
    role?.kind === "folder" && role.orFile ? "folder or file" : (role?.kind ?? "file"),
    relocator(workspace),
  ];
  const elsewhere = (name: string): ReturnType<typeof expand> => {
    const meant = literal ? undefined : relocate(name);
    const found = meant === undefined ? undefined : expand(meant, kind, setting);
    if (found) setting.findings.note("found under another folder prefix than the one given.", name);
    return found;
  };
  const mayBeQuery = (name: string): boolean => role !== undefined && "orQuery" in role && readsAsQuery(name);
  const queries = new Set(
    names.filter((name) => mayBeQuery(name) && (NO_PATH.test(name) || !expand(name, kind, setting))),
  );
  const expansions = names.map((name) => ({
    name,
    found: queries.has(name) ? undefined : (expand(name, kind, setting) ?? elsewhere(name)),
  }));
  const paths = expansions.flatMap(({ found }) => found?.paths ?? []);
  if (role?.kind === "raster") expectBytes(paths.reduce((bytes, path) => bytes + sizeOf(splitVariable(path).file), 0));
  const groups = await mapInOrder(expansions, OPEN_AT_ONCE, async ({ name, found }): Promise<Item[]> => {
    if (queries.has(name)) return [{ path: name, name: /\p{L}[\p{L}\d]*/u.exec(name)?.[0] ?? "", isQuery: true }];
    if (!found)
      return [
        {
          path: name,
          date: dateInName(name),
          error: () => notFound(name),
        },
      ];
    const items = await mapInOrder(found.paths, OPEN_AT_ONCE, async (path) =>
      role?.kind === "raster" && !(role.orVector && isVectorName(path))
        ? open(path, param, role, workspace)
        : { path, date: dateInName(path) },
    );
    return inNaturalOrder(items);
  });
  const unmatched = expansions.find(({ name, found }) => !found && !queries.has(name) && isPattern(name));
  if (unmatched) throw notFound(unmatched.name);
  const matched = expansions.some(({ found }) => found?.matched);
  // Patterns may overlap, and a file that two of them match is still one file.
  const items = matched ? [...new Map(groups.flat().map((item) => [item.path, item])).values()] : groups.flat();
  return { argument, items: matched && kind === "folder or file" ? await byScene(items, setting) : items, matched };
}
