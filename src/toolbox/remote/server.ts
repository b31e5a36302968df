import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  Client,
  ProtocolError,
  type Tool as RemoteTool,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packageVersion } from "../../core/assets.ts";
import { EarthAgentError, messageOf, present, throwIfCancelled } from "../../core/errors.ts";
import { proxiedFetch } from "../../core/http.ts";
import { splitLines } from "../../core/text.ts";
import type { Settings } from "./settings.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
/** Progress extends a call's time, but not for ever. */
const MOST_TIMEOUTS = 20;
const KEPT_OF_STDERR = 20_000;
const LONGEST_MESSAGE = 600;
const FAREWELL_MS = 1000;

async function giveUp({ signal, timeout }: { signal?: AbortSignal; timeout: number }): Promise<never> {
  await sleep(timeout, null, { signal, ref: false });
  throw new SdkError(SdkErrorCode.RequestTimeout, "Timed out");
}

/** The connection to one other MCP server. Whatever goes wrong with it is told without its secrets. */
export class RemoteServer {
  private client: Client | undefined;
  private transport: Transport | undefined;
  private stderr = "";
  private readonly seconds: number;

  constructor(
    readonly name: string,
    readonly settings: Settings,
  ) {
    this.seconds = settings.entry.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  }

  async start(signal?: AbortSignal): Promise<RemoteTool[]> {
    const options = { signal, timeout: 1000 * this.seconds };
    const connect = async (mode: "auto" | "legacy"): Promise<Client> => {
      await this.close();
      throwIfCancelled(signal);
      const client = new Client({ name: "earth-agent", version: packageVersion() }, { versionNegotiation: { mode } });
      [this.client, this.transport] = [client, this.openTransport()];
      // An event stream that never opens is not a request, so the SDK would wait for it for ever.
      await Promise.race([client.connect(this.transport, options), giveUp(options)]);
      return client;
    };
    // Asking a process for its revision starts it twice, so the older handshake, which nearly all answer, comes first.
    const client = await connect("legacy").catch((error: unknown) => {
      if (error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400))
        return connect("auto");
      throw error;
    });
    return client.getServerCapabilities()?.tools ? (await client.listTools(undefined, options)).tools : [];
  }

  async call(name: string, args: Record<string, unknown>, signal?: AbortSignal): Promise<CallToolResult> {
    const timeout = 1000 * this.seconds;
    const patience = { timeout, maxTotalTimeout: MOST_TIMEOUTS * timeout, resetTimeoutOnProgress: true };
    try {
      return await present(this.client).callTool({ name, arguments: args }, { ...patience, signal, onprogress() {} });
    } catch (error) {
      throwIfCancelled(signal);
      const fix = error instanceof ProtocolError ? "Check the arguments." : "Use another tool, or answer without it.";
      throw new EarthAgentError("remote_error", `The MCP server ${this.name} failed: ${this.explain(error)}`, fix);
    }
  }

  /** Secrets are hidden before the text is cut, so that no part of one survives. */
  shown(text: string): string {
    const hidden = this.settings.hideAll(text).trim();
    return hidden.length > LONGEST_MESSAGE ? `${hidden.slice(0, LONGEST_MESSAGE)}…` : hidden.replace(/\.?$/, ".");
  }

  explain(error: unknown): string {
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return `it did not answer within ${this.seconds} s (timeoutSeconds).`;
    if (
      this.transport instanceof StdioClientTransport &&
      /^(connection closed|not connected)/i.test(messageOf(error))
    ) {
      const lines = splitLines(this.settings.hideAll(this.stderr)).filter((line) => line.trim());
      const last = lines.findLast((line) => /error\b/i.test(line)) ?? lines.at(-1);
      return last ? `it has stopped, saying: ${this.shown(last)}` : "it has stopped.";
    }
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : "";
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    return this.shown(`${status}${messageOf(error)}${cause}`);
  }

  /** Never throws. A process that ignores the end of its input is terminated. */
  async close(): Promise<void> {
    const { client, transport } = this;
    if (transport instanceof StreamableHTTPClientTransport)
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, null, { ref: false })]);
    await Promise.allSettled([client?.close(), transport?.close()]);
  }

  private openTransport(): Transport {
    const { type, command, args, env, cwd, url = "", headers } = this.settings.entry;
    if (!command) {
      if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Error("its url is not an http or https address");
      const Http = type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
      return new Http(new URL(url), { requestInit: { headers }, fetch: proxiedFetch });
    }
    // The SDK passes on only a few harmless variables, so the model's key stays here.
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
    transport.stderr?.on("data", (chunk: Buffer) => {
      const text = `${this.stderr}${chunk}`;
      this.stderr = text.length > KEPT_OF_STDERR ? text.slice(-KEPT_OF_STDERR).replace(/^.*/, "") : text;
    });
    return transport;
  }
}
