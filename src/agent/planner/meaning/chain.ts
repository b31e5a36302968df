// A query under construction, and how statistics reduce its axes.

import { DAY_MS } from "../../../core/calendar.ts";
import { present } from "../../../core/errors.ts";
import type { Stamp } from "../../../sensors/stamps.ts";
import { symbolOf } from "../../../sensors/units.ts";
import { type Grain, is, Obstacle, type Phrase } from "../phrase.ts";
import { type Frame, misplaced } from "./frame.ts";
import { isExtreme } from "./order.ts";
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

type Statistic = Pick<Phrase, "key" | "number"> & { readonly text?: string };
const MEAN = { key: "mean" };
const SUM = { key: "sum" };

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

function reduced(chain: Chain, statistic: Statistic, axis: string, more: Partial<Chain>, adjective = ""): Chain {
  const { key, number } = statistic;
  const noun = adjective + (key === "percentile" ? `percentile ${number} of` : (NOUNS[key] ?? key));
  const words = chain.words.replace(/^single-pixel /, "").startsWith(noun) ? chain.words : `${noun} ${chain.words}`;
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

const groups = ({ times }: Chain, grain: Grain): boolean => grouped(times, grain).length < times.length;

/** Applies statistics in their order. It holds the conventions for those whose axis the question leaves open. */
class Reducer {
  private last: Phrase | undefined;
  private listed: boolean;

  constructor(
    private chain: Chain,
    private readonly kept: Kept,
    private readonly frame: Frame,
  ) {
    this.listed = Boolean(kept.listed);
  }

  private get hasSpace(): boolean {
    return this.chain.space && !this.kept.space;
  }

  private get hasTime(): boolean {
    return this.chain.times.length > 1;
  }

  private space(statistic: Statistic = MEAN): void {
    if (this.hasSpace) this.chain = overSpace(this.chain, statistic, this.kept);
  }

  private time(statistic: Statistic, grain?: Grain): void {
    if (grain ? groups(this.chain, grain) : this.hasTime) this.chain = overTime(this.chain, statistic, grain);
    else if (!/^(mean|median|sum|max|min)$/.test(statistic.key))
      throw new Obstacle(
        "data",
        `That takes several dated images${grain ? ` in each ${grain}` : ""}, and there is one.`,
      );
    this.listed = Boolean(grain);
  }

  private overZones(step: Phrase): void {
    this.space();
    if (!this.chain.zones || this.kept.ranked) throw misplaced(step);
    if (!this.kept.time && !this.listed) this.time(this.chain.accumulates ? SUM : MEAN);
    this.chain = reduced(this.chain, step, "zone", { zones: false });
  }

  /** One statistic for both space and time. */
  private both(step: Phrase, grain?: Grain): void {
    const isSettled = step.key === "mean" || (isExtreme(step) && !step.grain && step.axis !== "time");
    const ways =
      step.axis === "time" || step.grain
        ? ["of means", "by pixel", ...(isExtreme(step) ? ["alike"] : [])]
        : ["by date", "of means", "by pixel"];
    const way = isSettled ? "alike" : this.frame.choose(`axes ${step.at}`, ways);
    if (way !== "by pixel") this.space(way === "of means" ? MEAN : step);
    this.time(way === "by date" ? MEAN : step, grain);
    this.space();
  }

  private alongTime(step: Phrase, rest: readonly Phrase[], grain?: Grain): void {
    const isSpatial = ({ tag, axis, grain }: Phrase): boolean =>
      tag === "STATISTIC" && !grain && (!axis || axis === "space" || axis === "extreme");
    const next = rest.find(isSpatial);
    const isLinear = step.key === "mean" || step.key === "sum";
    // After a total or mean of all times, a further statistic can only be of space.
    const leavesTime = grain && grouped(this.chain.times, grain).length > 1;
    const spaceFollows = next && (next.axis || !leavesTime || (this.kept.time && !this.kept.grain));
    if (!this.hasSpace || step.axis === "pixel" || (spaceFollows && !(isLinear && next.key === "mean")))
      this.time(step, grain);
    else if (isLinear) {
      this.space();
      this.time(step, grain);
    } else this.both(step, grain);
  }

  private periodically(step: Phrase, grain: Grain, rest: readonly Phrase[]): void {
    const statistic = { ...step, key: step.tag === "GRAIN" ? (this.chain.accumulates ? "sum" : "mean") : step.key };
    if (groups(this.chain, grain)) {
      this.alongTime(statistic, rest, grain);
      return;
    }
    // With one image to a period, "the monthly maximum" is that of each image.
    const isOfImage = step.tag !== "GRAIN" && step.axis !== "pixel" && !(step.key === "sum" && this.chain.accumulates);
    if (isOfImage && !rest.some(({ axis }) => axis === "space")) this.space(step);
    else if (!rest.some(({ axis }) => axis === "space" || axis === "extreme") && this.hasTime && !this.kept.time)
      this.space();
    this.listed = true;
  }

  /** The first of two, as in "the highest mean" or "the mean maximum". */
  private isOfSpace(step: Phrase, next: Phrase): boolean {
    const isPlain = step.key === "mean" || next.key === step.key || next.axis === "time" || next.grain;
    return (
      Boolean(isPlain) || (isExtreme(next) && !isExtreme(step)) || this.frame.choose(`axes ${step.at}`, [true, false])
    );
  }

  private unplaced(step: Phrase, rest: readonly Phrase[]): void {
    const { chain, kept } = this;
    const [next] = rest;
    const ofSpace = rest.find(({ axis }) => axis === "space");
    if (this.hasSpace && step.key === "mean" && ofSpace?.key === "mean") return;
    if (this.hasSpace && !ofSpace) {
      if (!this.hasTime || kept.time || this.listed) this.space(step);
      else if (!next) this.both(step);
      else if (this.isOfSpace(step, next)) this.space(step);
      else this.time(step);
    } else if (this.hasTime && kept.grain && groups(chain, kept.grain)) this.time(step, kept.grain);
    else if (
      step.key !== "mean" &&
      chain.zones &&
      !kept.ranked &&
      (!this.hasTime || this.frame.choose(`axes ${step.at}`, [false, true]))
    )
      this.overZones(step);
    else if (this.hasTime && !kept.time) this.time(step);
    else if (step.key !== "mean" && !(isExtreme(step) && step.key === this.last?.key)) throw misplaced(step);
  }

  apply(step: Phrase, rest: readonly Phrase[]): void {
    const { chain, kept } = this;
    const isTotal = step.key === "sum" && chain.accumulates;
    if (step.grain) this.periodically(step, step.grain, rest);
    else if (step.axis === "zone") this.overZones(step);
    else if (step.axis === "extreme") {
      if (!this.hasSpace) throw misplaced(step);
      this.space(step);
      if (!kept.time && !this.listed && rest.length === 0) this.time(step);
    } else if (step.axis === "space" && !isTotal) {
      if (!this.hasSpace && step.key !== "mean") throw misplaced(step);
      this.space(step);
    } else if (step.axis || isTotal) {
      const isEach = kept.time || (this.listed && isTotal && !step.axis);
      if (isEach && !kept.grain && !isTotal) throw misplaced(step);
      if (!isEach || kept.grain) this.alongTime(step, rest, isEach ? kept.grain : undefined);
    } else this.unplaced(step, rest);
    this.last = step;
  }

  /** What the question leaves unsaid: the mean of space, and of time the mean, the total, or the extreme once more. */
  finish(): Chain {
    const { kept, last, frame } = this;
    if (this.hasSpace && last?.axis === "pixel" && frame.choose("map", [false, true])) return this.chain;
    this.space();
    const grain = kept.grain && groups(this.chain, kept.grain) ? kept.grain : undefined;
    if (grain || (this.hasTime && !kept.time && !this.listed)) {
      const ways = isExtreme(last) ? [present(last)] : this.chain.accumulates ? [SUM] : [MEAN];
      const isOpen = this.chain.accumulates
        ? is(last, "STATISTIC") && !last?.grain && !(grain && last?.axis)
        : last && !isExtreme(last) && last.key !== "mean";
      const way = frame.choose("over time", isOpen ? [...ways, this.chain.accumulates ? MEAN : present(last)] : ways);
      this.time(way, grain);
    } else if (kept.named && kept.grain && kept.grain !== "day" && this.chain.times[0]?.precision !== kept.grain)
      this.chain = { ...overTime(this.chain, MEAN, kept.grain), words: this.chain.words };
    return this.chain;
  }
}

export function reduce(chain: Chain, steps: readonly Phrase[], kept: Kept, frame: Frame): Chain {
  const reducer = new Reducer(chain, kept, frame);
  for (const [at, step] of steps.entries()) reducer.apply(step, steps.slice(at + 1));
  return reducer.finish();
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
