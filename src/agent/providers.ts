import type { LanguageModel } from "ai";
import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";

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
  connect(connection: Connection): Promise<LanguageModel>;
}

export interface Model {
  readonly spec: string;
  readonly keyVariable: string;
  readonly client: LanguageModel;
}

function compatible(provider: string, defaultUrl = ""): Provider["connect"] {
  return async ({ name, apiKey, baseURL = defaultUrl }) =>
    (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ name: provider, apiKey, baseURL })(name);
}

const PROVIDERS: Readonly<Record<string, Provider>> = {
  openai: {
    keyVariable: "OPENAI_API_KEY",
    async connect({ name, ...settings }) {
      const openai = (await import("@ai-sdk/openai")).createOpenAI(settings);
      // Gateways and proxies speak Chat Completions; few of them speak Responses.
      return settings.baseURL || process.env.OPENAI_BASE_URL ? openai.chat(name) : openai.responses(name);
    },
  },
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    connect: async ({ name, ...settings }) => (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name),
  },
  google: {
    keyVariable: "GOOGLE_GENERATIVE_AI_API_KEY",
    connect: async ({ name, ...settings }) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(name),
  },
  deepseek: { keyVariable: "DEEPSEEK_API_KEY", connect: compatible("deepseek", "https://api.deepseek.com") },
  openrouter: { keyVariable: "OPENROUTER_API_KEY", connect: compatible("openrouter", "https://openrouter.ai/api/v1") },
  ollama: {
    keyVariable: "OLLAMA_API_KEY",
    keyIsOptional: true,
    connect: compatible("ollama", "http://localhost:11434/v1"),
  },
  compatible: {
    keyVariable: "EARTH_AGENT_API_KEY",
    keyIsOptional: true,
    needsBaseUrl: true,
    connect: compatible("compatible"),
  },
};

/** `spec` is `PROVIDER:NAME`. Nothing is sent until the first turn. */
export async function connectModel(spec: string, baseURL?: string): Promise<Model> {
  const [, providerName = "", name = ""] = /^([^:]*):(.+)$/.exec(spec) ?? [];
  const provider = Object.hasOwn(PROVIDERS, providerName) ? PROVIDERS[providerName] : undefined;
  if (!provider) {
    throw new EarthAgentError(
      "usage",
      `${quote(spec)} names no model.`,
      `Write none, or PROVIDER:NAME with one of: ${Object.keys(PROVIDERS).join(", ")}.`,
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
  return { spec, keyVariable, client: await provider.connect({ name, apiKey, baseURL }) };
}
