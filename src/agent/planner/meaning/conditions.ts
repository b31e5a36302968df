// Thresholds and kinds of cover: which pixels count.

import { mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { qualityBands } from "../../../data/scenes/masking.ts";
import { bandsHolding } from "../../../data/scenes/scene.ts";
import { isTemperature } from "../../../sensors/units.ts";
import type { Source } from "../folder.ts";
import { is, Obstacle, type Phrase } from "../phrase.ts";
import { COVERS } from "../words/topics.ts";
import { type Chain, inUnit, overTime } from "./chain.ts";
import { type Frame, misplaced } from "./frame.ts";
import { reduce } from "./reducer.ts";
import { type Setting, select } from "./selection.ts";
import { labelOf, type Subject, soleSubject } from "./subjects.ts";

export interface Condition {
  readonly source: Source;
  readonly test: Phrase;
  /** The phrase that names its variable. */
  readonly noun?: Phrase;
  /** The question names only a kind of cover. */
  readonly isDefault?: boolean;
}

const SIGNS: Readonly<Record<string, readonly [operator: string, words: string]>> = {
  above: [">", "above"],
  below: ["<", "below"],
  atleast: [">=", "at least"],
  atmost: ["<=", "at most"],
  equal: ["==", "equal to"],
};

/** A threshold with no unit is in the temperature scale that the question names. */
export function tested(given: Chain, test: Phrase, frame: Frame): Chain {
  const scales = isTemperature(given.unit) ? frame.find("UNIT").filter(({ unit }) => isTemperature(unit)) : [];
  const unit = test.unit && test.unit !== "degrees" ? test.unit : frame.use(...scales)[0]?.unit;
  const { number = 0, upTo } = test;
  if (given.unit === "%" && !unit && number > 0 && number <= 1)
    throw new Obstacle(
      "meaning",
      `The threshold ${number} has no unit, and the data is in %.`,
      `Write "${number}%" or "${100 * number}%".`,
    );
  const isShare = given.isShare && unit === "%";
  const chain = isShare ? given : inUnit(given, unit, frame);
  const [low, high] = [number, upTo ?? 0].map((each) => (isShare ? Number((each / 100).toPrecision(12)) : each));
  const [operator, words] = SIGNS[test.key] ?? [];
  const said = `${operator ? `${words} ${number}` : `from ${number} to ${upTo}`}${unit ? ` ${unit}`.replace(" %", "%") : ""}`;
  if (test.senses) return { ...chain, text: `${chain.text} == ${number}`, words: `${chain.words} is ${test.text}` };
  const text = operator ? `${chain.text} ${operator} ${low}` : `${chain.text} >= ${low} and ${chain.text} <= ${high}`;
  return {
    ...chain,
    text,
    words: `${chain.words} is ${said}`,
    unit: undefined,
    usualUnit: undefined,
    accumulates: false,
    peak: undefined,
  };
}

/** A test is of the variable that its own word implies, or else of the last one named before it. */
function conditionOf(test: Phrase, subjects: readonly Subject[], frame: Frame): Condition {
  const nouns = subjects
    .flatMap(({ source, mentions }) =>
      mentions
        .filter((noun) => noun.at === test.at || noun.tag === "VARIABLE" || noun.tag === "CHANGE")
        .map((noun) => ({ source, noun })),
    )
    .sort((a, b) => a.noun.at - b.noun.at);
  const before = frame.beside(test, -1);
  const found =
    nouns.find(({ noun }) => noun.at === test.at) ??
    nouns.find(({ noun }) => noun === before) ??
    nouns.findLast(({ noun }) => noun.at < test.at) ??
    nouns[0];
  return { source: (subjects[0] ?? soleSubject(frame)).source, ...found, test };
}

function byDefault(cover: Phrase, frame: Frame): Condition {
  // "The lake" may be its water, or the name of the site.
  const tests = cover.key === "lake" && frame.has("VARIABLE") ? [] : (COVERS[cover.key]?.tests ?? []);
  for (const [name, key, number] of tests) {
    const source = frame.folder.sources.find((each) => each.name === name);
    if (!source) continue;
    const unit = name === "vv" ? "dB" : undefined;
    frame.remarks.add(
      `"${cover.text}" was taken to be where ${name.toUpperCase()} is ${key} ${number}${unit ? " dB" : ""}, a common rule${cover.key === "flood" ? " that also counts permanent water" : ""}. A threshold in the question replaces it.`,
    );
    return { source, test: { ...cover, tag: "TEST", key, number, unit }, isDefault: true };
  }
  throw new Obstacle(
    "meaning",
    `The data does not say which pixels are "${cover.text}".`,
    'Give a threshold, as in "where NDVI is above 0.5".',
  );
}

/** A kind of cover needs a test, which is the question's own where it gives one that can tell that kind. */
export function conditionsIn(tests: readonly Phrase[], subjects: readonly Subject[], frame: Frame): Condition[] {
  const conditions = frame.use(...tests).map((test) => conditionOf(test, subjects, frame));
  for (const cover of frame.find("COVER").filter(({ key }) => Object.hasOwn(COVERS, key))) {
    frame.use(cover);
    if (!conditions.some(({ source }) => COVERS[cover.key]?.told.test(source.words)))
      conditions.push(byDefault(cover, frame));
  }
  const sayings = conditions.map(({ source, test }) => [source.name, test.key, test.number, test.upTo].join());
  return conditions
    .filter((_, at) => sayings.indexOf(present(sayings[at])) === at)
    .sort((a, b) => a.test.at - b.test.at);
}

/** Each pixel's own test, after the `steps` along its times. Two that no "and" joins are a share of a part. */
export async function pixelTest(
  conditions: readonly Condition[],
  steps: readonly Phrase[],
  setting: Setting,
  frame: Frame,
  { isShare, isOfPeriod }: { isShare?: boolean; isOfPeriod?: boolean } = {},
): Promise<Chain> {
  const [step] = steps;
  const [first, second, third] = conditions;
  if (step && new Set(conditions.map(({ source }) => source)).size > 1) throw misplaced(step);
  const chains = await mapInOrder(conditions, 1, async ({ source, test }) => {
    const chain = await select(source, setting, frame, { isTimeless: true });
    // "More than 1000 mm in 1999" is of the total.
    const listed = !(isOfPeriod && chain.accumulates && !frame.has("ALWAYS"));
    return tested(reduce(chain, steps, { space: true, listed }, frame), test, frame);
  });
  const links =
    first && second ? frame.between(first.test, present(conditions.at(-1)).test, "WORD:and", "WORD:or") : [];
  if (new Set(links.map(({ key }) => key)).size > 1 || (third && links.length === 0))
    throw misplaced(...conditions.map(({ test }) => test));
  const [link] = frame.use(...links);
  const times = chains.map((chain) => chain.times).reduce((a, b) => (b.length > a.length ? b : a));
  const [one, other] = chains as [Chain, ...Chain[]];
  if (first && second && other && isShare && !link) {
    // The second may only say the first again, in other terms.
    if (
      first.source.name === second.source.name &&
      first.test.key === second.test.key &&
      first.test.unit !== second.test.unit
    )
      throw misplaced(first.test, second.test);
    const mayFollow =
      frame.between(first.test, second.test, "WORD:where", "WORD:across", "WORD:over").length > 0 ||
      second.test.text === frame.find("COVER")[0]?.text;
    const [whole, part] = frame.choose(
      "whole",
      mayFollow ? [[other, one] as const, [one, other] as const] : [[one, other] as const],
    );
    return {
      ...one,
      times,
      text: `(${part.text}).where(${whole.text})`,
      words: `${part.words}, of that where ${whole.words},`,
    };
  }
  const join = (part: "text" | "words"): string => chains.map((chain) => chain[part]).join(` ${link?.key ?? "and"} `);
  const chain = { ...one, times, text: join("text"), words: join("words") };
  const [always] = frame.take("ALWAYS");
  if (!always) return chain;
  return {
    ...overTime({ ...chain, text: `(${chain.text})` }, always),
    words: `${chain.words} ${always.key === "min" ? "on every date" : "on some date"} that has a value`,
  };
}

/** Cloud is what masking takes from a band. */
export async function cloudTest(isClear: boolean, setting: Setting, frame: Frame): Promise<Chain> {
  const { collection, sources } = frame.folder;
  const scenes = collection.scenes.filter((scene) => qualityBands(scene).length > 0);
  const bands = sources.filter(
    ({ name, derived, isCodes }) =>
      !derived && !isCodes && scenes.every((scene) => bandsHolding(scene, name).length > 0),
  );
  const source = bands.find(({ name }) => name === "red") ?? bands[0];
  if (!source || scenes.length === 0)
    throw new Obstacle("data", "The data has no quality band, such as QA_PIXEL or SCL, that marks cloud.");
  const chain = await select(source, setting, frame);
  frame.remarks.add(
    `Cloud and its shadow are what the quality band marks, among the pixels that have a ${labelOf(source)}.`,
  );
  const text = `${isClear ? "isfinite" : "isnan"}(${chain.text}).where(isfinite(${chain.text}.unmasked()))`;
  return { ...chain, text, words: isClear ? "the sky is clear" : "there is cloud or its shadow", unit: undefined };
}

export const asksOfCloud = (frame: Frame): boolean =>
  frame.core.some((phrase) => is(phrase, "COVER") && !Object.hasOwn(COVERS, phrase.key));
