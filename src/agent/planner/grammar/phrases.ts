// Variables, thresholds, and the words that ask which and how many.

import { present } from "../../../core/errors.ts";
import { DERIVATIONS } from "../../../data/derived/derivations.ts";
import { knownVariable } from "../../../sensors/variables.ts";
import { is, isChinese, type Meaning, type Phrase, tagged } from "../phrase.ts";
import { dropped, first, last, numbersIn, type Rule } from "./rules.ts";

const AMOUNT = "NUMBER (UNIT|SHARE:percent)?";
const MIRRORED: Readonly<Record<string, string>> = {
  above: "below",
  below: "above",
  atleast: "atmost",
  atmost: "atleast",
  ormore: "atleast",
  orless: "atmost",
};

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

export function which(noun: Phrase): Meaning {
  return noun.tag === "ZONES"
    ? { tag: "WHICH", key: "zone", sets: noun.sets }
    : { tag: "WHICH", key: "time", grain: noun.grain };
}

/** They apply before the times and places are taken aside. */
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
  // "Below freezing (under 273.15 K)" says it twice.
  [
    "TEST open VARIABLE? TEST close",
    (loose, ...rest) => (loose.key === first(rest, "TEST").key ? tagged(rest, "VARIABLE", "TEST") : undefined),
  ],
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
  [
    "(?<!(which|each|per|by|many|PLACE:zone) .*) in all? ZONES (?!.* (which|each|STATISTIC:max/min|PLACE:zone))",
    (word, ...rest) =>
      /inside|within/i.test(word.text) && last(rest).sets?.length
        ? { tag: "PLACE", key: "zones", place: { kind: "zones", sets: last(rest).sets ?? [] } }
        : undefined,
  ],
  // "Of the districts, which is the greenest?"
  [
    "(of|across) all? (TIME|ZONES) (in|of|PERIOD|SPAN|PLACE)* COMMA? (which|many) (?!TIME|ZONES|of)",
    (...found) => [last(found), ...tagged(found, "TIME", "ZONES", "PERIOD", "SPAN", "PLACE")],
  ],
  [
    "between? which NUMBER:word? STEP TIME",
    (...found) => [{ ...first(found, "WORD"), ...which(last(found)) }, first(found, "STEP")],
  ],
  ["(which|what|name) (of all?)? (TIME|ZONES)", (...found) => which(last(found))],
  [
    "many (of all?)? (TIME|ZONES|SPACE:pixel)",
    (...found) => {
      const { tag, grain, sets } = last(found);
      return { tag: "COUNT", key: tag === "TIME" ? "time" : tag === "ZONES" ? "zone" : "pixel", grain, sets };
    },
  ],
  ["TIME many (?=STOP|$)", ({ grain }) => ({ tag: "COUNT", key: "time", grain })],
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
  [
    "(much|what) SPACE:area (?!STATISTIC|AXIS)(?=.* (TEST|COVER))|SPACE:area (?=of? COVER)|(?<=COVER|COVER open VARIABLE TEST close) SPACE:area (?!STATISTIC)",
    () => ({ tag: "AREA", key: "" }),
  ],
  ["much of", () => ({ tag: "SHARE", key: "much" })],
];
