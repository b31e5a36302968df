import { basename, extname } from "node:path";
import { DAY_MS } from "../../core/calendar.ts";
import { groupBy, mapInOrder, range, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { quote } from "../../core/json.ts";
import { listSome, plural } from "../../core/text.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Raster } from "../../raster/types.ts";
import { SeveralVariables } from "../../raster/variables.ts";
import { dateInName, type IsoDate } from "../../sensors/dates.ts";
import { dateOf, meaningOf } from "../../sensors/meaning.ts";
import { DATE_OR_SERIAL, patternFor } from "../file-names.ts";
import { describeContent, describeSize } from "../inventory.ts";
import { dateOfBand, ownName } from "../scenes/bands.ts";
import { OPEN_AT_ONCE, type Opened, type SceneIndex } from "../scenes/scene-index.ts";

const MOST_GROUPS = 60;
const HEADERS_PER_GROUP = 8;
const MOST_NAMES = 16;

/** What may vary within a group of names, from the finest grouping to the coarsest. */
const VARYING = [DATE_OR_SERIAL, /\d+/g, /[^/]+(?=\.\w+$)/g, /(?<=^[^/]+\/).+(?=\.\w+$)|^[^/]+(?=\.\w+$)/g];

export interface Entry {
  readonly name: string;
  readonly path: string;
}

interface Group {
  readonly pattern: string;
  readonly count: number;
  readonly dates: string;
  /** One name, where the pattern hides more than a date. */
  readonly example?: string;
  readonly content: string;
  readonly grid: string;
}

function datesOf(raster: Raster): IsoDate[] {
  const ofBands = raster.bands.flatMap((_, band) => dateOfBand(raster, band) ?? []);
  return ofBands.length > 0 ? ofBands : [dateOf(raster) ?? []].flat();
}

const nameList = (names: readonly string[]): string =>
  listSome(
    names.map((name) => (/^[\w.:-]+$/.test(name) ? name : quote(name, 60))),
    MOST_NAMES,
  );

/** One file: a raster with the names of its bands, or the variables of a container. */
function describeParts(parts: readonly Opened[]): string {
  const first = present(parts[0]);
  if (parts.length > 1) return `variables ${nameList(parts.map(({ path }) => splitVariable(path).variable ?? ""))}`;
  if ("error" in first)
    return first.error instanceof SeveralVariables ? `variables ${nameList(first.error.variables)}` : "unreadable";
  const { raster } = first;
  // A query finds more scales than a header tells, and a model that is told of none would scale again.
  const content = describeContent({ raster, meaning: meaningOf(raster, 0) }).replace(", no known scale", "");
  if (raster.layout.slicing) return `variable ${nameList([ownName(raster, 0) ?? ""])}, ${content}`;
  const names = raster.bands.map(({ description }, band) => (dateOfBand(raster, band) ? undefined : description));
  return names.length > 1 && names.every(Boolean) ? `${content}, named ${nameList(names as string[])}` : content;
}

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

async function examine(entries: readonly Entry[], varying: RegExp, index: SceneIndex): Promise<Group> {
  const size = Math.min(entries.length, HEADERS_PER_GROUP);
  const sample = range(size).map((at) => entries[Math.round((at * (entries.length - 1)) / (size - 1 || 1))]);
  const opened = await mapInOrder(sample, OPEN_AT_ONCE, (entry) => index.open(present(entry).path));
  const files = opened.map((parts) => parts.flatMap((part) => ("raster" in part ? part.raster : [])));
  const names = entries.map(({ name }) => name);
  const dates =
    size === entries.length ? files.flatMap((parts) => unique(parts.flatMap(datesOf))) : names.map(dateInName);
  const pattern = patternFor(names, varying);
  const isDeeper = names.some((name) => name.split("/").length > pattern.split("/").length);
  // Such as a time of day, or a tile.
  const hidesMore = varying === DATE_OR_SERIAL && names.length > 1 && unique(dates).length < names.length;
  const contents = unique(opened.map(describeParts));
  const grids = unique(files.flat().map((raster) => describeSize({ raster })));
  return {
    pattern: isDeeper ? `${present(names[0]).split("/")[0]}/**/*${extname(pattern)}` : pattern,
    count: entries.length,
    dates: describeDates(dates.filter((date) => date !== undefined)),
    example: hidesMore ? names[0] : undefined,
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
  const { pattern, count, dates, content, grid, example } = present(family[0]);
  const such = example && detailed ? `, such as ${basename(example)}` : "";
  const held = detailed ? content : content.replace(/^(variables [^,]+, [^,]+), .*/, "$1 and more");
  if (family.length === 1) return `${pattern}: ${facts(plural(count, "file") + such, dates, held, grid)}`;
  const { prefix, middles, suffix } = factor(family.map((group) => group.pattern));
  const members = family.map((group, index) => {
    const middle = present(middles[index]);
    return { middle, content: group.content.replace(` ${middle},`, ",") };
  });
  const kinds = [...groupBy(members, (member) => member.content)];
  const grids = unique(family.map((group) => group.grid)).length > 1 ? "grids differ" : grid;
  const each = `${plural(count, "file")} each${such}`;
  if (!detailed || kinds.length === 1)
    return `${prefix}{${middles.join(",")}}${suffix}: ${facts(each, dates, kinds.length === 1 ? present(kinds[0])[0] : "", grids)}`;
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
  return [...(groups.length <= 2 ? [apart] : []), present(detailed), present(brief)];
}

/**
 * Rasters as groups with a pattern each. Only a few headers of a group are opened. Until the lines `fit`, groups are
 * merged, and in the end the smallest are only counted.
 */
export async function describeRasters(
  rasters: readonly Entry[],
  index: SceneIndex,
  fit: (lines: readonly string[]) => boolean,
): Promise<string[]> {
  const closing = (shown: readonly Group[]): string[] => {
    const left = rasters.length - shown.reduce((sum, { count }) => sum + count, 0);
    return [
      ...(shown.some(({ count }) => count > HEADERS_PER_GROUP) ? ["(Types and grids are from a sample.)"] : []),
      ...(left > 0 ? [`${plural(left, "raster")} not shown: give summarize_data a folder.`] : []),
    ];
  };
  const fitting = (groups: readonly Group[]): string[] | undefined =>
    wordings(groups)
      .map((lines) => [...lines, ...closing(groups)])
      .find(fit);

  let finest: Group[] | undefined;
  for (const varying of VARYING) {
    const sets = [...groupBy(rasters, ({ name }) => name.replace(varying, "*")).values()];
    if (sets.length > MOST_GROUPS && varying !== VARYING.at(-1)) continue;
    const largest = sets.toSorted((a, b) => b.length - a.length).slice(0, MOST_GROUPS);
    const groups = await mapInOrder(largest, 1, (set) => examine(set, varying, index));
    const lines = sets.length <= MOST_GROUPS && fitting(groups);
    if (lines) return lines;
    finest ??= groups;
  }
  for (let shown = present(finest).length; shown > 0; shown--) {
    const lines = fitting(present(finest).slice(0, shown));
    if (lines) return lines;
  }
  return closing([]);
}
