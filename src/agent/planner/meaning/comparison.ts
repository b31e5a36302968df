// Two sides joined by a difference or a ratio.

import { mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { isTemperature } from "../../../sensors/units.ts";
import { is, isChinese, Obstacle, type Phrase } from "../phrase.ts";
import type { Chain, Kept } from "./chain.ts";
import { type Frame, several } from "./frame.ts";
import { type Measure, measured } from "./measure.ts";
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
function leadingSide({ sides, by, later = Number.NaN }: Sides, frame: Frame): number {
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
  if (!ordinal && !frame.has("CHANGE") && !link && !(frame.has("MORE") && frame.has("SPAN:from")))
    return frame.has("MORE") && !frame.has("WORD:or", "WORD:which") ? Number.NaN : 0;
  if (!ordinal || (frame.has("CHANGE") && !link)) return later;
  const index = ({ key }: Phrase): number => ({ first: 0, second: 1, later, earlier: 1 - later })[key] ?? Number.NaN;
  const named = [ordinal, ...others].findLast(({ at }) => !link || at < link.at);
  return named ? index(named) : 1 - index(ordinal);
}

export function ordered(sides: Sides, frame: Frame): { pair: [Side, Side]; isReversed: boolean } {
  const signs = [
    ...frame.take("CHANGE", "MORE").flatMap(({ sign }) => sign ?? []),
    ...frame.find("SIGN:below").map(() => -1),
  ];
  const lead = leadingSide(sides, frame);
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

/** Of two variables, each has the steps that lead up to it. The second shares the first's if it has none. */
export function stepsOf(side: Side, { sides, by }: Sides, steps: readonly Phrase[], frame: Frame): Phrase[] {
  const [first = 0, second = 0] = sides.map(({ at }) => Math.min(...at));
  const leadsTo = (end: number, start: number): Phrase[] =>
    steps.filter(
      (step) => step.at > start && step.at < end && !frame.find("STOP").some(({ at }) => at > step.at && at < end),
    );
  const [ofFirst, ofSecond] = [leadsTo(first, -1), leadsTo(second, first)];
  const others = by !== "variable" || ofSecond.length === 0 ? [] : side === sides[0] ? ofSecond : ofFirst;
  const own = ofFirst.length === 0 ? steps : steps.filter((step) => !others.includes(step));
  return own.filter(
    (step, at) =>
      by !== "variable" ||
      !own.slice(0, at).some(({ key, axis, grain }) => key === step.key && axis === step.axis && grain === step.grain),
  );
}

export async function compared(
  measure: Measure,
  sides: Sides,
  steps: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Comparison> {
  const { pair, isReversed } = ordered(sides, frame);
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
    sides.by !== "variable" &&
    after?.length &&
    before?.concat(steps.filter(({ at }) => at < present(link).at)).length &&
    !isChinese(present(link))
  )
    throw several(...steps);
  const [a, b] = await mapInOrder(pair, 1, (side) =>
    measured(
      side.condition ? { ...measure, conditions: [side.condition] } : measure,
      side.source,
      isTwice ? steps.slice(0, half) : stepsOf(side, sides, steps, frame),
      side.setting,
      kept,
      frame,
    ),
  );
  const isRatio = frame.has("COMPARE:ratio", "WORD:slash");
  const isPercent = !isRatio && !a?.isShare && frame.take("SHARE:percent").length > 0;
  frame.take("COMPARE");
  if (isPercent && isTemperature(a?.unit))
    throw new Obstacle("meaning", "A percentage of a temperature depends on the scale.", "Ask for the difference.");
  return { a: present(a), b: present(b), how: isRatio ? "ratio" : isPercent ? "percent" : "difference", isReversed };
}
