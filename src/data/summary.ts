import { dirname, join } from "node:path";
import { groupBy, mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { estimateTokens, linesWithin } from "../core/tokens.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Profile } from "../engine/policy.ts";
import { hasRasterExtension } from "../raster/open.ts";
import { Collection, isOtherFile } from "./collection.ts";
import { DATE_OR_SERIAL } from "./file-names.ts";
import { describeOthers } from "./inventory.ts";
import { SceneIndex } from "./scenes/scene-index.ts";
import { describeRasters, type Entry } from "./summary/rasters.ts";
import { describeAttributes, isSmall, mayHoldAttributes, readAttributes } from "./summary/vectors.ts";
import { describeVariables, listVariables, nameVariables } from "./variable-list.ts";

export const SUMMARY_TOKENS = 1100;
/** The most that each part may take of the whole. The rasters get what is left. */
const SHARES = { variables: 0.4, attributes: 0.25, others: 0.08, folders: 0.3 };
/** Beyond this, variables are named from one file of each series, and have no dates. */
const MOST_HEADERS = 400;
const MOST_DATES_LISTED = 16;
const MOST_ATTRIBUTE_FILES = 24;

export interface SummaryOptions {
  readonly tokens?: number;
  /** One folder, in place of all the data folders. */
  readonly folder?: string;
  /** Only `standard` has queries, and so variables. */
  readonly profile?: Profile;
}

const tokensIn = (lines: readonly string[]): number => estimateTokens(lines.join("\n"));

/** The first of some wordings that fits, or else the start of the last. */
function within(tokens: number, wordings: readonly string[][]): string[] {
  return wordings.find((lines) => tokensIn(lines) <= tokens) ?? linesWithin(wordings.at(-1) ?? [], tokens);
}

export function entriesOf(workspace: Workspace, folder?: string): Entry[] {
  return (folder ? [folder] : workspace.data).flatMap((root) =>
    workspace.filesUnder(root).map((name) => {
      const path = join(root, name);
      return { name: folder ? workspace.nameOf(path) : name, path };
    }),
  );
}

async function variablesAmong(rasters: readonly Entry[], workspace: Workspace, index: SceneIndex): Promise<string[][]> {
  const isWhole = rasters.length <= MOST_HEADERS;
  const series = groupBy(rasters, ({ name }) => (isWhole ? name : name.replace(DATE_OR_SERIAL, "*")));
  const sample = (isWhole ? rasters : [...series.values()].map(([first]) => present(first))).slice(0, MOST_HEADERS);
  const collection = await Collection.open(workspace, index, new Set(sample.map(({ path }) => path)));
  if (collection.scenes.length === 0) return [];
  const facts = isWhole ? await listVariables(collection) : undefined;
  const dated = facts ? [describeVariables(facts, MOST_DATES_LISTED), describeVariables(facts)] : [];
  return [...dated, ...[60, 24, 10, 4].map((most) => [nameVariables(collection, most)])];
}

/** The folders that no line names, with their counts of files. Deep ones are counted under their parents if need be. */
function foldersLeft(entries: readonly Entry[], lines: readonly string[], tokens: number): string[] {
  const text = lines.join("\n");
  const nested = entries.filter(({ name }) => name.includes("/"));
  const [whole = [], top = []] = [dirname, (name: string) => present(name.split("/")[0])].map((folderOf) =>
    [...groupBy(nested, ({ name }) => folderOf(name))]
      .filter(([folder]) => !text.includes(`${folder}/`))
      .map(([folder, { length }]) => `${folder}/ (${length})`),
  );
  const some = linesWithin(top, tokens - 20);
  const cut = [...some, `${plural(top.length - some.length, "more folder")}, which summarize_data lists`];
  return within(
    tokens,
    [whole, top, cut].map((folders) => (folders.length > 0 ? [`Folders: ${folders.join(", ")}`] : [])),
  );
}

/** What the data folders hold, for a model to read, within `tokens` whatever they hold. */
export async function summarizeData(workspace: Workspace, options: SummaryOptions = {}): Promise<string> {
  const { tokens = SUMMARY_TOKENS, folder, profile = "standard" } = options;
  const entries = entriesOf(workspace, folder);
  const rasters = entries.filter(({ path }) => hasRasterExtension(path));
  const index = new SceneIndex(workspace);

  const variables = within(
    SHARES.variables * tokens,
    profile === "standard" ? await variablesAmong(rasters, workspace, index) : [],
  );
  const candidates = entries.filter(({ name, path }) => mayHoldAttributes(name) && isSmall(path));
  // Metadata is JSON too, and must not crowd out the zones.
  const likeliest = candidates.toSorted(
    (a, b) => Number(/\.(json|csv)$/i.test(a.name)) - Number(/\.(json|csv)$/i.test(b.name)),
  );
  const read = await mapInOrder(likeliest.slice(0, MOST_ATTRIBUTE_FILES), 1, ({ name, path }) =>
    readAttributes(workspace, name, path).catch(() => undefined),
  );
  const tables = read.filter((each) => each !== undefined);
  const attributes = within(SHARES.attributes * tokens, [
    ...[6, 3, 1, 0].map((most) => tables.map((each) => describeAttributes(each, most))),
    tables.map(({ name, holds }) => `${name}: ${holds}`),
  ]);
  const told = new Set(tables.slice(0, attributes.length).map(({ name }) => name));
  const rest = entries.map(({ name }) => name).filter((name) => isOtherFile(name) && !told.has(name));
  const others = linesWithin(describeOthers(rest), SHARES.others * tokens);

  const around = (files: readonly string[]): string[] => {
    const lines = [...files, ...attributes, ...others];
    return [...lines, ...foldersLeft(entries, lines, SHARES.folders * tokens), ...variables];
  };
  const fit = (files: readonly string[]): boolean => tokensIn(around(files)) <= tokens;
  return around(rasters.length > 0 ? await describeRasters(rasters, index, fit) : ["No rasters."]).join("\n");
}
