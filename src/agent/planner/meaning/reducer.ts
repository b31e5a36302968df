import { present } from "../../../core/errors.ts";
import { type Grain, is, Obstacle, type Phrase } from "../phrase.ts";
import { type Chain, type Kept, overSpace, overTime, reduced, type Statistic } from "./chain.ts";
import { type Frame, misplaced } from "./frame.ts";
import { isExtreme } from "./order.ts";
import { grouped } from "./times.ts";

const MEAN = { key: "mean" };
const SUM = { key: "sum" };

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

  /** With no axis left for it, a statistic must repeat one that has been applied, or be a mere "on average". */
  private isEcho(step: Phrase): boolean {
    const { last } = this;
    if (step.key !== "mean") return isExtreme(step) && step.key === last?.key;
    return !is(last, "STATISTIC") || /^(mean|sum)$/.test(last?.key ?? "") || Boolean(step.form);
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
      (step.key !== "mean" ||
        (is(this.frame.beside(step, 2), "EACH:zone") &&
          is(this.frame.beside(step, 1), "WORD:of") &&
          Boolean(this.last))) &&
      chain.zones &&
      !kept.ranked &&
      (!this.hasTime || this.frame.choose(`axes ${step.at}`, [false, true]))
    )
      this.overZones(step);
    else if (this.hasTime && !kept.time) this.time(step);
    else if (!this.isEcho(step)) throw misplaced(step);
  }

  apply(step: Phrase, rest: readonly Phrase[]): void {
    const { chain, kept } = this;
    const isTotal = step.key === "sum" && chain.accumulates;
    // "How many in total" adds nothing up.
    if (step.key === "sum" && step.form && !isTotal) return;
    const picksPixel = isExtreme(step) && !step.grain && (step.axis ?? "extreme") === "extreme" && rest.length === 0;
    const mayBeOfTotal = picksPixel && chain.accumulates && this.hasSpace && this.hasTime && !kept.time && !this.listed;
    if (mayBeOfTotal && (step.topic || this.frame.choose("total", [false, true]))) this.time(SUM);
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
