import { DAY_MS } from "../core/calendar.ts";
import { groupBy, unique } from "../core/collections.ts";
import { calendarDate, dateInName, type IsoDate, ordinalDate, partOfMonth, plainName, YEAR } from "./dates.ts";

// One name alone may be read in several ways. The names of a series, taken together, mostly leave one.

export interface Dating {
  /** Undefined where the series shows that what looks like a date is none. */
  readonly date?: IsoDate;
  /** What was assumed, for the result to say. */
  readonly says?: string;
}

/** The numbers that a form finds in each name, in the order of its groups. */
type Rows = readonly (readonly [number, number, number])[];

interface Series {
  readonly rows: Rows;
  readonly matches: readonly RegExpExecArray[];
  /** The folder's name and a file's. */
  readonly text: string;
}

interface Reading {
  readonly dates: readonly (IsoDate | undefined)[];
  readonly as?: string;
}

interface Form {
  readonly pattern: RegExp;
  /** Undefined where the series does not bear the form out. */
  read(series: Series): Reading | undefined;
}

const month = (year: number, number: number): IsoDate | undefined => calendarDate(year, number, 1)?.slice(0, 7);
const column = (rows: Rows, at: 0 | 1 | 2): number[] => unique(rows.map((row) => row[at]));
const most = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b));
const isPadded = ({ matches }: Series, group: number): boolean => matches.some((match) => match[group]?.[0] === "0");

function whole(dates: Reading["dates"], as?: string): Reading | undefined {
  return dates.every(Boolean) ? { dates, as } : undefined;
}

function isEven({ dates }: Reading): boolean {
  const days = unique(dates.map((date) => Date.parse(date ?? "") / DAY_MS)).sort((a, b) => a - b);
  const gaps = days.slice(1).map((day, at) => day - (days[at] as number));
  return gaps.length > 1 && gaps.every((gap) => gap * 1.2 >= most(gaps));
}

function dayOrMonthFirst({ rows }: Series): Reading | undefined {
  const orders = [
    whole(
      rows.map(([day, number, year]) => calendarDate(year, number, day)),
      "day, month and year",
    ),
    whole(
      rows.map(([number, day, year]) => calendarDate(year, number, day)),
      "month, day and year",
    ),
  ].filter((order) => order !== undefined);
  return [orders, orders.filter(isEven)].find(({ length }) => length === 1)?.[0];
}

/** CHIRPS pads its days, so a single digit is a part of the month. Other series must show that over several months. */
function dekadsOrPentads(series: Series): Reading | undefined {
  const { rows, text } = series;
  const last = most(column(rows, 2));
  const months = unique(rows.map(([year, number]) => month(year, number)));
  const isShown = isPadded(series, 2) && months.length > 1 && (last === 3 || last === 6);
  if (isPadded(series, 3) || !(isShown || /chirp|dekad|pentad/i.test(text))) return undefined;
  const part = last > 3 || /pentad/i.test(text) ? "pentad" : "dekad";
  return whole(
    rows.map(([year, number, position]) => partOfMonth(year, number, position, part)),
    `${part}s, each dated by its first day`,
  );
}

/** Up to four could be quarters or tiles. Up to 73 could be weeks, dekads, pentads or composites. */
function numberInYear(series: Series): Reading | undefined {
  const { rows, matches } = series;
  const last = most(column(rows, 1));
  const isPlain = matches.every((match) => match[2]?.length === (last > 12 ? 3 : 2));
  if (last > 73 || (last > 12 && isPlain))
    return whole(
      rows.map(([year, day]) => ordinalDate(year, day)),
      isPlain ? undefined : "days of the year",
    );
  if (last > 12) return { dates: rows.map(() => undefined) };
  if (rows.length < 2 || (last <= 4 && !isPlain) || matches.some((match) => match[2]?.length === 3)) return undefined;
  return whole(
    rows.map(([year, number]) => month(year, number)),
    isPlain ? undefined : "year and month",
  );
}

/** Words after which a number is theirs, and no month. */
const COUNTED = "b|bt|band|class|landsat|sentinel|level|tile|part|zone|region|site|plot|field|area|aoi|roi|station";

const form = (pattern: string, read: Form["read"]): Form => ({
  pattern: new RegExp(pattern.replace("YEAR", YEAR).replaceAll("~", "[-_. ]"), "i"),
  read,
});

/** The first that every name has, and that the series bears out, holds. */
const FORMS: readonly Form[] = [
  form("(?<!\\d)YEAR~(\\d\\d)~(\\d\\d?)(?![\\da-z])", dekadsOrPentads),
  form("(?<=chirp.*)(?<!\\d)YEAR~(\\d\\d)(\\d)(?![\\da-z])", dekadsOrPentads),
  form("(?<![\\da-z])(\\d\\d?)~(\\d\\d?)~YEAR(?!\\d|~\\d\\d?~\\d)", dayOrMonthFirst),
  form("(?<![\\da-z])(\\d\\d)(\\d\\d)YEAR(?![\\da-z])", (series) =>
    // 20012010 is a span of years.
    series.rows.every(([first]) => first === 19 || first === 20) ? undefined : dayOrMonthFirst(series),
  ),
  form("(?<!\\d|\\d{4}~)YEAR~(\\d{1,3})(?![\\da-z]|~\\d)", numberInYear),
  form("(?<!\\d)YEAR(\\d\\d)(?![\\da-z])", ({ rows, matches }) =>
    // Alone, 200511 could be 11 May 2020.
    unique(matches.map(([text]) => text)).length > 1 || rows.every(([year]) => year % 100 > 12)
      ? whole(
          rows.map(([year, number]) => month(year, number)),
          "year and month",
        )
      : undefined,
  ),
  form(`(?<![\\da-z]|\\d~|(?<![a-z])(?:${COUNTED})~)(\\d\\d?)~YEAR(?![\\da-z]|~\\d)`, (series) => {
    const count = column(series.rows, 0).length;
    return count === 12 || (count > 1 && isPadded(series, 1)) || /chelsa/i.test(series.text)
      ? whole(
          series.rows.map(([number, year]) => month(year, number)),
          "month and year",
        )
      : undefined;
  }),
  form("(?<!\\d|\\d{4}~)YEAR(?![\\da-z]|~\\d)", ({ rows }) =>
    column(rows, 0).length > 1 ? whole(rows.map(([year]) => (year < 2040 ? String(year) : undefined))) : undefined,
  ),
];

/** Whether a name's date is beyond doubt, whatever its neighbours are called. */
export function isDatedAlone(name: string): boolean {
  const date = dateInName(name);
  if (date?.length !== 10) return false;
  if (name.includes(date)) return true;
  const plain = plainName(name);
  return !FORMS.some((each) => isInDoubt(each, plain));
}

/** 2020-03-01 has the form of a dekad, but for its zero. */
function isInDoubt({ pattern, read }: Form, name: string): boolean {
  const match = pattern.exec(name);
  return match !== null && (read !== dekadsOrPentads || match[3]?.length === 1);
}

function datingsOf(names: readonly string[], folder: string): [string, Dating][] {
  const plain = names.map(plainName);
  for (const { pattern, read } of FORMS) {
    const matches = plain.flatMap((name) => [pattern.exec(name)].filter((match) => match !== null));
    const isDatedElsewhere = (name: string): boolean => (dateInName(name.replace(pattern, "~"))?.length ?? 0) > 4;
    if (matches.length < names.length || plain.some(isDatedElsewhere)) continue;
    const rows = matches.map(([, a, b, c]) => [Number(a), Number(b), Number(c)] as const);
    const reading = read({ rows, matches, text: `${folder} ${names[0]}` });
    if (!reading) continue;
    const says = reading.as && `The numbers in the files' names were read as ${reading.as}.`;
    return names.map((name, index) => [name, { date: reading.dates[index], says }]);
  }
  return [];
}

/** What the names in one folder settle together. Those that differ only in their numbers are a series. */
export function datingsAmong(names: readonly string[], folder = ""): Map<string, Dating> {
  const series = [...groupBy(names, (name) => name.replace(/\d+/g, "#")).values()];
  return new Map(series.filter((some) => !some.every(isDatedAlone)).flatMap((some) => datingsOf(some, folder)));
}
