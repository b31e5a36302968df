import { ask as askInternal, type AskOptions as InternalAskOptions } from "../agent/ask.ts";
import { withReport } from "../report/report.ts";
import type { RunResult } from "../run/events.ts";
import { type ReplayResult, replay as replayInternal } from "../run/replay.ts";
import type { RunOptions as InternalRunOptions } from "../run/run.ts";
import { checkedOptions, requireText } from "./options.ts";
import type { ToolboxOptions } from "./toolbox.ts";

export type RunOptions = ToolboxOptions & Pick<InternalRunOptions, "signal" | "onEvent">;
export type AskOptions = RunOptions &
  Pick<
    InternalAskOptions,
    "model" | "baseUrl" | "maxSteps" | "maxTokens" | "maxSeconds" | "allTools" | "contextTokens" | "vision" | "resume"
  >;

/** Answers a question about the data. It throws only for a wrong setting; once a run has begun, it has a result. */
export async function ask(question: string, given?: AskOptions): Promise<RunResult> {
  const options = checkedOptions(given);
  return withReport(await askInternal(options.resume ? question : requireText(question, "the question"), options), options);
}

/** Repeats a run's calls without a model, in a new run folder, and says what changed. */
export async function replay(run: string, given?: RunOptions): Promise<ReplayResult> {
  const options = checkedOptions(given);
  return withReport(await replayInternal(requireText(run, "the run's folder"), options), options);
}
