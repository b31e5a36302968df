import type { Phrases } from "./phrases.ts";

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
  ["cloudy pixels|cloud-covered pixels", "cloud pixels"],
  ["(above|below|exceeds?|exceeded|exceeding) (?:an? )?([a-z]+) (?:of )?(-?[\\d.]+)", "$2 $1 $3"],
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
