import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { EarthAgentError, toFailure } from "../../core/errors.ts";
import type { Task } from "../task.ts";
import { ThreadPool } from "../thread-pool.ts";
import type { Reply } from "../worker.ts";
import type { QueueAddress } from "./address.ts";
import {
  type Answer,
  answersKey,
  BEAT_MS,
  KEY_PREFIX,
  LEFTOVER_SECONDS,
  type Parcel,
  parcelsKey,
  SILENCE_MS,
  type Ticket,
  type Work,
} from "./protocol.ts";
import { causeOf, connect, type Job, loadLibraries, type Redis } from "./redis.ts";
import { ownBuild, signIn, signOut } from "./roster.ts";
import { adoptFiles } from "./shared-files.ts";
import { storeTiles } from "./tile-files.ts";
import { pack, unpack } from "./wire.ts";

export interface WorkerSetting {
  readonly address: QueueAddress;
  /** The only folders that it uses: absolute, with links resolved. */
  readonly folders: readonly string[];
  readonly threads: number;
  readonly onNotice: (notice: string) => void;
}

export interface QueueWorker {
  readonly build: string;
  /** Finishes the tasks in hand, and returns how many it has done in all. */
  close(): Promise<number>;
}

const TASKS_PER_THREAD = 2;
const PARCELS_KEPT = 8;
const LONGEST_GOODBYE_MS = 20_000;

/** The caller alone writes to the output. */
function withoutWriting(work: Work): Work {
  const { goal } = work;
  return "sink" in goal ? { ...work, goal: { ...goal, sink: { ...goal.sink, path: undefined } } } : work;
}

/** Turns tickets into tasks that are safe to run here. */
function taskReader(redis: Redis, folders: readonly string[]): (ticket: Ticket) => Promise<Task> {
  const kept = new Map<string, Promise<Work>>();
  const open = async ({ client, parcel, inline }: Ticket): Promise<Work> => {
    const bytes = inline ? Buffer.from(inline, "base64") : await redis.callBuffer("HGET", parcelsKey(client), parcel);
    if (!bytes) throw new EarthAgentError("remote_error", "The queue has lost a task's data.", "Run the call again.");
    const { work, files } = unpack<Parcel>(bytes as Buffer);
    await adoptFiles(work, files, folders);
    return withoutWriting(work);
  };
  return async (ticket) => {
    const work = kept.get(ticket.parcel) ?? open(ticket);
    kept.delete(ticket.parcel);
    kept.set(ticket.parcel, work);
    for (const id of [...kept.keys()].slice(0, -PARCELS_KEPT)) kept.delete(id);
    return { ...(await work), window: ticket.window };
  };
}

function failure(error: unknown): Reply {
  const { code, message } = toFailure(error);
  return { failed: { code, message: `${message} (Worker on ${hostname()}.)` } };
}

/** Takes tasks from the queue until closed. They run on threads, so that a long one does not stop the heartbeat. */
export async function startWorker({ address, folders, threads, onNotice }: WorkerSetting): Promise<QueueWorker> {
  const { Worker } = await loadLibraries();
  const redis = await connect(address, { lasting: true });
  const member = { id: randomUUID(), build: ownBuild(), threads };
  await signIn(redis, member).catch((error: unknown) => {
    redis.disconnect();
    const problem = `The queue at ${address.shown} refuses the worker: ${causeOf(error, address)}.`;
    throw new EarthAgentError("remote_error", problem, "Check that the server can be written to.");
  });

  const notices = new Set<string>();
  const notice = (error: unknown): void => {
    const cause = causeOf(error, address);
    if (!notices.has(cause)) onNotice(`Trouble with the queue: ${cause}. The worker keeps trying.`);
    notices.add(cause);
  };
  redis.on("ready", () => {
    notices.clear();
    onNotice("The queue is back.");
  });

  const answer = async ({ id, data }: Job, reply: Reply): Promise<void> => {
    const key = answersKey(data.client);
    const bytes = pack({ id, ...reply } satisfies Answer);
    await Promise.all([redis.call("RPUSH", key, bytes), redis.call("EXPIRE", key, LEFTOVER_SECONDS)]);
  };
  const [pool, taskOf] = [new ThreadPool(threads), taskReader(redis, folders)];
  let tasks = 0;
  const work = async (job: Job): Promise<void> => {
    const running = taskOf(job.data).then(async (task) => {
      const [done, { goal }] = [await pool.run(task), task];
      return goal.kind === "write" && goal.spool ? storeTiles(done, goal.spool, folders) : done;
    });
    await answer(job, await running.then((done) => ({ done }), failure));
    tasks++;
  };
  const worker = new Worker(member.build, work, {
    connection: redis,
    prefix: KEY_PREFIX,
    concurrency: TASKS_PER_THREAD * threads,
    lockDuration: SILENCE_MS,
    lockRenewTime: BEAT_MS,
    stalledInterval: BEAT_MS,
    runRetryDelay: BEAT_MS,
    // A task that takes its workers down must not go on to take them all.
    maxStalledCount: 2,
  });
  worker.on("error", notice);
  worker.on("failed", (job, error) => {
    const problem = `The queue gave a task up: ${causeOf(error, address)}.`;
    const fix = "Check the memory of the server and the workers, and run the call again.";
    if (job) answer(job, failure(new EarthAgentError("remote_error", problem, fix))).catch(notice);
  });
  const pulse = setTimeout(async () => {
    await signIn(redis, member).catch(notice);
    pulse.refresh();
  }, BEAT_MS).unref();
  await worker.waitUntilReady();

  return {
    build: member.build,
    async close() {
      const goodbye = worker.close().then(() => {
        clearTimeout(pulse);
        return signOut(redis, member);
      });
      const patience = redis.status === "ready" ? LONGEST_GOODBYE_MS : 0;
      await Promise.race([goodbye.catch(notice), sleep(patience, undefined, { ref: false })]);
      redis.disconnect();
      await pool.close();
      return tasks;
    },
  };
}
