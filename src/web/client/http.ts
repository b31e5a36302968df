import { useEffect, useState } from "preact/hooks";
import type { Source } from "../api.ts";

export const UNREACHABLE = "The server does not answer. Check that earth-agent serve is still running.";

export async function request<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(`/api/${path}`, init).catch((error: Error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

export function post<T>(path: string, body: object = {}, signal?: AbortSignal): Promise<T> {
  return request(path, { method: "POST", body: JSON.stringify(body), signal });
}

export function query(values: Record<string, string>): string {
  return `?${new URLSearchParams(values)}`;
}

export const sourceOf = ({ path, band }: Source): Source => ({ path, band });

export function runFileUrl(run: string, path: string): string {
  return `/api/runs/${run}/file${query({ path })}`;
}

/** With neither a value nor an error, it is still loading. */
export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

/** Loads again when `subject` or `version` changes. An old version stays until the new one comes; an old subject never. */
export function useLoaded<T>(
  subject: string | undefined,
  load: (subject: string) => Promise<T>,
  version?: unknown,
): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { subject?: string }>({});
  useEffect(() => {
    let wanted = true;
    if (subject !== undefined) {
      load(subject).then(
        (value) => wanted && setState({ subject, value }),
        (error: Error) => wanted && setState({ subject, error: error.message }),
      );
    }
    return () => {
      wanted = false;
    };
  }, [subject, version]);
  return state.subject === subject ? state : {};
}
