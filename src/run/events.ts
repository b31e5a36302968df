import type { Failure } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { Profile } from "../engine/policy.ts";
import type { Outcome, Progress } from "../toolbox/declare/outcome.ts";
import type { HowRead } from "./reading.ts";
import type { Plan } from "./recipe.ts";

export const RUN_FORMAT = "earth-agent-run";
export const RUN_FORMAT_VERSION = 1;

export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** A data file as a call found it. */
export interface Fingerprint {
  /** Relative to its data folder. */
  readonly name: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface Step {
  readonly tool: string;
  /** As the model or recipe wrote them. */
  readonly args: Json;
  readonly outcome: Outcome;
}

export type StopReason =
  "answered" | "step_limit" | "token_limit" | "time_limit" | "repetition" | "unanswerable" | "cancelled" | "failed";

export interface RunStarted {
  readonly type: "run_started";
  readonly format: typeof RUN_FORMAT;
  readonly version: number;
  readonly productVersion: string;
  readonly time: string;
  readonly question: string;
  readonly model: string;
  readonly profile: Profile;
  readonly data: readonly string[];
  readonly folder: string;
  /** The model was reached at an address other than its provider's. The address is not recorded. */
  readonly ownServer?: boolean;
  /** The saved recipe that the run follows. */
  readonly recipe?: string;
  /** Calls were taken as written, without patterns, references or repairs. */
  readonly literal?: boolean;
  /** The only tools that could be called. */
  readonly tools?: readonly string[];
  /** Sidecars, such as an MTL file, are among the fingerprints. Records without this have only the files that calls named. */
  readonly sidecars?: boolean;
  /** The run that this one repeats. */
  readonly replayOf?: string;
}

/** The run goes on: with a follow-up question, or else with the one that it had. */
export interface RunResumed {
  readonly type: "run_resumed";
  readonly time: string;
  readonly model: string;
  readonly question?: string;
}

export interface ModelCall {
  /** The provider's id for the call. */
  readonly callId: string;
  readonly tool: string;
  readonly args: Json;
  /** The tool that the provider saw called, where that only passed the call on. */
  readonly through?: string;
  /** The id of its result. Looking at tools, data or results has none, and is no step. */
  readonly id?: string;
}

export interface ModelReplied {
  readonly type: "model_replied";
  readonly turn: number;
  readonly text: string;
  readonly calls: readonly ModelCall[];
  /** The reply as the provider needs it sent back, reasoning included. */
  readonly messages: Json;
  readonly usage: Usage;
  readonly ms: number;
}

/** Results or a reminder, as they joined the model's memory. */
export interface ModelTold {
  readonly type: "model_told";
  readonly messages: Json;
  /** The PNG files that it was shown. */
  readonly pictures?: readonly string[];
}

export interface ModelRetried {
  readonly type: "model_retried";
  readonly problem: string;
  readonly waitMs: number;
}

export interface ToolsLoaded {
  readonly type: "tools_loaded";
  readonly tools: readonly string[];
}

export interface MemoryCompacted {
  readonly type: "memory_compacted";
  /** How many questions and replies, from the first, the model now has only a digest of. */
  readonly exchanges: number;
}

export interface Planned {
  readonly type: "planned";
  readonly plan: Plan;
}

export interface ToolStarted {
  readonly type: "tool_started";
  readonly id: string;
  readonly tool: string;
  readonly args: Json;
}

export interface ToolProgressed extends Progress {
  readonly type: "tool_progressed";
  readonly id: string;
}

export interface ToolFinished extends Step {
  readonly type: "tool_finished";
  /** The arguments with references and patterns spelled out, where the call got that far. */
  readonly resolved?: JsonObject;
  /** The data files that no earlier call of the run had read. */
  readonly inputs: readonly Fingerprint[];
  readonly ms: number;
}

export interface InputChange {
  readonly name: string;
  readonly change: "changed" | "added" | "missing";
}

export interface ResultChange {
  readonly id: string;
  readonly tool: string;
  /** The value, or the error. Where only the pixels of a written file differ, the two are equal. */
  readonly before: Json;
  readonly after: Json;
}

/** What a replay found, once every step has been repeated. */
export interface ReplayJudged {
  readonly type: "replay_judged";
  readonly verdict: "reproduced" | "changed" | "nothing_ran";
  /** How many steps were repeated. */
  readonly repeated: number;
  readonly changedInputs: readonly InputChange[];
  readonly changedResults: readonly ResultChange[];
}

/** Where a number in a model's answer came from. */
export interface Evidence {
  readonly text: string;
  /**
   * A `setting` is a threshold or a place that the model chose. No tool produced an `argument`, which is any other number
   * that it gave to one, or a number with the source `none`.
   */
  readonly source: "result" | "question" | "data" | "setting" | "argument" | "none";
  readonly step?: string;
}

export interface Ending extends HowRead {
  readonly reason: StopReason;
  readonly answer: string | null;
  /** The model was stopped, for `reason`, and made to answer from what it had. */
  readonly forced?: boolean;
  readonly evidence?: readonly Evidence[];
  /** Why there is no answer, or why it could not be recorded. */
  readonly error?: Failure;
}

export interface RunFinished extends Ending {
  readonly type: "run_finished";
  readonly usage: Usage;
  readonly ms: number;
}

/** Everything that happens in a run. All but progress is recorded. Readers must pass over types they do not know. */
export type RunEvent =
  | RunStarted
  | RunResumed
  | ModelReplied
  | ModelTold
  | ModelRetried
  | ToolsLoaded
  | MemoryCompacted
  | Planned
  | ToolStarted
  | ToolProgressed
  | ToolFinished
  | ReplayJudged
  | RunFinished;

/** Its steps and tokens are those of one question. */
export interface RunResult extends Ending {
  /** The run's folder. */
  readonly run: string;
  /** The path of its report.html, where one was written. */
  readonly report?: string;
  readonly model: string;
  readonly steps: readonly Step[];
  readonly usage: Usage;
  readonly ms: number;
}
