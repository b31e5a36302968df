// The number that a question is about: a statistic, or a trend, change, comparison or correlation of it.

import { Obstacle, type Phrase } from "../phrase.ts";
import { type Chain, inUnit } from "./chain.ts";
import { anomaly, changes, hasSteps, trend } from "./changes.ts";
import { compared } from "./comparison.ts";
import { correlated } from "./correlation.ts";
import { misplaced, several } from "./frame.ts";
import { extentOfChange, reducedChange, statisticOfChange, testsChange } from "./pixel-changes.ts";
import { converted, type Goal, one, type Request } from "./request.ts";
import { type Sides, sidesIn } from "./sides.ts";

/** With no statistic, a question is taken to ask for the mean, unless it has one of these. */
const ABOUT_THE_DATA =
  /^(units?|threshold|cutoff|measur|defin|mean|valid|available|files?|rasters?|layers?|products?|satellite|coordinates?|period|date range|time range|calculated|computed|derived|scaled|calibrated|stored|cover|look|about|significan|文件|单位|阈值|有效|卫星)/i;

export async function quantity(request: Request, steps: readonly Phrase[]): Promise<Goal> {
  const { frame, measure, kept } = request;
  const isTrend =
    frame.has("TREND") ||
    (frame.has("CHANGE") && frame.find("EACH").some(({ form }) => form === "participle") && !hasSteps(request));
  const compares =
    !isTrend &&
    !hasSteps(request) &&
    frame.has("COMPARE", "CHANGE", "MORE", "WORD:than", "SIGN:above", "SIGN:below", "WORD:slash");
  const correlates = frame.has("CORRELATION");
  if (correlates && (isTrend || frame.has("CHANGE", "COMPARE", "STEP")))
    throw several(...frame.find("CORRELATION", "TREND", "CHANGE", "COMPARE", "STEP"));
  const sides = await sidesIn(frame, measure, compares || correlates, correlates);
  if (correlates) return { kind: "value", chain: await correlated(measure, sides, steps, kept, frame) };
  if (hasSteps(request)) return { kind: "value", chain: converted(request, await changes(request, sides, steps)) };
  // "Did it rise?" of a whole series.
  const isDrift =
    compares &&
    sides.sides.length === 1 &&
    frame.has("CHANGE") &&
    (frame.has("YESNO") || frame.says(/^(how|如何|怎样|怎么样?|是否)$/i)) &&
    !frame.has("WORD:much", "COMPARE", "MORE", "SHARE", "WORD:than");
  if (isTrend || isDrift) {
    request.sign = frame.find("TREND", "CHANGE").find(({ sign }) => sign)?.sign ?? 0;
    const { chain, per } = await trend(request, sides, steps);
    return per ? { kind: "trend", chain, per } : { kind: "value", chain: converted(request, chain) };
  }
  if (compares && sides.sides.length === 1)
    throw new Obstacle("wording", "It compares, but does not name two dates, places or variables.");
  if (compares && testsChange(measure, frame))
    return { kind: "value", chain: converted(request, await extentOfChange(measure, sides, steps, kept, frame)) };
  const outer = compares && measure.subjects.length > 0 ? statisticOfChange(sides, steps, frame) : undefined;
  if (outer)
    return { kind: "value", chain: converted(request, await reducedChange(measure, sides, outer, steps, kept, frame)) };
  if (compares) {
    const { a, b, ...rest } = await compared(measure, sides, steps, kept, frame);
    const first = converted(request, a);
    return {
      kind: "comparison",
      comparison: { ...rest, a: first, b: first.unit === a.unit ? b : inUnit(b, first.unit, frame) },
    };
  }
  const chain = frame.has("ANOMALY")
    ? converted(request, await anomaly(request, sides, steps))
    : await statistic(request, sides, steps);
  return { kind: "value", chain };
}

async function statistic(request: Request, sides: Sides, steps: readonly Phrase[]): Promise<Chain> {
  const { frame, measure, kept } = request;
  const isMap = frame.take("MAP").length > 0;
  if (
    steps.length === 0 &&
    !measure.extent &&
    !request.finder &&
    !isMap &&
    !kept.listed &&
    (frame.says(ABOUT_THE_DATA) ||
      (frame.has("AXIS:how") && frame.says(/^g[eo]t$/i) && !frame.has("PLACE:point", "PERIOD:date")))
  )
    throw new Obstacle(
      "wording",
      "It asks about the variable or its files, not for a statistic of it.",
      'Ask "What is in this folder?", or for the mean.',
    );
  const chain = await one(request, sides, steps, { ...kept, space: isMap });
  const daily = frame.find("EACH", "GRAIN", "STATISTIC").find(({ text }) => /per day|daily|日均|每天/i.test(text));
  if (daily && chain.accumulates && /\/[my]/.test(chain.unit ?? "")) throw misplaced(daily);
  const isRelative = steps.some(({ key }) => key === "cv") && frame.take("SHARE:percent").length > 0;
  if (chain.unit === "%") frame.take("SHARE:percent");
  return isRelative ? { ...chain, text: `(100 * ${chain.text}).as("%")` } : converted(request, chain);
}
