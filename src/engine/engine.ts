import { availableParallelism } from "node:os";
import { type Executor, inlineExecutor } from "./executors.ts";
import { ThreadPool } from "./thread-pool.ts";

export interface EngineOptions {
  /** Worker threads; by default one for each core. With 0, all work runs on the calling thread. */
  readonly workers?: number;
  /** Work of fewer pixels than this runs on the calling thread. */
  readonly inlinePixels?: number;
  /** Overrides the side of a task's window; a multiple of 16. Results do not depend on it. */
  readonly windowSide?: number;
}

/** About what one thread gets through while a worker starts. */
const INLINE_PIXELS = 4_000_000;

/** Owns the executors, and chooses one for an amount of work. */
export class Engine {
  private pool: ThreadPool | undefined;

  constructor(readonly options: EngineOptions = {}) {}

  /** Starts the pool if the work calls for it. */
  executorFor(pixels: number): Executor {
    const { workers = availableParallelism(), inlinePixels = INLINE_PIXELS } = this.options;
    if (workers === 0 || pixels < inlinePixels) return inlineExecutor;
    this.pool ??= new ThreadPool(workers);
    return this.pool;
  }

  async close(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    await pool?.close();
  }
}
