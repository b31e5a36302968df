import { dirname, join } from "node:path";
import { groupBy, mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { sizeOf } from "../core/inputs.ts";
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
import { type Attributes, describeAttributes, mayHoldAttributes, readAttributes } from "./summary/vectors.ts";
import { describeVariables, listVariables, nameVariables } from "./variable-list.ts";

export const SUMMARY_TOKENS = 1100;
/** The most that each part may take of the whole. The rasters get what is left. */
const SHARES = { variables: 0.4, attributes: 0.25, others: 0.08, folders: 0.3 };
/** Beyond this, variables are named from one file of each series, and have no dates. */
const MOST_HEADERS = 400;
const MOST_DATES_LISTED = 16;
const MOST_ATTRIBUTE_FILES = 24;
/** A file is read whole for its fields. */
const ATTRIBUTE_BYTES = 30_000_000;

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

/** A file that cannot be read is left to be named among the others: the call that reads it says what is wrong. */
async function attributesAmong(entries: readonly Entry[], workspace: Workspace): Promise<Attributes[]> {
  // Metadata is JSON too, and must not crowd out the zones.
  const isPlain = ({ name }: Entry): number => Number(/\.(json|csv)$/i.test(name));
  const likeliest = entries.filter(({ name }) => mayHoldAttributes(name)).sort((a, b) => isPlain(a) - isPlain(b));
  let bytesLeft = ATTRIBUTE_BYTES;
  const read = async ({ name, path }: Entry): Promise<Attributes[]> => {
    if (sizeOf(path) > bytesLeft) return [];
    bytesLeft -= sizeOf(path);
    return readAttributes(workspace, name, path);
  };
  return (await mapInOrder(likeliest.slice(0, MOST_ATTRIBUTE_FILES), 1, (entry) => read(entry).catch(() => []))).flat();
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
  const tables = await attributesAmong(entries, workspace);
  const attributes = within(SHARES.attributes * tokens, [
    ...[6, 3, 1, 0].map((most) => tables.map((each) => describeAttributes(each, most))),
    tables.map(({ name, holds }) => `${name}: ${holds}`),
  ]);
  const told = new Set(tables.slice(0, attributes.length).map(({ name }) => name.replace(/, layer=.*/, "")));
  const rest = entries.map(({ name }) => name).filter((name) => isOtherFile(name) && !told.has(name));
  const others = linesWithin(describeOthers(rest), SHARES.others * tokens);

  const around = (files: readonly string[]): string[] => {
    const lines = [...files, ...attributes, ...others];
    return [...lines, ...foldersLeft(entries, lines, SHARES.folders * tokens), ...variables];
  };
  const fit = (files: readonly string[]): boolean => tokensIn(around(files)) <= tokens;
  return around(rasters.length > 0 ? await describeRasters(rasters, index, fit) : ["No rasters."]).join("\n");
}
