import { lstat, readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { EarthAgentError } from "./errors.ts";

/** Only these folders are ever emptied, since the cache may be a folder that holds other things. */
export const CACHE_PARTS = {
  blocks: { holds: "parts of catalogues' files" },
  converted: { holds: "files that GDAL converted" },
  unpacked: { holds: "members of archives" },
  features: { holds: "images as networks saw them" },
  hub: { holds: "models and benchmark data", installed: true },
  runtimes: { holds: "what setup installed", installed: true },
} as const satisfies Record<string, { holds: string; installed?: true }>;

export type CachePart = keyof typeof CACHE_PARTS;

export const ALL_PARTS = Object.keys(CACHE_PARTS) as CachePart[];
/** What grows with use, and comes back by itself when it is needed. The limit is on these. */
export const PASSING_PARTS = ALL_PARTS.filter((part) => !("installed" in CACHE_PARTS[part]));

const DEFAULT_GB = 10;
/** What is newer than this may be in use by a call, of this process or another. */
const IN_USE_MS = 600_000;
const TRIM_INTERVAL_MS = 60_000;

/** Set while the cache may have grown since it was last trimmed. */
let dueLimit: number | undefined;
let nextTrim = 0;

/** Anything in it can be deleted and fetched again. */
export function cacheFolder(): string {
  const { EARTH_AGENT_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (EARTH_AGENT_CACHE) return resolve(EARTH_AGENT_CACHE);
  const base = XDG_CACHE_HOME || (process.platform === "win32" && LOCALAPPDATA) || join(homedir(), ".cache");
  return join(base, "earth-agent");
}

/** A place in the cache. Each file or folder in a part, or in its `vN` folder, is kept or dropped whole. */
export function inCache(part: CachePart, ...names: string[]): string {
  if (PASSING_PARTS.includes(part)) dueLimit = cacheLimit();
  return join(cacheFolder(), part, ...names);
}

/** In bytes. */
export function cacheLimit(): number {
  const given = process.env.EARTH_AGENT_CACHE_GB || DEFAULT_GB;
  if (Number(given) >= 0) return Number(given) * 1e9;
  throw new EarthAgentError(
    "usage",
    `EARTH_AGENT_CACHE_GB is ${given}.`,
    "Set it to a number of gigabytes, such as 20.",
  );
}

export interface CacheEntry {
  readonly path: string;
  readonly bytes: number;
  readonly usedAt: number;
}

/** Another process may remove anything meanwhile. */
const inFolder = async (folder: string): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).map((name) => join(folder, name));

async function measure(path: string): Promise<CacheEntry> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory())
    return { path, bytes: stats?.size ?? 0, usedAt: Math.max(stats?.atimeMs ?? 0, stats?.mtimeMs ?? 0) };
  const inner = await Promise.all((await inFolder(path)).map(measure));
  const usedAt = inner.reduce((latest, entry) => Math.max(latest, entry.usedAt), stats.mtimeMs);
  return { path, bytes: bytesIn(inner), usedAt };
}

export const bytesIn = (entries: readonly CacheEntry[]): number => entries.reduce((sum, { bytes }) => sum + bytes, 0);

export async function entriesOf(part: CachePart): Promise<CacheEntry[]> {
  const entries: CacheEntry[] = [];
  for (const path of await inFolder(join(cacheFolder(), part)))
    for (const entry of /[\\/]v\d+$/.test(path) ? await inFolder(path) : [path]) entries.push(await measure(entry));
  return entries;
}

export const emptyPart = (part: CachePart): Promise<void> =>
  rm(join(cacheFolder(), part), { recursive: true, force: true });

/** Drops what has gone unused the longest, until the cache is within its limit. It does nothing if nothing was added. */
export async function trimCache(): Promise<void> {
  const limit = dueLimit;
  if (limit === undefined || Date.now() < nextTrim) return;
  [dueLimit, nextTrim] = [undefined, Date.now() + TRIM_INTERVAL_MS];
  const entries = (await Promise.all(PASSING_PARTS.map(entriesOf))).flat().sort((a, b) => a.usedAt - b.usedAt);
  let excess = bytesIn(entries) - limit;
  for (const { path, bytes, usedAt } of entries) {
    if (excess <= 0 || usedAt > Date.now() - IN_USE_MS) return;
    await rm(path, { recursive: true, force: true }).catch(() => {});
    excess -= bytes;
  }
}
