import { DAY_MS, MONTH_NAMES } from "../core/calendar.ts";
import { groupBy, unique } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import { median } from "../stats/trend.ts";
import { type Hemisphere, SEASONS, seasonMonths } from "./dates.ts";
import { isCoarser, monthsAfter, type Precision, type Stamp, timeStamp } from "./stamps.ts";

/** Each of these happens once, and has a stamp. */
export const DATED_PERIODS = ["day", "month", "season", "year"] as const;
export type DatedPeriod = (typeof DATED_PERIODS)[number];

/** `calendar_` periods pool the years. */
export const PERIODS = ["all", ...DATED_PERIODS, "calendar_season", "calendar_month"] as const;
export type Period = (typeof PERIODS)[number] | "day_of_year" | "calendar_day";

export interface Group<T> {
  /** Fit for a file's name, and in order when sorted. */
  readonly name: string;
  /** Unless the period recurs, or is all of time. */
  readonly time?: Stamp;
  readonly steps: readonly T[];
}

/** By their months, which mean the same in both hemispheres. */
const SEASON_MONTHS = ["DJF", "MAM", "JJA", "SON"];

const twoDigits = (number: number): string => String(number).padStart(2, "0");

function periodOf(time: Stamp, period: Period, hemisphere: Hemisphere): Omit<Group<never>, "steps"> {
  if (period === "all") return { name: "all" };
  const needed = period.replace(/^calendar_|_of_year$/, "") as Precision;
  if (isCoarser(time.precision, needed))
    throw badArgument(`The date ${time.label} has no ${needed}.`, `Group by ${time.precision}, or give fuller dates.`);
  const middle = new Date((time.start + time.end) / 2);
  const day = middle.toISOString().slice(0, 10);
  const year = middle.getUTCFullYear();
  const month = middle.getUTCMonth() + 1;
  if (period === "day_of_year")
    return { name: String(Math.ceil((+middle - Date.UTC(year, 0)) / DAY_MS)).padStart(3, "0") };
  if (period === "calendar_day") return { name: day.slice(5) };
  if (period === "calendar_month") return { name: `${twoDigits(month)}_${MONTH_NAMES[month - 1]}` };
  const quarter = Math.floor(month / 3) % 4;
  if (period === "calendar_season") return { name: `${quarter + 1}_${SEASON_MONTHS[quarter]}` };
  if (period !== "season") {
    const name = day.slice(0, { year: 4, month: 7, day: 10 }[period]);
    return { name, time: timeStamp(name) };
  }
  const { date, start } = timeStamp(`${year - Number(month < 3)}-${twoDigits(3 * quarter || 12)}`);
  const season = SEASONS.find((each) => seasonMonths(each, hemisphere).includes(month));
  const label = `${season} ${year + Number(month === 12)}`;
  return {
    name: `${date}_${SEASON_MONTHS[quarter]}`,
    time: { precision: "season", date, label, start, end: monthsAfter(start, 3) },
  };
}

/** The periods that have a step, in order. */
export function byPeriod<T extends { readonly time: Stamp }>(
  steps: readonly T[],
  period: Period,
  hemisphere: Hemisphere = "north",
): Group<T>[] {
  return [...groupBy(steps, ({ time }) => periodOf(time, period, hemisphere).name).values()]
    .map((members) => ({ ...periodOf(present(members[0]).time, period, hemisphere), steps: members }))
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The usual number of days from one day with data to the next. */
function cadenceOf(times: readonly Stamp[]): number {
  const days = unique(times.map(({ start }) => Math.floor(start / DAY_MS)));
  return median(days.slice(1).map((day, at) => day - (days[at] as number)));
}

/** What "the same time of year" is: a composite's own day, where those recur each year, and otherwise the month. */
export function timeOfYear(times: readonly Stamp[]): Period {
  if (times.some(({ precision }) => precision === "year")) return "all";
  if (times.some(({ precision }) => precision === "season")) return "calendar_season";
  const cadence = cadenceOf(times);
  if (!(cadence > 1 && cadence < 28) || times.some(({ precision }) => precision !== "day")) return "calendar_month";
  const steps = times.map((time) => ({ time }));
  const [best] = (["day_of_year", "calendar_day"] as const)
    .map((period) => ({ period, slots: byPeriod(steps, period).length }))
    .sort((a, b) => a.slots - b.slots);
  // A satellite's passes drift through the year, and so fall on ever more days of it.
  const { period, slots } = present(best);
  return slots < times.length && slots <= Math.ceil(366 / cadence) + 1 && slots <= 0.8 * times.length
    ? period
    : "calendar_month";
}

/** Makes a test of whether a series starts or ends inside a period, so that it covers only part of it. */
export function coveredInPart(times: readonly Stamp[]): (period: Pick<Stamp, "start" | "end">) => boolean {
  const [first, last] = [times[0], times.at(-1)];
  const cadence = cadenceOf(times);
  if (!first || !last || Number.isNaN(cadence)) return () => false;
  // Monthly and yearly data stand for their whole month or year, on whichever of its days they are dated.
  const whole = cadence >= 28 && cadence <= 31 ? 7 : cadence >= 365 && cadence <= 366 ? 4 : undefined;
  const [opening, closing] = [first, last].map((time) =>
    time.precision === "season" ? time : timeStamp(time.date.slice(0, whole ?? 10)),
  );
  const slack = whole || first.precision === "season" ? 1 : cadence * DAY_MS;
  // A month's last dekad or pentad takes its 31st day too.
  const isPartOfMonth =
    (cadence === 5 || cadence === 10) && times.every(({ date }) => Number(date.slice(8, 10)) % cadence === 1);
  const spare = isPartOfMonth && last.date.slice(8, 10) === String(31 - cadence) ? DAY_MS : 0;
  return ({ start, end }) => present(opening).start - start >= slack || end - present(closing).end >= slack + spare;
}

/** The first stretch of a period that a regular series skips, as the times on either side of it. */
export function gapIn(
  times: readonly Stamp[],
  period: Pick<Stamp, "start" | "end">,
): [before: Stamp, after: Stamp] | undefined {
  const step = cadenceOf(times) * DAY_MS;
  const pairs = times.slice(1).map((time, at): [Stamp, Stamp] => [present(times[at]), time]);
  const gaps = pairs.filter(([before, after]) => after.start - before.start > 1.75 * step);
  // Passes that come when the sky allows have no rhythm to break.
  if (gaps.length > pairs.length / 4) return undefined;
  return gaps.find(
    ([before, after]) => before.start + 1.2 * step < period.end && after.start - 0.8 * step >= period.start,
  );
}
