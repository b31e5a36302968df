import { extname, join } from "node:path";
import { DAY_MS } from "../core/calendar.ts";
import { groupBy, mapInOrder, range, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { listSome, plural } from "../core/text.ts";
import { estimateTokens, linesWithin } from "../core/tokens.ts";
import type { Workspace } from "../core/workspace.ts";
import { hasRasterExtension } from "../raster/open.ts";
import { dateInName, type IsoDate } from "../sensors/dates.ts";
import { Collection, isOtherFile } from "./collection.ts";
import { DATE_OR_SERIAL, patternFor } from "./file-names.ts";
import { describeContent, describeOthers, describeSize, type InventoryFile, openFile } from "./inventory.ts";
import { nameVariables } from "./variable-list.ts";

const SUMMARY_TOKENS = 590;
const MOST_GROUPS = 60;
const MOST_VARIABLES = 10;
const HEADERS_PER_GROUP = 8;
const OPEN_AT_ONCE = 8;

/** What may vary within a group of names, from the finest grouping to the coarsest. */
const VARYING = [DATE_OR_SERIAL, /\d+/g, /[^/]+(?=\.\w+$)/g, /(?<=^[^/]+\/).+(?=\.\w+$)|^[^/]+(?=\.\w+$)/g];

interface Entry {
  readonly name: string;
  readonly path: string;
}

interface Group {
  readonly pattern: string;
  readonly count: number;
  readonly dates: string;
  readonly content: string;
  readonly grid: string;
}

type Open = (entry: Entry) => Promise<InventoryFile | undefined>;

function describeDates(all: readonly IsoDate[]): string {
  const dates = unique(all).sort();
  if (dates.length < 3) return dates.join(" to ");
  const steps = dates.slice(1).map((date, index) => (Date.parse(date) - Date.parse(present(dates[index]))) / DAY_MS);
  const usual = present(steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1]);
  const gaps = steps.filter((step) => step > 1.5 * usual).length;
  const widest = steps.indexOf(steps.reduce((a, b) => Math.max(a, b)));
  const gap = `${plural(gaps, "gap")} (${gaps > 1 ? "longest " : ""}${dates[widest]} to ${dates[widest + 1]})`;
  const shared = dates.length < all.length ? `${dates.length} dates, ` : "";
  return `${shared}${dates[0]} to ${dates.at(-1)}, mostly every ${plural(usual, "day")}${gaps > 0 ? `, ${gap}` : ""}`;
}

async function examine(entries: readonly Entry[], varying: RegExp, open: Open): Promise<Group> {
  const size = Math.min(entries.length, HEADERS_PER_GROUP);
  const sample = range(size).map((index) => entries[Math.round((index * (entries.length - 1)) / (size - 1 || 1))]);
  const files = await mapInOrder(sample, OPEN_AT_ONCE, (entry) => open(present(entry)));
  const names = entries.map(({ name }) => name);
  const dates = size === entries.length ? files.map((file) => file?.date) : names.map(dateInName);
  const pattern = patternFor(names, varying);
  const isDeeper = names.some((name) => name.split("/").length > pattern.split("/").length);
  const contents = unique(files.map((file) => (file ? describeContent(file) : "unreadable")));
  const grids = unique(files.flatMap((file) => (file ? describeSize(file) : [])));
  return {
    pattern: isDeeper ? `${present(names[0]).split("/")[0]}/**/*${extname(pattern)}` : pattern,
    count: entries.length,
    dates: describeDates(dates.filter((date) => date !== undefined)),
    content: `${contents.slice(0, 2).join(" or ")}${contents.length > 2 ? " or others" : ""}`,
    grid: grids.length > 1 ? `grids differ, such as ${grids[0]}` : (grids[0] ?? ""),
  };
}

/** The words at which the patterns start and end alike, and what lies between. */
function factor(patterns: readonly string[]): { prefix: string; middles: string[]; suffix: string } {
  const words = patterns.map((pattern) => pattern.split(/([_./-])/));
  const [first = []] = words;
  const shortest = Math.min(...words.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < shortest - 1 && words.every((each) => each[head] === first[head])) head++;
  while (head + tail < shortest - 1 && words.every((each) => each.at(-1 - tail) === first.at(-1 - tail))) tail++;
  return {
    prefix: first.slice(0, head).join(""),
    middles: words.map((each) => each.slice(head, each.length - tail).join("")),
    suffix: first.slice(first.length - tail).join(""),
  };
}

const facts = (...parts: string[]): string => parts.filter(Boolean).join("; ");

/** Groups of the same dates, such as the bands of a product, say what they share once. */
function describeFamily(family: readonly Group[], detailed: boolean): string {
  const { pattern, count, dates, content, grid } = present(family[0]);
  if (family.length === 1) return `${pattern}: ${facts(plural(count, "file"), dates, content, grid)}`;
  const { prefix, middles, suffix } = factor(family.map((group) => group.pattern));
  const members = family.map((group, index) => {
    const middle = present(middles[index]);
    return { middle, content: group.content.replace(` ${middle},`, ",") };
  });
  const kinds = [...groupBy(members, (member) => member.content)];
  const grids = unique(family.map((group) => group.grid)).length > 1 ? "grids differ" : grid;
  const each = `${plural(count, "file")} each`;
  if (!detailed || kinds.length === 1)
    return `${prefix}{${middles.join(",")}}${suffix}: ${facts(each, dates, kinds.length === 1 ? content : "", grids)}`;
  const lines = kinds.map(([kind, some]) => `  ${some.map(({ middle }) => middle).join(",")}: ${kind}`);
  return [`${prefix}{…}${suffix}: ${facts(each, dates, grids)}`, ...lines].join("\n");
}

/** The ways to say it, from the fullest to the shortest. */
function wordings(groups: readonly Group[]): string[][] {
  const families = [
    ...groupBy(groups, ({ count, dates, pattern }) => `${count} ${dates} ${extname(pattern)}`).values(),
  ];
  const apart = groups.map((group) => describeFamily([group], true));
  const [detailed, brief] = [true, false].map((detail) => families.map((family) => describeFamily(family, detail)));
  return [...(groups.length <= 4 ? [apart] : []), present(detailed), present(brief)];
}

/**
 * What the data folders hold, for a model to read, in under 600 tokens whatever they hold. Only a few headers of each
 * group are opened. Where the groups are too many, they are merged, and in the end the smallest are only counted.
 * `prefix` goes before every name.
 */
export async function summarizeData(workspace: Workspace, prefix = ""): Promise<string> {
  const entries = workspace.data.flatMap((folder) =>
    workspace.filesUnder(folder).map((name) => ({ name: prefix + name, path: join(folder, name) })),
  );
  const rasters = entries.filter(({ name }) => hasRasterExtension(name));
  const others = linesWithin(describeOthers(entries.map(({ name }) => name).filter(isOtherFile)), SUMMARY_TOKENS / 6);
  if (rasters.length === 0) return ["No rasters.", ...others].join("\n");
  const open: Open = ({ name, path }) => openFile(workspace, name, path).catch(() => undefined);
  const folders = listSome(unique(rasters.flatMap(({ name }) => /^[^/]+\//.exec(name) ?? [])), 8);
  const sampled = [...groupBy(rasters, ({ name }) => name.replace(DATE_OR_SERIAL, "*")).values()]
    .slice(0, MOST_GROUPS * 4)
    .map(([first]) => present(first).path);
  // A prefix is a benchmark's, whose tools are the paper's alone.
  const collection = prefix ? undefined : await Collection.open(workspace, undefined, new Set(sampled));
  const variables = collection?.scenes.length
    ? linesWithin([nameVariables(collection, MOST_VARIABLES)], SUMMARY_TOKENS / 6)
    : [];
  const closing = (shown: readonly Group[]): string[] => {
    const left = rasters.length - shown.reduce((sum, { count }) => sum + count, 0);
    return [
      ...(shown.some(({ count }) => count > HEADERS_PER_GROUP) ? ["(Types and grids are from a sample.)"] : []),
      ...(left > 0 ? [`${plural(left, "raster")} not shown: use get_filelist and find_files.`] : []),
      ...(left > 0 && folders ? linesWithin([`Folders: ${folders}`], SUMMARY_TOKENS / 6) : []),
      ...others,
      ...variables,
    ];
  };
  const fitting = (groups: readonly Group[]): string | undefined =>
    wordings(groups)
      .map((lines) => [...lines, ...closing(groups)].join("\n"))
      .find((text) => estimateTokens(text) <= SUMMARY_TOKENS);

  let finest: Group[] | undefined;
  for (const varying of VARYING) {
    const sets = [...groupBy(rasters, ({ name }) => name.replace(varying, "*")).values()];
    if (sets.length > MOST_GROUPS && varying !== VARYING.at(-1)) continue;
    const largest = sets.toSorted((a, b) => b.length - a.length).slice(0, MOST_GROUPS);
    const groups = await mapInOrder(largest, 1, (set) => examine(set, varying, open));
    const text = sets.length <= MOST_GROUPS && fitting(groups);
    if (text) return text;
    finest ??= groups;
  }
  for (let shown = present(finest).length; shown > 0; shown--) {
    const text = fitting(present(finest).slice(0, shown));
    if (text) return text;
  }
  return closing([]).join("\n");
}
