import { proxiedFetch } from "../../core/http.ts";

/** What Ollama gives a model on a machine with under 24 GiB of video memory. */
export const OLLAMA_DEFAULT_CONTEXT = 4096;

interface Running {
  readonly models?: readonly { readonly name?: string; readonly context_length?: number }[];
}

const withTag = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

/**
 * The context that Ollama runs a model with. Its Chat Completions can neither set that nor tell it, and silently cut a
 * longer prompt. Only a loaded model is listed, and a request without a prompt loads it.
 */
export async function contextOnOllama(
  { name, baseURL, apiKey }: { readonly name: string; readonly baseURL: string; readonly apiKey?: string },
  signal: AbortSignal,
): Promise<number | undefined> {
  const api = `${baseURL.replace(/(\/v1)?\/*$/, "")}/api`;
  const init = {
    signal,
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
  };
  try {
    const body = JSON.stringify({ model: name, stream: false });
    await (await proxiedFetch(`${api}/generate`, { ...init, method: "POST", body })).text();
    const { models } = (await (await proxiedFetch(`${api}/ps`, init)).json()) as Running;
    return models?.find((each) => withTag(each.name ?? "") === withTag(name))?.context_length || undefined;
  } catch {
    return undefined; // The first turn reports a server that is down.
  }
}
