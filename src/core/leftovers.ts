import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { DAY_MS } from "./calendar.ts";
import { lazy } from "./collections.ts";

// Hidden files that stand for work in progress. Each tells its owner, so that what a killed process left can be removed.

const TEMPORARY = /^\.(earth-agent-[a-z\d]*-\d+)-[a-z\d]+\.partial$/;
const CLAIM_ENDING = ".earth-agent-claim";
/** Whether a process on another machine lives cannot be known, so its files are kept for this long. */
const ABANDONED_AFTER_MS = DAY_MS;
const SWEEP_INTERVAL_MS = 60_000;
const FOLDERS_REMEMBERED = 10_000;

/** Where process ids mean the same. Containers may share a host name and still number their own processes. */
const machine = lazy(() => {
  let namespace = "";
  try {
    namespace = readlinkSync("/proc/self/ns/pid");
  } catch {
    // Only Linux has them.
  }
  return `earth-agent-${(hostname().slice(0, 64) + namespace).toLowerCase().replace(/[^a-z\d]/g, "")}`;
});

const self = (): string => `${machine()}-${process.pid}`;
const held = new Set<string>();
const swept = new Map<string, number>();

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function isAbandoned(path: string, owner: string): boolean {
  if (held.has(path)) return false;
  const pid = owner.startsWith(`${machine()}-`) ? Number(owner.slice(machine().length + 1)) : 0;
  return (pid > 0 && !isRunning(pid)) || Date.now() - statSync(path).mtimeMs > ABANDONED_AFTER_MS;
}

/** Tidying is never worth failing the work for. */
function attempt(tidy: () => void): void {
  try {
    tidy();
  } catch {
    // Another process was quicker, or the folder cannot be changed.
  }
}

const remove = (path: string): void => attempt(() => rmSync(path, { force: true, recursive: true }));

function removeIfAbandoned(path: string): void {
  attempt(() => {
    const owner = path.endsWith(CLAIM_ENDING) ? readFileSync(path, "utf8") : TEMPORARY.exec(basename(path))?.[1];
    if (owner !== undefined && isAbandoned(path, owner)) remove(path);
  });
}

/** Removes what killed processes left in a folder. */
export function sweep(folder: string): void {
  if (Date.now() < (swept.get(folder) ?? 0) + SWEEP_INTERVAL_MS) return;
  if (swept.size >= FOLDERS_REMEMBERED) swept.clear();
  swept.set(folder, Date.now());
  attempt(() => {
    for (const name of readdirSync(folder)) if (name.startsWith(".")) removeIfAbandoned(join(folder, name));
  });
}

function removeHeld(): void {
  for (const path of held) remove(path);
}

function hold(path: string): string {
  if (held.size === 0) process.once("exit", removeHeld);
  held.add(path);
  return path;
}

/** Removes a temporary file or folder, or a claim, that this process holds. */
export function release(path: string): void {
  if (!held.delete(path)) return;
  remove(path);
  if (held.size === 0) process.off("exit", removeHeld);
}

/** A hidden name in `folder` for a file or folder that lasts until it is released. */
export function temporaryIn(folder: string): string {
  mkdirSync(folder, { recursive: true });
  sweep(folder);
  return hold(join(folder, `.${self()}-${Math.random().toString(36).slice(2) || 0}.partial`));
}

export function isTemporary(path: string): boolean {
  return TEMPORARY.test(basename(path));
}

export function claimOn(path: string): string {
  return join(dirname(path), `.${basename(path)}${CLAIM_ENDING}`);
}

/** Keeps every other call and process from claiming `path` until `claimOn(path)` is released. False if one has it. */
export function claim(path: string): boolean {
  const marker = claimOn(path);
  const create = (): boolean => {
    try {
      writeFileSync(marker, self(), { flag: "wx" });
    } catch (error) {
      // Where nothing can be written, the write that follows says why.
      if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    }
    hold(marker);
    return true;
  };
  if (held.has(marker)) return false;
  attempt(() => mkdirSync(dirname(path), { recursive: true }));
  if (create()) return true;
  removeIfAbandoned(marker);
  return create();
}
