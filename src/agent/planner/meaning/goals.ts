// From the phrases of a question to what it asks for.

import { GRAINS, type Grain, is, Obstacle } from "../phrase.ts";
import { count, extreme } from "./finders.ts";
import { type Frame, misplaced } from "./frame.ts";
import { sourcesOf } from "./measure.ts";
import { isExtreme, stepsIn } from "./order.ts";
import { quantity } from "./quantity.ts";
import { type Goal, type Request, requestOf } from "./request.ts";

/** "The year" and "that month" need a period, or data that has only one. */
function requireNamedTimes(request: Request): void {
  const { frame } = request;
  const nouns = frame.unexplained().filter((phrase) => is(phrase, "TIME"));
  const isOneYear = sourcesOf(request.measure).every(({ years }) => years === 1);
  for (const noun of nouns) {
    const grain: Grain | undefined = noun.key === "theyear" ? "year" : noun.grain;
    const isKept =
      grain === request.kept.grain || frame.find("GRAIN", "STATISTIC", "STEP").some((each) => each.grain === grain);
    const isSettled = frame.has("PERIOD", "SPAN") || (grain === "year" && isOneYear);
    if (
      isKept ||
      (noun.form === "plural"
        ? grain === "day" || !frame.has("COMPARE", "TEST")
        : isSettled || (grain === "day" && Boolean(request.finder)))
    )
      frame.use(noun);
    else if (noun.key === "theyear")
      throw new Obstacle("meaning", "The question is about one year, and does not name it.", "Name the year.");
  }
}

export async function goalOf(frame: Frame): Promise<Goal> {
  const request = requestOf(frame);
  const { finder } = request;
  const steps = stepsIn(frame);
  if (steps.some(({ key }) => /^(std|variance|cv|range|iqr)$/.test(key))) frame.take("SPREAD");
  // A step that has the goal's period has grouped by it already.
  const finest = GRAINS.indexOf(request.kept.grain ?? "year");
  if (finder && steps.some(({ grain }) => grain && GRAINS.indexOf(grain) > finest)) throw misplaced(finder);
  const goal = !finder
    ? await quantity(request, steps)
    : finder.tag === "WHICH"
      ? await extreme(request, finder, steps)
      : await count(request, finder, steps);
  if (request.kept.listed) frame.use(...frame.find("AXIS").filter(({ axis }) => axis === "time"));
  requireNamedTimes(request);
  frame.take("MASK:on");
  if (!frame.has("TEST") && steps.some(isExtreme)) frame.take("ALWAYS:max");
  if (steps.length > 0 || frame.has("CHANGE", "COMPARE", "TREND"))
    frame.use(...frame.find("AREA").filter(({ text }) => /^how/i.test(text)));
  return goal;
}
