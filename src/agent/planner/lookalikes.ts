import { unanswerable } from "../../run/follow-plan.ts";
import type { Phrases } from "./phrases.ts";
import { COMMANDS, DATES, EXTREMES, either, MONTH, SEASON, STATISTICS, YEAR } from "./vocabulary.ts";

// Known words can add up to an unknown question: "the largest change in NDVI" has the words of "the change in the
// largest NDVI". These rules read the order. They see the question with a gap where its variable stood.

const GAPS = "(?:¦ )*";
const REST = "(?:[^ ]+ )*";
const MEAN = `(?:${STATISTICS.mean})`;
const EXTREME = `(?:${either(EXTREMES)})`;
const SPREAD = `(?:${STATISTICS.std}|${STATISTICS.sum})`;
const NOT_MEAN = `(?:${EXTREME}|${SPREAD}|${STATISTICS.median})`;
const ANY_STATISTIC = `(?:${MEAN}|${NOT_MEAN})`;
const OPERATION = "(?:differences?|changes?|(?:linear )?trends?|rate of change)";
const PERIOD = `(?:${MONTH}|${SEASON})`;
const FILES = "(?:images?|imagery|scenes?|files?|rasters?|data|dataset|folder)";
const SHARE = "(?:share|percentage|percent|fraction|proportion|%|how much)";
const PREPOSITION =
  "(?:of|in|on|at|for|from|over|across|during|throughout|using|with|among|between|and|than|vs|versus|to)";
/** What may stand between a preposition and its noun. */
const QUALIFIERS = `(?:(?!(?:${COMMANDS}|is|are|was|were|me|us) )[^ ]+ )*`;

interface Lookalike {
  readonly patterns: readonly string[];
  readonly problem: string;
  readonly fix?: string;
}

const LOOKALIKES: readonly Lookalike[] = [
  {
    patterns: [
      `${NOT_MEAN} (?:of )?(?:the )?${OPERATION}`,
      `(?<!(?:how|did|does|has|have) ${REST})${NOT_MEAN} (?:of )?(?:the )?${GAPS}${OPERATION}`,
    ],
    problem: "That is a statistic of each pixel's change, and the planner gives only the change of a statistic.",
    fix: 'For the latter, write "the trend of the median NDVI" or "the difference in maximum NDVI".',
  },
  {
    patterns: [
      `${ANY_STATISTIC} (?:value )?(?:of|in|across|over) (?:the |this |all )?${GAPS}(?:time[- ])?series`,
      `${SPREAD} ${REST}over time`,
      `what ${REST}${NOT_MEAN} ${REST}over time`,
    ],
    problem: "A statistic over time could be one number or one for each date.",
    fix: 'Write "for each date", or leave the time out.',
  },
  {
    patterns: [`${ANY_STATISTIC} (?:of )?(?:the )?${EXTREME}`],
    problem: "The question asks for several things at once: a statistic of a statistic.",
    fix: "Ask for one at a time.",
  },
  {
    patterns: [
      `${EXTREME} ${GAPS}(?:annual|yearly|${PERIOD}) ${MEAN}`,
      `${EXTREME} ${MEAN} (?:annual|yearly|${PERIOD})`,
      `what ${PERIOD}`,
      `(?:annual|yearly) ${REST}(?:series|over time)`,
    ],
    problem: "The planner ranks and lists single dates, not whole months, seasons or years.",
    fix: 'Ask "on which date", or compare two periods.',
  },
  {
    patterns: [`${SHARE} of (?:the |all |these |those |my |our )*${GAPS}(?:images|scenes|files|rasters|data|dataset)`],
    problem: "The planner gives a share of the area, not a share of the images.",
  },
  {
    patterns: [
      `${SHARE} ${REST}(?:throughout|annual|yearly|all (?:the |these |of the )?(?:${DATES}|${PERIOD}|${YEAR})|(?:whole|entire|full|all) (?:year|${PERIOD}|${YEAR}))`,
    ],
    problem: "The planner takes a share date by date. It cannot follow each pixel through a period.",
    fix: 'Name one date, or write "in 2020" for the average share.',
  },
  {
    patterns: [`^(?:is|was|are|were|did|does) (?!${REST}(?:trend|than|when) )${REST}${EXTREME}`],
    problem: "The planner does not say yes or no to that.",
    fix: 'Ask "on which date" it was highest or lowest.',
  },
  {
    patterns: [
      `^(?!${REST}${ANY_STATISTIC}(?: |$))(?:show|list|give|get|return) ${REST}all (?:the )?${GAPS}(?:values|${DATES})`,
    ],
    problem: "The question names no statistic.",
    fix: 'Ask for "the mean", or for it "for each date".',
  },
  {
    patterns: [`${SHARE} ${REST}(?:is|was|are|were) (?:in|during) (?:the )?(?:${PERIOD}|${YEAR})`],
    problem: "The planner gives a share of the area, not the part of it that falls in one period.",
  },
  {
    patterns: [`(?:this|that) (?:${PERIOD}|fall)`],
    problem: "The planner does not know which year is meant.",
    fix: "Name the year.",
  },
  {
    patterns: [
      `(?<!(?:${PREPOSITION} ${QUALIFIERS}|(?:which|what|each|every|per|by) ))${FILES}(?! (?:${ANY_STATISTIC}|has|have|had|is|are|shows?) )(?<!${ANY_STATISTIC} ${REST}[^ ]+)`,
      "^(?:is|are|was|were) there(?! (?:a|an) )",
      "^(?:do|does|did) (?:you|i) have",
      "(?:available|valid)(?= *$)(?<!(?:dates|data|images) available)",
    ],
    problem: "The question is about the files, not about their values.",
    fix: '"earth-agent info" describes them.',
  },
  {
    patterns: [
      "how (?:to|do i|do you|can i|would i|would you|can you)",
      "^what is ¦ *$",
      `what (?:does|do) ${REST}mean *$`,
    ],
    problem: "The planner computes, and cannot explain.",
  },
  {
    patterns: [`spatial(?:ly)?(?! (?:${ANY_STATISTIC}|averaged))`],
    problem: "The planner gives numbers for the whole area, not patterns within it.",
  },
  {
    patterns: [`and (?:then )?(?:${COMMANDS}|is|are|was|were|did|does)`],
    problem: "The question asks for several things at once.",
    fix: "Ask for one at a time.",
  },
];

export function refuseLookalikes(phrases: Phrases): void {
  const found = LOOKALIKES.find(({ patterns }) => patterns.some((pattern) => phrases.has(pattern)));
  if (found) throw unanswerable(found.problem, found.fix);
}
