// Which variables a question is about.

import { unique } from "../../../core/collections.ts";
import { listSome } from "../../../core/text.ts";
import { holdsWords } from "../../../data/file-names.ts";
import { INDICES } from "../../../sensors/indices.ts";
import { knownVariable } from "../../../sensors/variables.ts";
import { isOfTopic, type Source, sensesOf } from "../folder.ts";
import { is, Obstacle, type Phrase } from "../phrase.ts";
import type { Frame } from "./frame.ts";

/** A variable, with each phrase that speaks of it. */
export interface Subject {
  readonly source: Source;
  readonly mentions: readonly Phrase[];
}

interface Candidates {
  senses: readonly Source[];
  readonly mentions: Phrase[];
}

const SEA = /^(oceans?|seas?|海洋)$/i;
/** What a unit or a word suggests, where no variable is named. */
const SUGGESTS: readonly (readonly [RegExp, string])[] = [
  [/^(K|°C|°F)$/, "temperature"],
  [/^(mm|in)$/, "precipitation"],
  [/^(m|ft|high(er|est)|low(er|est))$/, "elevation"],
];

const stored = ({ folder }: Frame): Source[] => folder.sources.filter(({ derived, isCodes }) => !derived && !isCodes);
const holdings = (frame: Frame): string =>
  `It holds ${listSome(
    stored(frame).map(({ name }) => name),
    12,
  )}.`;

function narrowedTo(senses: readonly Source[], fits: (source: Source) => boolean): readonly Source[] {
  return senses.some(fits) ? senses.filter(fits) : senses;
}

function inNamedFiles(senses: readonly Source[], frame: Frame): readonly Source[] {
  const names = frame.find("PLACE").flatMap(({ place }) => (place?.kind === "name" ? place.words : []));
  return names.reduce(
    (left, name) => narrowedTo(left, ({ files }) => files.some((file) => holdsWords(file, name))),
    senses,
  );
}

/** A vague word, such as "temperature" or "hottest", joins an exact one that it fits. */
function candidatesIn(frame: Frame): Candidates[] {
  const mentions = frame.core.filter(({ tag, topic, senses }) => tag !== "BAND" && (senses || topic));
  const vagueness = ({ senses, key, text }: Phrase): number =>
    SEA.test(text) ? 3 : senses ? Number(key === "topic") : 2;
  const all: Candidates[] = [];
  for (const mention of mentions.toSorted((a, b) => vagueness(a) - vagueness(b))) {
    const { topic = "" } = mention;
    const senses = mention.senses ?? sensesOf(topic, frame.folder);
    const fits = (source: Source): boolean =>
      senses.some(({ name }) => name === source.name) || (vagueness(mention) > 0 && isOfTopic(source, topic));
    const known = all.find((each) => each.senses.some(fits));
    // "NDWI, on surface reflectance" says what an index is made of.
    const isMaterial =
      !known &&
      topic === "reflectance" &&
      all.length > 0 &&
      all.every((each) => each.senses.every(({ derived }) => derived));
    if (
      isMaterial &&
      !is(frame.beside(mention, -1), "STATISTIC") &&
      !is(frame.beside(mention, 1), "TEST") &&
      !frame.has("CORRELATION")
    ) {
      frame.use(mention);
      continue;
    }
    if (known) known.senses = known.senses.filter(fits);
    if (known) known.mentions.push(mention);
    else if (SEA.test(mention.text) && all.some((each) => each.senses.some((source) => isOfTopic(source, "sea ice"))))
      frame.use(mention);
    else all.push({ senses, mentions: [mention] });
  }
  return all;
}

/** "NDVI, where band 3 is red and band 4 is NIR", of a stack that does not name its bands. */
function fromGivenBands(name: string, frame: Frame): Source | undefined {
  const given = frame.find("BAND");
  const stacks = inNamedFiles(
    stored(frame).filter(({ stack }) => stack),
    frame,
  );
  const formula = INDICES.find((index) => index.name.toLowerCase() === name)?.formula;
  const [stack] = stacks;
  if (!stack || stacks.length > 1 || !formula || given.length === 0) return undefined;
  const expression = formula.replace(/[a-z]\w*/gi, (band) => {
    const number = given.find(({ key }) => key === band)?.number;
    if (!number) throw new Obstacle("meaning", `It does not say which band is ${band}.`);
    return `files(${JSON.stringify(stack.stack?.file)}, band=${number})`;
  });
  frame.use(...given);
  frame.remarks.add("The bands were used as they are stored.");
  return { ...stack, name, words: name, expression: `(${expression})` };
}

/** A question that gives the scale of the folder's one unrecognised variable also says what that is. */
function asScaled(source: Source, frame: Frame): Source {
  const [scale, ...others] = frame.find("SCALE");
  const [only, rival] = stored(frame);
  if (!scale?.number || others.some(({ number }) => number !== scale.number)) return source;
  const isIndex = knownVariable(source.name)?.settledAs === "index";
  const isHeld = source.files.length > 0;
  // Indices already come divided by 10000.
  if (isHeld && isIndex && scale.number === 10000) frame.take("SCALE");
  if (!only || rival || knownVariable(only.name) || (isHeld && source !== only)) return source;
  frame.take("SCALE");
  if (!isHeld)
    frame.remarks.add(`The files do not say what they hold. ${only.name} was taken to be ${labelOf(source)}.`);
  return { ...only, name: source.name, words: source.words, expression: `(${only.expression} / ${scale.number})` };
}

function settle({ senses, mentions }: Candidates, frame: Frame): Subject {
  const [first] = mentions;
  if (senses.length === 0)
    throw new Obstacle("data", `The data holds no ${first?.topic ?? first?.text}.`, holdings(frame));
  const source = frame.choose(`variable ${first?.at}`, inNamedFiles(senses, frame));
  frame.use(...mentions.filter(({ tag }) => tag === "VARIABLE"));
  const given = source.files.length === 0 && fromGivenBands(source.name, frame);
  return { source: given || asScaled(source, frame), mentions };
}

export function subjectsIn(frame: Frame): Subject[] {
  const start = ({ mentions }: Subject): number => Math.min(...mentions.map(({ at }) => at));
  return candidatesIn(frame)
    .map((candidates) => settle(candidates, frame))
    .sort((a, b) => start(a) - start(b));
}

/** For a question that names none. */
export function soleSubject(frame: Frame): Subject {
  const [band, second] = frame.find("BAND");
  if (band?.senses && !second) return settle({ senses: band.senses, mentions: frame.use(band) }, frame);
  const hints = frame.find("UNIT", "TEST", "MORE", "STATISTIC").map(({ unit, text }) => unit ?? text.toLowerCase());
  const topic = SUGGESTS.find(([hint]) => hints.some((each) => hint.test(each)))?.[1];
  const suggested = topic ? inNamedFiles(sensesOf(topic, frame.folder), frame) : [];
  // "Highest" suggests elevation only where nothing else is known to be measured.
  if (
    suggested.length > 0 &&
    (topic !== "elevation" || stored(frame).every((each) => each.stack || suggested.includes(each)))
  )
    return { source: frame.choose("variable", suggested), mentions: [] };
  const all = inNamedFiles(stored(frame), frame);
  const [only, rival] = unique(all);
  const isNamed = frame.has("PLACE:name", "SCALE") || knownVariable(only?.name ?? "");
  if (only && !rival && isNamed) return { source: asScaled(only, frame), mentions: [] };
  throw new Obstacle("meaning", "The question names no variable.", holdings(frame).replace("It", "The data"));
}

export function labelOf({ name, derived }: Source): string {
  // Two indices go by this name.
  if (name === "ndwi") return derived ? "NDWI (the open-water index, of green and NIR)" : "NDWI (as the files hold it)";
  return knownVariable(name)?.label ?? name;
}
