import { EarthAgentError } from "../core/errors.ts";
import { brief } from "../core/text.ts";
import { listClasses } from "../sensors/classes.ts";
import { isCodes, measureOfStatistic } from "../sensors/meaning.ts";
import type { Reduction, StatisticName } from "../stats/statistics.ts";
import { STATISTIC_NAMES, STATISTICS } from "../stats/statistics.ts";
import { apply } from "./arithmetic.ts";
import type { Call } from "./call.ts";
import { badQuery } from "./errors.ts";
import { findPixel } from "./find-pixel.ts";
import type { Method } from "./method.ts";
import { requireCondition, requireSpace } from "./method.ts";
import { hemisphereOf } from "./periods.ts";
import { areaOfCondition, correlateOverSpace, reduceSpace } from "./reduce-space.ts";
import {
  ALL_TIME,
  anomalies,
  changes,
  correlateOverTime,
  correlateOverZones,
  findExtreme,
  periodsOf,
  reduceTime,
  reduceZones,
  trend,
} from "./reduce-time.ts";
import { CONDITION, isCondition } from "./units.ts";
import type { Kind, Numbers, Value } from "./values.ts";
import { constant, describeAxes } from "./values.ts";

function overWords(axis: string | undefined, isWeighted?: boolean): string {
  if (/^(day|month|season|year)$/i.test(axis ?? "")) return `in each ${axis}`;
  if (/^(time|zone)$/i.test(axis ?? "")) return axis === "zone" ? "over the zones" : "over time";
  return `${axis === "space" ? "over space" : `in each of ${axis}`}${isWeighted ? ", weighted by ground area," : ""}`;
}

function requireZones(value: Value): Numbers {
  if (value.axis === "zone") return value;
  throw badQuery("This has no zones.", `${describeAxes(value)} Reduce space by zones("file", "field") first.`);
}

async function reduce(value: Value, reduction: Reduction, measure: Kind, call: Call): Promise<Value> {
  const axis = await call.axis(0);
  const { host } = call;
  if (axis.name === "space")
    return reduceSpace(
      requireSpace(value, "Reducing space"),
      reduction,
      measure,
      { ...axis, description: call.spelled },
      host,
    );
  if (axis.name === "zone") return reduceZones(requireZones(value), reduction, measure);
  const hemisphere = axis.period === "season" ? await hemisphereOf(value, host) : "north";
  const isTotal = /total|count/.test(STATISTICS[reduction.statistic].gives);
  return reduceTime(
    value,
    reduction,
    measure,
    axis.period ? periodsOf(axis.period, hemisphere, isTotal, host) : ALL_TIME,
    host,
  );
}

function kindOfStatistic({ measure }: Value, statistic: StatisticName): Kind {
  const { gives } = STATISTICS[statistic];
  const picks = statistic === "min" || statistic === "max";
  if (isCondition(measure))
    return picks ? CONDITION : { unit: gives === "total" || gives === "count" ? undefined : "1" };
  if (isCodes(measure) && !picks && gives !== "count")
    throw new EarthAgentError(
      "wrong_quantity",
      "This holds flags or classes, which are not amounts.",
      `Compare it first, as in (x == 4).share(space).${measure.classes ? ` Its classes: ${listClasses(measure)}.` : ""}`,
    );
  const kind = measureOfStatistic(measure, statistic);
  if (gives === "total") return /difference$/.test(measure.quantity ?? "") ? measure : { ...kind, levels: Number.NaN };
  return gives === "level" ? { ...kind, levels: measure.levels } : kind;
}

function statisticMethod(statistic: StatisticName): Method {
  const { noun, weighs } = STATISTICS[statistic];
  const isPercentile = statistic === "percentile";
  return {
    usage: `.${statistic}(${isPercentile ? "space, 90" : "space"}), or with time, zone, zones(…), day, month, season or year`,
    least: isPercentile ? 2 : 1,
    say: (subject, [axis, percent]) =>
      `the ${noun}${percent ? ` ${percent}` : ""} ${overWords(axis, weighs)} of ${subject}`,
    async apply(value, call) {
      const percent = isPercentile ? await call.number(1) : undefined;
      if (percent !== undefined && !(percent >= 0 && percent <= 100))
        throw badQuery(`There is no percentile ${percent}.`, "Give one from 0 to 100.");
      if (percent && percent < 1)
        call.host.findings.warn(
          `Percentiles run from 0 to 100, so ${percent} is near the minimum. For that quantile, write ${brief(100 * percent)}.`,
        );
      return reduce(value, { statistic, percent }, kindOfStatistic(value, statistic), call);
    },
  };
}

function extremeMethod(name: string, word: string, sign: 1 | -1): Method {
  return {
    usage: `.${name}(time), .${name}(zone) or .${name}(space)`,
    least: 1,
    say: (subject, [axis]) => `the ${axis === "space" ? "place" : axis} at which ${subject} is ${word}`,
    async apply(value, call) {
      const axis = await call.axis(0);
      if (axis.name === "space" && !axis.zones)
        return findPixel(requireSpace(value, name), sign, call.spelled, call.host);
      if (axis.name === "space" || (axis.name === "time" && axis.period))
        throw badQuery(
          `${name} goes along time, zone or space.`,
          `Reduce first, as in .mean(${axis.name === "time" ? `${axis.period}).${name}(time` : `zones("file", "field")).${name}(zone`}).`,
        );
      if (value.axis === "space")
        throw badQuery(
          `${name} needs one number for each ${axis.name}.`,
          `Reduce space first, as in .mean(space).${name}(time).`,
        );
      return findExtreme(axis.name === "zone" ? requireZones(value) : value, axis.name, sign, call.host);
    },
  };
}

async function correlate(value: Value, call: Call): Promise<Value> {
  const [other, axis] = [await call.value(0), await call.axis(1)];
  if (axis.name === "zone") return correlateOverZones(requireZones(value), requireZones(other), call.host);
  if (axis.name === "space")
    return correlateOverSpace(
      requireSpace(value, "corr"),
      requireSpace(other, "corr"),
      { ...axis, description: call.spelled },
      call.host,
    );
  if (axis.period)
    throw badQuery(
      "corr goes along space, time or zone.",
      `Take each one's .mean(${axis.period}) first, then .corr(other, time).`,
    );
  return correlateOverTime(value, other, call.host);
}

export const REDUCTIONS: Readonly<Record<string, Method>> = {
  ...Object.fromEntries(STATISTIC_NAMES.map((statistic) => [statistic, statisticMethod(statistic)])),
  share: {
    usage: "(ndvi > 0.5).share(space)",
    least: 1,
    say: (subject, [axis]) => `the share, of what is valid ${overWords(axis, true)} in which ${subject}`,
    apply(value, call) {
      requireCondition(value, "share");
      // A stored mask may mark with any number.
      return reduce(apply("!=", [value, constant(0)], call.host), { statistic: "mean" }, { unit: "1" }, call);
    },
  },
  area: {
    usage: "(ndvi > 0.5).area(space)",
    least: 1,
    say: (subject, [axis]) => `the ground area${axis === "space" ? "" : ` ${overWords(axis)}`} on which ${subject}`,
    async apply(value, call) {
      requireCondition(value, "area");
      const axis = await call.axis(0);
      if (axis.name !== "space") throw badQuery("An area is of space.", "Write .area(space), or .area(zones(…)).");
      return areaOfCondition(requireSpace(value, "area"), { ...axis, description: call.spelled }, call.host);
    },
  },
  argmax: extremeMethod("argmax", "highest", 1),
  argmin: extremeMethod("argmin", "lowest", -1),
  trend: {
    usage: '.trend() or .trend("sen")',
    least: 0,
    most: 1,
    say: (subject, [method]) =>
      `${/sen/i.test(method ?? "") ? "Sen's" : "the least-squares"} slope per year of ${subject}`,
    apply: (value, call) => trend(value, call.has(0) && call.choice(0, ["sen", "linear", "time"]) === "sen", call.host),
  },
  diff: {
    usage: ".diff()",
    least: 0,
    say: (subject) => `the change from each time to the next of ${subject}`,
    apply: (value, call) => changes(value, call.host),
  },
  anomaly: {
    usage: ".anomaly()",
    least: 0,
    say: (subject) => `the distance from the mean of that time of year of ${subject}`,
    apply: (value, call) => anomalies(value, call.host),
  },
  corr: {
    usage: ".corr(other, space) or .corr(other, time)",
    least: 2,
    say: (subject, [other, axis]) => `Pearson's r ${overWords(axis)} between ${subject} and ${other}`,
    apply: correlate,
  },
};
