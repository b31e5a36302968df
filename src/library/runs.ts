import { ask as askInternal } from "../agent/ask.ts";
import { withReport } from "../report/report.ts";
import type { RunResult } from "../run/events.ts";
import { type ReplayResult, replay as replayInternal } from "../run/replay.ts";
import type { RunOptions as InternalRunOptions } from "../run/run.ts";
import { checkedOptions, requireText } from "./options.ts";
import type { ToolboxOptions } from "./toolbox.ts";

export type RunOptions = ToolboxOptions & Pick<InternalRunOptions, "signal" | "onEvent">;

// Spelled out, since the inner options would bring the model SDK's types into every program that imports these.
export interface AskOptions extends RunOptions {
  /** `PROVIDER:NAME`, `local` or `none`. By default EARTH_AGENT_MODEL, then the configuration, then `none`. */
  readonly model?: string;
  readonly baseUrl?: string;
  /** The most turns in which a model may call tools. */
  readonly maxSteps?: number;
  /** The most tokens, read and written, over all turns. */
  readonly maxTokens?: number;
  readonly maxSeconds?: number;
  /** Sends every tool's schema with every turn. */
  readonly allTools?: boolean;
  /** The size of the model's context. */
  readonly contextTokens?: number;
  /** Whether the model can look at pictures. */
  readonly vision?: boolean;
  /** The folder of an earlier run to go on with. */
  readonly resume?: string;
}

/** Answers a question about the data. It throws only for a wrong setting; once a run has begun, it has a result. */
export async function ask(question: string, given?: AskOptions): Promise<RunResult> {
  const options = checkedOptions(given);
  return withReport(
    await askInternal(options.resume ? question : requireText(question, "the question"), options),
    options,
  );
}

/** Repeats a run's calls without a model, in a new run folder, and says what changed. */
export async function replay(run: string, given?: RunOptions): Promise<ReplayResult> {
  const options = checkedOptions(given);
  return withReport(await replayInternal(requireText(run, "the run's folder"), options), options);
}
