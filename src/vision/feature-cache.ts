import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { inCache } from "../core/cache.ts";
import { EarthAgentError } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
import type { Tensor } from "../networks/graph.ts";
import { encodeSafetensors, Safetensors } from "../networks/safetensors.ts";

/** Raise it when a network comes to give other numbers for the same key. */
const VERSION = 1;
const DEFAULT_MEGABYTES = 2000;
/** A full cache is cut to this share, so that it is not listed again at every write. */
const KEPT_SHARE = 0.8;
const EXTENSION = ".safetensors";

/** The bytes in each folder when this process last listed it, and what it has added since. */
const sizes = new Map<string, number>();
const computing = new Map<string, Promise<Tensor[]>>();

function mostBytes(): number {
  const megabytes = Number(process.env.EARTH_AGENT_FEATURE_CACHE_MB || DEFAULT_MEGABYTES);
  if (megabytes >= 0) return megabytes * 1e6;
  const fix = "Give megabytes, or 0 to keep nothing.";
  throw new EarthAgentError("bad_config", "EARTH_AGENT_FEATURE_CACHE_MB is not a size.", fix);
}

/** Deletes the files that were used longest ago, if there are too many, and returns the bytes that are left. */
function prune(folder: string, most: number): number {
  const files = readdirSync(folder).flatMap((name) => {
    const stats = name.endsWith(EXTENSION) && statSync(join(folder, name), { throwIfNoEntry: false });
    return stats ? { name, size: stats.size, used: stats.mtimeMs } : [];
  });
  let total = files.reduce((sum, { size }) => sum + size, 0);
  if (total <= most) return total;
  for (const { name, size } of files.sort((a, b) => a.used - b.used)) {
    if (total <= KEPT_SHARE * most) break;
    rmSync(join(folder, name), { force: true });
    total -= size;
  }
  return total;
}

function read(path: string): Tensor[] | undefined {
  try {
    const file = new Safetensors(path);
    utimesSync(path, new Date(), new Date());
    return file.names.map((name) => file.get(name));
  } catch {
    return undefined;
  }
}

async function keep(folder: string, path: string, tensors: readonly Tensor[], most: number): Promise<void> {
  const content = encodeSafetensors(Object.fromEntries(tensors.entries()));
  // Features say much of what the user's images show.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomically(path, content);
  const total = (sizes.get(folder) ?? Number.POSITIVE_INFINITY) + content.length;
  sizes.set(folder, total > most ? prune(folder, most) : total);
}

/** What `compute` gave for this key before, in any process. A cache that is damaged or read-only only costs time. */
export async function remembered(
  key: readonly (string | Uint8Array)[],
  compute: () => Promise<Tensor[]>,
): Promise<Tensor[]> {
  const most = mostBytes();
  if (most === 0) return compute();
  const hash = createHash("sha256").update(`${VERSION}`);
  for (const part of key) hash.update(`|${part.length}|`).update(part);
  const folder = inCache("features");
  const path = join(folder, hash.digest("hex") + EXTENSION);
  // The scenes of one call start together, and must not each encode the same examples.
  for (let other = computing.get(path); other; other = computing.get(path)) await other.catch(() => {});
  const known = read(path);
  if (known) return known;
  const started = compute()
    .then(async (tensors) => {
      await keep(folder, path, tensors, most).catch(() => {});
      return tensors;
    })
    .finally(() => computing.delete(path));
  computing.set(path, started);
  return started;
}
