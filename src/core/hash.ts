import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { yieldIfBusy } from "./event-loop.ts";
import { entriesIn, isZarrStore, openStored } from "./inputs.ts";

const PIECE_BYTES = 1 << 20;

/** The bytes of a file or a member. Those of a Zarr store are its names and files in order. */
async function* piecesOf(path: string, isInStore: boolean, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (stats?.isFile()) {
    if (stats.size > PIECE_BYTES) return yield* createReadStream(path, { highWaterMark: PIECE_BYTES, signal });
    // A stream costs far more than a small file does.
    await yieldIfBusy();
    signal?.throwIfAborted();
    return yield readFileSync(path);
  }
  if (isInStore || isZarrStore(path)) {
    for (const { name, kind } of entriesIn(path).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      yield Buffer.from(name);
      if (kind === "file" || kind === "folder") yield* piecesOf(join(path, name), kind === "folder", signal);
    }
    return;
  }
  const member = openStored(path);
  try {
    for (let at = 0; at < member.size; at += PIECE_BYTES) {
      signal?.throwIfAborted();
      yield member.read(at, Math.min(PIECE_BYTES, member.size - at));
    }
  } finally {
    member.close();
  }
}

/** Undefined for a folder, for a file that is gone, and once cancelled. */
export async function hashFile(
  path: string,
  signal?: AbortSignal,
): Promise<{ bytes: number; sha256: string } | undefined> {
  const hash = createHash("sha256");
  let bytes = 0;
  try {
    for await (const chunk of piecesOf(path, false, signal)) {
      hash.update(chunk);
      bytes += chunk.length;
    }
  } catch {
    return undefined;
  }
  return { bytes, sha256: hash.digest("hex") };
}
