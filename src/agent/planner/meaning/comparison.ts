// Two sides joined by a difference, a ratio or a correlation.

import { mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { isTemperature } from "../../../sensors/units.ts";
import type { Source } from "../folder.ts";
import { is, Obstacle, type Phrase } from "../phrase.ts";
import { type Chain, type Kept, reduce } from "./chain.ts";
import { tested } from "./conditions.ts";
import { type Frame, misplaced, several } from "./frame.ts";
import { extentOf, type Measure, measured } from "./measure.ts";
import { select } from "./selection.ts";
import type { Side, Sides } from "./sides.ts";

export interface Comparison {
  /** The result is of `a` against `b`. */
  readonly a: Chain;
  readonly b: Chain;
  readonly how: "difference" | "ratio" | "percent";
  /** It asks how much less, so a fall is positive. */
  readonly isReversed: boolean;
}

/** Which side is held against the other: the one before "minus" or "than", or in a change the later. */
async function leadingSide({ sides, by }: Sides, frame: Frame): Promise<number> {
  const following = (word: Phrase): number => {
    const gaps = sides.map(({ at }) => Math.min(...at.filter((each) => each > word.at)));
    return gaps.every((gap) => gap === Infinity) ? -1 : gaps.indexOf(Math.min(...gaps));
  };
  const [link] = [...frame.take("COMPARE:minus"), ...frame.take("WORD:than", "SIGN:above", "SIGN:below", "WORD:slash")];
  const [subtract] = frame.take("COMPARE:subtract");
  const [ordinal, ...others] = frame.take("ORDINAL");
  if (subtract) return following(subtract) < 0 ? Number.NaN : 1 - following(subtract);
  if (link && !ordinal)
    return following(link) < 0 || (link.text === "/" && by === "time") ? Number.NaN : 1 - following(link);
  if (!ordinal && !frame.has("CHANGE") && !link)
    return frame.has("MORE") && !frame.has("WORD:or", "WORD:which") ? Number.NaN : 0;
  const starts = await mapInOrder(sides, 1, async ({ setting, source }) => {
    const any = source ?? frame.folder.sources.find(({ isCodes }) => !isCodes);
    return by === "time" && any ? (await select(any, setting, frame)).times[0]?.start : undefined;
  });
  const isFromTo = Math.abs(present(sides[0]?.at[0]) - present(sides[1]?.at[0])) === 1;
  const later = by !== "time" ? Number.NaN : isFromTo ? 1 : Number((starts[1] ?? 0) > (starts[0] ?? 0));
  if (!ordinal || (frame.has("CHANGE") && !link)) return later;
  const index = ({ key }: Phrase): number => ({ first: 0, second: 1, later, earlier: 1 - later })[key] ?? Number.NaN;
  const named = [ordinal, ...others].findLast(({ at }) => !link || at < link.at);
  return named ? index(named) : 1 - index(ordinal);
}

async function ordered(sides: Sides, frame: Frame): Promise<{ pair: [Side, Side]; isReversed: boolean }> {
  const signs = [
    ...frame.take("CHANGE", "MORE").flatMap(({ sign }) => sign ?? []),
    ...frame.find("SIGN:below").map(() => -1),
  ];
  const lead = await leadingSide(sides, frame);
  if (Number.isNaN(lead))
    throw new Obstacle(
      "wording",
      "It does not say which of the two is held against the other.",
      'Ask for "A minus B".',
    );
  const isAsked = !frame.has("COMPARE:minus", "COMPARE:subtract", "YESNO", "WORD:which", "WORD:or");
  const [start = 0, end = 0] = sides.sides.map(({ at }) => at[0]);
  frame.use(
    ...frame
      .find("WORD:or")
      .filter(
        (word) =>
          (word.at > start && word.at < end && !frame.has("WORD:and") && frame.after(word)?.at === end) ||
          is(frame.beside(word, 1), "MORE", "CHANGE"),
      ),
  );
  frame.take("YESNO", "WORD:which");
  return {
    pair: [present(sides.sides[lead]), present(sides.sides[1 - lead])],
    isReversed: isAsked && signs.length > 0 && signs.every((sign) => sign < 0),
  };
}

/** The statistic of each pixel's change, as in "the median difference". "The mean change" is the change of the mean. */
export function statisticOfChange({ by }: Sides, steps: readonly Phrase[], frame: Frame): Phrase | undefined {
  const [word] = frame.find("CHANGE", "COMPARE:difference", "COMPARE:ratio");
  const statistics = steps.filter(
    (step) => step.tag === "STATISTIC" && (step.key !== "mean" || frame.has("AXIS:pixel", "ABSOLUTE", "COMPARE:ratio")),
  );
  const leads = (step: Phrase): boolean =>
    word !== undefined &&
    step.at < word.at &&
    frame.between(step, word, "AREA", "SHARE", "STOP", "COMMA", "WORD:and", "PLACE", "PERIOD").length === 0;
  const isOfWord = (step: Phrase): boolean =>
    leads(step) &&
    (frame.between(step, present(word), "VARIABLE").length === 0 ||
      (frame.beside(present(word), -1)?.tag === "VARIABLE" &&
        /^(change|difference|ratio|increase|decrease|drop|loss|gain)$/i.test(word?.text ?? "") &&
        !frame.has("WORD:much") &&
        !frame.says(/^(did|does|has|have)$/i)));
  const [only, other] = statistics;
  const isOfFormula =
    by === "variable" &&
    only &&
    !other &&
    frame.has("COMPARE:minus", "WORD:slash") &&
    frame.find("STATISTIC").length === 1;
  return isOfFormula ? only : statistics.findLast(isOfWord);
}

/** The change of each pixel, in the direction that the question looks. */
async function changeMap(
  source: Source | undefined,
  sides: Sides,
  steps: readonly Phrase[],
  frame: Frame,
): Promise<Chain> {
  const { pair, isReversed } = await ordered(sides, frame);
  const [a, b] = await mapInOrder(pair, 1, async (side) =>
    reduce(
      await select(present(side.source ?? source), side.setting, frame),
      steps,
      { space: true, listed: sides.by === "variable" },
      frame,
    ),
  );
  const [first, second] = (isReversed ? [b, a] : [a, b]) as [Chain, Chain];
  const isRatio = frame.has("COMPARE:ratio", "WORD:slash");
  frame.take("COMPARE", "AXIS:pixel");
  const words = `${first.words}${first.scope} ${isRatio ? "divided by" : "minus"} ${second.words}${second.scope}`;
  return {
    ...first,
    text: `(${first.text} ${isRatio ? "/" : "-"} ${second.text})`,
    words,
    scope: "",
    accumulates: false,
  };
}

const sizeOf = (change: Chain): Chain => ({ ...change, text: `abs${change.text}`, words: `size of ${change.words}` });

export async function reducedChange(
  measure: Measure,
  sides: Sides,
  outer: Phrase,
  steps: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  if (sides.by === "place" || measure.conditions.length > 0) throw misplaced(outer);
  const change = await changeMap(
    undefined,
    sides,
    steps.filter((step) => step !== outer),
    frame,
  );
  const isUnsigned = outer.form === "superlative" && !frame.find("CHANGE", "MORE").some(({ sign }) => sign);
  const isSize = frame.take("ABSOLUTE").length > 0 || (isUnsigned && frame.choose("size", [true, false]));
  return reduce(isSize ? sizeOf(change) : change, [{ ...outer, axis: undefined }], kept, frame);
}

export async function compared(
  measure: Measure,
  sides: Sides,
  steps: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Comparison> {
  const { pair, isReversed } = await ordered(sides, frame);
  const half = Math.ceil(steps.length / 2);
  const isTwice =
    steps.length % 2 === 0 &&
    frame.has("COMPARE:minus", "WORD:than", "WORD:slash", "WORD:and") &&
    steps
      .slice(half)
      .every(
        ({ key, axis, grain }, at) => key === steps[at]?.key && axis === steps[at]?.axis && grain === steps[at]?.grain,
      );
  const [link] = frame.find("COMPARE:minus", "WORD:than");
  const [before, after] = [true, false].map((leads) =>
    steps.filter(({ at, key }) => link && at < link.at === leads && key !== "mean"),
  );
  if (
    !isTwice &&
    after?.length &&
    before?.concat(steps.filter(({ at }) => at < present(link).at)).length &&
    !/\p{sc=Han}/u.test(present(link).text)
  )
    throw several(...steps);
  const [a, b] = await mapInOrder(pair, 1, ({ source, setting }) =>
    measured(measure, source, isTwice ? steps.slice(0, half) : steps, setting, kept, frame),
  );
  const isRatio = frame.has("COMPARE:ratio", "WORD:slash");
  const isPercent = !isRatio && !a?.isShare && frame.take("SHARE:percent").length > 0;
  frame.take("COMPARE");
  if (isPercent && isTemperature(a?.unit))
    throw new Obstacle("meaning", "A percentage of a temperature depends on the scale.", "Ask for the difference.");
  return { a: present(a), b: present(b), how: isRatio ? "ratio" : isPercent ? "percent" : "difference", isReversed };
}

/** Whether the test is of each pixel's change: "the share of the area where NDVI rose by more than 0.1". */
export function testsChange({ conditions: [condition, other], head }: Measure, frame: Frame): boolean {
  const [change] = frame.find("CHANGE", "MORE", "TREND");
  if (!condition || other || !head || !change || condition.isDefault) return false;
  const { test } = condition;
  return (
    test.at === change.at ||
    (change.tag === "TREND" && /^(positive|negative|为)/i.test(test.text)) ||
    (change.at < test.at &&
      (head.at < change.at ||
        frame.between(change, test, "VARIABLE", "COVER", "STOP").length + Number(head.at < test.at) === 0))
  );
}

export async function extentOfChange(
  { conditions, extent = "share" }: Measure,
  sides: Sides,
  steps: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  const { source, test } = present(conditions[0]);
  const [word] = frame.find("CHANGE", "MORE");
  const change = await changeMap(source, sides, steps, frame);
  const isSize =
    frame.take("ABSOLUTE").length > 0 ||
    (!word?.sign && test.key === "above" && Boolean(test.number) && frame.choose("size", [true, false]));
  if (test.unit === "%" || (word?.sign && test.key !== "above" && test.key !== "atleast")) throw misplaced(test);
  return extentOf(tested(isSize ? sizeOf(change) : change, test, frame), extent, kept);
}

export async function correlated(
  measure: Measure,
  { sides, by }: Sides,
  given: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  const [word] = frame.take("CORRELATION");
  if (sides.length < 2) throw new Obstacle("meaning", "A correlation takes two variables, places or dates.");
  frame.take("WORD:between", "WORD:than", "YESNO");
  const steps = given.filter(
    (step, at) =>
      !given
        .slice(0, at)
        .some(({ key, axis, grain }) => key === step.key && axis === step.axis && grain === step.grain),
  );
  const outer = steps.find(
    (step) => frame.beside(step, 1) === word && step.axis !== "space" && !/\p{sc=Han}/u.test(step.text),
  );
  if (outer) throw misplaced(outer);
  const [{ source, setting }] = sides as [Side];
  const sample = source && (await select(source, setting, frame));
  const markers = frame.take("AXIS").flatMap(({ axis }) => axis ?? []);
  const isOfPixels =
    markers.includes("pixel") ||
    frame.has("SPACE:pixel") ||
    frame.find("AXIS").some(({ text }) => /spatial|空间/i.test(text) && steps.length === 0);
  const isOfTimes =
    by === "place" ||
    !sample?.space ||
    markers.includes("time") ||
    frame.take("EACH:series").length > 0 ||
    steps.some(({ axis, grain }) => axis === "space" || (grain && axis !== "pixel" && !isOfPixels));
  const isStill = by === "time" || (sample?.times.length ?? 2) <= 1;
  const axis =
    kept.zones && (markers.includes("zone") || steps.length > 0) && !kept.listed && !frame.has("WHICH")
      ? "zone"
      : isStill && sample?.space && !steps.some(({ axis }) => axis === "space")
        ? "space"
        : isOfPixels && !isOfTimes
          ? "space"
          : isOfTimes || steps.length > 0
            ? "time"
            : frame.choose("axis", ["time", "space"]);
  if (axis === "time" && (by === "time" || (isOfPixels && sample?.space && by !== "place")))
    throw misplaced(present(word));
  const keeps: Kept = {
    zone: { zones: kept.zones },
    time: { time: true, zones: kept.zones },
    space: { space: true, listed: kept.listed || kept.time },
  }[axis as "zone" | "time" | "space"];
  const [a, b] = (await mapInOrder(sides, 1, (side) =>
    measured(measure, side.source, steps, side.setting, keeps, frame),
  )) as [Chain, Chain];
  const named = by === "variable" ? `${a.words} and ${b.words}` : `${a.words}${a.scope} and that${b.scope}`;
  return {
    text: `${a.text}.corr(${b.text}, ${axis === "space" ? (kept.zones ?? axis) : axis})`,
    words: `correlation over ${axis} of ${named}`,
    scope: by === "variable" ? a.scope : "",
    space: false,
    zones: axis !== "zone" && Boolean(kept.zones),
    times: axis === "time" ? [] : a.times,
  };
}
