import { setImmediate } from "node:timers/promises";
import type { Piscina } from "piscina";
import { builtFile } from "../core/assets.ts";
import { EarthAgentError, throwIfCancelled } from "../core/errors.ts";
import { runTask } from "./run-task.ts";
import type { Task, TaskResult } from "./task.ts";
import type { Reply } from "./worker.ts";

/** Runs tasks somewhere. A task that has begun is never interrupted: each is short, and may be writing. */
export interface Executor {
  /** How many tasks to keep in flight. */
  readonly capacity: number;
  run(task: Task, signal?: AbortSignal): Promise<TaskResult>;
  close(): Promise<void>;
}

let inlineTurn: Promise<unknown> = Promise.resolve();

/** Runs on the calling thread, for work too small to repay starting a worker. */
export const inlineExecutor: Executor = {
  capacity: 1,
  run(task, signal) {
    const result = inlineTurn.then(async () => {
      await setImmediate(); // Lets signals and messages in between tasks.
      throwIfCancelled(signal);
      return runTask(task);
    });
    inlineTurn = result.catch(() => {});
    return result;
  },
  close: async () => {},
};

/** Worker threads that start at once and stay until closed. Idle ones do not keep the process alive. */
export class ThreadPool implements Executor {
  readonly capacity: number;
  private readonly pool: Promise<Piscina<Task, Reply>>;

  constructor(threads: number) {
    this.capacity = 3 * threads;
    const filename = builtFile("worker.js").href;
    this.pool = import("piscina").then(
      ({ Piscina }) =>
        new Piscina({ filename, minThreads: threads, maxThreads: threads, recordTiming: false, execArgv: [] }),
    );
  }

  async run(task: Task, signal?: AbortSignal): Promise<TaskResult> {
    const pool = await this.pool;
    throwIfCancelled(signal);
    const reply = await pool.run(task);
    if ("failed" in reply) throw new EarthAgentError(reply.failed.code, reply.failed.message);
    return reply.done;
  }

  async close(): Promise<void> {
    await (await this.pool).destroy();
  }
}
