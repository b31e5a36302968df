import { existsSync } from "node:fs";
import { inCache } from "./cache.ts";
import { DownloadError, type DownloadOptions, download } from "./download.ts";
import { badArgument, EarthAgentError } from "./errors.ts";
import { proxiedFetch } from "./http.ts";
import { quote } from "./json.ts";

/** One file of a Hugging Face repository. */
export interface HubFile {
  /** "owner/name". */
  readonly repo: string;
  readonly file: string;
  /** A branch, tag or commit; "main" unless given. */
  readonly revision?: string | undefined;
  readonly kind?: "model" | "dataset";
  readonly bytes?: number | undefined;
  readonly sha256?: string | undefined;
}

export type HubOptions = Pick<DownloadOptions, "signal" | "onProgress" | "retryDelayMs">;

function segments({ repo, file, revision = "main", kind }: HubFile): { repo: string[]; file: string[] } {
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(repo))
    throw badArgument(`${quote(repo)} is not a Hugging Face id.`, 'Give it as "owner/name".');
  const parts = [revision, ...file.split("/")];
  if (parts.some((part) => /^\.*$|[\\/:]/.test(part)))
    throw badArgument(`${quote(parts.join("/"))} is not a file of ${repo}.`, "Give a path within the repository.");
  return { repo: [...(kind === "dataset" ? ["datasets"] : []), ...repo.split("/")], file: parts };
}

export function hubUrl(wanted: HubFile): string {
  const endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint))
    throw new EarthAgentError("bad_config", "HF_ENDPOINT is not an address.", "It should start with https://.");
  const { repo, file } = segments(wanted);
  return [endpoint, ...[...repo, "resolve", ...file].map(encodeURIComponent)].join("/");
}

/** `fetch` drops these when a redirect leaves the hub. */
export function hubHeaders(): Record<string, string> {
  const token = process.env.HF_TOKEN?.trim();
  if (!token) return {};
  // Left to `fetch`, the error would quote the token.
  if (/[^!-~]/.test(token)) throw new EarthAgentError("bad_config", "HF_TOKEN is not a token.", "Copy it again.");
  return { authorization: `Bearer ${token}` };
}

/** Where the file is, or will be, in the cache. */
export function hubPath(wanted: HubFile): string {
  const { repo, file } = segments(wanted);
  return inCache("hub", ...repo, ...file);
}

/** The hub announces the SHA-256 of a large file before it redirects to the file's storage. */
async function announcedHash(url: string, signal: AbortSignal | undefined): Promise<string | undefined> {
  const request = { method: "HEAD", redirect: "manual", headers: hubHeaders(), signal } as const;
  const response = await proxiedFetch(url, request).catch(() => undefined);
  return /^"?([0-9a-f]{64})"?$/.exec(response?.headers.get("x-linked-etag") ?? "")?.[1];
}

function advice(status: number | undefined): string {
  if (status === 404) return "Check the id and the file's name.";
  if (status) return "Check the id; if the repository is private or gated, set HF_TOKEN to a token that may read it.";
  return "Check the connection, or set HF_ENDPOINT to a mirror.";
}

/** The path of the file in the cache, downloading it first if it is not there. */
export async function fetchHubFile(wanted: HubFile, options: HubOptions = {}): Promise<string> {
  const path = hubPath(wanted);
  if (existsSync(path)) return path;
  const url = hubUrl(wanted);
  const offline = /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "");
  const unavailable = (reason: string, fix: string): EarthAgentError =>
    new EarthAgentError(
      wanted.kind === "dataset" ? "io_error" : "no_model",
      `${wanted.file} of ${wanted.repo} could not be fetched from ${new URL(url).host}: ${reason}.`,
      `${fix} Or get the file another way and save it as ${path}.`,
    );
  if (offline) throw unavailable("HF_HUB_OFFLINE is set", "Unset it.");
  try {
    const sha256 = wanted.sha256 ?? (await announcedHash(url, options.signal));
    return await download(url, path, { ...options, headers: hubHeaders(), bytes: wanted.bytes, sha256 });
  } catch (error) {
    throw error instanceof DownloadError ? unavailable(error.reason, advice(error.status)) : error;
  }
}
