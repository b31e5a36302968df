import { holdsWords } from "../data/file-names.ts";
import type { Evidence } from "../run/events.ts";
import { isQuestion } from "../run/record.ts";
import { numbersIn, roundsTo, type WrittenNumber } from "../run/written-numbers.ts";
import { conversion, isTemperature, unitsLike } from "../sensors/units.ts";
import { type Measured, type Shown, shownNumbers, toldTo, valuesIn } from "./shown-numbers.ts";
import type { TurnSetting } from "./turn.ts";

/** With fewer digits, a number of the question is likelier to be quoted than to be a result that happens to match. */
const TELLING_DIGITS = 3;
/** What follows one of these is a name, however much it looks like a quantity. */
const NAMING_WORD =
  /(\b(zone|district|polygon|feature|tract|ward|class(e(?=s))?|plot|field|site|station|region|id|no\.|number)s?|#|区域?|编号)[\s*:"]*$/i;
/** Spellings of prose that the table of units lacks. */
const IN_WORDS: readonly [RegExp, string][] = [
  [/^(℃|摄氏度|°\s+C)/, "°C"],
  [/^(℉|华氏度|°\s+F)/, "°F"],
  [/^公顷/, "ha"],
  [/^(平方公里|平方千米|sq(uare|\.)? ?k(m|ilomet))/i, "km²"],
  [/^(平方米|sq(uare|\.)? ?m(et|\b))/i, "m²"],
  [/^sq(uare|\.)? ?mi/i, "mi²"],
];

/** The unit that a number is written with, where it is one that converts. */
function unitAfter({ text, at }: WrittenNumber, answer: string): string | undefined {
  const rest = answer.slice(at + text.length).replace(/^[\s*]+/, "");
  const word = /^(degrees? )?[°A-Za-z]+[²2]?/.exec(rest)?.[0] ?? "";
  const unit = IN_WORDS.find(([pattern]) => pattern.test(rest))?.[1] ?? word;
  return unit !== "in" && unitsLike(unit).length > 0 ? unit : undefined;
}

/** A fraction may be told as a percentage and the reverse, a quantity in another unit, and a fall without its sign. */
function tells(written: WrittenNumber, toldIn: string | undefined, { value, unit }: Measured): boolean {
  const ways =
    unit && toldIn ? [false, true].flatMap((isDifference) => conversion(unit, toldIn, isDifference) ?? []) : [];
  const [absolute] = ways;
  // No surface is 150 K warmer than another.
  const fitting = absolute && isTemperature(unit) && Math.abs(value) > 150 ? [absolute] : ways;
  const forms =
    fitting.length > 0
      ? fitting.map(({ factor, offset }) => value * factor + offset)
      : [value, ...(written.percent === (unit === "%") ? [] : [written.percent ? 100 * value : value / 100])];
  return forms.some((each) => roundsTo(written, written.signed ? each : Math.abs(each)));
}

/**
 * Of the steps with a value that fits, the one whose value is of a zone or date that the sentence names, and then the one
 * with fewest values, which is least likely to fit by chance.
 */
function likeliest(written: WrittenNumber, answer: string, steps: readonly Shown[]): Shown | undefined {
  const unit = unitAfter(written, answer);
  const ends = /[.!?;]\s|[\n。；]/;
  const sentence = `${answer.slice(0, written.at).split(ends).at(-1)} ${answer.slice(written.at + written.text.length).split(ends)[0]}`;
  const candidates = steps.flatMap((shown) => {
    const fitting = shown.values.filter((each) => tells(written, unit, each));
    const isNamed = fitting.some(({ of }) => of.some((name) => holdsWords(sentence, name)));
    return fitting.length > 0 ? { shown, isNamed } : [];
  });
  return candidates.sort(
    (a, b) => Number(b.isNamed) - Number(a.isNamed) || a.shown.values.length - b.shown.values.length,
  )[0]?.shown;
}

/** Finds where each number of an answer came from. */
export function traceNumbers(answer: string, setting: TurnSetting, dataSummary: string): Evidence[] {
  const { events } = setting.run;
  const steps = shownNumbers(setting);
  const asked = events.filter(isQuestion).map(({ question }) => question);
  const looks = toldTo(events).flatMap(({ call, text }) => (call.tool === "summarize_data" ? text : []));
  const [inQuestion, inData] = [asked, [dataSummary, ...looks]].map((texts) => valuesIn(texts.join("\n")));

  return numbersIn(answer).map((written): Evidence => {
    const { text, at, digits } = written;
    const isAmong = (values: readonly number[] = []): boolean =>
      values.some((value) => written.readings.some((reading) => reading.value === value));
    const from = ({ step }: Shown): Evidence => ({ text, source: "result", step });
    const isWhole = /^\d+$/.test(text) && !unitAfter(written, answer);
    const isName = isWhole && NAMING_WORD.test(answer.slice(0, at));
    const naming = isWhole
      ? steps.filter(({ zones }) => zones.includes(text)).sort((a, b) => a.zones.length - b.zones.length)[0]
      : undefined;
    const exact = steps.filter(({ values }) => isAmong(values.map(({ value }) => value)));
    const chosen = steps.find(({ settings }) =>
      isAmong([...settings, ...(written.signed ? [] : settings.map(Math.abs))]),
    );
    const result = isName
      ? (naming ?? exact[0])
      : naming && exact.length === 0
        ? naming
        : likeliest(written, answer, steps);
    if (result && (digits >= TELLING_DIGITS || !(isAmong(inQuestion) || chosen))) return from(result);
    if (isAmong(inQuestion)) return { text, source: "question" };
    if (chosen) return { text, source: "setting", step: chosen.step };
    const aside = isName ? undefined : steps.find(({ asides }) => asides.some((value) => roundsTo(written, value)));
    if (aside) return from(aside);
    if (isAmong(inData)) return { text, source: "data" };
    const typed = steps.find(({ given }) => isAmong(given));
    return typed ? { text, source: "argument", step: typed.step } : { text, source: "none" };
  });
}
