import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import type { Server } from "./hosted.ts";
import type { Model, ModelOptions } from "./model.ts";

interface Connection {
  readonly name: string;
  readonly apiKey?: string;
  readonly baseURL?: string;
}

interface Provider {
  /** The environment variable that holds the key. */
  readonly keyVariable: string;
  readonly keyIsOptional?: boolean;
  readonly needsBaseUrl?: boolean;
  /** Matches the names of the models that can see. */
  readonly seeing?: RegExp;
  readonly contextTokens?: number;
  connect(connection: Connection): Promise<Server["client"]>;
}

const USUAL_CONTEXT_TOKENS = 128_000;
/** On a server of the user's own, the context is whatever it was started with. */
const OWN_SERVER_CONTEXT_TOKENS = 32_000;
/** Node's `fetch` waits no longer than this for a reply to begin. */
const DEFAULT_TIMEOUT_SECONDS = 300;

function compatible(provider: string, defaultUrl = ""): Provider["connect"] {
  return async ({ name, apiKey, baseURL = defaultUrl }) =>
    (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ name: provider, apiKey, baseURL })(name);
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
    contextTokens: OWN_SERVER_CONTEXT_TOKENS,
    keyIsOptional: true,
    connect: compatible("ollama", "http://localhost:11434/v1"),
  },
  compatible: {
    keyVariable: "EARTH_AGENT_API_KEY",
    contextTokens: OWN_SERVER_CONTEXT_TOKENS,
    keyIsOptional: true,
    needsBaseUrl: true,
    connect: compatible("compatible"),
  },
};

/** `spec` is `PROVIDER:NAME` or `local[:HUB_ID or FILE]`. Nothing is sent until the first turn. */
export async function connectModel(spec: string, options: ModelOptions = {}): Promise<Model> {
  if (/^local(:|$)/.test(spec)) return (await import("./embedded/embedded.ts")).embeddedModel(spec, options);
  const { baseUrl: baseURL, timeout = DEFAULT_TIMEOUT_SECONDS } = options;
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
  const [client, { hostedReply }] = await Promise.all([
    provider.connect({ name, apiKey, baseURL }),
    import("./hosted.ts"),
  ]);
  return {
    spec,
    sees: options.vision ?? provider.seeing?.test(name) ?? false,
    contextTokens: options.contextTokens ?? provider.contextTokens ?? USUAL_CONTEXT_TOKENS,
    reply: (request) => hostedReply({ spec, keyVariable, client, timeout }, request),
  };
}
