import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { builtFile, packageVersion } from "../../core/assets.ts";
import { lazy, unique } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import type { QueueAddress } from "./address.ts";
import { KEY_PREFIX, SILENCE_MS } from "./protocol.ts";
import type { Redis } from "./redis.ts";

/** A worker's entry. Other versions read it, so fields may only be added. */
export interface Member {
  readonly id: string;
  readonly build: string;
  readonly threads: number;
}

const ROSTER_KEY = `${KEY_PREFIX}:workers`;

/**
 * Names the code that computes, and so the queue: a worker never sees a task of another build, which it might misread.
 * Node's version counts too, since its mathematical functions may differ in the last bit.
 */
export const ownBuild = lazy((): string => {
  const hash = createHash("sha256");
  const names = readdirSync(builtFile(".")).filter((name) => /\.(c?js|wasm)$/.test(name));
  for (const name of names.sort()) hash.update(readFileSync(builtFile(name)));
  return `${packageVersion()}-${hash.digest("hex").slice(0, 12)}-node${process.versions.node.split(".")[0]}`;
});

/** The machines' own clocks need not agree. */
async function serverTime(redis: Redis): Promise<number> {
  const [seconds, microseconds] = (await redis.call("TIME")) as [string, string];
  return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
}

export async function signIn(redis: Redis, member: Member): Promise<void> {
  const now = await serverTime(redis);
  await redis.call("ZADD", ROSTER_KEY, now + SILENCE_MS, JSON.stringify(member));
  await redis.call("ZREMRANGEBYSCORE", ROSTER_KEY, "-inf", now);
}

export async function signOut(redis: Redis, member: Member): Promise<void> {
  await redis.call("ZREM", ROSTER_KEY, JSON.stringify(member));
}

/** The threads of the living workers that can take this build's tasks. None is an error. */
export async function countThreads(redis: Redis, { shown }: QueueAddress, midJob: boolean): Promise<number> {
  const entries = (await redis.call("ZRANGEBYSCORE", ROSTER_KEY, await serverTime(redis), "+inf")) as string[];
  const members = entries.map((entry) => JSON.parse(entry) as Member);
  const threads = members.reduce((sum, { build, threads }) => sum + (build === ownBuild() ? threads : 0), 0);
  if (threads > 0) return threads;
  if (members.length > 0 && !midJob) {
    const others = unique(members.map(({ build }) => build)).join(" or ");
    const problem = `The workers at ${shown} run build ${others}, and this is ${ownBuild()}.`;
    const fix = "Install the same package and the same major version of Node everywhere, and restart the workers.";
    throw new EarthAgentError("remote_error", problem, fix);
  }
  const problem = midJob ? `The last worker at ${shown} stopped in mid-job.` : `The queue at ${shown} has no worker.`;
  throw new EarthAgentError("remote_error", problem, 'Start one with "earth-agent worker --queue URL", and try again.');
}
