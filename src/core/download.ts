import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EarthAgentError, messageOf, throwIfCancelled } from "./errors.ts";
import { hashFile } from "./hash.ts";
import { proxiedFetch, waitAskedFor } from "./http.ts";
import { isRunning } from "./leftovers.ts";

const RETRIES = 4;
const RETRY_DELAY_MS = 500;
/** Hugging Face counts requests over five minutes. */
const LONGEST_WAIT_MS = 600_000;

export interface DownloadOptions {
  readonly headers?: Readonly<Record<string, string>>;
  readonly bytes?: number | undefined;
  readonly sha256?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  /** In bytes; `total` is 0 while it is unknown. */
  readonly onProgress?: ((progress: { done: number; total: number }) => void) | undefined;
  /** The first wait after a failed attempt; it doubles each time. */
  readonly retryDelayMs?: number | undefined;
  /** Learns that the server has asked for a pause, of so many milliseconds. */
  readonly onWait?: ((ms: number) => void) | undefined;
}

/** `status` is the server's refusal, where there was one. */
export class DownloadError extends EarthAgentError {
  constructor(
    url: string,
    readonly reason: string,
    readonly status?: number,
  ) {
    // A query may hold a signature, and the part before the host a password.
    const { origin, pathname } = new URL(url);
    const fix = status ? "Check the address and your access to it." : "Check the connection and try again.";
    super(status === 404 ? "not_found" : "io_error", `Could not download ${origin}${pathname}: ${reason}.`, fix);
  }
}

/** A failure that another attempt may not meet. */
class Interruption extends Error {
  constructor(
    reason: string,
    /** What the server asked for. */
    readonly waitMs?: number,
  ) {
    super(reason);
  }
}

const inUse = new Set<string>();
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/**
 * The bytes received so far. The file's name holds the version of the content, so that two versions are never joined,
 * and its owner, so that two downloads never append to one file.
 */
class PartialFile {
  version = "none";
  private readonly owner = `${process.pid}-${randomBytes(4).toString("hex")}`;
  private readonly prefix: string;

  constructor(private readonly target: string) {
    this.prefix = `.${digest(basename(target))}.`;
    inUse.add(this.owner);
    for (const name of readdirSync(dirname(target))) {
      if (name.startsWith(this.prefix) && this.adopt(name)) break;
    }
  }

  get path(): string {
    return join(dirname(this.target), `${this.prefix}${this.version}.${this.owner}.partial`);
  }

  private adopt(name: string): boolean {
    const [version = "", owner = ""] = name.slice(this.prefix.length).split(".");
    const pid = Number.parseInt(owner, 10);
    if (pid === process.pid ? inUse.has(owner) : isRunning(pid)) return false;
    this.version = version;
    try {
      renameSync(join(dirname(this.target), name), this.path);
      return true;
    } catch {
      return false; // Another download took it first.
    }
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }

  release(): void {
    inUse.delete(this.owner);
  }
}

const interrupted = (error: unknown): never => {
  if (error instanceof EarthAgentError) throw error;
  throw new Interruption(messageOf((error as Error).cause ?? error) || messageOf(error));
};

async function receive(url: string, partial: PartialFile, options: DownloadOptions): Promise<void> {
  const held = sizeOf(partial.path);
  const headers = { ...options.headers, "accept-encoding": "identity", ...(held > 0 && { range: `bytes=${held}-` }) };
  const response = await proxiedFetch(url, { headers, signal: options.signal }).catch(interrupted);
  const { status } = response;
  const header = (name: string): string => response.headers.get(name) ?? "";
  const version = digest([new URL(url).pathname, options.sha256 || header("etag") || header("last-modified")].join());
  const [, start, whole] = /^bytes (\d+)-\d+\/(\d+|\*)$/.exec(header("content-range")) ?? [];
  const resumed = status === 206 && Number(start) === held && (held === 0 || version === partial.version);

  if (status !== 200 && !resumed) {
    await response.body?.cancel();
    if (status === 206 || status === 416) partial.discard();
    const reason = `the server answered ${status}`;
    if ([206, 408, 416, 429].includes(status) || status >= 500)
      throw new Interruption(reason, waitAskedFor(response.headers));
    throw new DownloadError(url, reason, status);
  }
  if (!resumed) partial.discard();
  partial.version = version;

  let done = resumed ? held : 0;
  const announced = header("content-encoding") ? 0 : Number(resumed ? whole : header("content-length")) || 0;
  const total = options.bytes ?? announced;
  const reader = response.body?.getReader();
  const file = await open(partial.path, "a");
  try {
    while (reader) {
      const { value } = await reader.read().catch(interrupted);
      if (!value) break;
      await file.appendFile(value);
      done += value.length;
      options.onProgress?.({ done, total });
      if (options.bytes !== undefined && done > options.bytes) return;
    }
  } finally {
    await reader?.cancel().catch(() => {});
    await file.close();
  }
  if (done < announced) throw new Interruption(`it ended after ${done} of ${announced} bytes`);
}

async function mismatch(path: string, { bytes, sha256 }: DownloadOptions): Promise<string | undefined> {
  if (bytes !== undefined && sizeOf(path) !== bytes) return `it is not the expected ${bytes} bytes long`;
  if (sha256 && (await hashFile(path))?.sha256 !== sha256.toLowerCase()) return "its SHA-256 is not the expected one";
  return undefined;
}

/**
 * Downloads `url` to `path`, which appears only once it is whole and checked. A file that is already there, and of the
 * expected size, is kept. An interrupted download goes on from where it stopped, in this call or a later one.
 */
export async function download(url: string, path: string, options: DownloadOptions = {}): Promise<string> {
  if (existsSync(path) && (options.bytes === undefined || sizeOf(path) === options.bytes)) return path;
  mkdirSync(dirname(path), { recursive: true });
  const partial = new PartialFile(path);
  try {
    let furthest = sizeOf(partial.path);
    for (let failures = 0; ; ) {
      throwIfCancelled(options.signal);
      const fromStart = sizeOf(partial.path) === 0;
      try {
        await receive(url, partial, options);
      } catch (error) {
        throwIfCancelled(options.signal);
        if (!(error instanceof Interruption)) throw error;
        if (sizeOf(partial.path) > furthest) failures = 0;
        furthest = Math.max(furthest, sizeOf(partial.path));
        if (failures === RETRIES) throw new DownloadError(url, error.message);
        const { waitMs = 0 } = error;
        if (waitMs > LONGEST_WAIT_MS)
          throw new DownloadError(url, `${error.message}, and asks for ${Math.ceil(waitMs / 60_000)} minutes' wait`);
        if (waitMs > 0) options.onWait?.(waitMs);
        const delay = Math.max(waitMs, (options.retryDelayMs ?? RETRY_DELAY_MS) * 2 ** failures++);
        await sleep(delay, undefined, { signal: options.signal }).catch(() => {});
        continue;
      }
      const problem = await mismatch(partial.path, options);
      if (!problem) break;
      partial.discard();
      // The fault may lie in bytes kept from before, which a fresh start replaces.
      if (fromStart || failures++ >= RETRIES) throw new DownloadError(url, problem);
    }
    renameSync(partial.path, path);
    return path;
  } finally {
    partial.release();
  }
}
