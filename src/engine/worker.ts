import { parentPort } from "node:worker_threads";
import { type Failure, toFailure } from "../core/errors.ts";
import { runTask } from "./run-task.ts";
import type { Task, TaskResult } from "./task.ts";

/** An error's class would not survive the trip back, so it travels as data. */
export type Reply = { readonly done: TaskResult } | { readonly failed: Failure };

// The entry point of a pool thread: one task at a time, answered in the order received.
let turn = Promise.resolve();
parentPort?.on("message", (task: Task) => {
  turn = turn
    .then(async () => parentPort?.postMessage({ done: await runTask(task) } satisfies Reply))
    .catch((error: unknown) => parentPort?.postMessage({ failed: toFailure(error) } satisfies Reply));
});
