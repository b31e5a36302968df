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
/** The calendars of climate models, whose years are all alike. */
const MONTH_LENGTHS: Record<string, readonly number[]> = {
  noleap: COMMON_YEAR,
  "365_day": COMMON_YEAR,
  all_leap: LEAP_YEAR,
  "366_day": LEAP_YEAR,
  "360_day": COMMON_YEAR.map(() => 30),
};
const UNITS =
  /^(\w+?)s? since (\d{1,4})-(\d\d?)(?:-(\d\d?))?(?:[ T]+(\d\d?)(?::(\d\d?))?(?::([\d.]+))?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-]?)(\d\d?):?(\d\d)?)?$/i;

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

function modelCalendar(lengths: readonly number[]): Calendar {
  const [yearLength, starts] = [sum(lengths), lengths.map((_, month) => sum(lengths.slice(0, month)))];
  return {
    dayNumber: (year, month, day) => year * yearLength + (starts[month - 1] ?? 0) + day - 1,
    date(days) {
      const month = starts.findLastIndex((start) => start <= days % yearLength);
      const day = (days % yearLength) - (starts[month] ?? 0) + 1;
      return `${pad(Math.floor(days / yearLength), 4)}-${pad(month + 1)}-${pad(day)}`;
    },
  };
}

/** ISO dates for the values of a CF time axis, with the time of day only where two share a date. */
export function decodeTimes(values: readonly number[], units: string, calendarName: string): string[] | undefined {
  const [, word = "", ...fields] = UNITS.exec(units) ?? [];
  const [unit, name] = [word.toLowerCase(), calendarName.toLowerCase() || "standard"];
  const [step, months, lengths] = [SECONDS[unit], { month: 1, year: 12 }[unit], MONTH_LENGTHS[name]];
  if (!(step || months) || !(lengths || /^(standard|(proleptic_)?gregorian)$/.test(name))) return undefined;
  const calendar = lengths ? modelCalendar(lengths) : realCalendar(name.startsWith("proleptic"));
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
  const dates = instants.map((instant) => calendar.date(Math.floor(instant / DAY)));
  if (new Set(dates).size === dates.length) return dates;
  return instants.map((instant, index) => `${dates[index]}${new Date(instant * 1000).toISOString().slice(-14, -5)}Z`);
}
