// Which date or zone has the most of a quantity, and how many pass a threshold.

import { present } from "../../../core/errors.ts";
import { is, isChinese, Obstacle, type Phrase, quoted } from "../phrase.ts";
import type { Chain } from "./chain.ts";
import { tested } from "./conditions.ts";
import { type Frame, misplaced, several } from "./frame.ts";
import { isExtreme } from "./order.ts";
import { quantity } from "./quantity.ts";
import { type Goal, type Request, requireTimes } from "./request.ts";
import { grouped } from "./times.ts";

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
      !/^(mean|sum)$/.test(step.key) &&
      is(step, "STATISTIC") &&
      !isChinese(step) &&
      frame.between(step, last, "STOP", "COMMA", "WORD:and").length === 0,
  );
  if (outer) throw misplaced(outer);
  const owner = frame.beside(last, -2);
  if (owner && is(owner, "STATISTIC") && is(frame.beside(last, -1), "WORD:of") && last.form !== "selector")
    throw misplaced(owner);
  return [other ? [last, other].sort((a, b) => a.at - b.at) : [last], rest];
}

/** A comparison that a zone or a date is picked or counted by. */
function flattened(request: Request, goal: Goal): Chain {
  if (goal.kind !== "comparison")
    return goal.kind === "trend"
      ? { ...goal.chain, words: `trend per ${goal.per} of ${goal.chain.words}` }
      : goal.chain;
  const { a, b, how, isReversed } = goal.comparison;
  if (how !== "difference")
    throw new Obstacle("wording", "Zones and dates are ranked by a difference, not by a ratio.");
  request.sign = request.frame.has("CHANGE", "MORE")
    ? isReversed
      ? -1
      : Number(request.frame.find("CHANGE", "MORE").some(({ sign }) => sign))
    : 0;
  return {
    ...a,
    text: `(${a.text} - ${b.text})`,
    words: `difference of ${a.words}${a.scope} from ${b.words}${b.scope}`,
    scope: "",
    peak: undefined,
  };
}

export async function extreme(request: Request, finder: Phrase, all: readonly Phrase[]): Promise<Goal> {
  const { frame } = request;
  const [selectors, steps] = selectorsIn(all, finder, frame);
  const along = finder.key === "zone" ? "zone" : "time";
  if (selectors.length > 1 && frame.has("CHANGE", "COMPARE", "MORE")) throw several(...selectors);
  if (along === "time" && frame.has("TREND")) throw several(finder, ...frame.find("TREND"));
  let chain = flattened(request, await quantity(request, steps));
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
  if (along === "time") requireTimes(chain, 2);
  else if (chain.times.length > 1) throw misplaced(finder);
  if (request.sign === 0 && !/^(high|low)est/i.test(present(selectors[0]).text) && frame.choose("size", [true, false]))
    chain = { ...chain, text: `abs(${chain.text})`, words: `size of the ${chain.words}` };
  if (request.sign)
    frame.remarks.add(
      `A rise is positive and a fall negative, so a ${request.sign > 0 ? "negative" : "positive"} number means that none ${request.sign > 0 ? "rose" : "fell"}.`,
    );
  const isFlipped = request.sign === -1 || frame.has("COVER:clearest");
  const keys = selectors.map(({ key }) => (isFlipped === (key === "max") ? "min" : "max"));
  return { kind: "extreme", chain, along, keys, lists: frame.has("EACH:time", "EACH:list") && along === "time" };
}

export async function count(request: Request, finder: Phrase, steps: readonly Phrase[]): Promise<Goal> {
  const { frame, measure } = request;
  const [each] = frame.find("EACH:time").filter(({ grain, form }) => form === "participle" && grain !== "day");
  if (each && !frame.has("TREND")) throw misplaced(each);
  const [anyPixel] = frame.take("AXIS:any");
  const given = measure.threshold;
  const reach: Phrase[] =
    anyPixel && given && !steps.some(({ axis }) => axis === "extreme")
      ? [{ ...anyPixel, tag: "STATISTIC", key: /above|atleast/.test(given.key) ? "max" : "min", axis: "space" }]
      : [];
  const chain = flattened(request, await quantity(request, [...steps, ...reach]));
  const change = frame.find("CHANGE", "MORE", "TREND").find(({ sign }) => sign);
  const test = given ?? (change && request.sign ? { ...change, key: "above", number: 0 } : undefined);
  if (!test) throw new Obstacle("wording", `It asks ${quoted([finder])}, but gives no threshold to count by.`);
  const directed = request.sign === -1 ? { ...chain, text: `-${chain.text}`, words: `fall in ${chain.words}` } : chain;
  if (request.sign && !/above|atleast/.test(test.key)) throw misplaced(test);
  if (finder.key === "zone" && chain.times.length > 1) throw misplaced(finder);
  if (finder.key === "time") requireTimes(chain, 2);
  // One number for a whole period "stays" on one side.
  if (measure.conditions.length === 0 && !/\((day|month|season|year)\)/.test(chain.text) && finder.key === "time")
    frame.take("ALWAYS:min");
  const passed = tested(directed, test, frame);
  const noun = finder.key === "zone" ? "zones" : `${!finder.grain || finder.grain === "day" ? "date" : finder.grain}s`;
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
