import type { Phrases } from "./phrases.ts";
import { MONTH, SEASON } from "./vocabulary.ts";

const SUPERLATIVES = "hottest|warmest|coldest|coolest|greenest";
const COMMAND = "what|give|calculate|compute|find|report|tell|show";

/** Other ways to say what the planner understands, in order. Each keeps the meaning exactly; `$1` is a group. */
const PARAPHRASES: readonly (readonly [pattern: string, plain: string])[] = [
  ["([^ <>=]*)([<>]=?)([^ <>=]*)", "$1 $2 $3"],
  ["and (?:what|how high) (?:is|was) (?:it|its value|the value|that value)|and (?:its|the) value", ""],
  [
    "and (?:on )?(?:when|(?:which|what) (?:date|day))(?: (?:did|does) (?:it|that) (?:occur|happen)| (?:was|is) (?:it|that))?$",
    "when",
  ],
  [`(?:mask|remove|exclude)(?: out)? (?:the )?clouds? (?:and then|and|then)(?= (?:${COMMAND}) )`, "cloud-free"],
  [`(?:compute|calculate|derive) ((?:[^ ]+ ){1,4})(?:and then|and|then) (?:${COMMAND})(?: me| is| was)? its`, "$1"],
  [
    `(?:for|on) (?:each|every) (?:date|image) (?:and then|and|then) (?:${COMMAND}|identify)(?: me)?(?: the date (?:of|with))?(?: the| which (?:date|one) is(?: the)?)? (highest|lowest|maximum|minimum)$`,
    "when $1 for each date",
  ],
  ["(?:would like|want|need) to (?:know|see)", ""],
  ["(?:based on|from) (the|these|this|my) ((?:[^ ]+ )?(?:data|dataset|files|images|scenes?|folder))", "in $1 $2"],
  ["which (?:of (?:the|these) )?([a-z]+ )?(?:images?|scenes?|dates?)(?= (?:has|had) )", "$1 which date"],
  ["(?:reach|reaches|reached) (?:its|a|the)", ""],
  ["(?:total|study) area", "area"],
  ["(?:a|any)(?: statistically)?(?: significant)? trend", "a trend"],
  ["(?:increase or decrease|decrease or increase|rise or fall)", "trend"],
  ["(?:date|day) (?:when|on which)", "date of"],
  [`(${SUPERLATIVES}) (?:date|day|image|scene)`, "$1 when"],
  ["cloudy pixels|cloud-covered pixels", "cloud pixels"],
  ["(above|below|exceeds?|exceeded|exceeding) (?:an? )?([a-z]+) (?:of )?(-?[\\d.]+)", "$2 $1 $3"],
  [`(${SUPERLATIVES}) (${SEASON}|fall|${MONTH})`, "what $2 $1"],
  ["hottest|warmest", "highest temperature"],
  ["coldest|coolest", "lowest temperature"],
  ["greenest", "highest ndvi"],
  ["hotter|warmer", "temperature higher"],
  ["colder|cooler", "temperature lower"],
  ["greener", "ndvi higher"],
  ["how (?:hot|warm) (?:is|was) (?:it|the (?:land|ground|surface|land surface))", "temperature"],
  ["(?:change|changed|vary|varied|evolve|evolved) over time", "over time"],
  [
    "(?:increasing|decreasing|rising|falling|declining)(?: or (?:increasing|decreasing|rising|falling|declining))?",
    "trend",
  ],
  ["day(?: of year)? (\\d{3}) (?:of|in) (\\d{4})", "$2_$1"],
  ["landsat[- ]?([89])(?! (?:thermal|tir|band))", "lc0$1"],
];

export function simplify(phrases: Phrases): void {
  for (const [pattern, plain] of PARAPHRASES) {
    phrases.replace(pattern, (groups) =>
      plain.replace(/\$(\d)/g, (_, index: string) => groups[Number(index)] ?? "").trim(),
    );
  }
}
