import { MONTH_NAMES } from "../core/calendar.ts";
import { present } from "../core/errors.ts";
import type { IsoDate } from "../sensors/dates.ts";

export const DATE_OR_SERIAL =
  /(?:19|20)\d\d(?:[-_.]\d{1,4}(?![a-z\d])){1,4}|(?<![a-z]{2}|\d)\d{4,}(?:T\d{6})?|(?<=[a-z]{2})\d{4,}/gi;

function escapeGlob(name: string): string {
  return name.replace(/[[\]{}()!*?]/g, "?");
}

/** A pattern for the names, which agree outside their dates and serials. The parts that never vary stay. */
export function patternFor(names: readonly string[], varying = DATE_OR_SERIAL): string {
  const parts = names.map((name) => escapeGlob(name).match(varying) ?? []);
  let index = 0;
  const kept = escapeGlob(present(names[0])).replace(varying, (part) => {
    const position = index++;
    return parts.every((other) => other[position] === part) ? part : "*";
  });
  return kept.replace(/\*(?:[-_.]\*)+/g, "*");
}

/** Words that tell the pieces or the satellites of one series apart, or are part of a date. */
const SAME_SERIES = new RegExp(
  `^(.|.*\\d.*|tiles?|parts?|pieces?|north|south|east|west|[ns][ew]|left|right|top|bottom|upper|lower|landsat|sentinel|oli|etm|tm|doy|${MONTH_NAMES.map((name) => `${name.slice(0, 3)}(${name.slice(3)})?`).join("|")})$`,
  "i",
);

export function wordsIn(name: string): string[] {
  return name.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** What the names of one variable's files over time and space have in common. */
export function seriesKey(name: string): string {
  return wordsIn(name.toLowerCase())
    .filter((word) => !SAME_SERIES.test(word))
    .join(" ");
}

/** Whether a name holds some words in a row, whatever separates them. */
export function holdsWords(name: string, words: string): boolean {
  const spaced = (text: string): string => ` ${wordsIn(text.normalize().toLowerCase()).join(" ")} `;
  return spaced(name).includes(spaced(words));
}

/** By date, then by name with numbers in their order: B2 before B10. */
export function inNaturalOrder<Item extends { path: string; date?: IsoDate; clock?: string }>(
  items: readonly Item[],
): Item[] {
  const keyOf = ({ date = "", clock = "", path }: Item): string =>
    `${date} ${clock} ${path.replace(/\d+/g, (digits) => digits.padStart(20, "0"))}`;
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}
