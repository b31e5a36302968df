export const DEFAULT_MAX_STEPS = 24;

/** What one question may spend. Each is checked between turns. */
export interface Budgets {
  /** The most turns in which a model may call tools. */
  readonly maxSteps?: number;
  /** The most tokens, read and written, over all turns. */
  readonly maxTokens?: number;
}

export interface LoopOptions extends Budgets {
  /**
   * `paper` is the original's loop, to compare with: the question is the only message, every schema goes with every
   * turn, results are plain values, and nothing is repaired, compacted or asked twice.
   */
  readonly harness?: "earth-agent" | "paper";
  readonly temperature?: number;
}
