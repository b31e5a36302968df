// What a question surely says, though it could not be read as a whole. A model's query must be made of these, and use them all.

import { mapInOrder, unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { type Folder, habitsOf, type Source, zonesCall } from "../folder.ts";
import { parse } from "../grammar/parse.ts";
import { Frame } from "../meaning/frame.ts";
import { calendarOf, placesIn, type Setting, select } from "../meaning/selection.ts";
import { soleSubject, subjectsIn } from "../meaning/subjects.ts";
import { periodOf, selecting } from "../meaning/times.ts";
import { is, isChinese, Obstacle, type Period, type Phrase, quoted } from "../phrase.ts";
import { KINDS_OF_LAND } from "../words/topics.ts";

/** A query accounts for it by holding all of one of these lists. */
export interface Demand {
  readonly text: string;
  readonly ways: readonly (readonly string[])[];
}

export interface Facts {
  readonly frame: Frame;
  /** Each of these is a piece of a query. */
  readonly variables: readonly string[];
  readonly names: readonly string[];
  readonly periods: readonly string[];
  readonly areas: readonly string[];
  readonly points: readonly string[];
  readonly zones: readonly string[];
  readonly thresholds: readonly string[];
  readonly percentiles: readonly number[];
  readonly isSeries: boolean;
  readonly accumulates: boolean;
  readonly units: readonly string[];
  readonly demands: readonly Demand[];
}

const EVERYWHERE: Setting = { periods: [], places: [] };
const OPERATORS: Readonly<Record<string, string>> = {
  above: ">",
  below: "<",
  atleast: ">=",
  atmost: "<=",
  equal: "==",
};

/** What a query must hold, where the question has a word of that kind. */
const STEPS: Readonly<Record<string, readonly string[]>> = {
  "STATISTIC:median": [".median("],
  "STATISTIC:std": [".std("],
  "STATISTIC:cv": [".std("],
  "STATISTIC:percentile": [".percentile("],
  "STATISTIC:max": ["max(", ".diff()"],
  "STATISTIC:min": ["min(", ".diff()"],
  "STATISTIC:sum": [".sum(", ".area("],
  "STATISTIC:range": [".min("],
  "TREND:sen": ['"sen"'],
  TREND: [".trend("],
  CORRELATION: [".corr("],
  STEP: [".diff()"],
  ABSOLUTE: ["abs("],
  "WHICH:time": ["argmax(time)", "argmin(time)"],
  "WHICH:zone": ["argmax(zone)", "argmin(zone)"],
  "COUNT:time": [").sum(time)"],
  "COUNT:zone": [").sum(zone)"],
  "COMPARE:minus": [" - "],
  "WORD:than": [" - ", " / ", ".diff()"],
  AREA: [".area("],
  SHARE: [".share(", "100 * "],
  COVER: [" > ", " < ", " >= ", " <= "],
};
/** The grammar of proposals has nothing for these. */
const BEYOND = [
  "WORD:not",
  "WORD:week",
  "WORD:quarter",
  "WORD:before",
  "WORD:after",
  "ANOMALY",
  "ALWAYS",
  "MAP",
  "METHOD",
  "MASK:off",
  "DEGREES",
  "COMPASS",
  "EACH:decade",
  "COUNT:pixel",
  "ORDINAL:second",
  "COVER:cloud",
  "COVER:cloudiness",
  "STATISTIC:iqr",
  "STATISTIC:variance",
  "STATISTIC:skewness",
  "STATISTIC:kurtosis",
];

/** "Of the marsh" narrows a question, and a model would pass over it. A threshold or a place may be what it means. */
function requireNoQualifier(frame: Frame): void {
  const narrows = (word: Phrase): boolean =>
    KINDS_OF_LAND.test(word.text) ||
    is(frame.beside(word, -1), "WORD:in", "WORD:over", "WORD:at", "WORD:across", "WORD:of") ||
    isChinese(word);
  const qualifiers = frame.has("TEST", "ZONES", "PLACE:zone", "PLACE:point", "PLACE:box")
    ? []
    : frame.find("UNKNOWN").filter(narrows);
  // As in "moving average" or "Spearman correlation".
  const modifiers = frame.find("UNKNOWN").filter((word) => {
    const next = frame.after(word);
    return (
      is(next, "STATISTIC", "CORRELATION", "TREND", "VARIABLE") &&
      next?.at === word.at + word.text.length + 1 &&
      !next.form
    );
  });
  const beyond = [...frame.find(...BEYOND), ...qualifiers, ...modifiers];
  if (beyond.length > 0) throw new Obstacle("meaning", `No query could be checked against ${quoted(beyond)}.`);
}

function variablesIn(frame: Frame): Source[] {
  const named = subjectsIn(frame).map(({ source }) => source);
  if (frame.forks.some((count) => count > 1)) throw new Obstacle("meaning", "Several variables could be meant.");
  return named.length > 0 ? named : [soleSubject(frame).source];
}

async function periodsIn(
  frame: Frame,
  source: Source,
  setting: Setting,
): Promise<{ periods: string[]; demands: Demand[] }> {
  const calendar = await calendarOf(source, setting, frame);
  const all = frame.find("PERIOD", "SPAN");
  const step = (...periods: Period[]): string => selecting(periods, calendar).steps;
  const demands = all.map((phrase) => {
    const { from, to } = periodOf(phrase);
    const joints = all
      .filter((other) => !periodOf(other).from.year !== !from.year)
      .map((other) => [step(periodOf(phrase), periodOf(other))]);
    return {
      text: phrase.text,
      ways: [[step(periodOf(phrase))], ...(to ? [[step({ from }), step({ from: to })]] : []), ...joints],
    };
  });
  const ends =
    all.length === 0 && calendar.times.length === 2 && frame.has("WORD:both", "NUMBER:word", "CHANGE", "ORDINAL")
      ? [0, 1].map((nth) => step({ from: { nth } }))
      : [];
  return { periods: unique([...demands.flatMap(({ ways }) => ways.flat()), ...ends]), demands };
}

function thresholdsOf({ key, number = 0, upTo, unit }: Phrase): Demand["ways"] {
  if (upTo !== undefined) return [[` >= ${number}`, ` <= ${upTo}`]];
  return [[` ${OPERATORS[key]} ${number}`], ...(unit === "%" ? [[` ${OPERATORS[key]} ${number / 100}`]] : [])];
}

export async function factsOf(words: readonly Phrase[], folder: Folder): Promise<Facts> {
  const frame = new Frame(parse(words), folder, []);
  requireNoQualifier(frame);
  const sources = variablesIn(frame);
  const source = present(sources[0]);
  const places = placesIn(frame, sources).map(({ place, text }) => ({ place: present(place), text }));
  const named = places.flatMap(({ place }) => (place.kind === "name" ? place : [])).slice(0, 1);
  const stepsOf = await mapInOrder(places, 1, async ({ place, text }) => {
    const chain = await select(
      source,
      { periods: [], places: place.kind === "name" ? [place] : [...named, place] },
      frame,
    );
    const step = /\.(?:at|within)\(.*/.exec(chain.text)?.[0] ?? chain.text.slice(source.expression.length);
    return { text, ways: [[step]], step };
  });
  const placed = (start: string): string[] =>
    unique(stepsOf.map(({ step }) => step).filter((step) => step.startsWith(start)));
  const { periods, demands } = await periodsIn(frame, source, { ...EVERYWHERE, places: named });
  const tests = frame.find("TEST").map((test) => ({ text: test.text, ways: thresholdsOf(test) }));
  // A threshold whose sign was not understood.
  const numbers = frame
    .find("NUMBER")
    .map(({ text, number, key }) => ({ text, key, ways: [" > ", " < "].map((sign) => [sign + number]) }));
  const steps = frame.core.flatMap((phrase) => {
    const pieces = STEPS[`${phrase.tag}:${phrase.key}`] ?? STEPS[phrase.tag];
    const grains = phrase.grain && phrase.grain !== "day" && !is(phrase, "TIME", "EACH") ? [phrase.grain] : [];
    return [
      ...(pieces ? [{ text: phrase.text, ways: pieces.map((piece) => [piece]) }] : []),
      ...grains
        .filter((grain) => grain === "year" && demands.length === 0)
        .map((grain) => ({ text: phrase.text, ways: [[`(${grain})`]] })),
    ];
  });
  const exact = numbers.filter(({ key }) => key !== "word");
  return {
    frame,
    variables: sources.map(({ expression }) => expression),
    isSeries: (await calendarOf(source, { ...EVERYWHERE, places: named }, frame)).times.length > 1,
    accumulates: Boolean(habitsOf(source)?.accumulates),
    names: placed(".of("),
    periods,
    areas: placed(".within("),
    points: placed(".at("),
    zones: placed(".within(zones").length > 0 ? [] : unique(frame.core.flatMap(({ sets = [] }) => sets.map(zonesCall))),
    thresholds: unique([...tests, ...exact].flatMap(({ ways }) => ways.flat())),
    percentiles: frame.find("STATISTIC:percentile").flatMap(({ number }) => number ?? []),
    units: unique(
      frame.find("UNIT", "TEST").flatMap(({ unit }) => (unit && !/^(degrees|%|dB|nW)$/.test(unit) ? unit : [])),
    ),
    demands: [
      ...sources.map(({ name, expression }) => ({ text: name, ways: [[expression]] })),
      ...stepsOf,
      ...demands,
      ...tests,
      ...exact,
      ...steps,
    ],
  };
}
