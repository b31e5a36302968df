import { randomUUID } from "node:crypto";
import { cancelled, EarthAgentError, throwIfCancelled } from "../../core/errors.ts";
import type { Window } from "../../core/grid.ts";
import type { TaskResult } from "../task.ts";
import type { QueueAddress } from "./address.ts";
import type { PackedParcel } from "./parcels.ts";
import { type Answer, answersKey, BEAT_MS, KEY_PREFIX, LEFTOVER_SECONDS, parcelsKey } from "./protocol.ts";
import { type BullQueue, causeOf, connect, loadLibraries, type Redis } from "./redis.ts";
import { countThreads, ownBuild } from "./roster.ts";
import { unpack } from "./wire.ts";

interface Order {
  readonly parcel: PackedParcel;
  readonly window: Window;
  readonly signal?: AbortSignal;
  /** For how many beats the server has had neither the task nor its answer. */
  missed: number;
  resent?: boolean;
  resolve(result: TaskResult): void;
  reject(error: unknown): void;
}

const TASKS_PER_THREAD = 3;
const INLINE_BYTES = 32 << 10;
const COMMAND_MS = 30_000;
const BEATS_UNTIL_LOST = 5;

/** One connection to a queue. It ends for good when the server is lost, and keeps no idle process alive. */
export class QueueClient {
  /** As many tasks as keep the workers busy. No more are sent, which bounds the server's memory. */
  capacity = 1;
  ended: EarthAgentError | undefined;
  private readonly id = randomUUID();
  private waiting: Order[] = [];
  private readonly sent = new Map<string, Order>();
  private readonly stored = new Set<PackedParcel>();
  private readonly watched = new WeakSet<AbortSignal>();
  private readonly pulse = setTimeout(() => this.beat().catch(this.fail), BEAT_MS).unref();
  private count = 0;

  private constructor(
    private readonly address: QueueAddress,
    private readonly redis: Redis,
    private readonly listener: Redis,
    private readonly queue: BullQueue,
  ) {
    for (const connection of [redis, listener]) {
      connection.stream.unref();
      connection.on("end", () => this.fail(new Error("the connection was lost")));
    }
    queue.on("error", this.fail);
    this.listen().catch(this.fail);
  }

  static async open(address: QueueAddress): Promise<QueueClient> {
    const { Queue } = await loadLibraries();
    const redis = await connect(address, { commandTimeout: COMMAND_MS });
    try {
      const listener = await connect(address, {});
      const options = { connection: redis, prefix: KEY_PREFIX, streams: { events: { maxLen: 100 } } };
      return new QueueClient(address, redis, listener, new Queue(ownBuild(), options));
    } catch (error) {
      redis.disconnect();
      throw error;
    }
  }

  /** Fails unless a worker can take tasks, and returns how many threads can. */
  async countWorkers(midJob = false): Promise<number> {
    try {
      const threads = await countThreads(this.redis, this.address, midJob);
      this.capacity = TASKS_PER_THREAD * threads;
      return threads;
    } catch (error) {
      if (error instanceof EarthAgentError) throw error;
      this.fail(error);
      throw this.ended;
    }
  }

  run(parcel: PackedParcel, window: Window, signal?: AbortSignal): Promise<TaskResult> {
    return new Promise((resolve, reject) => {
      throwIfCancelled(signal);
      if (this.ended) throw this.ended;
      if (signal && !this.watched.has(signal)) {
        this.watched.add(signal);
        signal.addEventListener("abort", () => this.withdraw(cancelled(), signal), { once: true });
      }
      this.waiting.push({ parcel, window, signal, missed: 0, resolve, reject });
      this.dispatch();
    });
  }

  async close(): Promise<void> {
    await this.withdraw(cancelled());
    this.end(cancelled());
  }

  private readonly fail = (error: unknown): void => {
    const problem = `The queue at ${this.address.shown} failed: ${causeOf(error, this.address)}.`;
    this.end(new EarthAgentError("remote_error", problem, "Check the server, and try again."));
  };

  private end(error: EarthAgentError): void {
    if (this.ended) return;
    this.ended = error;
    clearTimeout(this.pulse);
    for (const { reject } of [...this.waiting.splice(0), ...this.sent.values()]) reject(error);
    this.sent.clear();
    this.redis.disconnect();
    this.listener.disconnect();
  }

  /** Takes back the orders of one signal, or all. A task that has begun runs on unheard, and writes nothing. */
  private async withdraw(error: unknown, signal?: AbortSignal): Promise<void> {
    if (this.ended) return;
    const matches = (order: Order): boolean => !signal || order.signal === signal;
    const sent = [...this.sent].filter(([, order]) => matches(order));
    const orders = [...this.waiting.filter(matches), ...sent.map(([, order]) => order)];
    this.waiting = this.waiting.filter((order) => !matches(order));
    for (const [id] of sent) this.sent.delete(id);
    for (const { reject } of orders) reject(error);
    const removals = sent.map(([id]) => this.queue.remove(id));
    this.dispatch();
    await Promise.allSettled(removals);
  }

  private dispatch(): void {
    for (const order of this.waiting.splice(0, Math.max(0, this.capacity - this.sent.size))) {
      const id = `${this.id}-${this.count++}`;
      this.sent.set(id, order);
      this.send(id, order).catch(this.fail);
    }
    if (this.sent.size > 0) this.pulse.ref();
    else this.pulse.unref();
  }

  /** The server obeys one connection's commands in order, so a parcel is there before its ticket. */
  private send(jobId: string, { parcel, window }: Order): Promise<unknown> {
    const commands: Promise<unknown>[] = [];
    const inline = parcel.bytes.length <= INLINE_BYTES ? parcel.bytes.toString("base64") : undefined;
    if (!inline && !this.stored.has(parcel)) {
      this.stored.add(parcel);
      commands.push(this.redis.call("HSET", parcelsKey(this.id), parcel.id, parcel.bytes), this.keepParcels());
    }
    const ticket = { client: this.id, window, parcel: parcel.id, inline };
    commands.push(this.queue.add("task", ticket, { jobId, removeOnComplete: true, removeOnFail: true }));
    return Promise.all(commands);
  }

  private keepParcels(): Promise<unknown> {
    return this.redis.call("EXPIRE", parcelsKey(this.id), LEFTOVER_SECONDS);
  }

  private async listen(): Promise<void> {
    while (!this.ended) {
      const [, bytes] = (await this.listener.callBuffer("BLPOP", answersKey(this.id), 0)) as [Buffer, Buffer];
      const answer = unpack<Answer>(bytes);
      // A task that was withdrawn, or that two workers ran, has no order left.
      const order = this.sent.get(answer.id);
      this.sent.delete(answer.id);
      this.dispatch();
      if ("done" in answer) order?.resolve(answer.done);
      else order?.reject(new EarthAgentError(answer.failed.code, answer.failed.message));
    }
  }

  private async beat(): Promise<void> {
    if (this.stored.size > 0) await this.dropParcels();
    if (this.sent.size > 0) {
      await this.countWorkers(true).catch((error: unknown) => this.withdraw(error));
      await this.checkOldest();
      this.dispatch();
    }
    if (!this.ended) this.pulse.refresh();
  }

  private async dropParcels(): Promise<void> {
    const needed = new Set([...this.sent.values(), ...this.waiting].map(({ parcel }) => parcel));
    const spent = [...this.stored].filter((parcel) => !needed.has(parcel));
    for (const parcel of spent) this.stored.delete(parcel);
    if (spent.length > 0) await this.redis.call("HDEL", parcelsKey(this.id), ...spent.map(({ id }) => id));
    await this.keepParcels();
  }

  /** A task that the server has forgotten would be awaited for ever. Any such task is in time the oldest. */
  private async checkOldest(): Promise<void> {
    const [oldest] = this.sent;
    if (!oldest) return;
    const [id, order] = oldest;
    const known = await this.redis.call("EXISTS", this.queue.toKey(id), answersKey(this.id));
    order.missed = known ? 0 : order.missed + 1;
    if (order.missed < BEATS_UNTIL_LOST || !this.sent.has(id)) return;
    if (order.resent) throw new Error("it lost a task twice, perhaps for want of memory");
    // What took one task has probably taken the others.
    const again = [...this.sent.values()].map((each) => ({ ...each, missed: 0, resent: true }));
    this.waiting = [...again, ...this.waiting];
    this.sent.clear();
    this.stored.clear();
  }
}
