import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lazy, unique } from "../core/collections.ts";
import { stem } from "../core/files.ts";
import { Findings } from "../core/findings.ts";
import { isRecord, type JsonObject, toJson } from "../core/json.ts";
import { Collection } from "../data/collection.ts";
import { asIdentifier } from "../data/scenes/bands.ts";
import type { Run, RunSetup } from "../run/run.ts";
import { knownVariable, wholeWord } from "../sensors/variables.ts";
import { referencedIds } from "../toolbox/call/references.ts";
import { parameterMeant, parseArguments } from "../toolbox/call/repair.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { Result, Scope } from "./api.ts";
import { limitOf, spelled } from "./area.ts";
import { Desk } from "./desk.ts";
import type { Library } from "./library.ts";
import { withinArea } from "./limit.ts";
import { readRunNote, writeRunNote } from "./notes.ts";
import { replaceSources } from "./query-sources.ts";
import { lend, renameInput, resultsOf, takeOver } from "./results.ts";

/** A result of one raster also goes by its file's name, as `flood`, and by a variable that ends it. These are the ones in a text. */
function asVariables(desk: Desk, text: string): Map<string, { result: Result } & Result["files"][number]> {
  const entriesOf = (result: Result) => {
    const [only, other] = result.files.filter(({ kind }) => kind === "raster");
    if (!only || other) return [];
    const name = asIdentifier(stem(only.path));
    const ending = knownVariable(name.replace(/.*_/, ""));
    return [name, ...(ending ? [ending.name] : [])]
      .filter((each) => each && wholeWord(each.replaceAll("_", ".")).test(text))
      .map((each) => [each, { result, ...only }] as const);
  };
  return new Map(resultsOf(desk, (result) => entriesOf(result).length > 0).flatMap(entriesOf));
}

/** The arguments under their declared names. Undefined where the toolbox will refuse them anyway. */
async function declared(tool: Tool, given: unknown): Promise<JsonObject | undefined> {
  const args = typeof given === "string" ? await parseArguments(given, new Findings()).catch(() => undefined) : given;
  if (!isRecord(args)) return undefined;
  const nameOf = (key: string): string => (Object.hasOwn(tool.params, key) ? key : (parameterMeant(key, tool) ?? key));
  const entries = Object.entries(args).filter(([, value]) => value !== null);
  return toJson(Object.fromEntries(entries.map(([key, value]) => [nameOf(key), value]))) as JsonObject;
}

/**
 * Takes over the results that the arguments name, and gives them with those files' names in this run. The data's own
 * files come first, so that an earlier result never changes an answer unasked, and then the latest result.
 */
function withResults(tool: Tool, args: JsonObject, desk: Desk, run: Run): JsonObject {
  const [ids, text] = [referencedIds(args), JSON.stringify(args)];
  const isMentioned = ({ id, files }: Result): boolean =>
    ids.includes(id) || files.some(({ name }) => text.includes(JSON.stringify(name).slice(1, -1)));
  const results = resultsOf(desk, isMentioned).filter((result) => result.run !== basename(run.folder));
  for (const result of results.filter(({ id }) => ids.includes(id))) takeOver(result, desk, run);
  const isOwn = (name: string): boolean => [run.folder, ...desk.data].some((folder) => existsSync(join(folder, name)));
  let given = args;
  for (const result of results.reverse()) {
    for (const { name } of result.files) {
      const renamed = renameInput(tool, given, name, `${result.id}/${name}`);
      if (isDeepStrictEqual(renamed, given) || isOwn(name)) continue;
      takeOver(result, desk, run);
      given = renamed;
    }
  }
  return given;
}

/** Data folders for the results that a question names as variables, where the data has none of their kind. */
async function foldersFor(question: string, desk: Desk, collection: () => Promise<Collection>): Promise<string[]> {
  const folders: string[] = [];
  for (const [name, { result, path }] of asVariables(desk, question)) {
    if ((await collection()).offers(name)) continue;
    const folder = desk.placeFor(result);
    if (!existsSync(join(folder, basename(path)))) lend(desk.library.existing(path), join(folder, basename(path)));
    const own = (await Collection.open(desk.library.within(folder))).variables();
    const data = await collection();
    if (!own.some((variable) => !variable.derived && data.offers(variable.name))) folders.push(folder);
  }
  return unique(folders);
}

/** How a run reads a folder with its earlier results, within its area. It has a `question`, or is one call of a `tool`. */
export async function setUpRun(
  library: Library,
  { folder, area }: Scope,
  { question, tool: called }: { question?: string; tool?: string },
): Promise<RunSetup> {
  const desk = new Desk(library, folder);
  const limit = area && (await limitOf(desk, area));
  const collection = lazy(() => Collection.open(desk.workspace()));

  async function withResultsAsFiles(expression: string): Promise<string> {
    const variables = asVariables(desk, expression);
    if (variables.size === 0) return expression;
    const data = await collection();
    return replaceSources(expression, (text) => {
      const found = variables.get(text.toLowerCase());
      const isOther = /^(space|time|zone|day|month|season|year)$/i.test(text) || data.offers(text.toLowerCase());
      return found && !isOther ? `files(${spelled(found.name)})` : text;
    });
  }

  return {
    data: [...desk.data, ...(question ? await foldersFor(question, desk, collection) : [])],
    onOpen(run) {
      for (const { id } of desk.results) run.toolbox.results.reserveId(id);
      if (!readRunNote(run.folder))
        writeRunNote(run.folder, { tool: called, area, label: limit?.label, selection: limit?.selection, earlier: [] });
    },
    async prepare(run, { id, tool: name, args: given }) {
      const tool = run.toolbox.registry.meant(name);
      const args = tool && (await declared(tool, given));
      if (!tool || !args) return given;
      const before = JSON.stringify(args);
      if (tool.name === "query" && typeof args.expression === "string")
        args.expression = await withResultsAsFiles(args.expression);
      const named = withResults(tool, args, desk, run);
      const limited = limit ? await withinArea(tool, named, id, limit, run) : named;
      return JSON.stringify(limited) === before ? given : limited;
    },
  };
}
