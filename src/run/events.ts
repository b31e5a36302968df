import type { Failure } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { Profile } from "../engine/policy.ts";
import type { Outcome, Progress } from "../toolbox/outcome.ts";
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
  "answered" | "step_limit" | "token_limit" | "time_limit" | "unanswerable" | "cancelled" | "failed";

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
  /** Calls were taken as written, without patterns, references or repairs. */
  readonly literal?: boolean;
  /** The only tools that could be called. */
  readonly tools?: readonly string[];
  /** The run that this one repeats. */
  readonly replayOf?: string;
}

export interface ModelReplied {
  readonly type: "model_replied";
  readonly turn: number;
  readonly text: string;
  /** The reply as the provider needs it sent back, reasoning included. */
  readonly messages: Json;
  readonly usage: Usage;
  readonly ms: number;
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

export interface Ending {
  readonly reason: StopReason;
  readonly answer: string | null;
  /** Why there is no answer. */
  readonly error?: Failure;
}

export interface RunFinished extends Ending {
  readonly type: "run_finished";
  readonly usage: Usage;
  readonly ms: number;
}

/** Everything that happens in a run. All but progress is recorded. Readers must pass over types they do not know. */
export type RunEvent = RunStarted | ModelReplied | Planned | ToolStarted | ToolProgressed | ToolFinished | RunFinished;

export interface RunResult extends Ending {
  /** The run's folder. */
  readonly run: string;
  readonly model: string;
  readonly steps: readonly Step[];
  readonly usage: Usage;
  readonly ms: number;
}
