import { range } from "../../core/collections.ts";
import type { JsonObject } from "../../core/json.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import {
  type Hemisphere,
  type IsoDate,
  isBetween,
  MONTH_NAMES,
  monthOf,
  parseDate,
  type Season,
  seasonMonths,
} from "../../sensors/dates.ts";
import type { Phrases } from "./phrases.ts";

/** A span of dates, some months of any year, or a season of one year or of any. */
export interface Period {
  readonly label: string;
  readonly start?: IsoDate;
  readonly end?: IsoDate;
  readonly months?: readonly number[];
  readonly season?: Season;
  readonly year?: string;
}

const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! (?:i|we|you|be))|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
// "Fall" is a verb unless a preposition or an article leads it.
const SEASON = "spring|summer|autumn|winter|(?<=(?:in|the|and|of|to|from|for|between|during|vs|versus|with|than) )fall";
const YEAR = "(?:19|20)\\d\\d";
const DAY = "(\\d\\d?)(?:st|nd|rd|th)?";
/** A period that has been read stands in the text as its number in the list. */
const MARK = "@(\\d+)";

const monthNumber = (word: string): number =>
  MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(word.slice(0, 3))) + 1;
const monthName = (month: number): string => MONTH_NAMES[month - 1] ?? "";

function dated(text: string): Period {
  const date = parseDate(text);
  if (!date) throw unanswerable(`"${text}" is not a date that the planner can read.`, "Write it as 2016-07-27.");
  const label = date.length === 7 ? `${monthName(Number(date.slice(5)))} ${date.slice(0, 4)}` : date;
  return { label, start: date, end: date };
}

function inYear(period: Period, year: string): Period {
  const [month, ...others] = period.months ?? [];
  return month && others.length === 0
    ? dated(`${year}-${month}`)
    : { ...period, label: `${period.label} ${year}`, year };
}

function span(from: Period, to: Period): Period {
  const label = `${from.label} to ${to.label}`;
  if (from.start && to.end) return { label, start: from.start, end: to.end };
  const [first, last] = [from.months?.[0], to.months?.[0]];
  if (!first || !last)
    throw unanswerable(`The planner cannot read "${label}" as one period.`, "Give two dates or two months.");
  return { label, months: range(((last - first + 12) % 12) + 1).map((step) => ((first + step - 1) % 12) + 1) };
}

/** Takes the periods out of a question. Where it `compares` two, "from A to B" names both rather than one span. */
export function takePeriods(phrases: Phrases, compares: boolean): Period[] {
  const periods: Period[] = [];
  const mark = (period: Period): string => `@${periods.push(period) - 1}`;
  const at = (index = ""): Period => periods[Number(index)] as Period;
  phrases.replace(`(?:the )?${DAY} (?:of )?(${MONTH}) (${YEAR})`, ([, day, month = "", year]) =>
    mark(dated(`${year}-${monthNumber(month)}-${day}`)),
  );
  phrases.replace(`(${MONTH}) ${DAY},? ?(${YEAR})`, ([, month = "", day, year]) =>
    mark(dated(`${year}-${monthNumber(month)}-${day}`)),
  );
  phrases.replace(`(${YEAR})-(${YEAR})`, ([, first, last]) => `${first} to ${last}`);
  phrases.replace(`a?${YEAR}(?:[-_/.]?\\d+)+`, ([date = ""]) => mark(dated(date)));
  phrases.replace(`(?:the month of )?(${MONTH})`, ([, month = ""]) =>
    mark({ label: monthName(monthNumber(month)), months: [monthNumber(month)] }),
  );
  phrases.replace(`(${SEASON})(?: season| months)?`, ([, word]) => {
    const season = (word === "fall" ? "autumn" : word) as Season;
    return mark({ label: season, season });
  });
  // A year after a month or a season belongs to it, and to a yearless one just before it.
  phrases.replace(`${MARK} (?:of |in )?(${YEAR})`, ([whole = "", index, year = ""]) =>
    at(index).start ? whole : mark(inYear(at(index), year)),
  );
  phrases.replace(`(?:the year )?(${YEAR})`, ([, year = ""]) => mark(dated(year)));
  phrases.replace(
    `${MARK} ((?:and|to|through|until|with|vs|versus|than|than in|and in)(?: the)?) ${MARK}`,
    ([whole = "", first, link, second]) => {
      const year = at(second).year ?? (at(second).start?.length === 7 ? at(second).start?.slice(0, 4) : undefined);
      return year && !at(first).start && !at(first).year
        ? `${mark(inYear(at(first), year))} ${link} @${second}`
        : whole;
    },
  );
  const count = (): number => phrases.words.filter((word) => word.startsWith("@")).length;
  if (!compares || count() > 2) {
    phrases.replace(`(?:from )?${MARK} (?:to|through|until) ${MARK}`, ([, from, to]) => mark(span(at(from), at(to))));
  }
  if (!compares) {
    phrases.replace(`between ${MARK} and ${MARK}`, ([, from, to]) => mark(span(at(from), at(to))));
    phrases.replace(`since ${MARK}`, ([whole = "", from]) =>
      at(from).start ? mark({ label: `the time since ${at(from).label}`, start: at(from).start }) : whole,
    );
  }
  const found = phrases.takeAll(MARK).map(([, index]) => at(index));
  // "In 2016, between summer and autumn": a lone year qualifies the others.
  const years = found.filter(({ start, end }) => start?.length === 4 && start === end);
  const others = found.filter((period) => !years.includes(period));
  const qualifies = years.length === 1 && others.length > 0 && others.every(({ start, year }) => !start && !year);
  return qualifies && others.length === (compares ? 2 : 1)
    ? others.map((period) => inYear(period, years[0]?.label ?? ""))
    : found;
}

/** A period with its season turned into months. */
export interface Selector {
  readonly label: string;
  /** The arguments for find_files. */
  readonly args: JsonObject;
  includes(date: IsoDate): boolean;
}

export function toSelector(period: Period, hemisphere: Hemisphere): Selector {
  const months = period.season ? seasonMonths(period.season, hemisphere) : period.months;
  const [first = 1, last = 12] = [months?.[0], months?.at(-1)];
  const yearMonth = (year: number, month: number): IsoDate => `${year}-${String(month).padStart(2, "0")}`;
  const year = Number(period.year);
  // A season that crosses New Year is counted to the year that it ends in.
  const { start, end } = period.year
    ? { start: yearMonth(year - Number(first > last), first), end: yearMonth(year, last) }
    : period;
  const meaning = period.year ? `${start} to ${end}` : `${monthName(first)} to ${monthName(last)}`;
  return {
    label: period.season ? `${period.label} (${meaning}, ${hemisphere}ern hemisphere)` : period.label,
    args: { ...(start && { start }), ...(end && { end }), ...(months && { months: [...months] }) },
    includes: (date) =>
      date.length >= (start ?? end ?? "").length &&
      isBetween(date, start, end) &&
      (months?.includes(monthOf(date) ?? 0) ?? true),
  };
}
