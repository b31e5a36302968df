// A question may define its own words: "forest (NDVI > 0.6)", "Chicago (41.9 N, 87.6 W)". Those then add nothing.

import { is, type Phrase, tagged } from "../phrase.ts";
import { applyRules, type Rule } from "./rules.ts";

const NAME = "(UNKNOWN UNKNOWN?|BARRED:season)";
const NOUN = "(SPACE|VARIABLE:topic|COVER|ZONES:kind)?";
const DEFINES = /^(as|means|meaning|i\.e\.?|defin\w+|作为|视为|算作)$/i;

/** `fillers` are the words that were left out of `phrases`. */
export function withoutGlosses(phrases: readonly Phrase[], fillers: readonly Phrase[]): Phrase[] {
  const glossed = new Map<string, Phrase[]>();
  const define =
    (isCover: boolean): Rule[1] =>
    (...found) => {
      for (const word of tagged(found, "UNKNOWN", "BARRED"))
        glossed.set(word.text.toLowerCase(), isCover ? [{ ...word, tag: "COVER", key: "defined" }] : []);
      return undefined;
    };
  const whereSaid: Rule[1] = (...found) => {
    const isSaid = fillers.some(
      ({ text, at }) => DEFINES.test(text) && at > (found[0]?.at ?? 0) && at < (found.at(-1)?.at ?? 0),
    );
    return isSaid ? define(true)(...found) : undefined;
  };
  applyRules(phrases, [
    [`${NAME} ${NOUN} ((of|in) (PLACE|PERIOD))? open (SPACE|with|where|STATISTIC)* VARIABLE? TEST`, define(true)],
    [`TEST close? ${NAME}|${NAME} ${NOUN} COMMA? (SPACE|with|where)* VARIABLE TEST`, whereSaid],
    [
      `${NAME} ${NOUN} (COMMA? at|open|COMMA)? PLACE:point`,
      (...found) =>
        found.at(-1)?.text.startsWith("(") || found.some((each) => is(each, "WORD:at", "WORD:open"))
          ? define(false)(...found)
          : undefined,
    ],
    [`${NAME} (open (VARIABLE:named|SPAN|PLACE:box) close|COMMA PLACE:box (STOP|COMMA|$))`, define(false)],
  ]);
  return phrases.flatMap((phrase) => {
    const meaning = is(phrase, "UNKNOWN", "BARRED") ? glossed.get(phrase.text.toLowerCase()) : undefined;
    return meaning?.map((each) => ({ ...each, at: phrase.at })) ?? phrase;
  });
}
