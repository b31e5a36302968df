import { unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Caution } from "../core/findings.ts";
import type { Results } from "../toolbox/call/references.ts";
import type { Outcome, Success } from "../toolbox/declare/outcome.ts";
import { FORMATS, unanswerable } from "./answer-formats.ts";
import type { Ending } from "./events.ts";
import type { Plan } from "./recipe.ts";
import type { Run } from "./run.ts";

/** With no model to weigh a doubt, a number under one of these is not given at all. */
const DISQUALIFYING: readonly Caution[] = [
  "assumed_scaling",
  "implausible",
  "mixed_units",
  "raw_numbers",
  "undeclared_fill",
  "wrong_partner",
];

/** A number under one of these holds, but not without its warning. */
const QUALIFYING: readonly Caution[] = [
  "missing_partner",
  "no_data",
  "assumed_sensor",
  "atmosphere",
  "cloud",
  "uneven_dates",
  "unequal_pixels",
];

const PLACEHOLDER = /\{\{(\$[^}|]+)(?:\|(\w+)(?::([^}]*))?)?\}\}/g;

/** Throws where a step failed, or put its numbers in doubt. */
export function requireSound(tool: string, outcome: Outcome): Success {
  if (!outcome.ok) throw unanswerable(`${tool} failed: ${outcome.error.message}`);
  if (!outcome.cautions?.some((caution) => DISQUALIFYING.includes(caution))) return outcome;
  throw unanswerable(`The data would give a doubtful number. ${outcome.warnings.join(" ")}`);
}

/** The answer's text with the results filled in, then the warnings that qualify them. */
export function renderAnswer(template: string, results: Results, outcomes: readonly Success[]): string {
  const text = template.replace(PLACEHOLDER, (whole, reference: string, format = "value", option = "") => {
    const found = results.lookUp(reference);
    return (found && FORMATS[format]?.(found, option, results)) ?? whole;
  });
  const gaps = outcomes.filter(({ cautions }) => cautions?.some((caution) => QUALIFYING.includes(caution)));
  return [text, ...unique(gaps.flatMap(({ warnings }) => warnings)).map((warning) => `Warning: ${warning}`)].join("\n");
}

/** Turns a refusal into an ending; any other error is a failure. */
export async function unlessRefused(work: () => Promise<string>): Promise<Ending> {
  try {
    return { reason: "answered", answer: await work() };
  } catch (error) {
    if (!(error instanceof EarthAgentError && error.code === "no_answer")) throw error;
    return { reason: "unanswerable", answer: null, error: { code: error.code, message: error.message } };
  }
}

export async function followPlan(run: Run, plan: Plan): Promise<string> {
  run.emit({ type: "planned", plan });
  const outcomes: Success[] = [];
  for (const { id, tool, args } of plan.steps) outcomes.push(requireSound(tool, await run.call(tool, args, id)));
  return renderAnswer(plan.answer, run.toolbox.results, outcomes);
}
