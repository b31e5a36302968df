import type { Ending } from "../../run/events.ts";
import { unanswerable, unlessRefused } from "../../run/follow-plan.ts";
import type { Run } from "../../run/run.ts";

export function answerByRecipe(_run: Run, question: string): Promise<Ending> {
  return unlessRefused(() =>
    Promise.reject(unanswerable(`No recipe covers "${question}".`, "Add a model with --model.")),
  );
}
