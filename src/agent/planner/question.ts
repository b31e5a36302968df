import { unique } from "../../core/collections.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import { refuseLookalikes } from "./lookalikes.ts";
import { simplify } from "./paraphrases.ts";
import { type Period, takePeriods } from "./periods.ts";
import { Phrases } from "./phrases.ts";
import { SURFACE_TEMPERATURE, VARIABLES, type Variable } from "./variables.ts";
import { COMMANDS, DATES, EXTREMES, type Extreme, either, STATISTICS, type Statistic, YEAR } from "./vocabulary.ts";

export type TemperatureUnit = "K" | "°C";

export interface Threshold {
  readonly mode: "above" | "below" | "above_equal" | "below_equal";
  readonly value: number;
  readonly unit?: TemperatureUnit | "%";
}

export type Intent =
  | { readonly kind: "statistic" | "trend" | "difference"; readonly statistic: Statistic }
  | {
      readonly kind: "series";
      readonly statistic: Statistic;
      readonly listed: boolean;
      readonly extremes: readonly Extreme[];
    }
  | { readonly kind: "share"; readonly threshold: Threshold };

export interface Question {
  readonly intent: Intent;
  readonly variable?: Variable;
  /** It must be computed from bands, even where a file holds it. */
  readonly derived: boolean;
  /** Undefined leaves it to the data: cloud is masked where there is a QA band. */
  readonly masked?: boolean;
  readonly periods: readonly Period[];
  /** It says "the year" or "annual", so the data must lie in one. */
  readonly oneYear: boolean;
  readonly unit?: TemperatureUnit;
  /** Words that mean nothing to the planner. Each must be part of the files' names. */
  readonly leftover: readonly string[];
}

const MODES: Record<Threshold["mode"], string> = {
  above_equal: "at least|>=|≥",
  below_equal: "at most|<=|≤",
  above: "above|over|exceeds?|exceeded|exceeding|(?:greater|higher|more|larger) than|>",
  below: "below|under|(?:less|lower|smaller) than|<",
};
const CELSIUS = "(?:degrees? |deg |° ?)?(?:celsius|centigrade|c)";
const KELVIN = "kelvins?|k";
const SHARE = "(?:share|percentage|percent|fraction|proportion|%)(?: of)?|how much of";
const CLOUDS = "(?:the )?clouds?(?: pixels| and (?:cloud )?shadows?)?";

/** Words that change no question's meaning. "And", "or", "not" and "than" are not among them. */
const FILLER = new Set(
  `${COMMANDS.replace("which|", "").replaceAll("|", " ")} is was are were be been has have had does do did there it its the a an of in on at for during throughout across over using valid
  me us i please can could would you data dataset folder these this those my our all whole entire overall available value values
  scene scenes image images imagery file files raster rasters spatial spatially that with`.split(/\s+/),
);

const severalThings = (): Error =>
  unanswerable("The question asks for several things at once.", "Ask for one at a time.");

function keyOf<Key extends string>(table: Record<Key, string>, phrase: string): Key {
  return (Object.keys(table) as Key[]).find((key) => new RegExp(`^(?:${table[key]})$`).test(phrase)) as Key;
}

function takeThreshold(phrases: Phrases): Threshold[] {
  // "Over 2016" is a time, and so is "higher than 2016" where no share is asked for.
  const beforeYear = phrases.has(SHARE) ? "over" : "over|than";
  const number = `(?!(?<=(?:${beforeYear}) )${YEAR}(?![\\d.]))(-?(?:\\d+\\.?\\d*|\\.\\d+))`;
  return phrases
    .takeAll(`(${either(MODES)}) ${number} ?(?:(${KELVIN})|(${CELSIUS})|(%|percent))?`)
    .map(([, mode = "", value, kelvin, celsius, percent]) => ({
      mode: keyOf(MODES, mode),
      value: Number(value),
      unit: kelvin ? "K" : celsius ? "°C" : percent ? "%" : undefined,
    }));
}

/** The paper's example names the method's inputs, which are then not what it asks about. */
function takeSingleChannel(phrases: Phrases): boolean {
  if (!phrases.take("(?:(?:by|using|with|via) )?(?:the )?single[- ]channel(?: method| algorithm)?")) return false;
  const thermal =
    "(?:the )?(?:landsat[- ]?[89] )?(?:(?:thermal(?: infrared)?|tir) band(?: 10)?|band 10|bt10|brightness temperature)";
  phrases.take(`(?:from|using|based on|with) (?:ndvi and ${thermal}|${thermal} and ndvi|${thermal})(?: data)?`);
  phrases.take(`(?:and then|and|then)(?= (?:${COMMANDS}|compare) )`);
  phrases.take("estimate|calculate|compute|derive|retrieve");
  return true;
}

function takeCloudChoice(phrases: Phrases): boolean | undefined {
  const left = phrases.take(
    `(?:with )?${CLOUDS} (?:left in|included)|including ${CLOUDS}|(?<!(?:pixels|area|region|dates|days|images|scenes|files) )with clouds?(?! (?:masked|removed|excluded))|unmasked|(?:without|with no) (?:a )?(?:cloud )?mask(?:ing)?(?: ${CLOUDS})?`,
  );
  const masked = phrases.take(
    `cloud[- ](?:free|masked)(?! pixels)|cloudless|clear[- ]sky|(?:over |for |of |on )?(?:the )?(?:clear|cloud[- ]free) pixels|clear(?= area)|(?:without|excluding|ignoring|(?:after )?(?:masking|removing)) ${CLOUDS}|(?:with )?${CLOUDS} (?:masked|removed|excluded)|after cloud masking`,
  );
  if (left && masked)
    throw unanswerable("The question asks for cloud both masked and left in.", "Ask for one at a time.");
  return masked || (left ? false : undefined);
}

function takeVariable(phrases: Phrases, singleChannel: boolean): Variable | undefined {
  const named = VARIABLES.filter(({ phrase }) => phrases.take(phrase));
  const found = unique(singleChannel ? [SURFACE_TEMPERATURE, ...named] : named);
  if (found.length > 1)
    throw unanswerable(
      `The question names ${found.map(({ label }) => label).join(" and ")}.`,
      "Ask about one variable at a time.",
    );
  return found[0];
}

interface Wording {
  readonly compares: boolean;
  readonly thresholds: readonly Threshold[];
  readonly periods: readonly Period[];
}

function takeIntent(phrases: Phrases, { compares, thresholds, periods }: Wording): Intent {
  const share = phrases.take(SHARE);
  const trend = phrases.take("(?:linear )?trend(?:s|ing)?(?: over time)?|rate of change");
  const listed = phrases.take(
    `time[- ]series|series(?: over time)?|over time|(?:for |on |of )?(?:each|every|per|by) ${DATES}`,
  );
  const when =
    phrases.take(`when|(?:which|what) ${DATES}|dates? (?:of|with)`) ||
    (phrases.has(either(EXTREMES)) && phrases.take("dates?"));
  phrases.replace(`(${either(EXTREMES)}) and(?: the)?(?= (?:${either(EXTREMES)}))`, ([, word = ""]) => word);
  const ofOnePixel = phrases.has("pixel values?");
  const ofStatistic = phrases.has(`(?:${either(EXTREMES)})(?: [¦ ]*)(?:spatial )?(?:${either(STATISTICS)})`);
  const extremes = unique(phrases.takeAll(either(EXTREMES)).map(([word = ""]) => keyOf(EXTREMES, word)));
  const statistics = unique(phrases.takeAll(either(STATISTICS)).map(([word = ""]) => keyOf(STATISTICS, word)));
  const [statistic = "mean"] = statistics;
  const findsDate = extremes.length > 0 && (when || ofStatistic);
  const asked = [share || thresholds.length > 0, trend, compares, listed || findsDate].filter(Boolean).length;
  const measures = statistics.length + (findsDate ? 0 : extremes.length);
  if (asked > 1 || measures > 1 || thresholds.length > 1 || periods.length > (compares ? 2 : 1)) {
    throw severalThings();
  }
  const [threshold] = thresholds;
  if (share && threshold && measures === 0 && !when) return { kind: "share", threshold };
  if (share || threshold)
    throw unanswerable("With a threshold, the planner can give only the share of area beyond it.");
  if (when && !findsDate)
    throw unanswerable("The only dates that the planner can find are those of the highest and the lowest value.");
  if (findsDate && ofOnePixel) {
    const [extreme = "max"] = extremes;
    if (listed || extremes.length + statistics.length > 1) throw severalThings();
    return { kind: "statistic", statistic: extreme };
  }
  const measure = findsDate ? statistic : (extremes[0] ?? statistic);
  if (listed || findsDate) return { kind: "series", statistic: measure, listed, extremes: findsDate ? extremes : [] };
  if (compares && periods.length < 2) throw unanswerable("The question compares, but does not name two periods.");
  return { kind: trend ? "trend" : compares ? "difference" : "statistic", statistic: measure };
}

/** Reads a question in English. It throws where the question is not exactly one that the planner covers. */
export function readQuestion(text: string): Question {
  const phrases = new Phrases(text);
  simplify(phrases);
  const derived = takeSingleChannel(phrases);
  const masked = takeCloudChoice(phrases);
  const thresholds = takeThreshold(phrases);
  const variable = takeVariable(phrases, derived);
  refuseLookalikes(phrases);
  const unit = phrases.take(`in (?:${CELSIUS})`) ? "°C" : phrases.take(`in (?:${KELVIN})`) ? "K" : undefined;
  const compares =
    !phrases.has("rate of change") && phrases.has("differences?|differs?|compared?|comparison|changed?|vs|versus|than");
  const periods = takePeriods(phrases, compares);
  const oneYear = phrases.take(`(?:the|a) (?:whole |entire |full )?year(?: ${DATES})?|annual|yearly`);
  phrases.take(`all (?:the )?${DATES}`);
  if (compares) {
    phrases.take("differences?|differs?|compared?|comparison|changed?|between|from|to|how much");
    phrases.take("(?:higher|lower|greater)(?= .*than)");
    // One "and", "than" or "versus" joins the two periods. A second would join a second question.
    const links = phrases.takeAll("and|than|vs|versus");
    if (links.length > 1) throw severalThings();
  }
  // In "above 30, in Celsius" the unit is the threshold's.
  const inUnit = thresholds.map((threshold) => ({ ...threshold, unit: threshold.unit ?? unit }));
  const intent = takeIntent(phrases, { compares, thresholds: inUnit, periods });
  if (intent.kind === "series") phrases.take("and(?= [¦ ]*(?:its|the|their)?[¦ ]*$)");
  // Elsewhere these words would ask for a size or a place.
  phrases.take(
    intent.kind === "share"
      ? "area|region|pixels|where|which"
      : "(?:of|over|across|in|for|on) (?:the |this |all )?(?:whole |entire |study )?(?:area|region|pixels)|pixel(?= value)",
  );
  const leftover = phrases.words.filter((word) => !FILLER.has(word));
  return { intent, variable, derived, masked, periods, oneYear, unit, leftover };
}
