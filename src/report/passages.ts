import type { Evidence } from "../run/events.ts";
import { renderAnswer } from "../run/follow-plan.ts";
import { numbersIn } from "../run/written-numbers.ts";
import { Results, referencedIds } from "../toolbox/call/references.ts";
import type { Exchange, StoryStep } from "./story.ts";

/** A stretch of an answer: plain words, or a number with where it came from. */
export type Passage = Pick<Evidence, "text"> & Partial<Evidence>;

const PLACEHOLDER = /(\{\{\$[^}]+\}\})/;

/** A plan's answer is a template, which says exactly which result went where. */
function fromTemplate(answer: string, template: string, steps: readonly StoryStep[]): Passage[] | undefined {
  const results = new Results();
  for (const { finished } of steps) if (finished) results.keep(finished.outcome);
  try {
    const passages = template.split(PLACEHOLDER).map((part, index): Passage => {
      const text = index % 2 === 0 ? part : renderAnswer(part, results, []);
      return index % 2 === 1 && /\d/.test(text) ? { text, source: "result", step: referencedIds(part)[0] } : { text };
    });
    const filled = passages.map(({ text }) => text).join("");
    return answer.startsWith(filled) ? [...passages, { text: answer.slice(filled.length) }] : undefined;
  } catch {
    return undefined; // The record lacks a result that the template names.
  }
}

/** Where a traced number stands. The same digits in a date or a name are told apart by not counting as a number. */
function placeOf(text: string, answer: string, from: number, numbers: number): number | undefined {
  for (let at = answer.indexOf(text, from); at >= 0 && text; at = answer.indexOf(text, at + 1)) {
    const without = `${answer.slice(0, at)} _ ${answer.slice(at + text.length)}`;
    if (numbersIn(without).length === numbers - 1) return at;
  }
  return undefined;
}

function fromEvidence(answer: string, evidence: readonly Evidence[]): Passage[] {
  const numbers = numbersIn(answer).length;
  const passages: Passage[] = [];
  let end = 0;
  for (const traced of evidence) {
    const at = placeOf(traced.text, answer, end, numbers);
    if (at === undefined) continue;
    passages.push({ text: answer.slice(end, at) }, traced);
    end = at + traced.text.length;
  }
  return [...passages, { text: answer.slice(end) }];
}

/** The answer cut up at its numbers. Joined again, the passages are the answer. */
export function passagesOf({ ending, plan }: Exchange, steps: readonly StoryStep[]): Passage[] {
  if (!ending?.answer) return [];
  const { answer, evidence = [] } = ending;
  return (plan && fromTemplate(answer, plan.answer, steps)) ?? fromEvidence(answer, evidence);
}
