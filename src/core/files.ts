import {
  existsSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { splitVariable } from "./variables.ts";

const unfinished = new Set<string>();

function removeUnfinished(): void {
  for (const path of unfinished) rmSync(path, { force: true });
}

/** Has `write` fill a hidden temporary file, which takes the final name only once it is whole. */
export async function writeAtomically<T>(path: string, write: (temporary: string) => Promise<T> | T): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${process.pid}-${Math.random().toString(36).slice(2)}.partial`);
  if (unfinished.size === 0) process.once("exit", removeUnfinished);
  unfinished.add(temporary);
  try {
    const result = await write(temporary);
    renameSync(temporary, path);
    return result;
  } finally {
    rmSync(temporary, { force: true });
    unfinished.delete(temporary);
    if (unfinished.size === 0) process.off("exit", removeUnfinished);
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

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The file's name without its folder or extension, followed by the variable if it names one. */
export function stem(path: string): string {
  const { file, variable } = splitVariable(path);
  return basename(file, extname(file)) + (variable ? `_${variable.replace(/\W+/g, "_")}` : "");
}

/** A relative path with forward slashes, as patterns and records spell it on every system. */
export function portable(path: string): string {
  return path.split(sep).join("/");
}
