import { useEffect, useState } from "preact/hooks";
import type { Source } from "../api.ts";

export const UNREACHABLE = "The server does not answer. Check that earth-agent serve is still running.";
const RETRY_MS = 1000;

/** `returns` counts how often the server has come back. */
let connection = { isDown: false, returns: 0 };
const watchers = new Set<(now: typeof connection) => void>();

function announce(now: typeof connection): void {
  connection = now;
  for (const watcher of watchers) watcher(now);
}

async function awaitReturn(): Promise<void> {
  if (connection.isDown) return;
  announce({ ...connection, isDown: true });
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  while (!(await fetch("/icon.svg").catch(() => undefined)));
  announce({ isDown: false, returns: connection.returns + 1 });
}

export function useConnection(): typeof connection {
  const [now, setNow] = useState(connection);
  useEffect(() => {
    watchers.add(setNow);
    setNow(connection);
    return () => void watchers.delete(setNow);
  }, []);
  return now;
}

/** What the server refused, with its reply as the `cause`. */
export async function send(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, init).catch((error: Error) => {
    if (error.name === "AbortError") throw error;
    awaitReturn();
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const cause = await response.json();
  throw new Error(cause.message, { cause });
}

export async function request<T>(path: string, init?: RequestInit): Promise<T> {
  return (await send(path, init)).json();
}

export const posting = (body: object = {}): RequestInit => ({ method: "POST", body: JSON.stringify(body) });

export function post<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
  return request(path, { ...posting(body), signal });
}

export function query(values: Record<string, string>): string {
  return `?${new URLSearchParams(values)}`;
}

export const sourceOf = ({ path, band, parts, query }: Source): Source => ({ path, band, parts, query });

/** A source within an address, with its path under `name`. */
export function naming(name: string, { path, parts, query }: Source): Record<string, string> {
  return { [name]: path, source: JSON.stringify({ parts, query }) };
}

export function runFileUrl(run: string, path: string): string {
  return `/api/runs/${run}/file${query({ path })}`;
}

export function saveAs(download: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
}

/** With neither a value nor an error, it is still loading. */
export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

/**
 * Loads again when `subject` or `version` changes, or the server comes back. An old version stays until the new one
 * comes; an old subject never.
 */
export function useLoaded<T>(
  subject: string | undefined,
  load: (subject: string) => Promise<T>,
  version?: unknown,
): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { subject?: string }>({});
  const { returns } = useConnection();
  useEffect(() => {
    let wanted = true;
    const fail = ({ message }: Error): void =>
      setState((old) => (message === UNREACHABLE && old.subject === subject ? old : { subject, error: message }));
    if (subject !== undefined) {
      load(subject).then(
        (value) => wanted && setState({ subject, value }),
        (error: Error) => wanted && fail(error),
      );
    }
    return () => {
      wanted = false;
    };
  }, [subject, version, returns]);
  return state.subject === subject ? state : {};
}
