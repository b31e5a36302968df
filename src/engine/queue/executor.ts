import { mkdirSync } from "node:fs";
import type { Executor } from "../executors.ts";
import type { Task, TaskResult } from "../task.ts";
import type { QueueAddress } from "./address.ts";
import type { QueueClient } from "./client.ts";

/** Sends tasks to the workers of a queue. It loads its libraries on first use, and connects again after a break. */
export class QueueExecutor implements Executor {
  private opening: Promise<QueueClient> | undefined;
  private client: QueueClient | undefined;

  /** `local` takes the tasks that only this machine can do. */
  constructor(
    private readonly address: QueueAddress,
    private readonly local: () => Executor,
  ) {}

  get capacity(): number {
    return this.client?.capacity ?? 1;
  }

  /** Returns how many worker threads there are. */
  async ready(): Promise<number> {
    return (await this.connected()).countWorkers();
  }

  async run(task: Task, signal?: AbortSignal): Promise<TaskResult> {
    const parcel = !task.local && (await (await import("./parcels.ts")).parcelOf(task));
    if (!parcel) return this.local().run(task, signal);
    const spool = task.goal.kind === "write" && task.goal.spool;
    if (spool) mkdirSync(spool, { recursive: true });
    const done = await (await this.connected()).run(parcel, task.window, signal);
    return spool ? (await import("./tile-files.ts")).fetchTiles(done, spool) : done;
  }

  async close(): Promise<void> {
    await this.opening?.catch(() => {});
    await this.client?.close();
  }

  private async connected(): Promise<QueueClient> {
    if (this.client && !this.client.ended) return this.client;
    this.opening ??= this.open().finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  private async open(): Promise<QueueClient> {
    const client = await (await import("./client.ts")).QueueClient.open(this.address);
    try {
      await client.countWorkers();
    } catch (error) {
      await client.close();
      throw error;
    }
    this.client = client;
    return client;
  }
}
