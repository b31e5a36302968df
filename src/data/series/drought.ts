import { range } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { brief, listSome, plural } from "../../core/text.ts";
import { isBetween } from "../../sensors/dates.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { byPeriod } from "../../sensors/periods.ts";
import { monthsAfter, timeStamp } from "../../sensors/stamps.ts";
import type { Drought, Months } from "../../stats/series/drought.ts";
import { FEWEST_YEARS } from "../../stats/series/needs.ts";
import type { Summary } from "../../stats/summary.ts";
import { requireDate } from "../given-dates.ts";
import type { Series, SeriesJob } from "./job.ts";
import { timelineOf } from "./job.ts";

export interface DroughtRule {
  readonly index: Drought["index"];
  readonly months?: number;
  readonly baseline_start?: string;
  readonly baseline_end?: string;
  readonly start?: string;
  readonly end?: string;
}

export const MOST_MONTHS = 120;
const ADVISED_YEARS = 30;
/** Packing leaves a reanalysis's zeros this far below zero. */
const AS_ZERO = -1e-12;

const INDEXES: Record<Drought["index"], { months: number; measure: Measure }> = {
  SPI: { months: 3, measure: { quantity: "z_score", unit: "1" } },
  VCI: { months: 1, measure: { unit: "%" } },
};

function requireRain({ min }: Summary): void {
  if (min < AS_ZERO)
    throw new EarthAgentError(
      "wrong_quantity",
      `SPI is of precipitation, and this goes down to ${brief(min, 4)}.`,
      "Give totals, not anomalies. If that is a fill value, leave it out: x.where(x >= 0).",
    );
}

/** One value for every month from the first to the last. */
export function droughtJob(series: Series, rule: DroughtRule, findings: Findings): SeriesJob {
  const { index, months = INDEXES[index].months } = rule;
  timelineOf(series, index, 1);
  const held = new Map(
    byPeriod(
      series.times.map((time, at) => ({ time, at })),
      "month",
    ).map(({ name, steps }) => [name, steps]),
  );
  if (index === "SPI" && [...held.values()].some((steps) => steps[0]?.time.start !== steps.at(-1)?.time.start))
    throw badArgument("SPI needs monthly totals, and these dates are closer.", "Sum them first, as in pr.sum(month).");
  const names = [present([...held.keys()][0])];
  for (const last = [...held.keys()].at(-1); names.at(-1) !== last; )
    names.push(new Date(monthsAfter(timeStamp(present(names.at(-1))).start, 1)).toISOString().slice(0, 7));
  const between = (what: string, ...ends: (string | undefined)[]): Months => {
    const [from, to] = ends.map((word) => (word === undefined ? word : requireDate(word, what)));
    const inside = range(names.length).filter((at) => isBetween(present(names[at]), from, to));
    if (inside.length > 0) return [present(inside[0]), present(inside.at(-1)) + 1];
    throw new EarthAgentError(
      "no_data",
      `No month is in ${what}.`,
      `The data runs from ${names[0]} to ${names.at(-1)}.`,
    );
  };
  const baseline = between("the baseline", rule.baseline_start, rule.baseline_end);
  const wanted = between("the range of dates", rule.start, rule.end);
  const years = Math.ceil((baseline[1] - Math.max(baseline[0], months - 1)) / 12);
  const span = `${names[baseline[0]]} to ${names[baseline[1] - 1]}`;
  if (years < FEWEST_YEARS[index])
    throw new EarthAgentError(
      "no_data",
      `${index} needs a baseline of ${FEWEST_YEARS[index]} years, and ${span} gives ${Math.max(0, years)}.`,
      "Use a longer record, and select the dates of interest afterwards.",
    );
  if (index === "SPI" && years < ADVISED_YEARS)
    findings.warn(`SPI's baseline has ${years} years, and with under ${ADVISED_YEARS} its extremes are unsure.`);
  const missing = names.filter((name) => !held.has(name));
  if (missing.length > 0)
    findings.warn(`No data is of ${listSome(missing)}, so windows that hold those months are nodata.`);
  findings.note(`${index} of ${plural(months, "month")}, against the same time of year from ${span}.`);
  return {
    analysis: { name: "drought", index, length: names.length, months, baseline, wanted },
    groups: names.map((name) => held.get(name)?.map(({ at }) => at) ?? []),
    outputs: names
      .slice(...wanted)
      .map((name) => ({ time: timeStamp(name), measure: INDEXES[index].measure, description: name })),
    needs: `${FEWEST_YEARS[index]} years of the same months, with values that differ`,
    check: index === "SPI" ? requireRain : undefined,
  };
}
