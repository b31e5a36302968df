import type { Evidence, Step } from "../run/events.ts";
import { isQuestion } from "../run/record.ts";
import type { Run } from "../run/run.ts";
import { numbersIn, roundsTo, type WrittenNumber } from "../run/written-numbers.ts";
import { headline, outcomeText } from "../toolbox/call/outcome-text.ts";

/** With fewer digits, a number of the question is likelier to be quoted than to be a result that happens to match. */
const TELLING_DIGITS = 3;

const valuesIn = (text: string): number[] => numbersIn(text).flatMap(({ readings }) => readings[0]?.value ?? []);

/** A fraction may be told as a percentage and the reverse, and a fall without its sign. */
function tells(written: WrittenNumber, value: number, isPercent: boolean): boolean {
  const scaled = [
    value,
    ...(written.percent && !isPercent ? [100 * value] : []),
    ...(isPercent && !written.percent ? [value / 100] : []),
  ];
  return scaled.some((each) => roundsTo(written, written.signed ? each : Math.abs(each)));
}

/**
 * Finds where each number of an answer came from. Only what the model was shown counts: among the hundreds of values
 * behind a long list's id, almost any number would find a match.
 */
export function traceNumbers(answer: string, run: Run, dataSummary: string): Evidence[] {
  const shorten = (path: string): string => run.toolbox.workspace.nameOf(path);
  const steps: Step[] = run.events.filter((event) => event.type === "tool_finished").reverse();
  const shown = steps.flatMap(({ args, outcome }) => {
    if (!outcome.ok) return [];
    const given = valuesIn(JSON.stringify(args).replaceAll(",", ", "));
    // A number that the model typed in is not vouched for by coming out again.
    const own = (text: string): number[] =>
      valuesIn(text.replaceAll(",", ", ")).filter((value) => !given.includes(value));
    const bare = { ...outcome, unit: undefined, pixels: undefined };
    // Notes quote arguments and scale factors, which are not results.
    const text = outcomeText({ ...outcome, notes: undefined, sentence: undefined }, shorten);
    const rest = valuesIn(text.slice(text.indexOf(" = ") + 3).replace(headline(bare, shorten), ""));
    return [{ step: outcome.id, isPercent: outcome.unit === "%", values: own(headline(bare, shorten)), rest, given }];
  });
  const asked = run.events.filter(isQuestion).map(({ question }) => question);
  const [inQuestion, inData] = [asked.join("\n"), dataSummary].map(valuesIn);

  return numbersIn(answer).map((written): Evidence => {
    const { text } = written;
    const isAmong = (values: readonly number[] = []): boolean =>
      values.some((value) => written.readings.some((reading) => reading.value === value));
    const result = shown.find(({ values, isPercent }) => values.some((value) => tells(written, value, isPercent)));
    if (result && (written.digits >= TELLING_DIGITS || !isAmong(inQuestion)))
      return { text, source: "result", step: result.step };
    if (isAmong(inQuestion)) return { text, source: "question" };
    const aside = shown.find(({ rest }) => rest.some((value) => roundsTo(written, value)));
    if (aside) return { text, source: "result", step: aside.step };
    if (isAmong(inData)) return { text, source: "data" };
    const typed = shown.find(({ given }) => isAmong(given));
    return typed ? { text, source: "argument", step: typed.step } : { text, source: "none" };
  });
}
