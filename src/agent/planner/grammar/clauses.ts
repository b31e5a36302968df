// Statistics with their axes, once the times and places have been taken aside.

import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { is, isChinese, type Meaning, type Phrase, tagged } from "../phrase.ts";
import { which } from "./phrases.ts";
import { dropped, first, last, type Rule } from "./rules.ts";

const EXTREME = "STATISTIC:max/min";

/** "The gap between the hottest and the coolest district" is a range. */
function rangeOver(...found: Phrase[]): Phrase[] | undefined {
  const [high, low] = tagged(found, "STATISTIC") as [Phrase, Phrase];
  const noun = last(tagged(found, "TIME", "ZONES"));
  if (high.key === low.key || !found.some((each) => is(each, "COMPARE", "SPREAD", "CHANGE"))) return undefined;
  const range: Phrase = {
    ...high,
    key: "range",
    form: undefined,
    axis: noun.tag === "ZONES" ? "zone" : "time",
    sets: noun.sets,
  };
  return [range, ...(noun.grain ? [{ ...noun, tag: "GRAIN" as const }] : [])];
}

function along(statistic: Phrase, noun: Phrase): Meaning {
  const isSpace = noun.tag === "SPACE" || (noun.tag === "TIME" && noun.key === "image");
  return { ...statistic, axis: noun.tag === "ZONES" ? "zone" : isSpace ? "space" : "time", sets: noun.sets };
}

export const CLAUSE_RULES: readonly Rule[] = [
  // "Warming" is a change, where its amount or its largest step is asked for.
  [
    "(?<=much|STEP .*) TREND (?!.* (per|TREND))|TREND (?=.* STEP)",
    (word) => (word.sign ? { ...word, tag: "CHANGE" } : undefined),
  ],
  ["GRAIN (?=CHANGE)", (word) => (word.grain === "season" ? undefined : { ...word, tag: "STEP", key: "" })],
  ["SIGN:below (?=VARIABLE? COVER)", dropped],
  [
    `((COMPARE:difference|SPREAD|CHANGE) between)? ${EXTREME} (TIME|ZONES)? (and|COMPARE:minus) ${EXTREME} (TIME|ZONES)`,
    rangeOver,
  ],
  [
    "dividing? AXIS? STATISTIC:std (slash|over|by|to) AXIS? STATISTIC:mean|COMPARE:ratio of AXIS? STATISTIC:std to AXIS? STATISTIC:mean",
    (...found) => ({ tag: "STATISTIC", key: "cv", axis: found.find(({ axis }) => axis)?.axis }),
  ],
  [
    `(COMPARE:difference between)? ${EXTREME} (and|COMPARE:minus) ${EXTREME}`,
    (...found) =>
      found.some(({ tag }) => tag === "COMPARE") &&
      unique(tagged(found, "STATISTIC").map(({ key }) => key)).length === 2
        ? { tag: "STATISTIC", key: "range" }
        : undefined,
  ],
  // "From one image to the next", "the month before".
  [
    "(from|between|than)? each? TIME STEP|(from|between|than)? any? (both|NUMBER:word)? STEP (both|NUMBER:word)? TIME",
    (...found) => ({ tag: "STEP", key: "", grain: first(found, "TIME").grain }),
  ],
  [
    "(?<=(in|over|across|of|with|from) (STATISTIC|AXIS|GRAIN|VARIABLE)*) EACH:series|EACH:series (?=STATISTIC|TREND)",
    () => ({ tag: "AXIS", key: "over", axis: "time" }),
  ],
  [`any (?=${EXTREME}|STEP)`, dropped],
  ["not (?=SCALE)", dropped],
  ["any SPACE:pixel/point", () => ({ tag: "AXIS", key: "any", axis: "extreme" })],
  ["(each|per) SPACE:pixel", () => ({ tag: "AXIS", key: "pixel", axis: "pixel" })],
  [
    `${EXTREME} AXIS:any? any? VARIABLE? SPACE:pixel/point`,
    (...found) => [{ ...present(found[0]), axis: "extreme" }, ...tagged(found, "VARIABLE")],
  ],
  ["each VARIABLE TIME:image/day", (each, variable, noun) => [each, noun, variable]],
  ["(over|across) each TIME:image/day (?!TIME)", () => ({ tag: "AXIS", key: "all", axis: "time" })],
  [
    "(each|per|by) (TIME|ZONES|decade)",
    (link, noun) => ({
      tag: "EACH",
      key: noun.tag === "ZONES" ? "zone" : noun.tag === "TIME" ? "time" : "decade",
      grain: noun.grain,
      sets: noun.sets,
      form: link.key === "per" ? "participle" : undefined,
    }),
  ],
  [
    "CHANGE EACH:time|EACH:time (CHANGE|TREND)",
    (...found) => found.map((each) => (each.grain === "year" ? { ...each, form: "participle" } : each)),
  ],
  [
    "EACH:time STATISTIC:mean",
    (each, mean) =>
      each.form && each.grain && mean.form && !/^averag/i.test(mean.text)
        ? [mean, { ...each, tag: "GRAIN", at: mean.at + 1 }]
        : undefined,
  ],
  // "From year to year", of a spread or a correlation, is only an axis.
  [
    "(?<!(CHANGE|COMPARE|MORE) .*) from? STEP (?!.* (CHANGE|COMPARE|MORE))",
    (...found) =>
      / to /.test(last(found).text) ? { tag: "AXIS", key: "over", axis: "time", grain: last(found).grain } : undefined,
  ],
  // "The hottest month", "the district with the lowest", "最热的月份".
  [
    `${EXTREME} VARIABLE? (TIME:day/month/season/year/image|ZONES) STATISTIC:mean?`,
    (...found) => {
      const [extreme, mean] = tagged(found, "STATISTIC") as [Phrase, Phrase?];
      const noun = last(tagged(found, "TIME", "ZONES"));
      // "The highest district mean" is a statistic of the means.
      if (mean && !/^on /i.test(mean.text)) return undefined;
      return extreme.form === "superlative" && noun.form !== "plural"
        ? [
            { ...noun, ...which(noun) },
            { ...extreme, form: "selector" },
            ...tagged(found, "VARIABLE"),
            ...(mean ? [mean] : []),
          ]
        : undefined;
    },
  ],
  [
    `(?<!(over|across|of|in) all?) (TIME|ZONES) (?=(of|with|where|when) ${EXTREME}|(where|when) (STATISTIC|VARIABLE|AXIS|SPACE)+ ${EXTREME})`,
    (noun) => (noun.key === "record" ? undefined : which(noun)),
  ],
  ["(?<=(^|and|of)) TIME:day (?=(STOP|$|and|of|STATISTIC:max/min))", (noun) => (noun.form ? undefined : which(noun))],
  [
    "(SPACE:area/whole|TIME:image|ZONES|town) STATISTIC",
    (noun, statistic) => {
      const touches = statistic.at - noun.at <= noun.text.length + 1;
      const isCompound =
        touches &&
        !statistic.axis &&
        statistic.form !== "superlative" &&
        statistic.form !== "selector" &&
        !/^(on|in) /i.test(statistic.text);
      const marker: Phrase[] = noun.tag === "ZONES" ? [{ ...noun, tag: "EACH", key: "zone" }] : [];
      return isCompound && noun.form !== "plural" ? [...marker, { ...statistic, axis: "space" }] : undefined;
    },
  ],
  [
    "TIME:day/month/year STATISTIC",
    (noun, statistic) => (isChinese(noun) && !statistic.form ? { ...statistic, grain: noun.grain } : undefined),
  ],
  ["TIME:day/month/year (?=VARIABLE)", (noun) => (isChinese(noun) ? { ...noun, tag: "GRAIN" } : undefined)],
  ["GRAIN STATISTIC", ({ grain }, statistic) => (statistic.axis ? undefined : { ...statistic, grain })],
  [
    "(?<!AXIS:pixel) AXIS:space/time STATISTIC",
    ({ axis, grain }, statistic) => (statistic.form === "superlative" || grain ? undefined : { ...statistic, axis }),
  ],
  [
    "STATISTIC next? (over|across|of) all? (TIME|SPACE|ZONES)",
    (...found) => {
      const [statistic, noun] = [present(found[0]), last(found)];
      const isOfNoun = found.at(-2)?.key === "of" && noun.form !== "plural";
      const isPlain =
        statistic.axis ||
        statistic.grain ||
        isOfNoun ||
        statistic.form === "superlative" ||
        noun.key === "theyear" ||
        (noun.key === "area" && found.at(-2)?.key === "of");
      return isPlain ? undefined : along(statistic, noun);
    },
  ],
  [
    "STATISTIC next? EACH:time",
    (statistic, ...rest) => {
      const each = last(rest);
      return each.grain && each.grain !== "day" && !statistic.axis && statistic.form === "participle"
        ? [{ ...statistic, grain: each.grain }, each]
        : undefined;
    },
  ],
  [
    "STATISTIC TIME:image",
    (statistic, noun) =>
      /composite|合成|map/i.test(noun.text) && !statistic.form ? { ...statistic, axis: "pixel" } : undefined,
  ],
  [
    "STATISTIC VARIABLE TIME:image",
    (statistic, variable, noun) =>
      /composite|合成/i.test(noun.text) && statistic.key !== "mean" && !statistic.form
        ? [{ ...statistic, axis: "pixel" }, variable]
        : undefined,
  ],
  [
    "(over|across|between) all? (TIME:time/record/day/images/month/year/season)",
    (...found) => ({
      tag: "AXIS",
      key: found.some(({ key }) => key === "all") ? "all" : "over",
      axis: "time",
      form: last(found).key === "time" ? "selector" : undefined,
    }),
  ],
  [
    "(over|across|between) all? ZONES",
    (...found) =>
      last(found).form || last(found).key === "any"
        ? { tag: "AXIS", key: "over", axis: "zone", sets: last(found).sets }
        : undefined,
  ],
  ["(over|across) all? (SPACE|TIME:image)", () => ({ tag: "AXIS", key: "over", axis: "space" })],
  ["(in|at) all TIME", () => ({ tag: "AXIS", key: "all", axis: "time" })],
];
