import {
  type BigIntStats,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { aboutFile } from "./errors.ts";
import { release, temporaryIn } from "./leftovers.ts";
import { splitVariable } from "./variables.ts";

async function flush(path: string, mode: "r" | "r+"): Promise<void> {
  const handle = await open(path, mode);
  await handle.sync().finally(() => handle.close());
}

/** Gives a finished file or folder its name, such that a power cut leaves all of it there or none. */
export async function publish(temporary: string, path: string): Promise<void> {
  const inside = isFolder(temporary) ? readdirSync(temporary, { recursive: true, encoding: "utf8" }) : [""];
  for (const file of inside.map((name) => join(temporary, name))) if (lstatSync(file).isFile()) await flush(file, "r+");
  renameSync(temporary, path);
  // Windows and some network file systems cannot flush a folder.
  await flush(dirname(path), "r").catch(() => {});
}

/** Has `write` fill a hidden temporary file or folder, which takes the final name only once it is whole. */
export async function writeAtomically<T>(path: string, write: (temporary: string) => Promise<T> | T): Promise<T> {
  const temporary = temporaryIn(dirname(path));
  try {
    const result = await write(temporary);
    await publish(temporary, path);
    return result;
  } catch (error) {
    throw aboutFile(error, path, temporary);
  } finally {
    release(temporary);
  }
}

export function writeFileAtomically(path: string, content: string | Uint8Array): Promise<void> {
  return writeAtomically(path, (temporary) => writeFileSync(temporary, content));
}

/** Whether `path` is `folder` or lies under it. Both must be absolute, with links resolved. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

const MOST_LINKS = 40;

function linkTarget(path: string): string | undefined {
  try {
    return resolve(dirname(path), readlinkSync(path));
  } catch {
    return undefined;
  }
}

function follow(path: string, budget: { links: number }): string {
  if (existsSync(path)) return realpathSync.native(path);
  const parent = dirname(path);
  if (parent === path) return path;
  const place = join(follow(parent, budget), basename(path));
  const target = linkTarget(place);
  return target && budget.links-- > 0 ? follow(target, budget) : place;
}

/** Resolves the links in `path`, those whose target does not exist included. */
export function realPath(path: string): string {
  return follow(path, { links: MOST_LINKS });
}

/** Changes whenever the file is replaced or written to. */
export function stampFrom({ ino, size, mtimeNs }: BigIntStats): string {
  return `${ino}:${size}:${mtimeNs}`;
}

/** The archive that a path leads into, or else the path. */
export function onDisk(path: string): string {
  let above = path;
  while (!existsSync(above) && dirname(above) !== above) above = dirname(above);
  return above !== path && statSync(above, { throwIfNoEntry: false })?.isFile() ? above : path;
}

/** Undefined once the file is gone. */
export function stampOf(path: string): string | undefined {
  const stats = statSync(onDisk(path), { bigint: true, throwIfNoEntry: false });
  return stats && stampFrom(stats);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function withoutGz(path: string): string {
  return path.replace(/\.gz$/i, "");
}

/** The file's name without its folder or extension, followed by the variable if it names one. */
export function stem(path: string): string {
  const { file, variable } = splitVariable(path);
  return basename(withoutGz(file), extname(withoutGz(file))) + (variable ? `_${variable.replace(/\W+/g, "_")}` : "");
}

/** A relative path with forward slashes, as patterns and records spell it on every system. */
export function portable(path: string): string {
  return path.split(sep).join("/");
}
