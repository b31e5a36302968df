import type { Recipe } from "../run/recipe.ts";
import type { ModelRequest } from "./model.ts";

export const DEFAULT_MAX_STEPS = 24;

/** What one question may spend. Each is checked between turns, and the model is then asked for its answer. */
export interface Budgets {
  /** The most turns in which a model may call tools. */
  readonly maxSteps?: number;
  /** The most tokens, read and written, over all turns. */
  readonly maxTokens?: number;
  readonly maxSeconds?: number;
}

export interface LoopOptions extends Budgets {
  /**
   * `paper` is the original's loop, to compare with: the question is the only message, every schema goes with every
   * turn, results are plain values, and nothing is repaired, compacted or asked twice.
   */
  readonly harness?: "earth-agent" | "paper";
  /** Sends every tool's schema with every turn, in place of the catalogue. */
  readonly allTools?: boolean;
  /** Offered to the model as tools. */
  readonly offeredRecipes?: readonly Recipe[];
  readonly temperature?: number;
  /** The first wait after a failed request; it doubles each time. */
  readonly retryDelayMs?: number;
  /** Sees each request as the model gets it. The record has neither the system prompt nor the schemas. */
  readonly onRequest?: (request: ModelRequest) => void;
}
