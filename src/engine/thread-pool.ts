import { Worker } from "node:worker_threads";
import { builtFile } from "../core/assets.ts";
import { range } from "../core/collections.ts";
import { cancelled, EarthAgentError, messageOf } from "../core/errors.ts";
import type { Executor } from "./executors.ts";
import type { Task, TaskResult } from "./task.ts";
import type { Reply } from "./worker.ts";

interface Order {
  readonly task: Task;
  readonly signal?: AbortSignal;
  readonly lost?: boolean;
  resolve(result: TaskResult): void;
  reject(error: unknown): void;
}

interface Thread {
  readonly worker: Worker;
  readonly orders: Order[];
}

/** A thread holds its next task while it works, so that it never waits for a busy main thread. */
const ORDERS_PER_THREAD = 2;
/** Most tasks end within this time, and their thread then need not be replaced. */
const GRACE_MS = 200;

/**
 * Worker threads that stay until closed. Idle ones do not keep the process alive.
 * It is not piscina because that adds a quarter to the time until the first task runs.
 */
export class ThreadPool implements Executor {
  readonly capacity: number;
  private readonly waiting: Order[] = [];
  private readonly watched = new WeakSet<AbortSignal>();
  private threads: Thread[];

  /** Threads beyond `atOnce` start as tasks come. */
  constructor(
    private readonly size: number,
    atOnce = size,
  ) {
    this.capacity = 3 * size;
    this.threads = range(Math.min(size, atOnce)).map(() => this.startThread());
  }

  run(task: Task, signal?: AbortSignal): Promise<TaskResult> {
    if (signal && !this.watched.has(signal)) {
      this.watched.add(signal);
      signal.addEventListener("abort", () => this.interrupt(signal), { once: true });
    }
    return new Promise((resolve, reject) => {
      this.waiting.push({ task, signal, resolve, reject });
      this.dispatch();
    });
  }

  async close(): Promise<void> {
    const closing = this.threads.splice(0);
    const unfinished = [...this.waiting.splice(0), ...closing.flatMap(({ orders }) => orders.splice(0))];
    await Promise.all(closing.map(({ worker }) => worker.terminate()));
    for (const order of unfinished) order.reject(cancelled());
  }

  /** Ends the threads that still hold a cancelled task. Other calls' tasks on them run again. */
  private interrupt(signal: AbortSignal): void {
    const isCancelled = (order: Order): boolean => order.signal === signal;
    for (const order of this.waiting.filter(isCancelled)) order.reject(cancelled());
    const stop = (): void => {
      for (const { worker, orders } of this.threads.filter(({ orders }) => orders.some(isCancelled))) {
        this.threads = this.threads.filter((other) => other.worker !== worker);
        const held = orders.splice(0);
        // They are settled only once nothing can write any more.
        worker.once("exit", () => {
          for (const order of held.filter(isCancelled)) order.reject(cancelled());
          this.waiting.unshift(...held.filter((order) => !isCancelled(order)));
          this.dispatch();
        });
        worker.removeAllListeners("message").terminate();
      }
    };
    setTimeout(stop, GRACE_MS).unref();
  }

  private dispatch(): void {
    for (let order = this.waiting[0]; order; order = this.waiting[0]) {
      if (order.signal?.aborted) order.reject(cancelled());
      else {
        if (this.threads.length < this.size) this.threads.push(this.startThread());
        const { worker, orders } = this.threads.reduce((a, b) => (b.orders.length < a.orders.length ? b : a));
        if (orders.length >= ORDERS_PER_THREAD) return;
        try {
          worker.postMessage(order.task);
          orders.push(order);
          worker.ref();
        } catch (error) {
          order.reject(error);
        }
      }
      this.waiting.shift();
    }
  }

  private startThread(): Thread {
    const thread: Thread = { worker: new Worker(builtFile("worker.cjs"), { execArgv: [] }), orders: [] };
    const { worker, orders } = thread;
    let cause = "it exited";
    worker.on("message", (reply: Reply) => {
      const order = orders.shift();
      if (orders.length === 0) worker.unref();
      this.dispatch();
      if ("done" in reply) order?.resolve(reply.done);
      else order?.reject(new EarthAgentError(reply.failed.code, reply.failed.message));
    });
    worker.on("error", (error) => {
      cause = messageOf(error);
    });
    worker.on("exit", () => {
      this.threads = this.threads.filter((other) => other !== thread);
      // Tasks are idempotent, so the one that was lost gets a second chance. The one behind it had not begun.
      const [running, ...behind] = orders.splice(0);
      this.waiting.unshift(...behind);
      if (running?.lost)
        running.reject(
          new EarthAgentError("internal", `A worker thread stopped twice: ${cause}.`, "Try fewer --workers."),
        );
      else if (running) this.waiting.unshift({ ...running, lost: true });
      this.dispatch();
    });
    worker.unref();
    return thread;
  }
}
