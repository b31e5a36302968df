import { setTimeout as sleep } from "node:timers/promises";
import { EarthAgentError, messageOf, throwIfCancelled } from "../core/errors.ts";
import { proxiedFetch, waitAskedFor } from "../core/http.ts";
import { isRecord, quote, tryParseJson } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { redact } from "../core/secrets.ts";
import { decodeText } from "../core/text.ts";
import { type Catalog, requireAllowed } from "./catalogs.ts";

export interface Request {
  readonly url: string;
  /** Makes it a POST of JSON. */
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Reply {
  /** After redirects. It may hold a signature. */
  readonly url: string;
  readonly status: number;
  readonly headers: Headers;
  readonly bytes: Buffer;
}

export interface Page extends Pick<Reply, "url"> {
  readonly content: Record<string, unknown>;
}

interface Token {
  readonly query: string;
  readonly expires: number;
}

const RETRIES = 3;
const RETRY_DELAY_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const TIMEOUT_MS = 180_000;
const MOST_REDIRECTS = 5;
const TOKEN_MARGIN_MS = 60_000;

/** An address as messages show it: a query may hold a signature, and the part before the host a password. */
export function shown(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

export function remoteError(url: string, problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("remote_error", `${shown(url)} ${problem}.`, fix);
}

async function bodyOf(response: Response, url: string, most: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of (response.body ?? []) as unknown as AsyncIterable<Uint8Array>) {
    length += chunk.length;
    if (length > most)
      throw remoteError(
        url,
        "sent far more than was asked for",
        "It may not serve parts of files; download it by other means.",
      );
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function refusal(url: string, { status, bytes }: Reply): EarthAgentError {
  // A storage service may quote the signature that it refused, so only a catalogue's own explanation is passed on.
  const body = status === 400 || status === 422 ? tryParseJson(decodeText(bytes)) : undefined;
  const reason = isRecord(body)
    ? `: ${quote(redact(JSON.stringify(body.description ?? body.detail ?? body)), 200)}`
    : "";
  const fix =
    status === 401 || status === 403
      ? "It needs an account, payment or a signature; try another catalogue."
      : "Check the address and the request.";
  return remoteError(url, `answered ${status}${reason}`, fix);
}

/** Every request to a catalogue or a file's host. It retries, signs, and keeps a confined call to the allowed hosts. */
export class Client {
  private readonly tokens = new Map<string, Promise<Token>>();

  constructor(
    readonly catalogs: readonly Catalog[],
    private readonly confined: boolean,
    private readonly signal?: AbortSignal,
  ) {}

  async json(request: Request): Promise<Page> {
    const reply = await this.send(request, LIMITS.catalogReplyBytes);
    if (reply.status !== 200) throw refusal(request.url, reply);
    const content = tryParseJson(decodeText(reply.bytes));
    if (isRecord(content)) return { url: reply.url, content };
    throw remoteError(request.url, "did not answer in JSON", "Check that it is a STAC API.");
  }

  /** Asks for the bytes from `start` up to `end`. */
  async range(url: string, start: number, end: number): Promise<Reply> {
    const headers = { range: `bytes=${start}-${end - 1}`, "accept-encoding": "identity" };
    const most = Math.max(end - start, LIMITS.catalogReplyBytes);
    const source = this.tokenSource(url);
    const ask = async (token: Promise<Token> | undefined): Promise<Reply> =>
      this.send({ url: token ? `${shown(url)}?${(await token).query}` : url, headers }, most);
    let token = source ? this.token(source) : undefined;
    if (source && token && (await token).expires < Date.now() + TOKEN_MARGIN_MS) token = this.token(source, token);
    let reply = await ask(token);
    if (source && reply.status === 403) reply = await ask(this.token(source, token));
    if (reply.status === 200 || reply.status === 206) return reply;
    throw refusal(url, reply);
  }

  /** Tokens are given for a storage account, which starts the host's name, and a container, which starts the path. */
  private tokenSource(url: string): string | undefined {
    const { origin, hostname, pathname } = new URL(url);
    const base = this.catalogs.find(({ hosts, tokenUrl }) => tokenUrl && hosts.includes(origin))?.tokenUrl;
    return base && `${base.replace(/\/$/, "")}/${hostname.split(".")[0]}/${pathname.split("/")[1]}`;
  }

  private token(url: string, stale?: Promise<Token>): Promise<Token> {
    const held = this.tokens.get(url);
    if (held && held !== stale) return held;
    const fresh = this.json({ url }).then(({ content }) => {
      if (typeof content.token !== "string") throw remoteError(url, "gave no token", "Try again later.");
      return { query: content.token, expires: Date.parse(String(content["msft:expiry"])) };
    });
    this.tokens.set(url, fresh);
    return fresh;
  }

  private async send(request: Request, most: number): Promise<Reply> {
    for (let failures = 0; ; failures++) {
      let [reason, wait] = ["", RETRY_DELAY_MS * 2 ** failures];
      try {
        const reply = await this.follow(request, most);
        if (reply.status !== 408 && reply.status !== 429 && reply.status < 500) return reply;
        reason = `it answered ${reply.status}`;
        wait = Math.min(LONGEST_WAIT_MS, Math.max(wait, waitAskedFor(reply.headers) ?? 0));
      } catch (error) {
        throwIfCancelled(this.signal);
        if (error instanceof EarthAgentError) throw error;
        reason = redact(messageOf((error as Error).cause ?? error) || messageOf(error));
      }
      const fix = "Check the connection and repeat the call; pixels that have arrived are kept and not fetched again.";
      if (failures === RETRIES) throw remoteError(request.url, `failed ${RETRIES + 1} times (${reason})`, fix);
      await sleep(wait, undefined, { signal: this.signal });
    }
  }

  private async follow(request: Request, most: number): Promise<Reply> {
    let { url, body, headers } = request;
    const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(this.signal ? [this.signal] : [])]);
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const address = new URL(url);
      if (!/^https?:$/.test(address.protocol) || address.username || address.password) {
        const problem = `An address starting with ${address.protocol} or holding a password cannot be fetched.`;
        throw new EarthAgentError("remote_error", problem, "Use a catalogue that serves its files openly over HTTPS.");
      }
      if (this.confined) requireAllowed(this.catalogs, address);
      const sent = body
        ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } }
        : { headers };
      const response = await proxiedFetch(url, { ...sent, signal, redirect: "manual" });
      const [{ status }, location] = [response, response.headers.get("location")];
      if (!location || status < 300 || status > 399)
        return { url, status, headers: response.headers, bytes: await bodyOf(response, url, most) };
      await response.body?.cancel();
      url = new URL(location, url).href;
      if (status === 303) body = undefined;
      if (new URL(url).origin !== address.origin) headers = headers?.range ? headers : undefined;
    }
    throw remoteError(request.url, "redirects without end", "Check the address.");
  }
}
