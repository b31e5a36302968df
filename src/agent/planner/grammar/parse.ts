import { type Phrase, type Tag, tagged } from "../phrase.ts";
import { CLAUSE_RULES } from "./clauses.ts";
import { withoutGlosses } from "./glosses.ts";
import { PERIOD_RULES } from "./periods.ts";
import { PHRASE_RULES } from "./phrases.ts";
import { PLACE_RULES } from "./places.ts";
import { applyRules, dropped, type Rule } from "./rules.ts";

/** A question as its clauses, and the phrases that may stand anywhere among them. */
export interface Parse {
  readonly core: readonly Phrase[];
  readonly settings: readonly Phrase[];
  readonly fillers: readonly Phrase[];
}

const SETTINGS: readonly Tag[] = ["PERIOD", "SPAN", "PLACE", "SENSOR", "MASK", "METHOD", "UNIT"];

/** "Of the 2020 image" and "and in 2021" go with their setting. "To 2020" and "by 2020" would change it. */
const LEADS: readonly Rule[] = [
  ["(?<=PERIOD|SPAN|PLACE) and (in|at|of)? (?=PERIOD|SPAN|PLACE)", dropped],
  [`(in|at|of|with|open)+ (?=${SETTINGS.join("|")})`, dropped],
  ["(from|over|across|by) (?=PLACE|SENSOR|MASK|METHOD)", dropped],
];

export function parse(words: readonly Phrase[]): Parse {
  const meaningful = words.filter(({ tag }) => tag !== "FILLER");
  const fillers = tagged(words, "FILLER");
  const joined = applyRules(meaningful, [...PERIOD_RULES, ...PLACE_RULES, ...PHRASE_RULES]);
  const phrases = applyRules(withoutGlosses(joined, fillers), LEADS);
  const core = phrases.filter(({ tag }) => !SETTINGS.includes(tag));
  return {
    core: applyRules(core, CLAUSE_RULES),
    settings: tagged(phrases, ...SETTINGS),
    fillers,
  };
}
