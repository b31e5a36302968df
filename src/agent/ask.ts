import { loadConfig } from "../core/config.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { RunResult } from "../run/events.ts";
import { Run, type RunOptions } from "../run/run.ts";
import { answerByRecipe } from "./planner/planner.ts";
import { connectModel } from "./providers.ts";

export interface AskOptions extends RunOptions {
  /** `PROVIDER:NAME`, or `none` for the recipe planner. By default EARTH_AGENT_MODEL, then the configuration, then `none`. */
  readonly model?: string;
  readonly baseUrl?: string;
  /** The most turns that a model gets. */
  readonly maxSteps?: number;
}

const DEFAULT_MAX_STEPS = 24;

/** Answers a question about the data. It throws only for a wrong setting; once a run has begun, it has a result. */
export async function ask(question: string, options: AskOptions = {}): Promise<RunResult> {
  if (!question.trim())
    throw new EarthAgentError("usage", "The question is empty.", 'Ask one such as "What is the mean NDVI?".');
  const config = loadConfig();
  const spec = options.model || process.env.EARTH_AGENT_MODEL || config.model || "none";
  const model =
    spec === "none"
      ? undefined
      : await connectModel(spec, options.baseUrl ?? (spec === config.model ? config.baseUrl : undefined));
  const run = new Run({ question, model: spec }, options);
  return run.complete(async () =>
    model
      ? (await import("./loop.ts")).reasonAndAct(run, question, model, options.maxSteps ?? DEFAULT_MAX_STEPS)
      : answerByRecipe(run, question),
  );
}
