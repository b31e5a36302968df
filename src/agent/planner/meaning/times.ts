// The periods of a question, as `.during` steps.

import { MONTH_NAMES } from "../../../core/calendar.ts";
import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { intervalOf } from "../../../query/periods.ts";
import { type Hemisphere, seasonMonths } from "../../../sensors/dates.ts";
import { byPeriod } from "../../../sensors/periods.ts";
import type { Stamp } from "../../../sensors/stamps.ts";
import { type Grain, type Moment, Obstacle, type Period, type Phrase } from "../phrase.ts";

export interface Calendar {
  readonly times: readonly Stamp[];
  readonly hemisphere: Hemisphere;
}

const twoDigits = (number: number): string => String(number).padStart(2, "0");
export const periodOf = ({ period }: Phrase): Period => present(period);
export const isYearless = ({ from }: Period): boolean => !from.year && from.nth === undefined;
const isYear = ({ from, to, side }: Period): boolean =>
  !to && !side && Boolean(from.year) && !from.month && !from.season;

export function grouped(times: readonly Stamp[], grain: Grain, hemisphere: Hemisphere = "north"): Stamp[] {
  return byPeriod(
    times.map((time) => ({ time })),
    grain,
    hemisphere,
  ).flatMap(({ time }) => time ?? []);
}

function spelled(
  { year, month, day, season, nth, grain, clock, crosses }: Moment,
  { times, hemisphere }: Calendar,
): string {
  if (clock) {
    const [time, other] = times.filter(({ label }) => label.includes(clock));
    if (!time || other)
      throw new Obstacle(
        "data",
        `${time ? "Several images are" : "No image is"} of ${clock}.`,
        time ? "Name the date." : "",
      );
    return time.label;
  }
  if (nth !== undefined) {
    const time = (grain ? grouped(times, grain, hemisphere) : times).at(nth);
    if (!time) throw new Obstacle("data", "The data has too few dates for that.");
    return time.label;
  }
  if (season && crosses && seasonMonths(season, hemisphere)[0] !== 12)
    throw new Obstacle(
      "meaning",
      `In the ${hemisphere}ern hemisphere, ${season} lies within one year.`,
      "Name that year.",
    );
  if (season) return year ? `${season} ${year}` : season;
  if (!month) return String(year);
  if (!year && !day) return present(MONTH_NAMES[month - 1]).toLowerCase();
  const [only, other] = year
    ? [year]
    : unique(times.filter(({ date }) => Number(date.slice(5, 7)) === month).map(({ date }) => date.slice(0, 4)));
  if (!only) throw new Obstacle("data", `The data has no date in ${MONTH_NAMES[month - 1]}.`);
  if (other)
    throw new Obstacle("meaning", `${day} ${MONTH_NAMES[month - 1]} could be of several years.`, "Name the year.");
  return [only, twoDigits(month), ...(day ? [twoDigits(day)] : [])].join("-");
}

/** "From autumn to spring 2021" starts in the year before. */
export function leading(from: Moment, to: Moment, calendar: Calendar): Moment {
  const start = (moment: Moment): number => intervalOf(spelled(moment, calendar)).span(calendar.hemisphere)?.start ?? 0;
  return from.borrows && from.year && start(from) > start(to) ? { ...from, year: from.year - 1 } : from;
}

function endsOf({ from, to, side }: Period, calendar: Calendar): string[] {
  if (to && from.year && (from.month || from.season) && to.year && !to.month && !to.season)
    throw new Obstacle("meaning", "A month to a year cannot be read as one period.", "Give both ends a month.");
  if (to) return unique([leading(from, to, calendar), to].map((end) => spelled(end, calendar)));
  const text = spelled(from, calendar);
  if (!side) return [text];
  const years = unique(calendar.times.map(({ date }) => Number(date.slice(0, 4))));
  const dated = isYearless({ from }) && years.length === 1 ? spelled({ ...from, year: years[0] }, calendar) : text;
  const span = intervalOf(dated).span(calendar.hemisphere);
  if (!span) throw new Obstacle("meaning", `"${side} ${text}" could be of several years.`, "Name the year.");
  const edge = side === "before" || side === "since" ? span.start : span.end;
  const kept = calendar.times.filter(({ start }) => start < edge === (side === "before" || side === "until"));
  if (kept.length === 0) throw new Obstacle("data", `The data has no date ${side} ${text}.`);
  return unique([present(kept[0]).label, present(kept.at(-1)).label]);
}

/** A year and a time of year that stand apart are one period. */
function joined(periods: readonly Period[]): Period[] {
  const [year, ...years] = periods.filter(isYear);
  const [part, ...parts] = periods.filter(isYearless);
  if (!year || !part || years.length + parts.length > 0) return [...periods];
  if (part.to && (part.to.month ?? 0) < (part.from.month ?? 1))
    throw new Obstacle(
      "meaning",
      `Those months run over New Year, so ${year.from.year} could be their start or their end.`,
      "Give each month its year.",
    );
  const dated = (moment: Moment): Moment => ({ ...moment, year: year.from.year });
  const one = { ...part, from: dated(part.from), to: part.to && dated(part.to) };
  return [...(part.side ? [year] : []), one, ...periods.filter((each) => each !== year && each !== part)];
}

function inWords(text: string): string {
  const month = /^\d{4}-(\d\d)$/.exec(text)?.[1];
  if (month) return `${MONTH_NAMES[Number(month) - 1]} ${text.slice(0, 4)}`;
  return MONTH_NAMES.find((name) => name.toLowerCase() === text) ?? text;
}

/** All of the periods apply. "The last image" is the last of those that the others leave. */
export function selecting(periods: readonly Period[], calendar: Calendar): { steps: string; words: string } {
  const rank = ({ from }: Period): number => (from.nth !== undefined ? 2 : Number(!from.year));
  let { times } = calendar;
  const all = joined(periods)
    .sort((a, b) => rank(a) - rank(b))
    .map((period) => {
      const ends = endsOf(period, { ...calendar, times });
      const interval = intervalOf(present(ends[0]), ends[1]);
      times = times.filter((time) => interval.includes(time, calendar.hemisphere));
      return ends;
    });
  const say = ([from = "", to]: string[]): string =>
    to ? ` from ${inWords(from)} to ${inWords(to)}` : ` ${/^\d{4}-\d\d-/.test(from) ? "on" : "in"} ${inWords(from)}`;
  return {
    steps: all.map((ends) => `.during(${ends.map((end) => JSON.stringify(end)).join(", ")})`).join(""),
    words: all.map(say).join(","),
  };
}

/** Whether the first holds the second, as a year does its months. */
export function holds(outer: Period, inner: Period): boolean {
  const { from, to = from } = outer;
  const key = ({ year = 0, month }: Moment, end: number): number => 100 * year + (month ?? end);
  if (outer.side || from.season || from.day || !from.year || !to.year || !inner.from.year || inner.side) return false;
  return key(from, 1) <= key(inner.from, 1) && key(inner.to ?? inner.from, 12) <= key(to, 12);
}
