import { setImmediate } from "node:timers/promises";
import { throwIfCancelled } from "./errors.ts";

const SLICE_MS = 20;
let sliceEnds = 0;
let queue = Promise.resolve();

/**
 * Something to wait for, once work has kept the calling thread for a while. Waiters go on one at a time, with pings,
 * signals and cancellations let in between. It is undefined rather than settled, since calls that all awaited it would
 * all pass before the first had begun.
 */
export function yieldIfBusy(): Promise<void> | undefined {
  if (performance.now() < sliceEnds) return undefined;
  queue = queue.then(async () => {
    await setImmediate();
    sliceEnds = performance.now() + SLICE_MS;
  });
  return queue;
}

/** Runs long work on the calling thread to its end. Wherever the work yields, others may go first and it may be cancelled. */
export async function inSlices<Result>(work: Generator<undefined, Result>, signal?: AbortSignal): Promise<Result> {
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value;
    const turn = yieldIfBusy();
    if (turn) await turn;
    throwIfCancelled(signal);
  }
}

/** A map, as work for `inSlices`. */
export function* mapping<T, R>(items: readonly T[], change: (item: T) => R): Generator<undefined, R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(change(item));
    yield;
  }
  return results;
}
