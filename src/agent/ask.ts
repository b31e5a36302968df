import { loadConfig } from "../core/config.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { RunResult } from "../run/events.ts";
import { Run, type RunOptions, type RunSetup } from "../run/run.ts";
import type { Budgets, LoopOptions } from "./options.ts";
import { answerByRecipe } from "./planner/planner.ts";
import { connectModel } from "./providers.ts";

export interface AskOptions extends RunOptions, Budgets {
  /** `PROVIDER:NAME`, or `none` for the recipe planner. By default EARTH_AGENT_MODEL, then the configuration, then `none`. */
  readonly model?: string;
  readonly baseUrl?: string;
}

/** Answers a question about the data. It throws only for a wrong setting; once a run has begun, it has a result. */
export function ask(question: string, options: AskOptions = {}): Promise<RunResult> {
  return askWith(question, options);
}

/** `ask` with the settings that only a benchmark needs. */
export async function askWith(question: string, options: AskOptions & LoopOptions & RunSetup): Promise<RunResult> {
  if (!question.trim())
    throw new EarthAgentError("usage", "The question is empty.", 'Ask one such as "What is the mean NDVI?".');
  const config = loadConfig();
  const spec = options.model || process.env.EARTH_AGENT_MODEL || config.model || "none";
  const model =
    spec === "none"
      ? undefined
      : await connectModel(spec, options.baseUrl ?? (spec === config.model ? config.baseUrl : undefined));
  const run = new Run({ question, model: spec }, { literal: options.harness === "paper", ...options });
  return run.complete(async () =>
    model ? (await import("./loop.ts")).reasonAndAct(run, question, model, options) : answerByRecipe(run, question),
  );
}
