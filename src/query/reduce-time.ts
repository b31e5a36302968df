import { range, unique } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { requireWithin } from "../core/limits.ts";
import type { Field } from "../data/fields/field.ts";
import type { Reader } from "../data/reader.ts";
import type { DatedField } from "../data/reduce/time.ts";
import { composite, correlation, linearTrend, measureOfTrend, senTrend } from "../data/reduce/time.ts";
import type { Hemisphere } from "../sensors/dates.ts";
import type { DatedPeriod } from "../sensors/periods.ts";
import { byPeriod, coveredInPart, gapIn, timeOfYear } from "../sensors/periods.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { timeStamp } from "../sensors/stamps.ts";
import { Correlations } from "../stats/correlation.ts";
import { senInterval, slopeInterval } from "../stats/intervals.ts";
import type { Reduction } from "../stats/statistics.ts";
import { fromValues } from "../stats/statistics.ts";
import type { Sample } from "../stats/trend.ts";
import { mannKendall, median, pairwiseSlopes } from "../stats/trend.ts";
import { apply } from "./arithmetic.ts";
import { certaintyOfMean, samplesOf } from "./intervals.ts";
import { pairTimes, sharedZones } from "./pairing.ts";
import type { Cell, Dated, Kind, Numbers, Slice, Value } from "./values.ts";
import { datedSlices, Lazy, withSlices } from "./values.ts";

// Steps along time and along zones, on rasters pixel by pixel and on numbers alike.

/** Stands in for the time of a value that has none, whose one slice can still be reduced. */
const NO_TIME = timeStamp("2000");

function fieldsAt(slices: readonly Slice<Field>[]): Lazy<DatedField[]> {
  return Lazy.all(slices.map(({ content }) => content)).map((fields) =>
    fields.map((field, at) => ({ field, time: slices[at]?.time ?? NO_TIME })),
  );
}

/** For each zone, its cells over time become one. */
function alongTime(
  slices: readonly Slice<Cell[]>[],
  reduce: (cells: Cell[]) => Cell,
  { findings }: Reader,
): Lazy<Cell[]> {
  return Lazy.all(slices.map(({ content }) => content)).map((rows) => {
    const empty = slices
      .filter((_, at) => rows[at]?.every(({ value }) => Number.isNaN(value)))
      .flatMap(({ time }) => time?.label ?? []);
    for (const label of empty) findings.note("no valid value, so skipped.", label);
    return present(rows[0]).map((_, zone) => reduce(rows.map((row) => present(row[zone]))));
  });
}

function ofCells(cells: readonly Cell[], reduction: Reduction): Cell {
  const values = Float64Array.from(cells, ({ value }) => value).filter(Number.isFinite);
  return { value: fromValues(values, values.length, reduction) };
}

type Grouping = <T>(slices: readonly Slice<T>[]) => { time?: Stamp; slices: readonly Slice<T>[]; whenUsed?(): void }[];

export const ALL_TIME: Grouping = (slices) => [{ slices }];

/** Says so where the data covers only part of a period. That matters most to a sum. */
export function periodsOf(
  period: DatedPeriod,
  hemisphere: Hemisphere,
  isTotal: boolean,
  { findings }: Reader,
): Grouping {
  return (slices) => {
    const dated = datedSlices(slices, `Grouping by ${period}`);
    const isPartial = coveredInPart(dated.map(({ time }) => time));
    return byPeriod(dated, period, hemisphere).map(({ time, steps }) => {
      const text = `The data covers only part of ${time?.label}: ${steps[0]?.time.label} to ${steps.at(-1)?.time.label}.`;
      const say = (): void => (isTotal ? findings.warn(text) : findings.note(text));
      return { time, slices: steps, whenUsed: period !== "day" && isPartial(present(time)) ? say : undefined };
    });
  };
}

/** A sum is too low by whatever its missing dates held. */
function warnOfGap(all: readonly Slice<unknown>[], period: Stamp | undefined, { findings }: Reader): void {
  const times = all.flatMap(({ time }) => time ?? []);
  const gap = period && gapIn(times, period);
  if (gap) findings.warn(`The sum for ${period.label} lacks the dates between ${gap[0].label} and ${gap[1].label}.`);
}

export function reduceTime(
  value: Value,
  reduction: Reduction,
  measure: Kind,
  grouping: Grouping,
  reader: Reader,
  isBaseline = false,
): Value {
  const isTotal = reduction.statistic === "sum";
  const grouped = <T>(slices: readonly Slice<T>[], reduce: (some: readonly Slice<T>[]) => Lazy<T>): Slice<T>[] =>
    grouping(slices).map(({ time, slices: some, whenUsed }) => ({
      time,
      content: reduce(some).map((content) => {
        whenUsed?.();
        if (isTotal) warnOfGap(value.slices, time, reader);
        return content;
      }),
    }));
  if (value.axis !== "space")
    return {
      ...value,
      measure,
      slices: grouped(value.slices, (some) => {
        const isMean = reduction.statistic === "mean" && !isBaseline;
        const reduce = (cells: Cell[]): Cell => ({
          ...ofCells(cells, reduction),
          ...(isMean && certaintyOfMean(cells, some)),
        });
        return alongTime(some, reduce, reader);
      }),
    };
  const slices = grouped(value.slices, (some) =>
    fieldsAt(some).map((steps) => composite(steps, reduction, reader, isBaseline)),
  );
  return { ...value, measure, slices, withP: undefined };
}

/** For each time, its cells over the zones become one. */
function acrossZones(value: Numbers, measure: Kind, reduce: (cells: Cell[]) => Cell): Numbers {
  const slices = value.slices.map(({ time, content }) => ({ time, content: content.map((cells) => [reduce(cells)]) }));
  return { axis: "none", measure, latitude: value.latitude, slices };
}

export function reduceZones(value: Numbers, reduction: Reduction, measure: Kind): Numbers {
  return acrossZones(value, measure, (cells) => ofCells(cells, reduction));
}

/** The highest or lowest cell, and where it was found. Ties go to the first. */
export function findExtreme(value: Numbers, axis: "time" | "zone", sign: 1 | -1, reader: Reader): Numbers {
  const times = axis === "time" ? datedSlices(value.slices, "Finding a time").map(({ time }) => time) : [];
  const pick = (cells: Cell[]): Cell => {
    const best = cells.reduce(
      (at, { value: each }, next) => (sign * each > sign * (cells[at]?.value ?? -sign * Infinity) ? next : at),
      -1,
    );
    return {
      value: Number.NaN,
      ...cells[best],
      found: { time: times[best], zone: axis === "zone" ? value.zones?.names[best] : undefined },
    };
  };
  if (axis === "zone") return acrossZones(value, value.measure, pick);
  return { ...value, slices: [{ content: alongTime(value.slices, pick, reader) }] };
}

function requireTimes<T>(slices: readonly Slice<T>[], step: string): Dated<T>[] {
  const dated = datedSlices(slices, step);
  if (dated.length > 1) return dated;
  throw new EarthAgentError(
    "no_data",
    `${step} needs at least two times, and this has only ${dated[0]?.time.label}.`,
    "Select a longer period.",
  );
}

function slopeOf(samples: readonly Sample[], isSen: boolean): Cell {
  if (isSen)
    return {
      value: median(pairwiseSlopes(samples)),
      p: samples.length > 2 ? mannKendall(samples.map(([, y]) => y)).p : Number.NaN,
      interval: () => senInterval(samples),
    };
  const fit = new Correlations(1);
  for (const [x, y] of samples) fit.add(0, x, y);
  return { value: fit.slope(0), p: fit.p(0), interval: () => slopeInterval(samples) };
}

export function trend(value: Value, isSen: boolean, reader: Reader): Value {
  const { length } = requireTimes<unknown>(value.slices, "A trend");
  if (isSen) requireWithin("pairwiseValues", length, "The number of dates", "Take monthly or yearly means first.");
  const measure = measureOfTrend(value.measure);
  reader.findings.note(
    `The p-value is ${isSen ? "Mann-Kendall's" : "Student's"}, and takes the values to be independent${value.axis === "space" ? "" : ", while the interval allows for serial correlation"}. No seasonal cycle was removed.`,
  );
  if (value.axis !== "space") {
    const fit = (cells: Cell[]): Cell => slopeOf(samplesOf(cells, value.slices), isSen);
    return { ...value, measure, slices: [{ content: alongTime(value.slices, fit, reader) }] };
  }
  const steps = fieldsAt(value.slices);
  const fitted = (withP: boolean): Lazy<Field[]> =>
    steps.map((fields) => (isSen ? senTrend(fields, { fewestValues: 2 }, reader) : linearTrend(fields, withP, reader)));
  return {
    ...value,
    measure,
    slices: [{ content: fitted(false).map(([slope]) => present(slope)) }],
    withP: fitted(true),
  };
}

/** Each time less the one before it. */
export function changes(value: Value, reader: Reader): Value {
  requireTimes<unknown>(value.slices, "A change");
  const earlier = withSlices(value, (slices) =>
    slices.slice(1).map(({ time }, at) => ({ time, content: present(slices[at]).content })),
  );
  return apply("-", [withSlices(value, (slices) => slices.slice(1)), earlier], reader);
}

/** Each time less the mean of that time of year. */
export function anomalies(value: Value, reader: Reader): Value {
  const dated = requireTimes<unknown>(value.slices, "An anomaly");
  const period = timeOfYear(dated.map(({ time }) => time));
  const alike =
    period === "calendar_month"
      ? "month"
      : period === "all"
        ? undefined
        : period === "calendar_season"
          ? "season"
          : "day of the year";
  if (alike) reader.findings.note(`Each time was compared with the mean of the same ${alike} in all years.`);
  const groups = byPeriod(dated, period).map(({ steps }) => steps);
  const isAlone = (steps: readonly Dated<unknown>[]): boolean => byPeriod(steps, "year").length < 2;
  if (groups.every(isAlone))
    throw new EarthAgentError(
      "no_data",
      "An anomaly needs several years, to know what is usual.",
      "Put .anomaly() before .during(…), or subtract .mean(time).",
    );
  const means = reduceTime(
    value,
    { statistic: "mean" },
    value.measure,
    <T>() => groups.map((steps) => ({ slices: steps as Slice<T>[] })),
    reader,
    true,
  );
  const usual = withSlices(means, (slices) => {
    const meanOfGroup = new Map(
      groups.flatMap((steps, at) => steps.map((step) => [step, { at, isAlone: isAlone(steps) }] as const)),
    );
    return dated.map((step) => {
      const group = present(meanOfGroup.get(step));
      const content = present(slices[group.at]).content.map((mean) => {
        if (group.isAlone)
          reader.findings.warn("no other year has this time, so its anomaly is from its own year alone.", {
            file: step.time.label,
          });
        return mean;
      });
      return { time: step.time, content };
    });
  });
  return apply("-", [value, usual], reader);
}

function pearson(pairs: readonly (readonly [Cell, Cell])[]): Cell {
  const fit = new Correlations(1);
  for (const [a, b] of pairs) fit.add(0, a.value, b.value);
  return { value: fit.r(0) };
}

const PLAIN: Kind = { unit: "1" };

export function correlateOverZones(a: Numbers, b: Numbers, { findings }: Reader): Numbers {
  sharedZones([a, b]);
  const slices = pairTimes([a, b], findings).map(({ time, positions: [first = 0, second = 0] }) => ({
    time,
    content: Lazy.all([present(a.slices[first]).content, present(b.slices[second]).content]).map(
      ([xs = [], ys = []]) => [pearson(xs.map((x, zone) => [x, present(ys[zone])]))],
    ),
  }));
  return { axis: "none", measure: PLAIN, latitude: a.latitude, slices };
}

export function correlateOverTime(a: Value, b: Value, reader: Reader): Value {
  for (const { slices } of [a, b]) requireTimes<unknown>(slices, "A correlation over time");
  const zones = sharedZones([a, b]);
  const rows = pairTimes([a, b], reader.findings);
  const side = <T>(slices: readonly Slice<T>[], at: number): Lazy<T[]> =>
    Lazy.all(rows.map(({ positions }) => present(slices[present(positions[at])]).content));
  if (a.axis !== "space" && b.axis !== "space") {
    const content = Lazy.all([side(a.slices, 0), side(b.slices, 1)]).map(([xs = [], ys = []]) => {
      const cellOf = (cells: Cell[] = [], zone: number): Cell => present(cells[zone] ?? cells[0]);
      return range(zones?.names.length ?? 1).map((zone) =>
        pearson(xs.map((cells, at) => [cellOf(cells, zone), cellOf(ys[at], zone)])),
      );
    });
    return { axis: zones ? "zone" : "none", zones, measure: PLAIN, latitude: a.latitude, slices: [{ content }] };
  }
  // A series is spread over the raster that it is compared with.
  const spread = (series: Value, raster: Value): Value =>
    apply("keep", [series, apply("isfinite", [raster], reader)], reader);
  if (a.axis !== "space") return correlateOverTime(spread(a, b), b, reader);
  if (b.axis !== "space") return correlateOverTime(a, spread(b, a), reader);
  const content = Lazy.all([side(a.slices, 0), side(b.slices, 1)]).map(([xs = [], ys = []]) =>
    correlation(
      xs.map((x, at) => [x, present(ys[at])]),
      reader,
    ),
  );
  return {
    axis: "space",
    measure: PLAIN,
    latitude: a.latitude,
    areas: unique([...a.areas, ...b.areas]),
    slices: [{ content }],
  };
}
