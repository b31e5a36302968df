import { randomUUID } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { isInside, realPath } from "../../core/files.ts";
import { isTemporary } from "../../core/leftovers.ts";
import type { Goals, TaskResult } from "../task.ts";

// Each task's tiles go to a file of their own, which the caller copies into the output. Network file systems can lose
// writes that several machines make to one file, and this way a late or repeated task can harm nothing.

type Written = Goals["write"]["result"];

interface Stored extends Omit<Written, "tiles"> {
  readonly file: string;
  readonly lengths: readonly (readonly [index: number, bytes: number])[];
}

/** On a worker. Where it may not or cannot write to `folder`, the tiles stay in the result and go through the server. */
export async function storeTiles(done: TaskResult, folder: string, allowed: readonly string[]): Promise<TaskResult> {
  const place = realPath(folder);
  if (!isAbsolute(folder) || !isTemporary(place) || !allowed.some((root) => isInside(root, place))) return done;
  const { tiles, ...rest } = done.result as Written;
  const stored: Stored = {
    ...rest,
    file: randomUUID(),
    lengths: tiles.map(({ index, bytes }) => [index, bytes.length]),
  };
  return writeFile(join(place, stored.file), Buffer.concat(tiles.map(({ bytes }) => bytes)), { flag: "wx" }).then(
    () => ({ ...done, result: stored }),
    () => done,
  );
}

/** On the caller. */
export async function fetchTiles(done: TaskResult, folder: string): Promise<TaskResult> {
  const result = done.result as Stored | Written;
  if (!("file" in result)) return done;
  const { file, lengths, ...rest } = result;
  if (!/^[\da-f-]+$/.test(file)) throw new Error("a worker named a file outside the job's folder");
  const all = await readFile(join(folder, file));
  await rm(join(folder, file));
  let end = 0;
  const tiles = lengths.map(([index, length]) => {
    end += length;
    return { index, bytes: all.subarray(end - length, end) };
  });
  if (end !== all.length) throw new Error(`a worker's tiles are ${all.length} bytes on this machine, not ${end}`);
  return { ...done, result: { ...rest, tiles } };
}
