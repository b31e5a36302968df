import { MONTH_NAMES, monthNumber } from "../core/calendar.ts";
import { present } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import type { Reader } from "../data/reader.ts";
import type { Hemisphere } from "../sensors/dates.ts";
import { parseDate, SEASONS, seasonMonths } from "../sensors/dates.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { covers, monthsAfter, timeStamp, withClock } from "../sensors/stamps.ts";
import { badQuery } from "./errors.ts";
import type { Value } from "./values.ts";

/** What `.during` selects. */
export interface Interval {
  /** It names a season, so its months depend on the hemisphere. */
  readonly isSeasonal: boolean;
  includes(time: Stamp, hemisphere: Hemisphere): boolean;
  /** Where it is one stretch of time. */
  span(hemisphere: Hemisphere): Pick<Stamp, "start" | "end"> | undefined;
}

/** One end of an interval: a stretch of time, or some months of any year. */
type Term = { readonly isSeasonal: boolean } & (
  | { readonly stamp: (hemisphere: Hemisphere) => Pick<Stamp, "start" | "end" | "precision"> }
  | { readonly months: (hemisphere: Hemisphere) => number[] }
);

const FORMS = 'Write "2016", "2016-07", "2016-07-27", "july", "summer" or "summer 2018".';

function termOf(given: string): Term {
  const text = given.trim().toLowerCase();
  const [, word = "", year] = /^([a-z]{3,})(?:,? (?:of )?(\d{4}))?$/.exec(text) ?? [];
  const season = SEASONS.find((each) => each === (word === "fall" ? "autumn" : word));
  const month = word ? monthNumber(word) : 0;
  if (season && year) {
    const stamp = (hemisphere: Hemisphere): Pick<Stamp, "start" | "end" | "precision"> => {
      const first = present(seasonMonths(season, hemisphere)[0]);
      const start = Date.UTC(Number(year) - Number(first === 12), first - 1);
      return { precision: "season", start, end: monthsAfter(start, 3) };
    };
    return { isSeasonal: true, stamp };
  }
  if (season) return { isSeasonal: true, months: (hemisphere) => seasonMonths(season, hemisphere) };
  if (month && !year) return { isSeasonal: false, months: () => [month] };
  const [, day = "", clock] = /^(\d{4}(?:-\d\d){0,2})(?:[t ](\d\d:\d\d(?::\d\d)?)z?)?$/.exec(text) ?? [];
  const date = month
    ? `${year}-${String(month).padStart(2, "0")}`
    : withClock(day, clock) || (/^\d{4}([-/.]\d\d?){1,2}$|^\d{8}$/.test(text) && parseDate(text));
  const stamp = date && timeStamp(date);
  // The 30th of February would roll over into March.
  if (stamp && Number.isFinite(stamp.start) && new Date(stamp.start).toISOString().startsWith(date))
    return { isSeasonal: false, stamp: () => stamp };
  throw badQuery(`${quote(given)} is not a date, a month or a season.`, FORMS);
}

/** Both ends are included whole. */
export function intervalOf(from: string, to = from): Interval {
  const [first, last] = [termOf(from), termOf(to)];
  const isSeasonal = first.isSeasonal || last.isSeasonal;
  if ("stamp" in first && "stamp" in last) {
    const span = (hemisphere: Hemisphere): Pick<Stamp, "start" | "end"> => ({
      start: first.stamp(hemisphere).start,
      end: last.stamp(hemisphere).end,
    });
    if (span("north").start >= span("north").end && span("south").start >= span("south").end)
      throw badQuery(`${from} comes after ${to}.`, "Give the earlier first.");
    const includes = (time: Stamp, hemisphere: Hemisphere): boolean => {
      const { start, end } = span(hemisphere);
      // A month's value is stamped at its first day.
      if (time.precision === "month" && time.start === start) return true;
      return covers({ start, end }, time, time.precision === "season" && first.stamp(hemisphere).precision === "year");
    };
    return { isSeasonal, span, includes };
  }
  if ("stamp" in first || "stamp" in last)
    throw badQuery(`Only one of ${from} and ${to} has a year.`, "Give both a year, or neither.");
  const includes = (time: Stamp, hemisphere: Hemisphere): boolean => {
    const opening = present(first.months(hemisphere)[0]);
    const sinceOpening = (instant: number): number => (new Date(instant).getUTCMonth() + 13 - opening) % 12;
    const length = (present(last.months(hemisphere).at(-1)) + 12 - opening) % 12;
    return sinceOpening(time.start) <= sinceOpening(time.end - 1) && sinceOpening(time.end - 1) <= length;
  };
  return { isSeasonal, includes, span: () => undefined };
}

export async function hemisphereOf({ latitude }: Value, { findings }: Reader): Promise<Hemisphere> {
  const found = await latitude?.();
  if (found === undefined)
    throw badQuery(
      "The data is not georeferenced, so the seasons' hemisphere is unknown.",
      'Name the months: .during("june", "august").',
    );
  const hemisphere = found < 0 ? "south" : "north";
  const summer = seasonMonths("summer", hemisphere).map((month) => MONTH_NAMES[month - 1]);
  findings.note(`Seasons are the ${hemisphere}ern hemisphere's: summer is ${summer[0]} to ${summer[2]}.`);
  return hemisphere;
}
