import { throwIfCancelled } from "../core/errors.ts";

/** What inference needs of the call that it serves. */
export interface Call {
  readonly signal?: AbortSignal;
  readonly findings: {
    warn(text: string, about?: { readonly file?: string }): void;
    note(text: string, file?: string): void;
  };
  work(scheduled: number, done: number): void;
}

/** Yields the items, each counted as `cost` pixels of the call's progress, until the call is cancelled. */
export function* paced<T>(call: Call, items: readonly T[], cost: number): Generator<T> {
  call.work(items.length * cost, 0);
  for (const item of items) {
    throwIfCancelled(call.signal);
    yield item;
    call.work(0, cost);
  }
}
