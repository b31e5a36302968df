// Rules that join neighbouring phrases into larger ones. They are applied in order, each across the whole question.

import { entryOf } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type { Meaning, Phrase } from "../phrase.ts";

/** One meaning takes the place of all that matched. Several phrases stand as they are, and undefined declines. */
type Build = (...found: Phrase[]) => Meaning | Phrase[] | undefined;

/**
 * A pattern is a regular expression over phrases: `TAG`, `TAG:key/key`, or a word of grammar in lower case.
 * `^` is the start of a sentence.
 */
export type Rule = readonly [pattern: string, build: Build];

const compiled = new Map<string, RegExp>();

function compile(pattern: string): RegExp {
  const body = pattern.replace(/([A-Z]+)(?::([a-z/]+))?|([a-z]+)|\^| /g, (whole, tag, keys, word) => {
    if (tag) return `(?:\\[${tag}:(?:${keys?.replaceAll("/", "|") ?? "[^\\]]*"})\\])`;
    return word ? `(?:\\[WORD:${word}\\])` : whole === "^" ? "(?<=^|\\[STOP:\\])" : "";
  });
  return new RegExp(body, "y");
}

function joined(meaning: Meaning, parts: readonly Phrase[]): Phrase {
  const text = parts.map((part) => part.text).join(" ");
  return { ...meaning, text: text.replace(/(?<=\p{sc=Han}) | (?=\p{sc=Han}|,)/gu, ""), at: present(parts[0]).at };
}

function applyRule(phrases: readonly Phrase[], [pattern, build]: Rule): Phrase[] {
  const matcher = entryOf(compiled, pattern, () => compile(pattern));
  const marks = phrases.map(({ tag, key }) => `[${tag}:${key}]`);
  const line = marks.join("");
  const result: Phrase[] = [];
  for (let index = 0, offset = 0; index < phrases.length; ) {
    matcher.lastIndex = offset;
    const count = matcher.exec(line)?.[0].match(/\[/g)?.length ?? 0;
    const found = phrases.slice(index, index + count);
    const built = count > 0 ? build(...found) : undefined;
    result.push(...(!built ? [present(phrases[index])] : Array.isArray(built) ? built : [joined(built, found)]));
    for (const mark of marks.slice(index, index + (built ? count : 1))) {
      offset += mark.length;
      index++;
    }
  }
  return result;
}

export function applyRules(phrases: readonly Phrase[], rules: readonly Rule[]): Phrase[] {
  return rules.reduce(applyRule, [...phrases]);
}

export const first = (found: readonly Phrase[], tag: Meaning["tag"]): Phrase =>
  present(found.find((each) => each.tag === tag));
export const last = (found: readonly Phrase[]): Phrase => present(found.at(-1));
export const numbersIn = (found: readonly Phrase[]): number[] =>
  found.flatMap(({ tag, number }) => (tag === "NUMBER" ? (number ?? []) : []));
export const dropped = (): Phrase[] => [];
