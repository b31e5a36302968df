import { EarthAgentError } from "../core/errors.ts";
import { proxiedFetch } from "../core/http.ts";
import { quote } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { contextOnOllama, OLLAMA_DEFAULT_CONTEXT } from "./dialects/ollama.ts";
import type { Server } from "./hosted.ts";
import type { Model, ModelOptions } from "./model.ts";

interface Connection {
  readonly name: string;
  readonly apiKey?: string;
  readonly baseURL?: string;
  readonly fetch: typeof fetch;
}

interface Provider {
  /** The environment variable that holds the key. */
  readonly keyVariable: string;
  readonly keyIsOptional?: boolean;
  readonly needsBaseUrl?: boolean;
  /** Matches the names of the models that can see. */
  readonly seeing?: RegExp;
  /** By default, as many as Chat Completions and Gemini take. */
  readonly mostTools?: number;
  contextTokens?(connection: Connection, options: ModelOptions): Promise<number> | number;
  connect(connection: Connection): Promise<Server["client"]>;
}

const USUAL_CONTEXT_TOKENS = 128_000;
/** On a server of the user's own, the context is whatever it was started with. */
const OWN_SERVER_CONTEXT_TOKENS = 32_000;
const LEAST_USEFUL_CONTEXT_TOKENS = 8192;
const USUAL_MOST_TOOLS = 128;
const OLLAMA_URL = "http://localhost:11434/v1";
/** Node's `fetch` waits no longer than this for a reply to begin. */
const DEFAULT_TIMEOUT_SECONDS = 300;

function compatible(provider: string, defaultUrl = ""): Provider["connect"] {
  return async ({ name, baseURL = defaultUrl, ...settings }) =>
    (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ name: provider, baseURL, ...settings })(name);
}

/** The server's word counts over the user's, since it cuts a longer prompt and says nothing. */
async function ollamaContext(
  { baseURL = OLLAMA_URL, ...connection }: Connection,
  options: ModelOptions,
): Promise<number> {
  const { contextTokens: given, timeout = DEFAULT_TIMEOUT_SECONDS, signal, onWarning } = options;
  // Models in Ollama's cloud run with the whole of their context.
  if (/[:-]cloud$/.test(connection.name) || /^https:\/\/ollama\.com\b/.test(baseURL))
    return given ?? OWN_SERVER_CONTEXT_TOKENS;
  const signals = [AbortSignal.timeout(Math.ceil(1000 * timeout)), ...(signal ? [signal] : [])];
  const found = await contextOnOllama({ ...connection, baseURL }, AbortSignal.any(signals));
  if (found === undefined) return given ?? OLLAMA_DEFAULT_CONTEXT;
  if (found < (given ?? LEAST_USEFUL_CONTEXT_TOKENS)) {
    const fix = `For more, start it with OLLAMA_CONTEXT_LENGTH=${given ?? OWN_SERVER_CONTEXT_TOKENS}.`;
    onWarning?.(
      `Ollama gives ${connection.name} a context of ${plural(found, "token")}, so requests are kept within that. ${fix}`,
    );
  }
  return Math.min(found, given ?? found);
}

const PROVIDERS: Readonly<Record<string, Provider>> = {
  openai: {
    keyVariable: "OPENAI_API_KEY",
    seeing: /^(gpt-(4o|4\.|[5-9])|o[1-9](?!-mini)|o4)/,
    async connect({ name, ...settings }) {
      const openai = (await import("@ai-sdk/openai")).createOpenAI(settings);
      // Gateways and proxies speak Chat Completions; few of them speak Responses.
      return settings.baseURL || process.env.OPENAI_BASE_URL ? openai.chat(name) : openai.responses(name);
    },
  },
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    seeing: /^claude/,
    mostTools: Number.POSITIVE_INFINITY,
    connect: async ({ name, ...settings }) => (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name),
  },
  google: {
    keyVariable: "GOOGLE_GENERATIVE_AI_API_KEY",
    seeing: /^gemini/,
    connect: async ({ name, ...settings }) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(name),
  },
  deepseek: { keyVariable: "DEEPSEEK_API_KEY", connect: compatible("deepseek", "https://api.deepseek.com") },
  openrouter: { keyVariable: "OPENROUTER_API_KEY", connect: compatible("openrouter", "https://openrouter.ai/api/v1") },
  ollama: {
    keyVariable: "OLLAMA_API_KEY",
    contextTokens: ollamaContext,
    keyIsOptional: true,
    connect: compatible("ollama", OLLAMA_URL),
  },
  compatible: {
    keyVariable: "EARTH_AGENT_API_KEY",
    contextTokens: (_, { contextTokens = OWN_SERVER_CONTEXT_TOKENS }) => contextTokens,
    keyIsOptional: true,
    needsBaseUrl: true,
    connect: compatible("compatible"),
  },
};

/** The providers that need only a key, and whether it is set. */
export function listProviders(): { name: string; keyVariable: string; hasKey: boolean }[] {
  return Object.entries(PROVIDERS)
    .filter(([, { keyIsOptional }]) => !keyIsOptional)
    .map(([name, { keyVariable }]) => ({ name, keyVariable, hasKey: Boolean(process.env[keyVariable]) }));
}

/** Throws where `PROVIDER:NAME` lacks its key or address. Nothing is sent. */
export function settingsFor(spec: string, baseURL?: string): { provider: Provider; connection: Connection } {
  const [, providerName = "", name = ""] = /^([^:]*):(.+)$/.exec(spec) ?? [];
  const provider = Object.hasOwn(PROVIDERS, providerName) ? PROVIDERS[providerName] : undefined;
  if (!provider) {
    throw new EarthAgentError(
      "usage",
      `${quote(spec)} names no model.`,
      `Write none, local, or PROVIDER:NAME with one of: ${Object.keys(PROVIDERS).join(", ")}.`,
    );
  }
  if (baseURL === undefined ? provider.needsBaseUrl : !/^https?:\/\/./.test(baseURL)) {
    throw new EarthAgentError(
      "usage",
      `${spec} needs the address of its server.`,
      "Give it as --base-url http://HOST:PORT/v1.",
    );
  }
  const { keyVariable } = provider;
  const apiKey = process.env[keyVariable] || undefined;
  if (!apiKey && !provider.keyIsOptional)
    throw new EarthAgentError("model_error", `${spec} needs a key.`, `Set ${keyVariable}.`);
  return { provider, connection: { name, apiKey, baseURL, fetch: proxiedFetch } };
}

/** `spec` is `PROVIDER:NAME` or `local[:HUB_ID or FILE]`. */
export async function connectModel(spec: string, options: ModelOptions = {}): Promise<Model> {
  if (/^local(:|$)/.test(spec)) return (await import("./embedded/embedded.ts")).embeddedModel(spec, options);
  const { provider, connection } = settingsFor(spec, options.baseUrl);
  const { keyVariable, mostTools = USUAL_MOST_TOOLS } = provider;
  const { timeout = DEFAULT_TIMEOUT_SECONDS } = options;
  const [client, { hostedReply }, contextTokens = USUAL_CONTEXT_TOKENS] = await Promise.all([
    provider.connect(connection),
    import("./hosted.ts"),
    provider.contextTokens?.(connection, options) ?? options.contextTokens,
  ]);
  return {
    spec,
    sees: options.vision ?? provider.seeing?.test(connection.name) ?? false,
    contextTokens,
    mostTools,
    reply: (request) => hostedReply({ spec, keyVariable, client, timeout }, request),
  };
}
