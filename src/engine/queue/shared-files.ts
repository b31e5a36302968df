import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { EarthAgentError } from "../../core/errors.ts";
import { isInside, onDisk, realPath } from "../../core/files.ts";
import { changedFile, withSource } from "../../raster/source.ts";

/** By path, what every machine sees alike of a file. A stamp will not do, since inode numbers differ between mounts. */
export type FileFacts = ReadonlyMap<string, { readonly size: number; readonly mtimeMs: number }>;

interface FileRef {
  path: string;
  stamp: string;
}

/** Network file systems round times differently. */
const TIME_TOLERANCE_MS = 1;

/** The files that a task reads, wherever in it they are named. No file is read without a stamp that matches. */
export function filesIn(work: object): FileRef[] {
  const seen = new Set<object>([work]);
  for (const item of seen) {
    for (const value of item instanceof Map || item instanceof Set ? item.values() : Object.values(item))
      if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) seen.add(value);
  }
  return [...seen].filter((item): item is FileRef => "path" in item && "stamp" in item);
}

const stampOnOpening = (path: string): Promise<string> => withSource(path, async ({ stamp }) => stamp);

/** On the client. */
export async function describeFiles(refs: readonly FileRef[]): Promise<FileFacts> {
  const facts = new Map<string, { size: number; mtimeMs: number }>();
  for (const { path, stamp } of refs) {
    const { size, mtimeMs } = statSync(onDisk(path));
    if ((await stampOnOpening(path)) !== stamp) throw changedFile(path);
    facts.set(path, { size, mtimeMs });
  }
  return facts;
}

/** On a worker: checks that each file is in its folders and is the one that the client saw, and stamps it afresh. */
export async function adoptFiles(work: object, facts: FileFacts, folders: readonly string[]): Promise<void> {
  for (const ref of filesIn(work)) {
    const path = realPath(ref.path);
    if (!isAbsolute(ref.path) || !folders.some((folder) => isInside(folder, path))) {
      const problem = `${ref.path} lies outside the worker's folders.`;
      throw new EarthAgentError("forbidden_path", problem, "Start every worker with the caller's --data and --out.");
    }
    const share = "Mount the same storage at the same path on every machine";
    if (!statSync(onDisk(path), { throwIfNoEntry: false })?.isFile())
      throw new EarthAgentError("not_found", `${ref.path} does not exist on the worker.`, `${share}.`);
    // Opening comes first, because it makes NFS refresh the size and time.
    const stamp = await stampOnOpening(path);
    const [here, there] = [statSync(onDisk(path)), facts.get(ref.path)];
    if (here.size !== there?.size || !(Math.abs(here.mtimeMs - there.mtimeMs) <= TIME_TOLERANCE_MS)) {
      const problem = `${ref.path} has another size or time on the worker.`;
      throw new EarthAgentError("io_error", problem, `${share}, and run the call again.`);
    }
    Object.assign(ref, { path, stamp });
  }
}
