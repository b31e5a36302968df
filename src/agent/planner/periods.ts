import { MONTH_NAMES, monthNumber } from "../../core/calendar.ts";
import { range, unique } from "../../core/collections.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import { type Hemisphere, type IsoDate, parseDate, type Season, seasonMonths } from "../../sensors/dates.ts";
import type { Phrases } from "./phrases.ts";
import { MONTH, SEASON, YEAR } from "./vocabulary.ts";

/** A span of dates, some months of any year, or a season of one year or of any. */
export interface Period {
  readonly label: string;
  readonly start?: IsoDate;
  readonly end?: IsoDate;
  readonly months?: readonly number[];
  readonly season?: Season;
  readonly year?: string;
  /** It borrowed the year of the period that it leads "to", and lies in the year before if it would come later. */
  readonly leads?: boolean;
  /** It was written with two years, as in "winter 2020/21". */
  readonly crosses?: boolean;
}

const DAY = "(\\d\\d?)(?:st|nd|rd|th)?";
/** A period that has been read stands in the text as its number in the list. */
const MARK = "@(\\d+)";

const TWO_YEARS = /^\d{4}[-_/.]\d{4}$/;

const seasonNamed = (word = ""): Season => (word === "fall" ? "autumn" : word) as Season;
const monthName = (month: number): string => MONTH_NAMES[month - 1] ?? "";

function dated(text: string): Period {
  // A name may hold more than its date, but here more digits would be a second date.
  const date = /^a?\d{4}(?:[-_/.]?\d{1,2}(?:[-_/.]?\d{1,2})?)?$/.test(text) && !TWO_YEARS.test(text) && parseDate(text);
  if (!date) throw unanswerable(`"${text}" is not a date that the planner can read.`, "Write it as 2016-07-27.");
  const label = date.length === 7 ? `${monthName(Number(date.slice(5)))} ${date.slice(0, 4)}` : date;
  return { label, start: date, end: date };
}

function inYear(period: Period, year: string): Period {
  const [month, ...others] = period.months ?? [];
  if (others.some((other) => other < (month ?? 0)))
    throw unanswerable(
      `"${period.label}" runs over New Year, so ${year} could be its start or its end.`,
      "Give each month its year.",
    );
  return month && others.length === 0
    ? dated(`${year}-${month}`)
    : { ...period, label: `${period.label} ${year}`, year };
}

/** "From December to January 2021" starts in 2020. */
function yearEarlier(period: Period): Period {
  const earlier = (text: string): string => text.replace(/\d{4}/, (year) => String(Number(year) - 1));
  const { label, start, end, year } = period;
  return {
    ...period,
    label: earlier(label),
    start: start && earlier(start),
    end: end && earlier(end),
    year: year && earlier(year),
  };
}

function span(given: Period, to: Period): Period {
  const from = given.leads && (given.start ?? "") > (to.start ?? "") ? yearEarlier(given) : given;
  const label = `${from.label} to ${to.label}`;
  // "July 2020 to 2021" may mean each July.
  if (from.start && to.end && (to.end.length > 4 || from.start.length === 4))
    return { label, start: from.start, end: to.end };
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
  phrases.replace(`(${SEASON})(?: of)? (${YEAR})[-/](${YEAR}|\\d\\d)`, ([whole = "", word, first, last = ""]) => {
    const [season, year] = [seasonNamed(word), String(Number(first) + 1)];
    return year.endsWith(last) ? mark({ label: `${season} ${first}/${last}`, season, year, crosses: true }) : whole;
  });
  const fullDate = `${YEAR}(?:\\d{4}|-\\d\\d-\\d\\d)`;
  phrases.replace(`(${fullDate})[-/](${fullDate})`, ([, first, last]) => `${first} to ${last}`);
  phrases.replace(`(${YEAR})-(${YEAR})`, ([, first, last]) => `${first} to ${last}`);
  phrases.replace(`a?${YEAR}(?:[-_/.]?\\d+)+`, ([date = ""]) => mark(dated(date)));
  phrases.replace(`(?:the month of )?(${MONTH})`, ([, month = ""]) =>
    mark({ label: monthName(monthNumber(month)), months: [monthNumber(month)] }),
  );
  phrases.replace(`(${SEASON})(?: season| months)?`, ([, word]) =>
    mark({ label: seasonNamed(word), season: seasonNamed(word) }),
  );
  // A year after a month or a season belongs to it, and to a yearless one just before it.
  phrases.replace(`${MARK} (?:of |in )?(${YEAR})`, ([whole = "", index, year = ""]) =>
    at(index).start ? whole : mark(inYear(at(index), year)),
  );
  phrases.replace(`(?:the year )?(${YEAR})`, ([, year = ""]) => mark(dated(year)));
  phrases.replace(
    `${MARK} ((?:and|to|through|until|with|vs|versus|than|than in|and in)(?: the)?) ${MARK}`,
    ([whole = "", first, link = "", second]) => {
      const year = at(second).year ?? (at(second).start?.length === 7 ? at(second).start?.slice(0, 4) : undefined);
      return year && !at(first).start && !at(first).year
        ? `${mark({ ...inYear(at(first), year), leads: /^(to|through|until)/.test(link) })} ${link} @${second}`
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
  const qualifies = others.every(({ start, year }) => !start && !year);
  // With two years and one month, as in "July NDVI in 2020 and 2021", it is the month that qualifies.
  return qualifies && others.length * years.length === (compares ? 2 : 1)
    ? others.flatMap((period) => years.map(({ label }) => inYear(period, label)))
    : found;
}

/** A period with its season turned into months. */
export interface Selector {
  readonly label: string;
  readonly start?: IsoDate;
  /** The step of a query that selects it. */
  readonly during: string;
}

function toSelector(period: Period, hemisphere: Hemisphere, latest: IsoDate): Selector {
  const months = period.season ? seasonMonths(period.season, hemisphere) : period.months;
  const [first = 1, last = 12] = [months?.[0], months?.at(-1)];
  if (period.crosses && first < last)
    throw unanswerable(`In the ${hemisphere}ern hemisphere, ${period.season} lies within one year.`, "Name that year.");
  const yearMonth = (year: number, month: number): IsoDate => `${year}-${String(month).padStart(2, "0")}`;
  const year = Number(period.year);
  // A season that crosses New Year is counted to the year that it ends in.
  const { start, end } = period.year
    ? { start: yearMonth(year - Number(first > last), first), end: yearMonth(year, last) }
    : period;
  const meaning = period.year ? `${start} to ${end}` : `${monthName(first)} to ${monthName(last)}`;
  const named = start
    ? [start, end ?? (latest > start ? latest : start)]
    : [first, last].map((month) => monthName(month).toLowerCase());
  const ends = period.season ? [[period.season, period.year].join(" ").trim()] : named;
  return {
    label: period.season ? `${period.label} (${meaning}, ${hemisphere}ern hemisphere)` : period.label,
    start,
    during: `.during(${unique(ends)
      .map((each) => JSON.stringify(each))
      .join(", ")})`,
  };
}

/** A period without an end runs to `latest`. */
export function toSelectors(periods: readonly Period[], hemisphere: Hemisphere, latest: IsoDate): Selector[] {
  const startOf = (period: Period): string => toSelector(period, hemisphere, latest).start ?? "";
  return periods.map((period, index) => {
    const next = periods[index + 1];
    const wraps = period.leads && next && startOf(period) > startOf(next);
    return toSelector(wraps ? yearEarlier(period) : period, hemisphere, latest);
  });
}
