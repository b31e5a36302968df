// What is measured for one time and place: a statistic of a variable, or the extent of a condition.

import { present } from "../../../core/errors.ts";
import { unitsLike } from "../../../sensors/units.ts";
import { habitsOf, type Source } from "../folder.ts";
import { is, isChinese, Obstacle, type Phrase } from "../phrase.ts";
import type { Chain, Kept } from "./chain.ts";
import { asksOfCloud, type Condition, cloudTest, conditionsIn, pixelTest } from "./conditions.ts";
import { type Frame, misplaced, several } from "./frame.ts";
import { reduce } from "./reducer.ts";
import { type Setting, select } from "./selection.ts";
import { type Subject, soleSubject, subjectsIn } from "./subjects.ts";

type Extent = "share" | "area" | "count";

export interface Measure {
  /** The variables that are measured. An extent has none. */
  readonly subjects: readonly Subject[];
  readonly conditions: readonly Condition[];
  readonly extent?: Extent;
  /** The phrase that asks for the extent. */
  readonly head?: Phrase;
  /** For a count of dates or zones: what each one's number must pass. */
  readonly threshold?: Phrase;
}

const isArea = ({ unit }: Phrase): boolean => unitsLike("km²").includes(unit ?? "");
export const sourcesOf = ({ subjects, conditions }: Measure): Source[] =>
  [...subjects, ...conditions].map(({ source }) => source);

/** Of the tests of a count, the one that is not about pixels. */
function thresholdIn(tests: readonly Phrase[], frame: Frame): Phrase | undefined {
  if (!frame.has("COUNT:time", "COUNT:zone")) return undefined;
  const ofExtent = tests.filter((test) => test.unit === "%" || isArea(test));
  const [first, other] = ofExtent.length > 1 ? ofExtent.filter((test) => is(frame.beside(test, 2), "SPACE")) : ofExtent;
  if (tests.length > 1 && !first && frame.has("SHARE"))
    return tests.find((test) => frame.beside(test, -1)?.tag !== "VARIABLE");
  return other ? undefined : (first ?? (tests.length === 1 && !frame.has("COVER") ? tests[0] : undefined));
}

/** "The share of pixels where NDVI fell" tests each one's change against zero. */
function impliedTest(frame: Frame): Phrase[] {
  const change = frame.find("CHANGE", "MORE", "TREND").find(({ sign }) => sign);
  const isOfPixels =
    frame.has("COUNT:pixel") ||
    frame.find("UNIT").some(isArea) ||
    (frame.find("SHARE").some((word) => !isRelative(word, frame)) && frame.has("SPACE", "PLACE", "TIME:image"));
  if (
    !change ||
    !isOfPixels ||
    frame.has("TEST", "COVER", "MASK:off") ||
    !frame.core.some(({ senses, topic }) => senses || topic)
  )
    return [];
  return [{ ...change, tag: "TEST", key: change.tag === "TREND" && change.sign === -1 ? "below" : "above", number: 0 }];
}

/** "By what percent" is of a change, and "what percent of" is a share. */
function isRelative(word: Phrase, frame: Frame): boolean {
  const isShare = is(frame.beside(word, 1), "WORD:of") || (isChinese(word) && frame.has("SPACE"));
  return word.key === "percent" && frame.has("CHANGE", "MORE", "COMPARE") && !isShare;
}

function extentIn(frame: Frame, threshold: Phrase | undefined, isMeasured: boolean): [Extent, Phrase] | undefined {
  const [count] = frame.take("COUNT:pixel");
  const areas = [...frame.find("AREA"), ...frame.find("UNIT").filter(isArea)];
  const shares = frame.find("SHARE").filter(({ key }) => key !== "much" || areas.length === 0);
  const [share] = shares.filter((word) => !isRelative(word, frame));
  if (count) return ["count", count];
  if (isMeasured) return undefined;
  if (share && areas.some(isArea)) throw several(share, ...areas);
  if (share || areas[0]) frame.take("AREA", "SHARE:much", "WORD:many", ...(share ? ["SHARE"] : []));
  if (share) return ["share", share];
  if (areas[0]) return ["area", areas[0]];
  if (threshold?.unit) return [isArea(threshold) ? "area" : "share", threshold];
  const [cover] = frame.find("COVER");
  if (cover && asksOfCloud(frame)) return ["share", cover];
  const [noun] = frame.find("SPACE:area", ...(cover ? ["WORD:much", "STATISTIC:max", "STATISTIC:min"] : []));
  return noun && ["area", cover ?? noun];
}

export function measureIn(frame: Frame): Measure {
  const all = subjectsIn(frame);
  const allTests = [...frame.find("TEST"), ...impliedTest(frame)];
  const threshold = thresholdIn(allTests, frame);
  const conditions = conditionsIn(
    allTests.filter((test) => test !== threshold),
    all,
    frame,
  );
  // "The first date with NDVI above 0.5" is not the first date.
  const nth = frame
    .find("PERIOD:nth", "PERIOD:nthperiod")
    .find((each) => is(frame.after(each), "WORD:with", "WORD:when", "WORD:where"));
  if (nth && (allTests.length > 0 || is(frame.beside(present(frame.after(nth)), 1), "STATISTIC:max", "STATISTIC:min")))
    throw misplaced(nth);
  const isTested = ({ source }: Subject): boolean => conditions.some((each) => each.source.name === source.name);
  const others = all.filter((subject) => !isTested(subject));
  if (threshold) frame.use(threshold);
  frame.take(...(allTests.length > 0 ? ["WORD:where"] : []));
  const isOfCloud =
    asksOfCloud(frame) ||
    (all.length + conditions.length === 0 && frame.has("MASK:on") && frame.has("SHARE", "AREA", "COUNT:pixel"));
  if (conditions.length === 0 && !isOfCloud)
    return {
      subjects: all.length > 0 ? all : [soleSubject(frame)],
      conditions,
      threshold,
      extent: frame.take("COUNT:pixel").length > 0 ? "count" : undefined,
    };
  if (isOfCloud && (all.length > 0 || conditions.length > 0))
    throw new Obstacle(
      "meaning",
      "Cloud is masked or left in, and cannot be selected.",
      'Say "cloud-free" or "with cloud left in".',
    );
  // "The mean NDVI where it is above 0.5" measures what it tests.
  const statistic = frame
    .find("STATISTIC")
    .find(
      (each) =>
        (!frame.has("COVER") || all.some(({ mentions }) => mentions.length > 1)) &&
        conditions.every(({ test }) => each.at < test.at || isChinese(each)),
    );
  const isOfItself =
    others.length === 0 &&
    statistic &&
    all.length > 0 &&
    !frame.has("AREA", "COUNT") &&
    frame.find("SHARE").every((word) => isRelative(word, frame)) &&
    !frame.find("UNIT").some(isArea);
  const extent = extentIn(frame, threshold, others.length > 0 || Boolean(isOfItself && !frame.has("SPACE:area")));
  if (extent && others.length === 0) return { subjects: [], conditions, threshold, extent: extent[0], head: extent[1] };
  if (others.length > 0) return { subjects: others, conditions, threshold, extent: extent?.[0] };
  const measured = all.filter(({ mentions }) => mentions.length > 1 || all.length === 1);
  if (isOfItself && measured.length === 1 && frame.has("WORD:where", "SPACE:pixel", "COVER"))
    return { subjects: measured, conditions, threshold };
  throw new Obstacle(
    "wording",
    "It gives a threshold, but does not say what to measure with it.",
    "Ask for a share, an area, or a number of dates.",
  );
}

/** The steps that stand within a condition, as in "pixels whose yearly mean exceeds 0.5", apply before its test. */
function isWithinCondition(step: Phrase, { conditions, head }: Measure, frame: Frame): boolean {
  if (step.axis === "space" || step.axis === "zone") return false;
  if (head && step.axis === "pixel") return true;
  return conditions.some(({ source, test, noun }) => {
    if (step.key === "sum" && habitsOf(source)?.accumulates)
      return Boolean(head) || step.at > (frame.find("WORD:where")[0]?.at ?? Infinity);
    // "Above 0.5 on average" may be of each pixel, or of the share.
    if (
      head &&
      step.at > test.at &&
      step.key === "mean" &&
      /^on /i.test(step.text) &&
      !step.axis &&
      frame.between(step, test, "STOP", "COMMA").length === 0
    )
      return frame.choose("average", [true, false]);
    const isApart = frame.between(step, test, "STOP").length > 0 && (step.key !== "mean" || frame.has("COVER"));
    if (step.at > test.at || isApart || (!noun && frame.has("COVER"))) return false;
    if (head)
      return head.at < step.at || head.at > test.at || frame.between(step, head, "STOP", "WORD:next").length > 0;
    const opening = frame.find("WORD:where", "WORD:with", "SPACE:pixel").findLast(({ at }) => at < test.at);
    return opening
      ? opening.at < step.at && frame.between(step, noun ?? test, "VARIABLE").length === 0
      : frame.beside(step, 1) === noun;
  });
}

export function extentOf(test: Chain, extent: Extent, { zones }: Kept): Chain {
  if (!test.space) throw new Obstacle("wording", "A point has no area.");
  const noun = { share: "share of the valid area", area: "area", count: "number of pixels" }[extent];
  const text = `(${test.text}).${extent === "count" ? "sum" : extent}(${zones ?? "space"})`;
  const unit = extent === "area" ? "km²" : undefined;
  return {
    ...test,
    text,
    words: `${noun} where ${test.words}`,
    space: false,
    zones: Boolean(zones),
    unit,
    isShare: extent === "share",
  };
}

async function measureExtent(
  measure: Measure,
  inner: Phrase[],
  outer: Phrase[],
  setting: Setting,
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  const { conditions, extent = "share" } = measure;
  const isClear = conditions.length === 0 && frame.take("COVER").length === 0;
  const test =
    conditions.length > 0
      ? await pixelTest(conditions, inner, setting, frame, {
          isShare: extent === "share",
          isOfPeriod: outer.length === 0 && !kept.time && !kept.listed,
        })
      : await cloudTest(isClear, setting, frame);
  const stray = outer.find(
    ({ axis, at }) =>
      axis === "space" && at > (measure.head?.at ?? Infinity) && conditions.some(({ test }) => at < test.at),
  );
  if (stray) throw misplaced(stray);
  const chain = extentOf(test, extent, kept);
  const steps = outer.filter(({ key, axis }) => key !== "sum" || axis === "time");
  const isOpen = chain.times.length > 1 && steps.length === 0 && !kept.time && !kept.listed;
  if (isOpen && frame.has("AXIS:all") && frame.choose("all", [false, true]))
    return extentOf(
      { ...test, text: `(${test.text}).min(time)`, words: `${test.words} on every date`, times: [] },
      extent,
      kept,
    );
  // A share over several dates is their mean. An area could as well be the largest, or all that was ever covered.
  const listed =
    kept.listed ||
    (isOpen && extent !== "share" && !frame.has("CHANGE", "MORE", "COMPARE") && frame.choose("listed", [true, false]));
  return reduce(chain, steps, { ...kept, listed }, frame);
}

export async function measured(
  measure: Measure,
  source: Source | undefined,
  steps: readonly Phrase[],
  setting: Setting,
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  const { conditions, extent } = measure;
  const inner = steps.filter((step) => isWithinCondition(step, measure, frame));
  const outer = steps.filter((step) => !inner.includes(step));
  if (!source) return measureExtent(measure, inner, outer, setting, kept, frame);
  // "On dates when NDVI is high" tests a date, not a pixel.
  const [opening] = frame.find("WORD:where", "WORD:when", "WORD:with").filter((word) => {
    const noun = frame.beside(word, -1);
    return (
      (is(noun, "TIME", "ZONES") && noun?.form === "plural") ||
      (is(noun, "AXIS") && noun?.axis !== "space" && noun?.axis !== "pixel")
    );
  });
  if (conditions.length > 0 && (opening || (inner[0] && !frame.has("SPACE", "AXIS:pixel"))))
    throw misplaced(present(opening ?? inner[0]));
  const places = setting.places.filter(({ kind }) => kind === "name");
  const where = conditions.length > 0 ? await pixelTest(conditions, inner, { ...setting, places }, frame) : undefined;
  const chain = await select(source, setting, frame, { where });
  if (!extent) return reduce(chain, outer, kept, frame);
  const text = `${chain.text}.count(${kept.zones ?? "space"})`;
  const counts = {
    ...chain,
    text,
    words: `number of pixels with a valid ${chain.words}`,
    space: false,
    zones: Boolean(kept.zones),
    unit: undefined,
    accumulates: false,
  };
  return reduce(counts, outer, { ...kept, listed: true }, frame);
}
