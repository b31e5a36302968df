import { groupBy } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import type { Step } from "../kits/time/stack.ts";
import { type IsoDate, MONTH_NAMES, monthOf } from "../sensors/dates.ts";

/** `calendar_` periods pool the years. */
export const PERIODS = ["all", "year", "season", "month", "calendar_season", "calendar_month"] as const;
export type Period = (typeof PERIODS)[number];

export interface Group {
  readonly name: string;
  /** When the period starts, unless it recurs or is the whole stack. */
  readonly date?: IsoDate;
  readonly steps: readonly Step[];
}

/** By their months, which mean the same in both hemispheres. */
const SEASON_NAMES = ["DJF", "MAM", "JJA", "SON"];

const twoDigits = (number: number): string => String(number).padStart(2, "0");

export function periodOf(date: IsoDate, period: Period): Omit<Group, "steps"> {
  const [year, month] = [date.slice(0, 4), monthOf(date)];
  if (period === "all") return { name: "all" };
  if (period === "year") return { name: year, date: year };
  if (!month) throw badArgument(`The date ${date} has no month.`, "Group by year, or give fuller dates.");
  if (period === "month") return { name: date.slice(0, 7), date: date.slice(0, 7) };
  if (period === "calendar_month") return { name: `${twoDigits(month)}_${MONTH_NAMES[month - 1]}` };
  const season = Math.floor(month / 3) % 4;
  if (period === "calendar_season") return { name: `${season + 1}_${SEASON_NAMES[season]}` };
  const start = `${Number(year) - Number(month < 3)}-${twoDigits(3 * season || 12)}`;
  return { name: `${start}_${SEASON_NAMES[season]}`, date: start };
}

/** The periods that have a date, in order. */
export function byPeriod(steps: readonly Step[], period: Period): Group[] {
  return [...groupBy(steps, ({ date }) => periodOf(date, period).name).values()]
    .map((members) => ({ ...periodOf((members[0] as Step).date, period), steps: members }))
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
}
