import { setImmediate } from "node:timers/promises";
import { throwIfCancelled } from "../core/errors.ts";
import { runTask } from "./run-task.ts";
import type { Task, TaskResult } from "./task.ts";

/** Runs tasks somewhere. A cancelled task is rejected only once it can no longer write to its output. */
export interface Executor {
  /** How many tasks to keep in flight. */
  readonly capacity: number;
  /** Where tasks go to other machines: fails if none can take them, and settles `capacity`. */
  ready?(): Promise<unknown>;
  /** Where the place depends on the amount of work: learns of that many pixels. */
  expect?(pixels: number): Promise<unknown>;
  run(task: Task, signal?: AbortSignal): Promise<TaskResult>;
  close(): Promise<void>;
}

let inlineTurn: Promise<unknown> = Promise.resolve();

/** Runs on the calling thread, for work too small to repay starting a worker. */
export const inlineExecutor: Executor = {
  capacity: 1,
  run(task, signal) {
    const result = inlineTurn.then(async () => {
      throwIfCancelled(signal);
      const done = await runTask(task);
      await setImmediate(); // Lets in the signals and messages that came meanwhile.
      return done;
    });
    inlineTurn = result.catch(() => {});
    return result;
  },
  close: async () => {},
};
