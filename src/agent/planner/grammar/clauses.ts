// Conditions, statistics with their axes, and what is asked for.

import { unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { DERIVATIONS } from "../../../data/derived/derivations.ts";
import { knownVariable } from "../../../sensors/variables.ts";
import { is, type Meaning, type Phrase, tagged } from "../phrase.ts";
import { dropped, first, last, numbersIn, type Rule } from "./rules.ts";

const AMOUNT = "NUMBER (UNIT|SHARE:percent)?";
const EXTREME = "STATISTIC:max/min";
const MIRRORED: Readonly<Record<string, string>> = {
  above: "below",
  below: "above",
  atleast: "atmost",
  atmost: "atleast",
  ormore: "atleast",
  orless: "atmost",
};

const isChinese = ({ text }: Phrase): boolean => /\p{sc=Han}/u.test(text);
const unitIn = (found: readonly Phrase[]): string | undefined =>
  found.some(({ tag }) => tag === "SHARE") ? "%" : found.findLast(({ unit }) => unit)?.unit;

function test(key: string, found: readonly Phrase[]): Meaning {
  const [number, upTo] = numbersIn(found);
  return { tag: "TEST", key, number, upTo, unit: unitIn(found), topic: found.find(({ tag }) => tag === "MORE")?.topic };
}

function inputsOf(name: string): string[] {
  const own = DERIVATIONS.filter((each) => each.name === name).flatMap(({ inputs }) =>
    inputs.flatMap(({ anyOf }) => anyOf),
  );
  return [...own, ...own.flatMap(inputsOf), ...(name === "lst" ? ["ndvi"] : [])];
}

/** "NDWI from B3 and B8" is NDWI, where those are its bands. */
function withoutInputs(...found: Phrase[]): Phrase[] | undefined {
  const [variable, ...others] = tagged(found, "VARIABLE");
  const inputs = (variable?.senses ?? []).flatMap(({ name }) => [name, ...inputsOf(name)]);
  const areInputs = others.every(
    ({ senses, topic }) => topic === "reflectance" || senses?.some(({ name }) => inputs.includes(name)),
  );
  return areInputs ? [present(variable), ...tagged(found, "METHOD")] : undefined;
}

/** "VV backscatter" and "land surface temperature (LST)" each name one variable. */
function narrowed(...found: Phrase[]): Meaning | undefined {
  const [one, other] = tagged(found, "VARIABLE");
  const senses = one?.senses?.filter(({ name }) => other?.senses?.some((sense) => sense.name === name)) ?? [];
  return senses.length > 0 ? { ...present(one), senses } : undefined;
}

/** "Divide by 10000", "x10000" and "scale factor 0.0001" say the same. */
function scaleIn(...found: Phrase[]): Meaning | Phrase[] | undefined {
  const [factor = 0] = numbersIn(found);
  const number = Math.round(Math.max(factor, 1 / factor));
  if (!/^10{2,}$/.test(String(number))) return undefined;
  return [...tagged(found, "VARIABLE"), { ...first(found, "NUMBER"), tag: "SCALE", key: "", number }];
}

/** "Band 3 is red", of a stack that does not name its bands. */
function namedBand(...found: Phrase[]): Meaning | undefined {
  const [source] = found.find(({ key }) => key === "named")?.senses ?? [];
  const { number, senses } = present(found.find((each) => is(each, "VARIABLE:layer", "NUMBER")));
  const isUnknownBand = source?.files.length === 0 && knownVariable(source.name)?.measure.bandName;
  return isUnknownBand ? { tag: "BAND", key: source.name, number, senses } : undefined;
}

/** "The gap between the hottest and the coolest district" is a range. */
function rangeOver(...found: Phrase[]): Phrase[] | undefined {
  const [high, low] = tagged(found, "STATISTIC") as [Phrase, Phrase];
  const noun = last(tagged(found, "TIME", "ZONES"));
  if (high.key === low.key || !found.some((each) => is(each, "COMPARE", "SPREAD"))) return undefined;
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

function which(noun: Phrase): Meaning {
  return noun.tag === "ZONES"
    ? { tag: "WHICH", key: "zone", sets: noun.sets }
    : { tag: "WHICH", key: "time", grain: noun.grain };
}

/** Before the times and places are taken aside. */
export const PHRASE_RULES: readonly Rule[] = [
  ["many (?=UNIT|SHARE:percent)", () => ({ tag: "WORD", key: "much" })],
  [
    "(VARIABLE:layer|NUMBER:small) (SIGN:equal|open|in)? VARIABLE:named close?|VARIABLE:named (SIGN:equal|open|in|from|STOP)? (VARIABLE:layer|NUMBER:small) close?",
    namedBand,
  ],
  ["VARIABLE dash VARIABLE", (one, dash, other) => [one, { ...dash, tag: "COMPARE", key: "minus" }, other]],
  [
    "COVER:cloudiest/clearest",
    (word) => [
      { ...word, tag: "STATISTIC", key: "max", form: "superlative" },
      { ...word, at: word.at + 1 },
    ],
  ],
  ["(slash|dividing VARIABLE? by|by|times|scale of?)+ NUMBER:plain|NUMBER:plain (times|scale)", scaleIn],
  ["VARIABLE VARIABLE|VARIABLE open VARIABLE close", narrowed],
  [
    "VARIABLE ((by|with)? METHOD)? (from|with|in|open)+ SENSOR? VARIABLE ((and|COMMA|slash)? SENSOR? VARIABLE)* close?",
    withoutInputs,
  ],
  [
    `between ${AMOUNT} and ${AMOUNT}|(from|in STATISTIC:range) ${AMOUNT} (to|dash) ${AMOUNT}`,
    (...found) => test("between", found),
  ],
  [
    "NUMBER SIGN VARIABLE SIGN NUMBER",
    (low, sign, variable, ...rest) => [
      variable,
      { ...low, ...test(present(MIRRORED[sign.key] ?? "equal"), [low]) },
      { ...sign, tag: "WORD", key: "and" },
      ...rest,
    ],
  ],
  ["(?<=SIGN|over|MORE than) VARIABLE of? NUMBER", (...found) => [last(found), present(found[0])]],
  ["(?<=SIGN|over|MORE than) NUMBER VARIABLE UNIT", (number, variable, unit) => [number, unit, variable]],
  [`${AMOUNT} SIGN:ormore/orless`, (...found) => test(present(MIRRORED[last(found).key]), found)],
  [
    `(SIGN:above/below/atleast/atmost/equal|over) ${AMOUNT} (?!TIME)`,
    (...found) => test(found[0]?.key === "over" ? "above" : present(found[0]).key, found),
  ],
  [`MORE than ${AMOUNT} (?!TIME)`, (...found) => test(found[0]?.sign === 1 ? "above" : "below", found)],
  ["TEST VARIABLE", (condition, variable) => (isChinese(variable) ? undefined : [variable, condition])],
  [
    "NUMBER:nth/small STATISTIC:percentile|STATISTIC:percentile NUMBER",
    (...found) => ({ ...first(found, "STATISTIC"), number: numbersIn(found)[0] }),
  ],
  ["NUMBER SHARE:percent STATISTIC:percentile", ({ number }, _, statistic) => ({ ...statistic, number })],
  // "All 12 scenes" says no more than "all scenes".
  ["(?<=all|of|over|across) NUMBER:small/word/plain (?=(AXIS STATISTIC|VARIABLE|SENSOR)? (TIME|ZONES|GRAIN))", dropped],
  [
    "(?<=which|what|many) (of all?)? (VARIABLE|SENSOR|PERIOD|SPAN|PLACE:name|MASK|GRAIN)+ (TIME|ZONES)",
    (...found) => [last(found), ...found.slice(0, -1).filter(({ tag }) => tag !== "WORD" && tag !== "GRAIN")],
  ],
  [
    "(?<=^ (what|name)?) (TIME|ZONES) (at which|where) (?=.* STATISTIC:max/min)",
    (noun) => (noun.form ? undefined : which(noun)),
  ],
  ["STATISTIC:sum over TIME:time of (?=open .* TEST|open .* SIGN)", () => ({ tag: "COUNT", key: "time" })],
  ["(which|what|name) (of all?)? (TIME|ZONES)", (...found) => which(last(found))],
  [
    "many (of all?)? (TIME|ZONES|SPACE:pixel)",
    (...found) => {
      const { tag, grain, sets } = last(found);
      return { tag: "COUNT", key: tag === "TIME" ? "time" : tag === "ZONES" ? "zone" : "pixel", grain, sets };
    },
  ],
  ["ZONES many", ({ sets }) => ({ tag: "COUNT", key: "zone", sets })],
  [
    "SHARE of all? (TIME|ZONES)",
    (...found) => {
      const { tag, key, grain, sets } = last(found);
      return key === "image"
        ? undefined
        : { tag: "COUNT", key: tag === "TIME" ? "time" : "zone", grain, sets, form: "selector" };
    },
  ],
  ["(much|what) SPACE:area|SPACE:area (?=of? COVER)|(?<=COVER) SPACE:area", () => ({ tag: "AREA", key: "" })],
  ["much of", () => ({ tag: "SHARE", key: "much" })],
];

/** After it. */
export const CLAUSE_RULES: readonly Rule[] = [
  [
    `((COMPARE:difference|SPREAD) between)? ${EXTREME} (TIME|ZONES)? (and|COMPARE:minus) ${EXTREME} (TIME|ZONES)`,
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
    "(from|between|than)? each? TIME STEP|(from|between|than)? STEP (both|NUMBER:word)? TIME",
    (...found) => ({ tag: "STEP", key: "", grain: first(found, "TIME").grain }),
  ],
  [
    "(?<=(in|over|across|of|with|from) (STATISTIC|AXIS|GRAIN|VARIABLE)*) EACH:series|EACH:series (?=STATISTIC|TREND)",
    () => ({ tag: "AXIS", key: "over", axis: "time" }),
  ],
  ["any SPACE:pixel/point", () => ({ tag: "AXIS", key: "any", axis: "extreme" })],
  ["(each|per) SPACE:pixel", () => ({ tag: "AXIS", key: "pixel", axis: "pixel" })],
  [
    `${EXTREME} AXIS:any? any? VARIABLE? SPACE:pixel/point`,
    (...found) => [{ ...present(found[0]), axis: "extreme" }, ...tagged(found, "VARIABLE")],
  ],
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
  // "The hottest month", "the district with the lowest", "最热的月份".
  [
    `${EXTREME} VARIABLE? (TIME:day/month/season/year/image|ZONES) (?!STATISTIC:mean)`,
    (...found) => {
      const [extreme, noun] = [present(found[0]), last(found)];
      return extreme.form === "superlative" && noun.form !== "plural"
        ? [{ ...noun, ...which(noun) }, { ...extreme, form: "selector" }, ...tagged(found, "VARIABLE")]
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
      const isCompound =
        !statistic.axis &&
        (statistic.form
          ? statistic.form === "participle" &&
            statistic.at - noun.at === noun.text.length + 1 &&
            !/^on/i.test(statistic.text)
          : true);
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
