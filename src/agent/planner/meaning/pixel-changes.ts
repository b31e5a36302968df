// Each pixel's change between two sides: a statistic of it, or the extent in which it passes a test.

import { mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type { Source } from "../folder.ts";
import type { Phrase } from "../phrase.ts";
import type { Chain, Kept } from "./chain.ts";
import { ordered } from "./comparison.ts";
import { tested } from "./conditions.ts";
import { type Frame, misplaced } from "./frame.ts";
import { extentOf, type Measure } from "./measure.ts";
import { reduce } from "./reducer.ts";
import { select } from "./selection.ts";
import type { Sides } from "./sides.ts";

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
  const { pair, isReversed } = ordered(sides, frame);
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
