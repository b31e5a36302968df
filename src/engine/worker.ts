import { type Failure, toFailure } from "../core/errors.ts";
import { runTask } from "./run-task.ts";
import type { Task, TaskResult } from "./task.ts";

export type Reply = { readonly done: TaskResult } | { readonly failed: Failure };

/** The entry point of a pool thread. An error's class would not survive the trip back, so it travels as data. */
export default async function work(task: Task): Promise<Reply> {
  try {
    return { done: await runTask(task) };
  } catch (error) {
    return { failed: toFailure(error) };
  }
}
