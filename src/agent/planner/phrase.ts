// What a question is made of, from single words up to whole conditions.

import { EarthAgentError } from "../../core/errors.ts";
import type { Season } from "../../sensors/dates.ts";
import type { Source, ZoneSet } from "./folder.ts";

export type Tag =
  // Words
  | "WORD" // of grammar, such as "of" or "than"
  | "FILLER"
  | "UNKNOWN"
  | "BARRED" // asks for what no query gives
  | "STOP"
  | "COMMA"
  | "NUMBER"
  | "UNIT"
  | "ORDINAL"
  | "COMPASS"
  | "SIGN" // of a comparison
  // What it is about
  | "VARIABLE"
  | "BAND" // of a stack, by its number
  | "SCALE" // what the stored numbers are to be divided by
  | "COVER" // water, cloud and the like
  | "TIME" // a noun: date, month, image
  | "SPACE" // a noun: area, pixel
  | "ZONES"
  | "SENSOR"
  | "PERIOD"
  | "SPAN"
  | "DEGREES"
  | "PLACE"
  | "MASK"
  | "METHOD"
  | "TEST"
  // What is done with it
  | "STATISTIC"
  | "AXIS"
  | "GRAIN" // an adjective: monthly
  | "EACH"
  | "ALWAYS"
  | "STEP" // from one time to the next
  | "ABSOLUTE"
  | "ANOMALY"
  | "SPREAD" // "patchy", which names no measure
  // What is asked
  | "WHICH"
  | "COUNT"
  | "SHARE"
  | "AREA"
  | "TREND"
  | "CORRELATION"
  | "CHANGE"
  | "MORE"
  | "COMPARE"
  | "MAP"
  | "YESNO"
  | "CONTENTS";

export const GRAINS = ["day", "month", "season", "year"] as const;
export type Grain = (typeof GRAINS)[number];
/** `pixel` is time, for each pixel by itself. `extreme` is both space and time: any one pixel. */
export type Axis = "space" | "time" | "pixel" | "extreme" | "zone";

export interface Moment {
  readonly year?: number;
  readonly month?: number;
  readonly day?: number;
  readonly season?: Season;
  /** Among the data's own times, or from their end if negative. */
  readonly nth?: number;
  readonly grain?: Grain;
  /** A time of day, as 11:20. */
  readonly clock?: string;
  /** It was written with two years, as in "winter 2020/21". */
  readonly crosses?: boolean;
  /** Its year is that of the moment which it leads to. */
  readonly borrows?: boolean;
}

export interface Period {
  readonly from: Moment;
  readonly to?: Moment;
  /** All the data on one side of `from`. */
  readonly side?: "before" | "after" | "since" | "until";
}

export type Place =
  | { readonly kind: "name"; readonly words: string }
  | { readonly kind: "zone"; readonly name: string; readonly sets: readonly ZoneSet[] }
  | { readonly kind: "zones"; readonly sets: readonly ZoneSet[] }
  | { readonly kind: "point"; readonly at: readonly [number, number]; readonly mayBeSwapped?: boolean }
  /** A side that is left out is the data's own, and `middle` halves the data. */
  | { readonly kind: "box"; readonly sides: Partial<Record<Side, number | "middle">> };
export type Side = "west" | "south" | "east" | "north";

export interface Meaning {
  readonly tag: Tag;
  /** Which one of its tag it is. Rules match on this. */
  readonly key: string;
  readonly number?: number;
  readonly unit?: string;
  /** -1 for "lower", "drop" and "coldest". */
  readonly sign?: 1 | -1;
  /** The topic that it implies, as "hottest" does temperature. */
  readonly topic?: string;
  /** What a variable's name could stand for in this folder. */
  readonly senses?: readonly Source[];
  readonly sets?: readonly ZoneSet[];
  readonly period?: Period;
  readonly place?: Place;
  readonly axis?: Axis;
  readonly grain?: Grain;
  readonly form?: "superlative" | "participle" | "plural" | "selector";
  /** For a test between two numbers, the upper one. */
  readonly upTo?: number;
  /** What an answer must say of it, or why it is barred. */
  readonly remark?: string;
}

export interface Phrase extends Meaning {
  /** As it was typed. */
  readonly text: string;
  readonly at: number;
}

/** What stands between a question and its answer. Only `wording` might be overcome by a better reader. */
export class Obstacle extends EarthAgentError {
  constructor(
    readonly lies: "wording" | "meaning" | "data",
    problem: string,
    fix = "",
  ) {
    super("no_answer", problem, fix);
  }
}

export const tagged = (phrases: readonly Phrase[], ...tags: Tag[]): Phrase[] =>
  phrases.filter(({ tag }) => tags.includes(tag));

export const quoted = (phrases: readonly Phrase[]): string =>
  [...new Set(phrases.map(({ text }) => `"${text}"`))].join(" and ");

/** A kind is `TAG` or `TAG:key`. */
export const is = (phrase: Phrase | undefined, ...kinds: string[]): boolean =>
  phrase !== undefined && kinds.some((kind) => kind === phrase.tag || kind === `${phrase.tag}:${phrase.key}`);

export const isChinese = ({ text }: Phrase): boolean => /\p{sc=Han}/u.test(text);
