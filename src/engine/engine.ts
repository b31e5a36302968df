import { availableParallelism } from "node:os";
import { type Executor, inlineExecutor } from "./executors.ts";
import { parseQueueAddress } from "./queue/address.ts";
import { QueueExecutor } from "./queue/executor.ts";
import { ThreadPool } from "./thread-pool.ts";

export interface EngineOptions {
  /** Worker threads; by default one for each core. With 0, all work runs on the calling thread. */
  readonly workers?: number;
  /** The URL of a Redis or Valkey server, whose workers take the place of the threads. */
  readonly queue?: string;
  /** Work of fewer pixels than this runs on the calling thread. */
  readonly inlinePixels?: number;
  /** Overrides the side of a task's window; a multiple of 16. Results do not depend on it. */
  readonly windowSide?: number;
}

/** About what one thread gets through while a worker starts. */
const INLINE_PIXELS = 4_000_000;

/** Owns the executors, and chooses one for an amount of work. */
export class Engine {
  readonly queue: QueueExecutor | undefined;
  private pool: ThreadPool | undefined;

  constructor(readonly options: EngineOptions = {}) {
    if (options.queue !== undefined)
      this.queue = new QueueExecutor(parseQueueAddress(options.queue), () => this.threads());
  }

  /** Starts the pool if the work calls for it. */
  executorFor(pixels: number): Executor {
    return pixels < (this.options.inlinePixels ?? INLINE_PIXELS) ? inlineExecutor : (this.queue ?? this.threads());
  }

  /** The executor of one call, which moves from this thread to workers once it learns of enough work. */
  executorForCall(): Executor & Required<Pick<Executor, "expect">> {
    let current = inlineExecutor;
    let ready: Promise<unknown> | undefined;
    return {
      get capacity() {
        return current.capacity;
      },
      expect: async (pixels) => {
        if (current === inlineExecutor) current = this.executorFor(pixels);
        ready ??= current.ready?.();
        await ready;
      },
      run: (task, signal) => current.run(task, signal),
      close: async () => {},
    };
  }

  /** Starts a few threads for work whose size is not known yet. */
  warmUp(): void {
    if (!this.queue && availableParallelism() > 1) this.threads(2);
  }

  private threads(atOnce?: number): Executor {
    const { workers = availableParallelism() } = this.options;
    if (workers === 0) return inlineExecutor;
    this.pool ??= new ThreadPool(workers, atOnce);
    return this.pool;
  }

  async close(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    await Promise.all([pool?.close(), this.queue?.close()]);
  }
}
