import { basename } from "node:path";
import { DAY_MS, MONTH_NAMES, monthNumber } from "../core/calendar.ts";
import { remembering } from "../core/collections.ts";

/** `2016-07-27`; `2016-07` or `2016` where a name says no more; `2016-07-27T08:55` where it says more. Such dates sort as text. */
export type IsoDate = string;

export const SEASONS = ["spring", "summer", "autumn", "winter"] as const;
export type Season = (typeof SEASONS)[number];
export type Hemisphere = "north" | "south";

export const YEAR = "(19[5-9]\\d|20[0-7]\\d)";

export function calendarDate(year: number, month: number, day: number): IsoDate | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

export function ordinalDate(year: number, day: number): IsoDate | undefined {
  const date = new Date(Date.UTC(year, 0, day));
  return date.getUTCFullYear() === year ? date.toISOString().slice(0, 10) : undefined;
}

/** The first day of one of a month's three dekads or six pentads. The last takes what the month has left. */
export function partOfMonth(
  year: number,
  month: number,
  position: number,
  part: "dekad" | "pentad",
): IsoDate | undefined {
  const day = (position - 1) * (part === "dekad" ? 10 : 5) + 1;
  return day <= 26 ? calendarDate(year, month, day) : undefined;
}

interface Spelling {
  readonly pattern: RegExp;
  read(year: number, second: number, third: number): IsoDate | undefined;
}

function spelling(pattern: string, read: Spelling["read"]): Spelling {
  return { pattern: new RegExp(pattern.replace("YEAR", YEAR), "gi"), read };
}

/** From the most precise to the least; a name's date comes from the first group that finds one. */
const SPELLINGS: readonly (readonly Spelling[])[] = [
  [
    spelling("(?<!\\d)YEAR[-_. ]?(\\d\\d?)[-_. ]?(?:dekad|dek|dk|(?<=[-_. ])d)[-_]?([1-3])(?![\\da-z])", (...parts) =>
      partOfMonth(...parts, "dekad"),
    ),
    spelling("(?<!\\d)YEAR[-_. ]?(\\d\\d?)[-_. ]?(?:pentad|pt)[-_]?([1-6])(?![\\da-z])", (...parts) =>
      partOfMonth(...parts, "pentad"),
    ),
    spelling("(?<!\\d)YEAR[-_. ]?(?:dekad|dek|dk)[-_]?(\\d\\d?)(?![\\da-z])", (year, dekad) =>
      partOfMonth(year, Math.ceil(dekad / 3), ((dekad - 1) % 3) + 1, "dekad"),
    ),
    spelling("(?<!\\d)YEAR[-_. ](\\d\\d?)[-_. ](\\d\\d?)(?![\\da-su-z])", calendarDate),
    spelling("(?<!\\d)YEAR年(\\d\\d?)月(\\d\\d?)日", calendarDate),
    spelling("(?<!\\d)YEAR(\\d\\d)(\\d\\d)(?:\\d{4}|\\d{6})?(?!\\d)", calendarDate),
    spelling("(?<!\\d)YEAR[-_.]?(?:doy)?(\\d{3})(?:T\\d{4,6}Z?)?(?![\\da-z])", ordinalDate),
    spelling("(?<=doy)YEAR(\\d{3})\\d{6}(?!\\d)", ordinalDate),
    spelling("(?<!\\d)YEAR[-_.]?doy[-_]?(\\d{1,3})(?![\\da-z])", ordinalDate),
    // Landsat before the collections: LT52240631988227CUB02
    spelling("^L[CEMOT]\\d{7}YEAR(\\d{3})[A-Z]{3}", ordinalDate),
  ],
  [
    spelling("(?<![\\da-z])YEAR[-_.](\\d\\d)(?![\\da-z]|[-_.]\\d\\d(?!\\d))", (year, month) =>
      calendarDate(year, month, 1)?.slice(0, 7),
    ),
  ],
  [
    spelling("(?<![\\da-z]|(?:19|20)\\d\\d[-_.])YEAR(?![\\da-z]|[-_.]\\d)", (year) =>
      year < 2040 ? String(year) : undefined,
    ),
  ],
];

/** 05-06-2016 reads as May or June by country, so it is no date alone, and must not pass for a bare year. */
const DAY_OR_MONTH_FIRST = /(?<!\d)\d\d?[-_.]\d\d?[-_.](19|20)\d\d(?!\d)/;

/** In `dem_2020_100m`, only a series of such names shows that the year is a date. */
const LIKE_A_DAY_OF_YEAR = new RegExp(`(?<!\\d)${YEAR}[-_.]\\d{3}(?!\\d)`);

/** Numbers beside a date that are no part of it: a version, a resolution, an export's piece, a time of processing. */
const NO_DATE =
  /(?<![a-z\d])v\.?\d\d?(?:\.\d\d?)?(?!\d)|(?<=[-_ ])\d+(?:[.p]\d+)?(?:[ck]?m|deg|arcsec|ss)(?![a-z\d])|(?<=-)\d{10}-\d{10}|(?<=_)c\d{12,14}/gi;

const MONTH = `(?<![a-z])(?<month>${MONTH_NAMES.join("|")}|${MONTH_NAMES.map((name) => name.slice(0, 3)).join("|")}|Sept)(?![a-z])`;
const DAY = "(?<!\\d)(?<day>\\d\\d?)(?![\\d])";
/** A day that comes first must stand alone, unlike the 4 of `B4_July_2020`. */
const WORDED = [
  "(?<![a-z])DAY_MONTH_YEAR",
  "MONTH_DAY_YEAR",
  "YEAR_MONTH_DAY(?![a-z])",
  "MONTH_YEAR",
  "YEAR_MONTH",
].map((form) => {
  const parts: Record<string, string> = { DAY, MONTH, YEAR: `(?<!\\d)(?<year>${YEAR})(?!\\d)`, _: "[-_., ]{0,2}" };
  return new RegExp(
    form.replace(/DAY|MONTH|YEAR|_/g, (part) => parts[part] as string),
    "i",
  );
});
const ANY_MONTH = new RegExp(MONTH, "gi");

/** Rewrites `15Jul2020` or `July_2020` in figures. A span, such as `June_August_2020`, is left as its year. */
function withMonthInFigures(name: string): string {
  const worded = name.match(ANY_MONTH)?.length === 1 ? WORDED.find((pattern) => pattern.test(name)) : undefined;
  if (!worded) return name;
  const { year, month = "", day } = worded.exec(name)?.groups ?? {};
  return name.replace(
    worded,
    ` ${[year, String(monthNumber(month)).padStart(2, "0"), day].filter(Boolean).join("-")} `,
  );
}

/** A file's name with its month in figures, and without the numbers that are no date. */
export function plainName(path: string): string {
  return withMonthInFigures(basename(path)).replace(NO_DATE, "~");
}

/** The first date in a file's name. In product names, that is when the image was taken. */
export function dateInName(path: string): IsoDate | undefined {
  return firstDate(basename(path));
}

// Each stage of a call asks again, for every one of perhaps thousands of files.
const firstDate = remembering((file): IsoDate | undefined => {
  if (!/\d{4}/.test(file)) return undefined;
  const name = plainName(file);
  for (const group of SPELLINGS) {
    // Searching costs far less than starting to list the matches.
    const found = group
      .filter(({ pattern }) => name.search(pattern) >= 0)
      .flatMap(({ pattern, read }) =>
        Array.from(name.matchAll(pattern), (match) => ({
          at: match.index,
          date: read(Number(match[1]), Number(match[2]), Number(match[3])),
        })),
      );
    const first = found.filter(({ date }) => date).sort((a, b) => a.at - b.at)[0];
    if (first?.date?.length === 4 && LIKE_A_DAY_OF_YEAR.test(file)) return undefined;
    if (first || DAY_OR_MONTH_FIRST.test(name)) return first?.date;
  }
  return undefined;
});

/** Hours, minutes and perhaps seconds straight after a date. What could be a second date is not taken. */
const CLOCK = new RegExp(
  `(?<!\\d)${YEAR}(?:[-_. ]?\\d\\d[-_. ]?\\d\\d(?:[-_. T]|-S(?!000000-E235959))?|[-_.]?\\d{3}(?:[-_. T]|(?<=doy\\d{7})))(?!${YEAR}[-_.]\\d)` +
    "(?<hour>[01]\\d|2[0-3])(?:[-:h]|(?<=T\\d\\d)[._])?(?<minute>[0-5]\\d)(?:(?:[-:]|(?<=T\\d\\d[._]\\d\\d)[._])?(?<second>[0-5]\\d))?(?![\\da-y])",
  "i",
);

/** The time of day in a file's name, as `08:55` or `08:55:30`. */
export function clockInName(path: string): string | undefined {
  const { hour, minute, second = "00" } = CLOCK.exec(basename(path))?.groups ?? {};
  return hour && `${hour}:${minute}${second === "00" ? "" : `:${second}`}`;
}

/** A date that a person wrote alone, in any spelling that names may use. */
export function parseDate(text: string): IsoDate | undefined {
  const word = text
    .trim()
    .replaceAll("/", "-")
    .replace(/^(\d{4})-(\d)$/, "$1-0$2");
  return /^A?\d[\d_.-]*(T[\d:.]+Z?)?$/i.test(word) ? dateInName(word) : undefined;
}

/** 1 to 12; undefined for a bare year. */
export function monthOf(date: IsoDate): number | undefined {
  return date.length >= 7 ? Number(date.slice(5, 7)) : undefined;
}

/** Years of 365.25 days, counted so that 2000-01-01 is 2000. A slope against them is a change per year. */
export function decimalYear(date: IsoDate): number {
  return date.length === 4 ? Number(date) : yearsAt(instantOf(date));
}

export function yearsAt(instant: number): number {
  return 2000 + (instant - Date.UTC(2000, 0, 1)) / DAY_MS / 365.25;
}

/** Milliseconds since 1970. A time of day is taken as it is written, whatever this machine's zone. */
export function instantOf(date: IsoDate): number {
  return Date.parse(date.replace(/(T[\d:.]+)$/, "$1Z"));
}

/** Meteorological seasons: whole months. */
export function seasonMonths(season: Season, hemisphere: Hemisphere): number[] {
  const first = 2 + 3 * SEASONS.indexOf(season) + (hemisphere === "south" ? 6 : 0);
  return [0, 1, 2].map((step) => ((first + step) % 12) + 1);
}

/** Either end may be a month or a year, and then includes all of it. */
export function isBetween(date: IsoDate, start: IsoDate | undefined, end: IsoDate | undefined): boolean {
  const compare = (bound: IsoDate): number => {
    const length = Math.min(date.length, bound.length);
    return date.slice(0, length).localeCompare(bound.slice(0, length), "en");
  };
  return (!start || compare(start) >= 0) && (!end || compare(end) <= 0);
}
