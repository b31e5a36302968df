import { setImmediate } from "node:timers/promises";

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
