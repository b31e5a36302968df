// Cuts a question into words, each the longest that the lexicon has.

import { distance } from "fastest-levenshtein";
import { entryOf, groupBy, unique } from "../../../core/collections.ts";
import { parseDate } from "../../../sensors/dates.ts";
import type { Folder } from "../folder.ts";
import type { Meaning, Phrase, Tag } from "../phrase.ts";
import { dataWords } from "./data-words.ts";
import { MEASURES } from "./measures.ts";
import { OPERATIONS } from "./operations.ts";
import { SMALL_WORDS } from "./small-words.ts";

const LANGUAGE = [
  ...SMALL_WORDS.filter(({ meaning }) => meaning.tag !== "FILLER"),
  ...MEASURES,
  ...OPERATIONS,
  ...SMALL_WORDS.filter(({ meaning }) => meaning.tag === "FILLER"),
];
const LATIN = "a-z\\u00c0-\\u024f";
const GAP = new RegExp(`(?:[^\\S\\n]|["“”‘’'\`*_]|(?<=[${LATIN}])-(?=[${LATIN}]))+`, "iy");
const UNKNOWN = new RegExp(`[${LATIN}][${LATIN}\\d]*|[^]`, "iuy");
const YEAR = "(?:19|20)\\d\\d";
const DATE = new RegExp(`a?${YEAR}(?:([-/._])\\d\\d?(?:\\1\\d\\d?)?|[-_]?\\d{3}|\\d{4})(?![\\d]|\\.\\d)`, "iy");
const CLOCK = /[012]?\d:[0-5]\d(?!\d)/y;
const NUMBER = /(?:(?<![\w)年月日])[-+])?(?:\d{1,3}(?:,\d{3})+(?![\d.])|\d+(?:\.\d+)?|\.\d+)(st|nd|rd|th)?/iy;
/** Long enough that one slip of the hand makes no other word. */
const MENDABLE =
  "average temperature precipitation rainfall vegetation difference between correlation percentage maximum minimum deviation standard elevation radiance reflectance surface district highest consecutive fahrenheit celsius hectares january february september october november december".split(
    " ",
  );
const SLIPS: Readonly<Record<string, string>> = {
  wich: "which",
  whcih: "which",
  waht: "what",
  wat: "what",
  teh: "the",
  meen: "mean",
  nvdi: "ndvi",
  ndiv: "ndvi",
};
/** A zone may be called "Water" or "North". It is meant only where it is spelled as its file has it. */
const YIELDS_TO_ANY_ZONE: readonly Tag[] = ["UNKNOWN", "ZONES", "PLACE"];

/** In "this desert tile", the adjective selects nothing. */
const DESCRIBED = /^ (tile|scene|image|chip|area|region|site|dataset|stack|series|record|file)\b/i;

const compiled = new Map<string, RegExp>();

function lengthOf(spelling: string, text: string, at: number): number {
  const pattern = entryOf(compiled, spelling, () => {
    const body = spelling.replace(/\[[^\]]*\]| \??/g, (part) =>
      part === " " ? "[\\s_-]+" : part === " ?" ? "[\\s_-]*" : part,
    );
    return new RegExp(`(?:${body})(?!(?<=[${LATIN}\\d])[${LATIN}]|(?<=[${LATIN}\\d])(?<!\\bx)\\d)`, "iy");
  });
  return matchAt(pattern, text, at)?.[0].length ?? 0;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function numeral(text: string, at: number): Phrase | undefined {
  const [time] = matchAt(CLOCK, text, at) ?? [];
  if (time)
    return { tag: "PERIOD", key: "clock", period: { from: { nth: 0, clock: time.padStart(5, "0") } }, text: time, at };
  const [written = ""] = matchAt(DATE, text, at) ?? [];
  // 2020/21 is no month, and 2000.5 is a number.
  const date = /^\d{4}\.\d+$/.test(written) ? undefined : parseDate(written);
  if (date && date.length > 4) {
    const [year, month, day] = date.split("-").map(Number);
    return {
      tag: "PERIOD",
      key: day ? "date" : "yearmonth",
      period: { from: { year, month, day } },
      text: written,
      at,
    };
  }
  const [digits, ordinal] = matchAt(NUMBER, text, at) ?? [];
  if (!digits) return undefined;
  const key = new RegExp(`^${YEAR}$`).test(digits)
    ? "year"
    : ordinal
      ? "nth"
      : /^\d\d?$/.test(digits)
        ? "small"
        : "plain";
  return { tag: "NUMBER", key, number: Number.parseFloat(digits.replaceAll(",", "")), text: digits, at };
}

function chosen(meanings: readonly Meaning[], text: string): Meaning | undefined {
  const [first] = meanings;
  if (first?.place?.kind === "zone") {
    const rival = meanings.find(({ tag }) => !YIELDS_TO_ANY_ZONE.includes(tag));
    const isSpelledSo = first.place.name === text && /\p{Lu}/u.test(text) && text.length > 1;
    return rival && !(isSpelledSo && rival.tag !== "WORD") ? rival : first;
  }
  if (first?.tag !== "VARIABLE") return first;
  const variables = meanings.filter(({ tag }) => tag === "VARIABLE");
  const named = variables.filter(({ key, senses }) => key === "named" && senses?.[0]?.files.length);
  // "Air temperature" is every such variable, and air_temperature is the one of that name.
  const meant =
    named.length > 0 && !text.includes(" ") && !(first.topic && /^[a-z]{5,}$/i.test(text)) ? named : variables;
  return { ...first, ...meant[0], senses: unique(meant.flatMap(({ senses = [] }) => senses)) };
}

/** Spellings by their first letter, so that few are tried at each word. "" has those that may start in several ways. */
type Lexicon = ReadonlyMap<string, readonly { spelling: string; meaning: Meaning; rank: number }[]>;

const lexicons = new WeakMap<Folder, Lexicon>();

function lexiconOf(folder: Folder): Lexicon {
  const { first, last } = dataWords(folder);
  const all = [...first, ...LANGUAGE, ...last].flatMap(({ spellings, meaning }, rank) =>
    spellings.map((spelling) => ({ spelling, meaning, rank })),
  );
  return groupBy(all, ({ spelling }) => /^[\p{L}\d](?![?*])/u.exec(spelling)?.[0].toLowerCase() ?? "");
}

function longest(lexicon: Lexicon, text: string, at: number): Phrase | undefined {
  const initial = String.fromCodePoint(text.codePointAt(at) ?? 0).toLowerCase();
  const tried = [initial, ""]
    .flatMap((key) => lexicon.get(key) ?? [])
    .map((each) => ({ each, length: lengthOf(each.spelling, text, at) }))
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length || a.each.rank - b.each.rank);
  const found = text.slice(at, at + (tried[0]?.length ?? 0));
  const meaning = chosen(
    tried.flatMap(({ each, length }) => (length === found.length ? each.meaning : [])),
    found,
  );
  return meaning && { ...meaning, text: found, at };
}

function mended(word: string): string | undefined {
  const lower = word.toLowerCase();
  const letters = (text: string): string => [...text].sort().join("");
  const isSlipOf = (right: string): boolean =>
    right[0] === lower[0] && distance(lower, right) <= (letters(lower) === letters(right) ? 2 : 1);
  return Object.hasOwn(SLIPS, lower) ? SLIPS[lower] : MENDABLE.find(isSlipOf);
}

export function normalised(question: string): string {
  return question
    .normalize("NFKC")
    .replace(/[−–‑]/g, "-")
    .replace(/n['’]t\b/gi, " not")
    .replace(/(?<=\p{L}|\d)['’](?:s|d|m|re|ve)\b/giu, "")
    .replace(/[^\S\n]+/g, " ")
    .trim();
}

export function scan(question: string, folder: Folder): Phrase[] {
  const lexicon = entryOf(lexicons, folder, () => lexiconOf(folder));
  const phrases: Phrase[] = [];
  let text = normalised(question);
  let remark: string | undefined;
  for (let at = 0; ; ) {
    at += matchAt(GAP, text, at)?.[0].length ?? 0;
    if (at >= text.length) return phrases;
    const [word, number] = [longest(lexicon, text, at), numeral(text, at)];
    const known = number && number.text.length >= (word?.text.length ?? 0) ? number : word;
    const unknown = matchAt(UNKNOWN, text, at)?.[0] ?? "";
    const right = known || remark ? undefined : mended(unknown);
    if (right) {
      text = text.slice(0, at) + right + text.slice(at + unknown.length);
      remark = `"${unknown}" was read as "${right}".`;
      continue;
    }
    const describes = /\bthis $/i.test(text.slice(0, at)) && DESCRIBED.test(text.slice(at + unknown.length));
    const phrase = known ?? { tag: describes ? "FILLER" : "UNKNOWN", key: "", text: unknown, at };
    const last = phrases.at(-1);
    // Chinese has no gaps between its words.
    if (phrase.tag === "UNKNOWN" && last?.tag === "UNKNOWN" && last.at + last.text.length === at)
      phrases.splice(-1, 1, { ...last, text: last.text + unknown });
    else phrases.push(remark ? { ...phrase, remark } : phrase);
    remark = undefined;
    at += phrase.text.length;
  }
}
