import { DAY_MS } from "../../core/calendar.ts";
import { groupBy } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { decimalYear, yearsAt } from "../../sensors/dates.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { measureOfStatistic, sharedMeasure } from "../../sensors/meaning.ts";
import { byPeriod } from "../../sensors/periods.ts";
import type { Stamp } from "../../sensors/stamps.ts";
import type { Reduction } from "../../stats/statistics.ts";
import { STATISTICS } from "../../stats/statistics.ts";
import type { Summary } from "../../stats/summary.ts";
import { deviationOf, meanOf } from "../../stats/summary.ts";
import type { Field, KernelRun } from "../fields/field.ts";
import { kernelField, kernelFields } from "../fields/field.ts";
import { onOneGrid } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import { warnOfAveragedCodes } from "./codes.ts";
import type overTimeKernel from "./over-time.kernel.ts";
import type pixelTrend from "./pixel-trend.kernel.ts";
import type { Moment } from "./pixel-trend.kernel.ts";
import type regression from "./regression.kernel.ts";

// Reducing time, pixel by pixel. Each result is a field again, so more can follow before anything is read.

export interface DatedField {
  readonly time: Stamp;
  readonly field: Field;
}

/** The running totals, the date being read and the results. */
const RUNNING_PLANES = 4;
/** Pixels' mean dates that scatter by more than this many days, and this share of the span, are very different. */
const UNEVEN = { days: 10, share: 1 / 8 };

/** Pixels that on average have this share of the best one's dates are as good as complete. */
const FULL_SUM = 0.98;

function watchDates(steps: readonly DatedField[], { findings }: Reader): { days: number[]; watch: KernelRun["watch"] } {
  const { time: first } = present(steps[0]);
  const days = steps.map(({ time }) => (time.start - first.start) / DAY_MS);
  const take = (meanDays: Summary): void => {
    if (!(deviationOf(meanDays, 0) > Math.max(UNEVEN.days, UNEVEN.share * present(days.at(-1))))) return;
    const [early, late] = [meanDays.min, meanDays.max].map((day) =>
      new Date(first.start + day * DAY_MS).toISOString().slice(0, 10),
    );
    const text = `The composite's pixels rest on very different dates: on average from ${early} for some to ${late} for others. Differences between places may be those of time. A count of the same dates shows where.`;
    findings.warn(text, { caution: "uneven_dates" });
  };
  return { days, watch: { plane: 1, take } };
}

/** A sum over fewer dates is lower for that alone. */
function watchCounts({ findings }: Reader): KernelRun["watch"] {
  const take = (counts: Summary): void => {
    if (meanOf(counts) < FULL_SUM * counts.max)
      findings.warn(
        "Some pixels have fewer valid dates than others, so their sums are too low. A count of the same dates shows where.",
        { caution: "uneven_dates" },
      );
  };
  return { plane: 1, take };
}

/** A statistic of each pixel's valid values, over the union of the dates' footprints. */
export async function composite(
  steps: readonly DatedField[],
  reduction: Reduction,
  reader: Reader,
  isBaseline = false,
): Promise<Field> {
  const inputs = await onOneGrid(
    steps.map(({ field }) => field),
    reader,
  );
  const { statistic } = reduction;
  for (const { field } of steps) warnOfAveragedCodes(field.meaning, field.files[0], statistic, reader.findings);
  const dates = statistic === "count" || statistic === "sum" || isBaseline ? undefined : watchDates(steps, reader);
  const run = {
    kernel: kernelNamed<typeof overTimeKernel>("over-time"),
    params: { reduction, dates: inputs.length, days: dates?.days },
    inputs,
    planes: RUNNING_PLANES + (/order|moments/.test(STATISTICS[statistic].needs) ? inputs.length : 0),
    slices: true,
    picksValues: statistic === "min" || statistic === "max",
    watch: statistic === "sum" ? watchCounts(reader) : dates?.watch,
  };
  return kernelField(
    present(inputs[0]).grid,
    run,
    measureOfStatistic(sharedMeasure(inputs.map(({ meaning }) => meaning)), statistic),
  );
}

export function measureOfTrend({ unit }: Measure): Measure {
  return { quantity: "trend", unit: !unit || unit === "1" ? "per year" : `${unit} per year` };
}

const P_VALUE: Measure = { quantity: "p_value", unit: "1" };

/** Each pixel's least-squares slope per year and, if asked, its p-value. */
export async function linearTrend(steps: readonly DatedField[], withP: boolean, reader: Reader): Promise<Field[]> {
  const inputs = await onOneGrid(
    steps.map(({ field }) => field),
    reader,
  );
  const { grid, meaning } = present(inputs[0]);
  const params = { xs: steps.map(({ time }) => yearsAt(time.start)), results: withP ? ["slope", "p"] : ["slope"] };
  const run = { kernel: kernelNamed<typeof regression>("regression"), params, inputs, planes: RUNNING_PLANES };
  return kernelFields(grid, run, withP ? [measureOfTrend(meaning), P_VALUE] : [measureOfTrend(meaning)]);
}

/** Each pixel's Pearson r between two series. */
export async function correlation(pairs: readonly (readonly [Field, Field])[], reader: Reader): Promise<Field> {
  const inputs = await onOneGrid(pairs.flat(), reader, true);
  const run = {
    kernel: kernelNamed<typeof regression>("regression"),
    params: { results: ["r"] },
    inputs,
    planes: RUNNING_PLANES + 1,
  };
  return kernelField(present(inputs[0]).grid, run, { unit: "1" });
}

/** The plain test has one season of dates. The seasonal one has a season for each month, with one value a year. */
export function seasonsOf(times: readonly Stamp[], seasonal: boolean): Moment[][] {
  const steps = times.map((time, plane) => ({ time, plane }));
  const yearOf = ({ date }: Stamp): number => decimalYear(date.slice(0, seasonal ? 4 : 10));
  return byPeriod(steps, seasonal ? "calendar_month" : "all")
    .map((season) =>
      [...groupBy(season.steps, ({ time }) => yearOf(time))].map(([year, same]) => ({
        year,
        planes: same.map(({ plane }) => plane),
      })),
    )
    .filter((moments) => moments.length > 1);
}

/** Each pixel's Sen slope per year, and its Mann-Kendall p-value. Images of one day are averaged. */
export async function senTrend(
  steps: readonly DatedField[],
  { seasonal = false, fewestValues = 3 },
  reader: Reader,
): Promise<Field[]> {
  const inputs = await onOneGrid(
    steps.map(({ field }) => field),
    reader,
  );
  const seasons = seasonsOf(
    steps.map(({ time }) => time),
    seasonal,
  );
  requireWithin(
    "pairwiseValues",
    seasons.flat().length,
    "The number of dates",
    "Make monthly or yearly composites first.",
  );
  const run = {
    kernel: kernelNamed<typeof pixelTrend>("pixel-trend"),
    params: { seasons, fewestValues },
    inputs,
    planes: inputs.length + seasons.flat().filter(({ planes }) => planes.length > 1).length + 2,
  };
  return kernelFields(present(inputs[0]).grid, run, [
    measureOfTrend(sharedMeasure(inputs.map(({ meaning }) => meaning))),
    P_VALUE,
  ]);
}
