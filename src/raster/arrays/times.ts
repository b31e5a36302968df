const DAY = 86_400;
const SECONDS: Record<string, number> = {
  s: 1,
  sec: 1,
  second: 1,
  min: 60,
  minute: 60,
  h: 3600,
  hr: 3600,
  hour: 3600,
  d: DAY,
  day: DAY,
  week: 7 * DAY,
  millisecond: 1e-3,
  microsecond: 1e-6,
  nanosecond: 1e-9,
};
const COMMON_YEAR = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const LEAP_YEAR = COMMON_YEAR.with(1, 29);
/** The calendars of climate models, by their names without `_` or `day`. */
const MONTH_LENGTHS: Record<string, readonly number[]> = {
  noleap: COMMON_YEAR,
  365: COMMON_YEAR,
  allleap: LEAP_YEAR,
  366: LEAP_YEAR,
  360: COMMON_YEAR.map(() => 30),
  julian: [...LEAP_YEAR, ...COMMON_YEAR, ...COMMON_YEAR, ...COMMON_YEAR],
};
const UNITS =
  /^(\w+?)s? since (\d{1,4})(?:[-/](\d\d?))?(?:[-/](\d\d?))?(?:[ T]+(\d\d?)(?::(\d\d?))?(?::([\d.]+))?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-]?)(\d\d?):?(\d\d)?)?$/i;

const pad = (value: number, digits = 2): string => String(value).padStart(digits, "0");
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

interface Calendar {
  dayNumber(year: number, month: number, day: number): number;
  date(dayNumber: number): string;
}

function realCalendar(proleptic: boolean): Calendar {
  return {
    dayNumber(year, month, day) {
      const gregorian = new Date(0).setUTCFullYear(year, month - 1, day) / 1000 / DAY;
      // The standard calendar is Julian before October 1582, and "hours since 1-1-1" is still met.
      const centuries = Math.floor((month > 2 ? year : year - 1) / 100);
      const isJulian = !proleptic && year * 10_000 + month * 100 + day < 15821015;
      return gregorian + (isJulian ? centuries - Math.floor(centuries / 4) - 2 : 0);
    },
    date: (days) => new Date(days * DAY * 1000).toISOString().slice(0, 10),
  };
}

/** A calendar whose years repeat. `cycle` has the lengths of the months from year 0 until they do. */
function cyclicCalendar(cycle: readonly number[]): Calendar {
  const [cycleDays, starts] = [sum(cycle), cycle.map((_, month) => sum(cycle.slice(0, month)))];
  return {
    dayNumber(year, month, day) {
      const months = 12 * year + month - 1;
      return Math.floor(months / cycle.length) * cycleDays + (starts[months % cycle.length] ?? 0) + day - 1;
    },
    date(days) {
      const month = starts.findLastIndex((start) => start <= days % cycleDays);
      const year = (Math.floor(days / cycleDays) * cycle.length) / 12 + Math.floor(month / 12);
      return `${pad(year, 4)}-${pad((month % 12) + 1)}-${pad((days % cycleDays) - (starts[month] ?? 0) + 1)}`;
    },
  };
}

function calendarNamed(given: string): Calendar | undefined {
  const name = given.toLowerCase().replace(/[-_ ]|days?$/g, "");
  if (Object.hasOwn(MONTH_LENGTHS, name)) return cyclicCalendar(MONTH_LENGTHS[name] ?? []);
  const isReal = /^(|standard|(proleptic)?gregorian|utc|tai)$/.test(name);
  return isReal ? realCalendar(name.startsWith("proleptic")) : undefined;
}

interface Moment {
  readonly date: string;
  readonly second: number;
}

/** A model's February can be longer than the real one. Its last days then share the last real day, in their order. */
function onRealDays(moments: readonly Moment[]): Moment[] {
  const lastDay = (date: string): number =>
    new Date(new Date(0).setUTCFullYear(Number(date.slice(0, 4)), Number(date.slice(5, 7)), 0)).getUTCDate();
  const daysBeyond = (date: string): number => Number(date.slice(8)) - lastDay(date);
  const extra = new Map<string, number>();
  for (const { date } of moments)
    if (daysBeyond(date) > (extra.get(date.slice(0, 7)) ?? 0)) extra.set(date.slice(0, 7), daysBeyond(date));
  return moments.map(({ date, second }) => {
    const more = extra.get(date.slice(0, 7));
    if (!more || daysBeyond(date) < 0) return { date, second };
    const shared = Math.round((daysBeyond(date) * DAY + second) / (more + 1));
    return { date: `${date.slice(0, 8)}${lastDay(date)}`, second: shared };
  });
}

function labelsOf(moments: readonly Moment[]): string[] {
  const dates = moments.map(({ date }) => date);
  if (new Set(dates).size === dates.length) return dates;
  return moments.map(({ date, second }) => `${date}${new Date(second * 1000).toISOString().slice(-14, -5)}Z`);
}

/** For an axis that spells its dates out: 2001 as xarray's `groupby` does, 200107, or 20010715.5 as CDO does. */
export function datesInFigures(values: readonly number[], name: string, units: string): string[] | undefined {
  if (!/^(years?|yr|time|date|t|month)$/i.test(name) || !/^(|1|years?.*|.* as %Y.*|y{4}.*|date)$/i.test(units))
    return undefined;
  const spelled = values.map((value) =>
    /^(1[6-9]\d\d|2[0-3]\d\d)(0[1-9]|1[0-2])?([0-3]\d)?$/.exec(`${Math.floor(value)}`),
  );
  const dates = spelled.map((parts) => parts?.slice(1).filter(Boolean).join("-") ?? "");
  if (dates.some(({ length }) => length === 0 || length !== dates[0]?.length)) return undefined;
  if (dates[0]?.length === 10)
    return labelsOf(dates.map((date, step) => ({ date, second: Math.round(((values[step] ?? 0) % 1) * DAY) })));
  const isSaid = dates[0]?.length === 7 || /^y/i.test(name) || /^y/i.test(units) || values.every(Number.isInteger);
  return isSaid && new Set(dates).size === dates.length ? dates : undefined;
}

/** ISO dates for the values of a CF time axis, with the time of day only where two share a date. */
export function decodeTimes(values: readonly number[], units: string, calendarName: string): string[] | undefined {
  const [, word = "", ...fields] = UNITS.exec(units) ?? [];
  const [unit, calendar] = [word.toLowerCase(), calendarNamed(calendarName)];
  const [step, months] = [SECONDS[unit], { month: 1, year: 12, common_year: 12 }[unit]];
  if (!(step || months) || !calendar) return undefined;
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0, , zoneHours = 0, zoneMinutes = 0] = fields.map(
    (field) => (field ? Number(field) : undefined),
  );
  const clock = hour * 3600 + minute * 60 + second - (fields[6] === "-" ? -60 : 60) * (zoneHours * 60 + zoneMinutes);
  const instants = values.map((value) => {
    if (step) return Math.round(calendar.dayNumber(year, month, day) * DAY + clock + value * step);
    // Those who count in months mean calendar months, not twelfths of a year.
    const count = year * 12 + month - 1 + value * (months ?? 1);
    const whole = Math.floor(count + 1e-6);
    const days = calendar.dayNumber(Math.floor(whole / 12), (whole % 12) + 1, day) + Math.round((count - whole) * 30);
    return days * DAY;
  });
  if (!instants.every((instant) => Math.abs(instant) < 2.5e11)) return undefined;
  const days = instants.map((instant) => Math.floor(instant / DAY));
  const moments = days.map((day, at) => ({ date: calendar.date(day), second: (instants[at] ?? 0) - day * DAY }));
  return labelsOf(onRealDays(moments));
}
