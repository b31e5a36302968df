export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function mapValues<T, U>(
  record: Readonly<Record<string, T>>,
  map: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** A function that computes its value on first use. */
export function lazy<T>(compute: () => T): () => T {
  let box: { value: T } | undefined;
  return () => {
    box ??= { value: compute() };
    return box.value;
  };
}

/** The entry of a map, made on first use. */
export function entryOf<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** The value that all the items have, if they agree. */
export function agreed<T>(items: Iterable<T>): T | undefined {
  const [only, ...others] = new Set(items);
  return others.length === 0 ? only : undefined;
}

/**
 * Runs `work` on at most `limit` items at a time and hands each result to `take` in the items' order.
 * After a failure nothing new starts, and the first error is thrown once running work has ended,
 * so the caller can clean up safely.
 */
export async function forEachInOrder<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T, index: number) => Promise<R>,
  take: (result: R) => void,
): Promise<void> {
  const running: Promise<R>[] = [];
  let next = 0;
  try {
    while (next < items.length || running.length > 0) {
      for (; next < items.length && running.length < limit; next++) {
        const started = work(items[next] as T, next);
        started.catch(() => {}); // Awaited in its turn below.
        running.push(started);
      }
      take(await (running.shift() as Promise<R>));
    }
  } finally {
    await Promise.allSettled(running);
  }
}

export async function mapInOrder<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  await forEachInOrder(items, limit, work, (result) => results.push(result));
  return results;
}

const MOST_REMEMBERED = 100_000;

/** Keeps a pure function's results. It starts afresh once it holds many, so that a server does not grow. */
export function remembering<Result>(compute: (key: string) => Result): (key: string) => Result {
  const known = new Map<string, Result>();
  return (key) => {
    if (known.has(key)) return known.get(key) as Result;
    if (known.size >= MOST_REMEMBERED) known.clear();
    const result = compute(key);
    known.set(key, result);
    return result;
  };
}
