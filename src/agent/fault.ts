import { setTimeout as sleep } from "node:timers/promises";
import { EarthAgentError } from "../core/errors.ts";
import type { Run } from "../run/run.ts";

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;

export interface Remedy {
  /** How often the same request is worth sending again. */
  readonly retries?: number;
  /** What the server asked for. */
  readonly waitMs?: number;
  /** The request did not fit the model's context. */
  readonly tooLong?: boolean;
}

/** A request to a model that failed, with what might be done about it. */
export class ModelFault extends EarthAgentError {
  constructor(
    readonly problem: string,
    fix: string,
    readonly remedy: Remedy = {},
  ) {
    super("model_error", problem, fix);
  }
}

/** Waits twice as long after each failure, or as long as the server asks. */
export async function withRetries<T>(run: Run, send: () => Promise<T>, firstWaitMs = FIRST_WAIT_MS): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof ModelFault) || run.signal?.aborted) throw error;
      // The spread keeps runs that failed together from returning together.
      const { retries = 0, waitMs = Math.round(firstWaitMs * 2 ** failures * (1 + Math.random() / 4)) } = error.remedy;
      if (failures >= retries || waitMs > LONGEST_WAIT_MS) throw error;
      run.emit({ type: "model_retried", problem: error.problem, waitMs });
      await sleep(waitMs, undefined, { signal: run.signal });
    }
  }
}
