// A query under construction, and the steps that add to it.

import { DAY_MS } from "../../../core/calendar.ts";
import { present } from "../../../core/errors.ts";
import type { Stamp } from "../../../sensors/stamps.ts";
import { symbolOf } from "../../../sensors/units.ts";
import { type Grain, Obstacle, type Phrase } from "../phrase.ts";
import type { Frame } from "./frame.ts";
import { grouped } from "./times.ts";

export interface Chain {
  readonly text: string;
  /** What it is, as a noun: "mean NDVI". */
  readonly words: string;
  /** Where and when: " in Aldmere in July 2021". */
  readonly scope: string;
  readonly space: boolean;
  readonly zones?: boolean;
  readonly times: readonly Stamp[];
  readonly unit?: string;
  /** What such a variable is commonly in. */
  readonly usualUnit?: string;
  readonly accumulates?: boolean;
  readonly isShare?: boolean;
  /** Its last step picked the highest or lowest of its times, which can be named. */
  readonly peak?: string;
}

/** The axes that the goal needs, and that statistics must leave. */
export interface Kept {
  readonly space?: boolean;
  readonly time?: boolean;
  /** Time is left unless a further statistic reduces it. */
  readonly listed?: boolean;
  readonly grain?: Grain;
  /** Its times will be named, so they are grouped even where each period has only one. */
  readonly named?: boolean;
  /** Space is reduced by this `zones(…)`. */
  readonly zones?: string;
  /** The zones are left. Otherwise a further statistic may reduce them. */
  readonly ranked?: boolean;
}

export type Statistic = Pick<Phrase, "key" | "number"> & { readonly text?: string };

const NOUNS: Readonly<Record<string, string>> = {
  max: "maximum",
  min: "minimum",
  sum: "total",
  std: "standard deviation of",
  variance: "variance of",
  cv: "coefficient of variation of",
  range: "range of",
  iqr: "interquartile range of",
  skewness: "skewness of",
  kurtosis: "kurtosis of",
};

function statisticOf(x: string, { key, number }: Statistic, axis: string): string {
  if (key === "cv") return `(${x}.std(${axis}) / ${x}.mean(${axis}))`;
  if (key === "range") return `(${x}.max(${axis}) - ${x}.min(${axis}))`;
  if (key === "iqr") return `(${x}.percentile(${axis}, 75) - ${x}.percentile(${axis}, 25))`;
  if (key === "variance") return `(${x}.std(${axis}) ^ 2)`;
  return `${x}.${key}(${axis}${key === "percentile" ? `, ${number}` : ""})`;
}

export function reduced(chain: Chain, statistic: Statistic, axis: string, more: Partial<Chain>, adjective = ""): Chain {
  const { key, number } = statistic;
  const noun = key === "percentile" ? `percentile ${number} of` : (NOUNS[key] ?? key);
  const isRepeated = chain.words.replace(/^single-pixel /, "").startsWith(noun);
  const inner = key === "sum" ? chain.words.replace(/^mean /, "area-mean ") : chain.words;
  const words = adjective + (isRepeated ? inner : `${noun} ${inner}`);
  const isPlain = /^(cv|skewness|kurtosis|variance)$/.test(key);
  return {
    ...chain,
    text: statisticOf(chain.text, statistic, axis),
    words,
    peak: undefined,
    ...(isPlain && { unit: undefined, isShare: false }),
    ...more,
  };
}

export function overSpace(chain: Chain, statistic: Statistic, { zones }: Kept): Chain {
  const adjective = /^(max|min)$/.test(statistic.key) ? "single-pixel " : "";
  return chain.space
    ? reduced(chain, statistic, zones ?? "space", { space: false, zones: Boolean(zones) }, adjective)
    : chain;
}

/** The days that a rate's denominator may span. "m" is how some files shorten "month". */
const RATES: Readonly<Record<string, readonly [number, number]>> = { d: [1, 1], m: [28, 31], y: [365, 366] };

/** Rates add up to an amount only where each is the total of its own step. */
function asAmounts(chain: Chain): Chain {
  const [, amount, per] = /^(.+?)(?:\/| per | (?=\w+\^?-1$))(\w+)\S*$/.exec(chain.unit ?? "") ?? [];
  if (!amount || !chain.accumulates) return chain;
  const [least, most] = (/^(d|day|m|mo|mon|month|y|yr|year)$/.test(per ?? "") && RATES[per?.[0] ?? ""]) || [0, 0];
  const days = Math.min(
    ...chain.times.slice(1).map(({ start }, at) => (start - present(chain.times[at]).start) / DAY_MS),
  );
  if (chain.times.length > 1 && (days < least || days > most))
    throw new Obstacle(
      "data",
      `The values are rates in ${chain.unit}, so their sum is not a total.`,
      "Ask for the mean.",
    );
  return chain.times.length > 1 || least > 0
    ? { ...chain, text: `${chain.text}.as("${symbolOf(amount)}")`, unit: symbolOf(amount) }
    : chain;
}

const ADJECTIVES = { day: "daily ", month: "monthly ", season: "seasonal ", year: "yearly " };

export function overTime(given: Chain, statistic: Statistic, grain?: Grain): Chain {
  const chain = statistic.key === "sum" ? asAmounts(given) : given;
  if (grain) return reduced(chain, statistic, grain, { times: grouped(chain.times, grain) }, ADJECTIVES[grain]);
  const peak =
    /^(max|min)$/.test(statistic.key) && !statistic.text?.endsWith("over time") && !chain.space && !chain.zones
      ? `${chain.text}.arg${statistic.key}(time)`
      : undefined;
  return reduced(chain, statistic, "time", { times: [], peak });
}

/** A unit that the files do not state is taken on trust only where it is the usual one for the variable. */
export function inUnit(chain: Chain, unit: string | undefined, frame: Frame): Chain {
  if (!unit || unit === "degrees" || chain.unit?.split(/\/| per /)[0] === unit) return chain;
  const isAssumed = !chain.unit && chain.usualUnit;
  if (isAssumed) frame.remarks.add(`The files state no unit, and were taken to be in ${chain.usualUnit}.`);
  const steps = (isAssumed ? `.as("${chain.usualUnit}")` : "") + (isAssumed === unit ? "" : `.to("${unit}")`);
  return {
    ...chain,
    text: chain.text + steps,
    peak: chain.peak?.replace(/\.arg\w+\(time\)$/, (find) => steps + find),
    unit,
  };
}
