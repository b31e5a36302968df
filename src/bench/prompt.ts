import { type Mode, optionLetter, type Question } from "./questions.ts";
import type { Harness } from "./results.ts";

/** The four points of the paper's preamble, in our words. */
const PAPER_PREAMBLE = `Act as a geoscientist. Use the tools to settle a multiple-choice question about Earth-observation data.
- When a tool reports an error, you may try that call one more time, and no more.
- When a tool returns the path of a file, give that whole path to any later call.
- Always end by choosing one option, in exactly this form: <Answer>letter<Answer>`;

const ANSWER_FORM = "End your reply with the letter of the best option, as <Answer>letter<Answer>.";
const NAMES_ONLY =
  "The images are here by name only. The perception tools still answer for them, from recorded results.";

export function promptFor(question: Question, mode: Mode, harness: Harness, namesOnly: boolean): string {
  const text = question.text[mode];
  const options = (separator: string): string[] =>
    question.options.map((option, index) => `${optionLetter(index)}${separator}${option}`);
  // The paper appends the path with nothing before it.
  if (harness === "paper") return [PAPER_PREAMBLE, "", `Question: ${text}${question.data}`, ...options(".")].join("\n");
  const file = question.data.split(`${question.folder}/`)[1];
  const closing = [file && `The file: ${file}`, namesOnly && NAMES_ONLY, question.options.length > 0 && ANSWER_FORM];
  return [text, ...options(". "), ...closing].filter(Boolean).join("\n");
}
