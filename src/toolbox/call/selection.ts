import { statSync } from "node:fs";
import { join } from "node:path";
import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import type { Findings } from "../../core/findings.ts";
import { asList, quote } from "../../core/json.ts";
import { isPattern } from "../../core/patterns.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { hasRasterExtension, openRaster } from "../../raster/open.ts";
import { dateInName, type IsoDate } from "../../sensors/dates.ts";
import { dateOf } from "../../sensors/meaning.ts";
import type { Dataset, RasterRules } from "../declare/params.ts";
import type { Argument } from "./arguments.ts";
import { relocator } from "./relocate.ts";

/** One input file. An error is kept rather than thrown, since pairing may yet leave the file out. */
export interface Item {
  readonly path: string;
  readonly date?: IsoDate;
  readonly dataset?: Dataset;
  /** Why the file cannot be used. Hints for a missing one take a search, so they are made only when needed. */
  readonly error?: () => unknown;
}

/** The files that one argument names. */
export interface Selection {
  readonly argument: Argument;
  readonly items: readonly Item[];
  /** Given by a pattern or a folder, so in no order of the caller's own. */
  readonly matched: boolean;
}

export interface SelectionSetting {
  readonly workspace: Workspace;
  readonly findings: Findings;
  /** A name means one file, and a missing one gets no hints. */
  readonly literal?: boolean;
  /** Learns the size of the rasters before any is opened, so that workers can start meanwhile. */
  expectBytes(bytes: number): void;
}

const OPEN_AT_ONCE = 8;

/** By date, then by name with numbers in their order: B2 before B10. */
function inNaturalOrder(items: readonly Item[]): Item[] {
  const keyOf = ({ date = "", path }: Item): string =>
    `${date} ${path.replace(/\d+/g, (digits) => digits.padStart(20, "0"))}`;
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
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
  if (exact && kind === "folder" && !isFolder(exact)) throw badArgument(`${exact} is a file.`, "Name a folder.");
  if (exact && (kind === "folder" || !isFolder(exact))) return { paths: [exact], matched: false };
  if (literal) return undefined;
  if (kind === "folder") {
    const folders = isPattern(name)
      ? workspace.match(`${name.replace(/\/$/, "")}/*`, accepts).map((path) => join(path, ".."))
      : [];
    return folders.length > 0 ? { paths: [...new Set(folders)], matched: true } : undefined;
  }
  const inFolder = (folder: string): string[] =>
    workspace
      .filesUnder(folder, 0)
      .filter(accepts)
      .map((entry) => join(folder, entry));
  const passedOver = (outputs: string[]): void => {
    const text = `an output that also matches ${name}; only the data files were used. To use outputs, refer to their result's id.`;
    for (const file of outputs) findings.warn(text, { file });
  };
  const paths = exact ? inFolder(exact) : isPattern(name) ? workspace.match(name, accepts, passedOver) : [];
  if (exact && paths.length === 0)
    throw new EarthAgentError("not_found", `The folder ${exact} holds no ${kind}.`, "Name a file or a pattern.");
  return paths.length > 0 ? { paths, matched: true } : undefined;
}

/** A file's name may be in bounds while a link among its sidecars is not. */
export function openWithin(workspace: Workspace, path: string): ReturnType<typeof openRaster> {
  return openRaster(path, (sidecar) => workspace.readable(sidecar), !workspace.confined);
}

async function open(path: string, param: string, rules: RasterRules, workspace: Workspace): Promise<Item> {
  try {
    const raster = await openWithin(workspace, path);
    const date = dateOf(raster);
    return { path, date, dataset: { ...raster, date, param, rules } };
  } catch (error) {
    return { path, date: dateInName(path), error: () => error };
  }
}

export async function selectFiles(argument: Argument, setting: SelectionSetting): Promise<Selection> {
  const { workspace, expectBytes, literal } = setting;
  const {
    name: param,
    param: { role, arity },
    value,
  } = argument;
  const names = arity === "named" ? Object.values(value as Record<string, string>) : asList(value as string | string[]);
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
  const expansions = names.map((name) => ({ name, found: expand(name, kind, setting) ?? elsewhere(name) }));
  const paths = expansions.flatMap(({ found }) => found?.paths ?? []);
  if (role?.kind === "raster")
    expectBytes(paths.reduce((bytes, path) => bytes + statSync(splitVariable(path).file).size, 0));
  const groups = await mapInOrder(expansions, OPEN_AT_ONCE, async ({ name, found }): Promise<Item[]> => {
    if (!found)
      return [
        {
          path: name,
          date: dateInName(name),
          error: () => notFound(name),
        },
      ];
    if (arity === "named" && found.paths.length > 1) {
      throw badArgument(`${name} in ${param} matches ${found.paths.length} files.`, "Name one file under each key.");
    }
    const items = await mapInOrder(found.paths, OPEN_AT_ONCE, async (path) =>
      role?.kind === "raster" ? open(path, param, role, workspace) : { path, date: dateInName(path) },
    );
    return inNaturalOrder(items);
  });
  const unmatched = expansions.find(({ name, found }) => !found && isPattern(name));
  if (unmatched) throw notFound(unmatched.name);
  const matched = expansions.some(({ found }) => found?.matched);
  // Patterns may overlap, and a file that two of them match is still one file.
  const items =
    matched && arity !== "named"
      ? [...new Map(groups.flat().map((item) => [item.path, item])).values()]
      : groups.flat();
  return { argument, items, matched };
}
