import { basename } from "node:path";
import { range, unique } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { asList } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import type { Policy } from "../../engine/policy.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import { nearestTo, partnerOf, timeStamp, withClock } from "../../sensors/stamps.ts";
import type { Item, Selection } from "./selection.ts";

/** One item of each selection. */
export type Row = readonly Item[];

type Keys = string[][];

const WORDS = /[\p{L}\p{N}]+/gu;
const LETTERS_OR_DIGITS = /\p{L}+|\p{N}+/gu;

/** The common length of parallel lists, under the policy's rule. */
export function commonLength(lengths: ReadonlyMap<string, number>, rule: Policy["unequalLists"]): number {
  if (rule === "error" && unique(lengths.values()).length > 1) {
    const found = [...lengths].map(([name, length]) => `${name} has ${length}`).join(", ");
    throw new EarthAgentError(
      "unpaired_lists",
      `The lists differ in length: ${found}.`,
      "Give lists of one length, or patterns, which pair by date.",
    );
  }
  return Math.min(...lengths.values());
}

/** A path without the words that mark its own set, such as the band: what is left names the scene. */
function sceneKeys(selections: readonly Selection[], word: RegExp): Keys {
  const words = selections.map(({ items }) =>
    items.map(
      ({ path }): string[] =>
        path
          .toLowerCase()
          .replace(/\.\w+$/, "")
          .match(word) ?? [],
    ),
  );
  const vocabularies = words.map((files) => new Set(files.flat()));
  return words.map((files) => {
    const isMarker = (each: string): boolean =>
      vocabularies.some((other) => !other.has(each)) && files.every((file) => file.includes(each));
    const markers = new Set((files[0] ?? []).filter(isMarker));
    return files.map((file) => file.filter((each) => !markers.has(each)).join(" "));
  });
}

function isUsable(keys: Keys): boolean {
  const sets = keys.map((own) => new Set(own));
  const distinct = sets.every((set, index) => set.size === keys[index]?.length);
  return distinct && (keys[0] ?? []).some((key) => sets.every((set) => set.has(key)));
}

function reportUnpaired(selections: readonly Selection[], keys: Keys, findings: Findings): void {
  const nameOf = (item: Item): string => (item.date ? withClock(item.date, item.clock) : basename(item.path));
  const all = new Map(
    selections.flatMap(({ items }, set) => items.map((item, index) => [keys[set]?.[index], item] as const)),
  );
  for (const [set, selection] of selections.entries()) {
    const own = new Set<string | undefined>(keys[set]);
    const missing = [...all].filter(([key]) => !own.has(key)).map(([, item]) => nameOf(item));
    reportMissing(selection, missing, findings);
  }
}

export const titleOf = ({ argument, key }: Selection): string =>
  key === undefined ? argument.name : `${argument.name}.${key}`;

function reportMissing(selection: Selection, missing: readonly string[], findings: Findings): void {
  if (missing.length === 0) return;
  const text = `${titleOf(selection)} has no file for ${listSome(missing.toSorted(), 8)}, so ${missing.length > 1 ? "those scenes were" : "that scene was"} left out.`;
  findings.warn(text, { caution: "missing_partner" });
}

/** Whether the files should find their partners. Lists that the caller wrote out keep their order. */
export function pairsByScene(selections: readonly Selection[]): boolean {
  const dated = selections.every(({ items }) => items.every((item) => item.date));
  const referenced = selections.some(({ argument: { written }, items }) => asList(written).length < items.length);
  return selections.length > 1 && (selections.some(({ matched }) => matched) || (dated && referenced));
}

const stampOfItem = ({ date, clock }: Item): Stamp => timeStamp(withClock(present(date), clock));

export function partnerRule({ argument: { param } }: Selection): string | undefined {
  return param.role?.kind === "raster" ? param.role.nearestTo : undefined;
}

/** Each file of the first set, with the one of each other set that is of its time, of its day, or nearest to it. */
function pairByTime(selections: readonly Selection[], findings: Findings): Row[] | undefined {
  const sets = selections.map(({ items }) =>
    items.map((item) => ({ item, time: stampOfItem(item) })).sort((a, b) => a.time.start - b.time.start),
  );
  const stamps = sets.map((set) => set.map(({ time }) => time));
  if (stamps.some((own) => unique(own.map(({ label }) => label)).length < own.length)) return undefined;
  const lead = selections.some(partnerRule)
    ? 0
    : stamps.findIndex((own) => own.some(({ precision }) => precision === "time"));
  const missing = selections.map((): string[] => []);
  const rows = (sets[lead] ?? []).flatMap(({ time }) => {
    const row: (typeof sets)[number] = [];
    for (const [set, selection] of selections.entries()) {
      const anchor = row[selections.findIndex(({ argument }) => argument.name === partnerRule(selection))];
      const own = present(stamps[set]);
      const partner =
        sets[set]?.[
          (anchor && own[0]?.precision === "time" ? nearestTo(anchor.time, own) : partnerOf(time, own)) ?? -1
        ];
      if (!partner) missing[set]?.push(time.label);
      if (!partner) return [];
      row.push(partner);
    }
    return [row.map(({ item }) => item)];
  });
  if (rows.length === 0) return undefined;
  for (const [set, selection] of selections.entries()) {
    reportMissing(selection, present(missing[set]), findings);
    if (partnerRule(selection))
      findings.note(`Each ${partnerRule(selection)} was paired with the ${titleOf(selection)} nearest to it in time.`);
  }
  return rows;
}

/** Pairs by date, by time of day where dates repeat, and otherwise by the rest of the name. Undefined where nothing pairs. */
export function pairByScene(selections: readonly Selection[], findings: Findings): Row[] | undefined {
  const dates = selections.map(({ items }) => items.map(({ date }) => date ?? ""));
  const dated = !dates.flat().includes("");
  const stamps = (): Keys => selections.map(({ items }) => items.map((item) => stampOfItem(item).label));
  const hasClocks = (selection: Selection): boolean => dated && selection.items.every(({ clock }) => clock);
  const nights = selections.filter(partnerRule);
  if (nights.length > 0 && [present(selections[0]), present(nights[0])].every(hasClocks))
    return pairByTime(selections, findings);
  const withDates = (keys: Keys): Keys =>
    keys.map((own, set) => own.map((key, index) => `${dated ? dates[set]?.[index] : ""} ${key}`));
  const candidates = [
    () => (dated ? dates : []),
    () => (dated ? stamps() : []),
    () => withDates(sceneKeys(selections, WORDS)),
    () => withDates(sceneKeys(selections, LETTERS_OR_DIGITS)),
  ];
  for (const candidate of candidates) {
    const keys = candidate();
    if (!isUsable(keys)) continue;
    reportUnpaired(selections, keys, findings);
    const lookups = selections.map(({ items }, set) => new Map(items.map((item, index) => [keys[set]?.[index], item])));
    const complete = present(keys[0]).filter((key) => lookups.every((lookup) => lookup.has(key)));
    return complete.map((key) => lookups.map((lookup) => present(lookup.get(key))));
  }
  return dated ? pairByTime(selections, findings) : undefined;
}

export function cannotPair(selections: readonly Selection[]): EarthAgentError {
  const sets = selections.map(
    (selection) =>
      `${titleOf(selection)} (${listSome(
        selection.items.map(({ path }) => basename(path)),
        2,
      )})`,
  );
  const fix = "Use patterns that each give one file a date, or give lists in the order that you mean.";
  return new EarthAgentError("unpaired_lists", `These files do not pair by date or by name: ${sets.join("; ")}.`, fix);
}

export function pairByPosition(selections: readonly Selection[], length: number): Row[] {
  return range(length).map((index) => selections.map(({ items }) => present(items[index])));
}
