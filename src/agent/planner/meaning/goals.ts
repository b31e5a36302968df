// What a question asks of its measure: the number itself, a trend, a change, a date, a zone or a count.

import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { isTemperature } from "../../../sensors/units.ts";
import { namingSets, zonesCall } from "../folder.ts";
import { GRAINS, type Grain, is, Obstacle, type Phrase, quoted } from "../phrase.ts";
import { type Chain, inUnit, type Kept, reduce } from "./chain.ts";
import {
  type Comparison,
  compared,
  correlated,
  extentOfChange,
  reducedChange,
  statisticOfChange,
  testsChange,
} from "./comparison.ts";
import { tested } from "./conditions.ts";
import { type Frame, misplaced, several } from "./frame.ts";
import { extentOf, type Measure, measured, measureIn } from "./measure.ts";
import { isExtreme, stepsIn } from "./order.ts";
import { select } from "./selection.ts";
import { type Sides, sidesIn } from "./sides.ts";
import { grouped } from "./times.ts";

export type Goal =
  | { readonly kind: "value" | "trend" | "count"; readonly chain: Chain; readonly per?: string }
  | { readonly kind: "comparison"; readonly comparison: Comparison }
  | {
      readonly kind: "extreme";
      readonly chain: Chain;
      readonly along: "time" | "zone";
      readonly keys: readonly string[];
      readonly lists: boolean;
    };

/** With no statistic, a question is taken to ask for the mean, unless it has one of these. */
const ABOUT_THE_DATA =
  /^(units?|threshold|cutoff|measur|defin|mean|valid|available|files?|rasters?|layers?|products?|satellite|coordinates?|period|date range|time range|calculated|computed|derived|scaled|calibrated|stored|cover|look|about|significan|文件|单位|阈值|有效|卫星)/i;
const PER_YEAR: Readonly<Record<string, string>> = {
  decade: " * 10",
  month: " / 12",
  day: " / 365.25",
  season: " / 4",
};

/** "Which" or "how many", and of what. */
function finderIn(frame: Frame): Phrase | undefined {
  const opens = (word: Phrase): boolean =>
    !frame.has("TEST") || is(frame.beside(word, -1) ?? word, "STOP", "WORD:and") || word === frame.core[0];
  const [when] = frame.find("WORD:when").filter(opens);
  const all = [...frame.take("WHICH", "COUNT:time", "COUNT:zone")];
  if (when && !all.some((each) => is(each, "COUNT:time"))) all.push({ ...when, tag: "WHICH", key: "time" });
  if (when || is(all[0], "COUNT:time", "WHICH:time")) frame.take("WORD:when", "WORD:where");
  const grains = unique(all.flatMap(({ grain }) => grain ?? []));
  if (unique(all.map(({ tag, key }) => tag + key)).length > 1 || grains.length > 1) throw several(...all);
  return all[0] && { ...all[0], grain: grains[0] };
}

function zonesIn(frame: Frame, finder: Phrase | undefined): string | undefined {
  const across = frame.find("AXIS", "STATISTIC").filter(({ axis }) => axis === "zone");
  const askers = [...(finder?.key === "zone" ? [finder] : []), ...frame.take("EACH:zone"), ...across];
  const nouns = frame.find("ZONES");
  const isNamed = frame.has("PLACE:zone") && finder?.key !== "zone";
  if (isNamed) frame.use(...nouns);
  if (isNamed || askers.length + nouns.length === 0) return undefined;
  if (frame.has("PLACE:zone")) throw several(...askers, ...frame.find("PLACE:zone"));
  const all = [...askers, ...frame.use(...nouns)];
  const offers = all.map(({ sets = [] }) => sets).filter(({ length }) => length > 0);
  const sets = nouns.find(({ key }) => key === "field")?.sets ?? offers.toSorted((a, b) => a.length - b.length)[0];
  if (!sets) {
    const files = unique(namingSets(frame.folder.zones).map(({ file }) => file));
    throw new Obstacle(
      "data",
      `The data has no vector file for ${quoted(all)}.`,
      files.length > 0 ? `It has ${files.join(", ")}.` : "Put one in the data folder.",
    );
  }
  if (askers.length === 0)
    throw new Obstacle("wording", `It is not plain whether ${quoted(nouns)} means each zone, or which one.`);
  return zonesCall(frame.choose("zones", sets));
}

/** The superlatives that "which" goes by, and the steps that are left. */
function selectorsIn(steps: readonly Phrase[], finder: Phrase, frame: Frame): [selectors: Phrase[], rest: Phrase[]] {
  const extremes = steps.filter((step) => isExtreme(step) && !step.grain && step.axis !== "pixel");
  const last =
    extremes.find(({ form }) => form === "selector") ?? extremes.findLast(({ form }) => form) ?? extremes.at(-1);
  if (!last)
    throw new Obstacle("wording", `It asks ${quoted([finder])}, but not for the highest or the lowest of anything.`);
  const other = extremes.find(
    (step) =>
      step.key !== last.key &&
      [-2, 2].some((offset) => frame.beside(last, offset)?.at === step.at) &&
      frame.between(step, last, "WORD:and").length > 0,
  );
  const rest = steps.flatMap((step) =>
    step !== last && step !== other
      ? step
      : step === last && step.axis === "extreme"
        ? { ...step, form: undefined }
        : [],
  );
  // In "the maximum on the hottest day", the day goes by another statistic.
  const outer = rest.find(
    (step) =>
      step.at < Math.min(last.at, finder.at) &&
      last.form === "selector" &&
      step.key !== "mean" &&
      is(step, "STATISTIC") &&
      !/\p{sc=Han}/u.test(step.text) &&
      frame.between(step, last, "STOP", "COMMA", "WORD:and").length === 0,
  );
  if (outer) throw misplaced(outer);
  const owner = frame.beside(last, -2);
  if (owner && is(owner, "STATISTIC") && is(frame.beside(last, -1), "WORD:of") && last.form !== "selector")
    throw misplaced(owner);
  const asksAgain = frame
    .find("WORD:what")
    .some(
      (word) =>
        is(frame.beside(word, -1), "WORD:and") &&
        is(frame.beside(word, 1), "STATISTIC:mean") &&
        rest.length === 1 &&
        /^what$/i.test(word.text) &&
        !frame.beside(word, 2)?.senses &&
        frame.has("WORD:when"),
    );
  if (asksAgain) throw several(last, ...rest);
  return [other ? [last, other].sort((a, b) => a.at - b.at) : [last], rest];
}

class Composer {
  private readonly finder: Phrase | undefined;
  private readonly measure: Measure;
  private kept: Kept;

  constructor(private readonly frame: Frame) {
    this.finder = finderIn(frame);
    const { finder } = this;
    const zones = zonesIn(frame, finder);
    this.measure = measureIn(frame);
    const each = frame.find("EACH:time").filter(({ form }) => form !== "participle" || !frame.has("TREND", "CHANGE"));
    const isOverTime =
      frame.unexplained().some((phrase) => is(phrase, "AXIS") && phrase.form === "selector") &&
      frame.find("STATISTIC").every(({ key }) => key === "mean" || key === "median");
    const lists = frame.take("EACH:series", "EACH:list").length > 0 && (!zones || frame.has("EACH:series"));
    this.kept = {
      zones,
      time: finder?.key === "time",
      named: is(finder, "WHICH:time"),
      ranked: finder?.key === "zone",
      listed:
        each.length > 0 ||
        (frame.has("AXIS:all") && !frame.has("STATISTIC", "TEST", "WORD:much")) ||
        lists ||
        (isOverTime && frame.find("STATISTIC").length < 2),
      grain: finder?.grain ?? frame.use(...each).find(({ grain }) => grain)?.grain,
    };
  }

  private get hasSteps(): boolean {
    const { frame, finder } = this;
    const isOfTimes = finder?.key === "time" && frame.has("CHANGE") && !frame.has("WORD:than");
    return !frame.has("TREND") && (frame.has("STEP") || isOfTimes);
  }

  /** The unit that the answer is wanted in. */
  private converted(chain: Chain): Chain {
    const [unit, other] = unique(
      this.frame.unexplained().flatMap(({ tag, unit }) => (tag === "UNIT" && unit !== "degrees" && unit) || []),
    );
    if (other) throw several(...this.frame.find("UNIT"));
    const isConverted = this.frame.find("UNIT").some(({ unit }) => isTemperature(unit)) && isTemperature(chain.unit);
    const wanted =
      unit ?? (isConverted ? this.frame.find("UNIT").findLast(({ unit }) => isTemperature(unit))?.unit : undefined);
    this.frame.take("UNIT");
    return inUnit(chain, wanted, this.frame);
  }

  private one({ sides: [side] }: Sides, steps: readonly Phrase[], kept: Kept): Promise<Chain> {
    return measured(this.measure, side?.source, steps, present(side).setting, kept, this.frame);
  }

  private series(chain: Chain, least: number): Chain {
    const { length } = chain.times;
    if (length >= least) return chain;
    throw new Obstacle(
      "data",
      `That takes at least ${least} dated images, and there ${length === 1 ? "is 1" : `are ${length}`}.`,
    );
  }

  private async trend(sides: Sides, steps: readonly Phrase[]): Promise<{ chain: Chain; per: string }> {
    const { frame, measure } = this;
    const words = frame.take("TREND", "CHANGE", "YESNO", "WORD:or");
    const word = present(words.find((each) => is(each, "TREND")) ?? words.find((each) => is(each, "CHANGE")));
    const outer = steps.find(
      (step) =>
        step.key !== "mean" &&
        is(step, "STATISTIC") &&
        !step.grain &&
        step.at < word.at &&
        !/\p{sc=Han}/u.test(step.text) &&
        frame.between(step, word, "STOP", "COMMA", "WORD:next", "WORD:and", "YESNO").length === 0 &&
        frame.find("YESNO").length === 0,
    );
    if (outer && (frame.between(outer, word, "VARIABLE").length === 0 || /^(trend|slope)/i.test(word.text)))
      throw new Obstacle("wording", `"${outer.text}" could be of each pixel's trend, or the trend of that statistic.`);
    const units = frame.take("EACH:decade", "EACH:time").filter(({ form }) => form === "participle");
    const per = units.some(({ key }) => key === "decade") ? "decade" : (units[0]?.grain ?? "year");
    const step = `.trend(${frame.has("TREND:sen") ? '"sen"' : ""})`;
    const scaled = (chain: Chain): Chain => ({
      ...chain,
      text: PER_YEAR[per] ? `(${chain.text}${step}${PER_YEAR[per]})` : chain.text + step,
      times: [],
      peak: undefined,
    });
    if (testsChange(measure, frame)) {
      const { source, test } = present(measure.conditions[0]);
      frame.use(...frame.find("AXIS:pixel"));
      const pixels = reduce(
        await select(source, present(sides.sides[0]).setting, frame),
        steps,
        { space: true, time: true },
        frame,
      );
      const slope = { ...scaled(this.series(pixels, 3)), words: `the trend of ${pixels.words} per ${per}` };
      if (words.some(({ sign }) => sign === -1) && test.number) throw misplaced(test);
      return { chain: extentOf(tested(slope, test, frame), measure.extent ?? "share", this.kept), per: "" };
    }
    const chain = await this.one(sides, steps, { ...this.kept, time: true });
    return { chain: scaled(this.converted(this.series(chain, 3))), per };
  }

  /** The change from each time to the next. The steps outside the word for it apply to the changes. */
  private async changes(sides: Sides, all: readonly Phrase[]): Promise<Chain> {
    const { frame, finder } = this;
    const words = frame.take("CHANGE", "COMPARE:difference", "MORE");
    const [step] = frame.take("STEP");
    const [word] = words;
    if (!word || (frame.has("SHARE:percent") && !this.measure.extent)) throw misplaced(present(step ?? word));
    frame.take("WORD:than", "WORD:between");
    const isChinese = /\p{sc=Han}/u.test(word.text);
    const isOuter = (each: Phrase): boolean =>
      is(each, "STATISTIC") &&
      !each.grain &&
      each.axis !== "space" &&
      each.axis !== "pixel" &&
      (each.axis === "time" ||
        (each.form && each.key !== "mean"
          ? true
          : each.at < word.at
            ? frame.between(each, word, "VARIABLE", "AREA").length === 0
            : isChinese || frame.between(word, each, "STOP", "WORD:next").length > 0));
    const [inner, outer] = [all.filter((each) => !isOuter(each)), all.filter(isOuter)];
    const series = this.series(
      await this.one(sides, inner, { ...this.kept, time: true, grain: this.kept.grain ?? step?.grain }),
      2,
    );
    const [sign, rival] = unique(words.flatMap((each) => each.sign ?? []));
    const [first] = outer;
    const isSize =
      frame.take("ABSOLUTE").length > 0 ||
      (rival !== undefined && frame.take("WORD:or").length > 0) ||
      (!sign &&
        !frame.find("STATISTIC").some(({ text }) => /^(high|low)est$/i.test(text)) &&
        Boolean(first?.form === "superlative" || this.measure.threshold || is(finder, "WHICH")));
    if (unique(outer.map(({ key }) => key)).length > 1) throw several(...outer);
    if (sign && !isSize && outer.some(({ key }) => key !== "max")) throw misplaced(word);
    const text = isSize ? `abs(${series.text}.diff())` : `${series.text}.diff()`;
    const chain = {
      ...series,
      text,
      words: `${isSize ? "absolute " : ""}change, from the time before, in ${series.words}`,
      times: series.times.slice(1),
      accumulates: false,
    };
    this.sign = isSize ? undefined : sign;
    const directed = outer.map((each) => ({
      ...each,
      key: this.sign === -1 ? "min" : each.key,
      axis: "time" as const,
    }));
    return finder?.key === "time" || outer.length === 0 ? chain : reduce(chain, directed, {}, frame);
  }

  /** The direction that the question looks in: the largest drop is the lowest change. */
  private sign: number | undefined;

  private async quantity(steps: readonly Phrase[]): Promise<Goal> {
    const { frame, measure, kept } = this;
    const isTrend =
      frame.has("TREND") ||
      (frame.has("CHANGE") && frame.find("EACH").some(({ form }) => form === "participle") && !this.hasSteps);
    const compares =
      !isTrend &&
      !this.hasSteps &&
      frame.has("COMPARE", "CHANGE", "MORE", "WORD:than", "SIGN:above", "SIGN:below", "WORD:slash");
    const correlates = frame.has("CORRELATION");
    if (correlates && (isTrend || frame.has("CHANGE", "COMPARE", "STEP")))
      throw several(...frame.find("CORRELATION", "TREND", "CHANGE", "COMPARE", "STEP"));
    const sides = await sidesIn(frame, measure, compares || correlates, correlates);
    if (correlates) return { kind: "value", chain: await correlated(measure, sides, steps, kept, frame) };
    if (this.hasSteps) return { kind: "value", chain: this.converted(await this.changes(sides, steps)) };
    // "Did it rise?" of a whole series.
    const isDrift =
      compares &&
      sides.sides.length === 1 &&
      frame.has("CHANGE") &&
      !frame.has("WORD:much", "COMPARE", "MORE", "SHARE", "WORD:than");
    if (isTrend || isDrift) {
      this.sign = frame.find("TREND", "CHANGE").find(({ sign }) => sign)?.sign ?? 0;
      const { chain, per } = await this.trend(sides, steps);
      return per ? { kind: "trend", chain, per } : { kind: "value", chain: this.converted(chain) };
    }
    if (compares && sides.sides.length === 1)
      throw new Obstacle("wording", "It compares, but does not name two dates, places or variables.");
    if (compares && testsChange(measure, frame))
      return { kind: "value", chain: this.converted(await extentOfChange(measure, sides, steps, kept, frame)) };
    const outer = compares && measure.subjects.length > 0 ? statisticOfChange(sides, steps, frame) : undefined;
    if (outer)
      return { kind: "value", chain: this.converted(await reducedChange(measure, sides, outer, steps, kept, frame)) };
    if (compares) {
      const { a, b, ...rest } = await compared(measure, sides, steps, kept, frame);
      const first = this.converted(a);
      return {
        kind: "comparison",
        comparison: { ...rest, a: first, b: first.unit === a.unit ? b : inUnit(b, first.unit, frame) },
      };
    }
    if (frame.has("ANOMALY")) return { kind: "value", chain: this.converted(await this.anomaly(sides, steps)) };
    const isMap = frame.take("MAP").length > 0;
    if (steps.length === 0 && !measure.extent && !this.finder && !isMap && !kept.listed && frame.says(ABOUT_THE_DATA))
      throw new Obstacle(
        "wording",
        "It asks about the variable or its files, not for a statistic of it.",
        'Ask "What is in this folder?", or for the mean.',
      );
    const chain = await this.one(sides, steps, { ...kept, space: isMap });
    const isRelative = steps.some(({ key }) => key === "cv") && frame.take("SHARE:percent").length > 0;
    if (chain.unit === "%") frame.take("SHARE:percent");
    return {
      kind: "value",
      chain: isRelative ? { ...chain, text: `(100 * ${chain.text}).as("%")` } : this.converted(chain),
    };
  }

  /** What is usual is taken from all years, so the period is selected last. */
  private async anomaly({ sides: [side] }: Sides, steps: readonly Phrase[]): Promise<Chain> {
    const { frame, measure, kept } = this;
    const { source, setting } = present(side);
    const [word] = frame.take("ANOMALY");
    if (!source || measure.conditions.length > 0 || steps.some(({ key }) => key !== "mean" && key !== "month"))
      throw misplaced(present(word));
    const whole = reduce(
      await select(source, { ...setting, periods: [] }, frame),
      [],
      { zones: kept.zones, time: true },
      frame,
    );
    const part = await select(source, setting, frame);
    const during = part.text.match(/\.during\([^)]*\)/g)?.join("") ?? "";
    const chain = {
      ...whole,
      text: `${whole.text}.anomaly()${during}`,
      words: `anomaly of ${whole.words}`,
      scope: part.scope,
      times: part.times,
      accumulates: false,
    };
    return reduce(chain, [], kept, frame);
  }

  /** A comparison that a zone or a date is picked or counted by. */
  private flattened(goal: Goal): Chain {
    if (goal.kind !== "comparison")
      return goal.kind === "trend"
        ? { ...goal.chain, words: `trend per ${goal.per} of ${goal.chain.words}` }
        : goal.chain;
    const { a, b, how, isReversed } = goal.comparison;
    if (how !== "difference")
      throw new Obstacle("wording", "Zones and dates are ranked by a difference, not by a ratio.");
    this.sign = this.frame.has("CHANGE", "MORE")
      ? isReversed
        ? -1
        : Number(this.frame.find("CHANGE", "MORE").some(({ sign }) => sign))
      : 0;
    return {
      ...a,
      text: `(${a.text} - ${b.text})`,
      words: `difference of ${a.words}${a.scope} from ${b.words}${b.scope}`,
      scope: "",
      peak: undefined,
    };
  }

  private async extreme(finder: Phrase, all: readonly Phrase[]): Promise<Goal> {
    const { frame } = this;
    const [selectors, steps] = selectorsIn(all, finder, frame);
    const along = finder.key === "zone" ? "zone" : "time";
    if (along === "time" && frame.has("TREND")) throw several(finder, ...frame.find("TREND"));
    let chain = this.flattened(await this.quantity(steps));
    const isOfCalendar =
      /^(month|season)$/.test(finder.grain ?? "") &&
      grouped(chain.times, "year").length > 1 &&
      steps.some(({ form, axis, text }) => form === "participle" || axis === "time" || /typical/i.test(text));
    if (isOfCalendar)
      throw new Obstacle(
        "meaning",
        `It could mean one ${finder.grain} of one year, or that ${finder.grain} of all years.`,
        "Name the year.",
      );
    if (along === "time") this.series(chain, 2);
    else if (chain.times.length > 1) throw misplaced(finder);
    if (this.sign === 0 && !/^(high|low)est/i.test(present(selectors[0]).text) && frame.choose("size", [true, false]))
      chain = { ...chain, text: `abs(${chain.text})`, words: `size of the ${chain.words}` };
    const isFlipped = this.sign === -1 || frame.has("COVER:clearest");
    const keys = selectors.map(({ key }) => (isFlipped === (key === "max") ? "min" : "max"));
    return { kind: "extreme", chain, along, keys, lists: frame.has("EACH:time", "EACH:list") && along === "time" };
  }

  private async count(finder: Phrase, steps: readonly Phrase[]): Promise<Goal> {
    const { frame, measure } = this;
    const [anyPixel] = frame.take("AXIS:any");
    const given = measure.threshold;
    const reach: Phrase[] =
      anyPixel && given && !steps.some(({ axis }) => axis === "extreme")
        ? [{ ...anyPixel, tag: "STATISTIC", key: /above|atleast/.test(given.key) ? "max" : "min", axis: "space" }]
        : [];
    const chain = this.flattened(await this.quantity([...steps, ...reach]));
    const change = frame.find("CHANGE", "MORE", "TREND").find(({ sign }) => sign);
    const test = given ?? (change && this.sign ? { ...change, key: "above", number: 0 } : undefined);
    if (!test) throw new Obstacle("wording", `It asks ${quoted([finder])}, but gives no threshold to count by.`);
    const directed = this.sign === -1 ? { ...chain, text: `-${chain.text}`, words: `fall in ${chain.words}` } : chain;
    if (this.sign && !/above|atleast/.test(test.key)) throw misplaced(test);
    if (finder.key === "zone" && chain.times.length > 1) throw misplaced(finder);
    if (finder.key === "time") this.series(chain, 2);
    const passed = tested(directed, test, frame);
    const noun = finder.key === "zone" ? "zones" : `${finder.grain ?? "time"}s`;
    const isShare = finder.form === "selector";
    const text = `(${passed.text}).${isShare ? "share" : "sum"}(${finder.key})`;
    const words = `${isShare ? "share" : "number"} of ${noun} in which the ${passed.words}`;
    return {
      kind: isShare ? "value" : "count",
      chain: {
        ...passed,
        text,
        words,
        times: [],
        zones: finder.key !== "zone" && chain.zones,
        isShare,
      },
    };
  }

  /** "The year" and "that month" need a period, or data that has only one. */
  private async requireNamedTimes(): Promise<void> {
    const { frame } = this;
    const nouns = frame.unexplained().filter((phrase) => is(phrase, "TIME"));
    const dates = unique(frame.folder.collection.scenes.flatMap(({ date }) => date?.slice(0, 4) ?? []));
    for (const noun of nouns) {
      const grain: Grain | undefined = noun.key === "theyear" ? "year" : noun.grain;
      const isKept =
        grain === this.kept.grain || frame.find("GRAIN", "STATISTIC", "STEP").some((each) => each.grain === grain);
      const isSettled = frame.has("PERIOD", "SPAN") || (grain === "year" && dates.length === 1);
      if (
        isKept ||
        (noun.form === "plural"
          ? grain === "day" || !frame.has("COMPARE", "TEST")
          : isSettled || (grain === "day" && Boolean(this.finder)))
      )
        frame.use(noun);
      else if (noun.key === "theyear")
        throw new Obstacle("meaning", "The question is about one year, and does not name it.", "Name the year.");
    }
  }

  async goal(): Promise<Goal> {
    const { frame, finder } = this;
    const steps = stepsIn(frame);
    if (steps.some(({ key }) => /^(std|variance|cv|range|iqr)$/.test(key))) frame.take("SPREAD");
    // A step that has the goal's period has grouped by it already.
    const finest = GRAINS.indexOf(this.kept.grain ?? "year");
    if (finder && steps.some(({ grain }) => grain && GRAINS.indexOf(grain) > finest)) throw misplaced(finder);
    const goal = !finder
      ? await this.quantity(steps)
      : finder.tag === "WHICH"
        ? await this.extreme(finder, steps)
        : await this.count(finder, steps);
    if (this.kept.listed) frame.use(...frame.find("AXIS").filter(({ axis }) => axis === "time"));
    await this.requireNamedTimes();
    frame.take("MASK:on");
    return goal;
  }
}

export const goalOf = (frame: Frame): Promise<Goal> => new Composer(frame).goal();
