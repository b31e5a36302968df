// People say why they ask. Such a sentence is left aside, unless it could be narrowing the question.

import { is, type Phrase } from "../phrase.ts";
import { KINDS_OF_LAND, NARROWING } from "../words/topics.ts";

const STATEMENT = /^(?:(?:hi|hello|so|ok)\W+)?(?:i|we|my|our|the|an?|this|these|there|it|someone|for)\b|^我|^为了/i;
const ASKS =
  /^(?:what|which|when|how|can|could|please|give|tell|compute|calculate|report|find|i (?:need|want|like|would)|请|帮|想)/i;
/** These still apply, wherever they stand. */
const KEPT = ["PERIOD", "SPAN", "PLACE", "MASK", "SENSOR", "NUMBER:year", "STOP"];
const TOO_EXACT = ["SIGN", "TEST", "COMPASS", "DEGREES", "WORD:not", "NUMBER:plain", "NUMBER:small", "NUMBER:nth"];
const DIFFERS = ["TREND", "CHANGE", "MORE", "COMPARE", "CORRELATION", "STEP", "ANOMALY"];
const RANKS = ["STATISTIC:max", "STATISTIC:min"];
const ASKS_FOR = [
  "STATISTIC",
  "SHARE",
  "AREA",
  "COUNT",
  "WORD:many",
  "WORD:much",
  "WORD:what",
  "WORD:which",
  "WORD:when",
  ...DIFFERS,
];

export interface Foreground {
  readonly phrases: readonly Phrase[];
  readonly aside: readonly string[];
}

const has = (phrases: readonly Phrase[], ...kinds: string[]): boolean => phrases.some((phrase) => is(phrase, ...kinds));

/** Sentences, and clauses that a question follows. */
function stretches(phrases: readonly Phrase[], question: string): Phrase[][] {
  const all: Phrase[][] = [[]];
  for (const [index, phrase] of phrases.entries()) {
    all.at(-1)?.push(phrase);
    const next = phrases[index + 1];
    const isJoint = phrase.tag === "COMMA" || /^(and|so)$/i.test(phrase.text);
    if (next && (phrase.tag === "STOP" || (isJoint && ASKS.test(question.slice(next.at))))) all.push([]);
  }
  return all;
}

/** "Is it drying out? Give the trend of NDVI" asks twice, and the second time exactly. */
function isRestated(stretch: readonly Phrase[], rest: readonly Phrase[]): boolean {
  const implies = (own: string[], others = own): boolean => !has(stretch, ...own) || has(rest, ...others);
  return (
    !has(stretch, "BARRED") &&
    implies(DIFFERS) &&
    implies(["WORD:which", "WORD:when", "WHICH", ...RANKS], RANKS) &&
    implies(["SHARE", "AREA", "COUNT", "WORD:many"], ["SHARE", "AREA", "COUNT", "WORD:many"]) &&
    implies(["SPREAD"], ["STATISTIC:std", "STATISTIC:cv", "STATISTIC:range", "STATISTIC:iqr", "STEP"]) &&
    stretch.every(
      ({ tag, key }) => tag !== "STATISTIC" || /^(mean|max|min)$/.test(key) || has(rest, `STATISTIC:${key}`),
    )
  );
}

function isBackground(stretch: readonly Phrase[], text: string, rest: readonly Phrase[]): boolean {
  const namesPlace = stretch.slice(1).some((word) => is(word, "UNKNOWN") && /^\p{Lu}\p{Ll}/u.test(word.text));
  const saysWhere =
    has(rest, "PLACE", "COVER", "ZONES", "SIGN", "COMPASS", "WORD:latitude", "SPACE:whole", "AXIS:space") ||
    rest.some(({ text }) => /^(scene|area|image)$/i.test(text));
  const mayNarrow =
    NARROWING.test(text) || ((KINDS_OF_LAND.test(text) || has(stretch, "COVER", "ZONES")) && !saysWhere);
  if (namesPlace || mayNarrow || has(stretch, ...TOO_EXACT) || !has(rest, ...ASKS_FOR)) return false;
  if (text.endsWith("?")) return has(stretch, "UNKNOWN", "YESNO", "SPREAD") && isRestated(stretch, rest);
  return (
    STATEMENT.test(text) &&
    has(stretch, "UNKNOWN", "BARRED", "CHANGE", "TREND", "COMPARE", "COVER") &&
    !has(stretch, "STATISTIC", "ANOMALY", "UNIT")
  );
}

/** The question without its background, where it has any. A variable named only there is still the one that is meant. */
export function withoutBackground(phrases: readonly Phrase[], question: string): Foreground | undefined {
  const all = stretches(phrases, question);
  const texts = all.map(([start], index) => question.slice(start?.at, all[index + 1]?.[0]?.at).trim());
  const asides = all.map((stretch, index) => {
    const text = texts[index] ?? "";
    const others = all.filter((_, at) => at > index || (at < index && !text.endsWith("?")));
    return isBackground(stretch, text, others.flat());
  });
  const rest = all.filter((_, index) => !asides[index]).flat();
  if (!has(rest, ...ASKS_FOR) || !asides.includes(true)) return undefined;
  if (has(rest, "WORD:there") && !has(phrases, "PLACE", "COMPASS", "WORD:latitude")) return undefined;
  const isTime = (each?: Phrase): boolean => is(each, "PERIOD", "NUMBER:year");
  const stays = (phrase: Phrase, index: number, stretch: readonly Phrase[]): boolean =>
    is(phrase, ...KEPT) ||
    (is(phrase, "WORD") && isTime(stretch[index + 1])) ||
    (is(phrase, "VARIABLE", "UNIT") && !has(rest, phrase.tag));
  return {
    phrases: all.flatMap((stretch, index) => (asides[index] ? stretch.filter(stays) : stretch)),
    aside: texts.filter((_, index) => asides[index]),
  };
}
