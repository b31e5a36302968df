// Trends, changes from one time to the next, and anomalies.

import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { is, isChinese, Obstacle, type Phrase } from "../phrase.ts";
import type { Chain } from "./chain.ts";
import { tested } from "./conditions.ts";
import { misplaced, several } from "./frame.ts";
import { extentOf } from "./measure.ts";
import { testsChange } from "./pixel-changes.ts";
import { reduce } from "./reducer.ts";
import { converted, one, type Request, requireTimes } from "./request.ts";
import { select } from "./selection.ts";
import type { Sides } from "./sides.ts";

const PER_YEAR: Readonly<Record<string, string>> = {
  decade: " * 10",
  month: " / 12",
  day: " / 365.25",
  season: " / 4",
};

export function hasSteps(request: Request): boolean {
  const { frame, finder } = request;
  const isOfTimes = finder?.key === "time" && frame.has("CHANGE") && !frame.has("WORD:than");
  return !frame.has("TREND") && (frame.has("STEP") || isOfTimes);
}

export async function trend(
  request: Request,
  sides: Sides,
  steps: readonly Phrase[],
): Promise<{ chain: Chain; per: string }> {
  const { frame, measure } = request;
  const words = frame.take("TREND", "CHANGE", "YESNO", "WORD:or");
  const word = present(words.find((each) => is(each, "TREND")) ?? words.find((each) => is(each, "CHANGE")));
  const outer = steps.find(
    (step) =>
      step.key !== "mean" &&
      is(step, "STATISTIC") &&
      !step.grain &&
      step.at < word.at &&
      !isChinese(step) &&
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
    const slope = { ...scaled(requireTimes(pixels, 3)), words: `the trend of ${pixels.words} per ${per}` };
    if (words.some(({ sign }) => sign === -1) && test.number) throw misplaced(test);
    return { chain: extentOf(tested(slope, test, frame), measure.extent ?? "share", request.kept), per: "" };
  }
  const chain = await one(request, sides, steps, { ...request.kept, time: true });
  return { chain: scaled(converted(request, requireTimes(chain, 3))), per };
}

/** The change from each time to the next. The steps outside the word for it apply to the changes. */
export async function changes(request: Request, sides: Sides, all: readonly Phrase[]): Promise<Chain> {
  const { frame, finder } = request;
  const words = frame.take("CHANGE", "COMPARE:difference", "MORE");
  const [step] = frame.take("STEP");
  const [word] = words;
  if (!word || (frame.has("SHARE:percent") && !request.measure.extent)) throw misplaced(present(step ?? word));
  frame.take("WORD:than", "WORD:between");
  const isOuter = (each: Phrase): boolean =>
    is(each, "STATISTIC") &&
    !each.grain &&
    each.axis !== "space" &&
    each.axis !== "pixel" &&
    (each.axis === "time" ||
      (each.form && each.key !== "mean"
        ? true
        : each.at < word.at
          ? frame.between(each, word, "VARIABLE", "AREA").length === 0 && !is(frame.beside(each, -1), "VARIABLE")
          : isChinese(word) || frame.between(word, each, "STOP", "WORD:next").length > 0));
  const [inner, outer] = [all.filter((each) => !isOuter(each)), all.filter(isOuter)];
  const series = requireTimes(
    await one(request, sides, inner, { ...request.kept, time: true, grain: request.kept.grain ?? step?.grain }),
    2,
  );
  const [sign, rival] = unique(words.flatMap((each) => each.sign ?? []));
  const [first] = outer;
  const isSize =
    frame.take("ABSOLUTE").length > 0 ||
    (rival !== undefined && frame.take("WORD:or").length > 0) ||
    (!sign &&
      !frame.find("STATISTIC").some(({ text }) => /^(high|low)est$/i.test(text)) &&
      Boolean(first?.form === "superlative" || request.measure.threshold || is(finder, "WHICH")));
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
  request.sign = isSize ? undefined : sign;
  const directed = outer.map((each) => ({
    ...each,
    key: request.sign === -1 ? "min" : each.key,
    axis: "time" as const,
  }));
  return finder?.key === "time" || outer.length === 0 ? chain : reduce(chain, directed, {}, frame);
}

/** What is usual is taken from all years, so the period is selected last. */
export async function anomaly(request: Request, { sides: [side] }: Sides, steps: readonly Phrase[]): Promise<Chain> {
  const { frame, measure, kept } = request;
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
