import {
  APICallError,
  type AssistantModelMessage,
  generateText,
  type JSONSchema7,
  type JSONValue,
  jsonSchema,
  type LanguageModelMiddleware,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { waitAskedFor } from "../core/http.ts";
import { redact } from "../core/secrets.ts";
import { boundThinking, markedForCaching } from "./dialects/claude.ts";
import { schemaForGemini } from "./dialects/gemini.ts";
import { ModelFault } from "./fault.ts";
import type { ModelRequest, Reply } from "./model.ts";

export interface Server {
  readonly spec: string;
  readonly keyVariable: string;
  readonly client: ReturnType<typeof wrapLanguageModel>;
  readonly timeout: number;
}

const RETRIES = 5;
/** A wrong address is likelier than a server about to start, and each time-out has taken minutes already. */
const FEW_RETRIES = 2;
const LONGEST_MESSAGE = 400;
const BAD_KEY = /API[ _]key (is )?(not valid|invalid|expired)/i;
const NO_CREDIT = /insufficient[ _](quota|balance|credits)/i;
const TOO_LONG =
  /context[ _](length|size|window)|prompt is too long|input token count.*exceeds|too many (input )?tokens|request_too_large/i;

function faultOf({ spec, keyVariable }: Server, error: unknown): ModelFault {
  const { statusCode = 0, responseBody = "", responseHeaders } = APICallError.isInstance(error) ? error : {};
  const status = statusCode >= 400 ? statusCode : 0;
  const message = redact(messageOf(error)).slice(0, LONGEST_MESSAGE).replace(/\.?$/, ".");
  const problem = `${spec} failed${status ? ` with status ${status}` : ""}: ${message}`;
  const said = `${message} ${responseBody}`;
  if (status === 401 || status === 403 || BAD_KEY.test(said)) return new ModelFault(problem, `Check ${keyVariable}.`);
  if (status === 402 || NO_CREDIT.test(said)) return new ModelFault(problem, `Add credit for ${keyVariable}.`);
  if (status !== 429 && (status === 413 || TOO_LONG.test(said)))
    return new ModelFault(problem, "Give the model a larger context.", { tooLong: true });
  if (/ECONNREFUSED|ENOTFOUND/.test(said))
    return new ModelFault(problem, "Check the server's address, and that it is running.", { retries: FEW_RETRIES });
  // With no status, the connection dropped or a proxy sent something other than a reply.
  if (status === 0 || status === 408 || status === 409 || status === 429 || status >= 500)
    return new ModelFault(problem, "Try again later.", {
      retries: RETRIES,
      waitMs: waitAskedFor(new Headers(responseHeaders)),
    });
  return new ModelFault(problem, "Check the model's name and address.");
}

interface ChatBody {
  choices?: { message?: { reasoning_details?: JSONValue; tool_calls?: { extra_content?: JSONValue }[] } }[];
}

/** Adds the reasoning fields that the SDK would drop: OpenRouter's `reasoning_details` and Gemini's `extra_content`. */
function withReasoning(message: AssistantModelMessage, body: unknown): AssistantModelMessage {
  if (typeof message.content === "string") return message;
  const { reasoning_details, tool_calls } = (body as ChatBody | undefined)?.choices?.[0]?.message ?? {};
  let position = 0;
  const content = message.content.map((part) => {
    const extra_content = part.type === "tool-call" && tool_calls?.[position++]?.extra_content;
    return extra_content ? { ...part, providerOptions: { openaiCompatible: { extra_content } } } : part;
  });
  return {
    ...message,
    content,
    ...(reasoning_details && { providerOptions: { openaiCompatible: { reasoning_details } } }),
  };
}

/**
 * Some servers give several calls one id, which the SDK would read as the first call made twice. Some also call tools
 * when told not to, which it would take for a failure.
 */
const MEND_CALLS: LanguageModelMiddleware = {
  specificationVersion: "v3",
  async wrapGenerate({ doGenerate, params }) {
    const result = await doGenerate();
    if (params.toolChoice?.type === "none" && result.content.some(({ type }) => type === "tool-call"))
      return { ...result, content: [] };
    const ids = new Set([""]);
    const content = result.content.map((part, index) => {
      if (part.type !== "tool-call") return part;
      const toolCallId = ids.has(part.toolCallId) ? `${part.toolCallId}_${index}` : part.toolCallId;
      ids.add(toolCallId);
      return { ...part, toolCallId };
    });
    return { ...result, content };
  },
};

function toolsFor({ client: { provider, modelId } }: Server, { tools }: ModelRequest): ToolSet {
  // OpenAI may otherwise take a schema as strict, which makes every parameter required.
  const strict = provider.startsWith("openai.") ? false : undefined;
  const isGemini = provider.startsWith("google.") || /gemini/i.test(modelId);
  return Object.fromEntries(
    tools.map(({ name, description, schema }) => {
      const inputSchema = jsonSchema((isGemini ? schemaForGemini(schema()) : schema()) as JSONSchema7);
      return [name, { description, inputSchema, strict }];
    }),
  );
}

function optionsFor(
  { client: { provider } }: Server,
  isClaude: boolean,
): Record<string, Record<string, JSONValue>> | undefined {
  // Reasoning then comes back encrypted rather than kept by OpenAI, so that a record is enough to resume from.
  if (provider === "openai.responses") return { openai: { store: false } };
  return isClaude ? { openrouter: { cache_control: { type: "ephemeral" } } } : undefined;
}

/** One request. The tools have no `execute`: the loop runs them, so that every call is recorded and none refused. */
export async function hostedReply(server: Server, request: ModelRequest): Promise<Reply> {
  const { system, temperature, signal } = request;
  const isAnthropic = server.client.provider.startsWith("anthropic.");
  const thinking = isAnthropic || /claude/i.test(server.client.modelId) ? boundThinking(request) : undefined;
  const { messages } = thinking ?? request;
  const timer = AbortSignal.timeout(Math.ceil(1000 * server.timeout));
  const { text, toolCalls, response, usage, finishReason } = await generateText({
    model: wrapLanguageModel({ model: server.client, middleware: MEND_CALLS }),
    ...(isAnthropic ? markedForCaching(system, messages) : { system, messages }),
    tools: toolsFor(server, request),
    temperature,
    toolChoice: request.mustAnswer ? "none" : undefined,
    providerOptions: optionsFor(server, Boolean(thinking)),
    maxRetries: 0,
    abortSignal: signal ? AbortSignal.any([signal, timer]) : timer,
  }).catch((error: unknown) => {
    if (error instanceof EarthAgentError) throw error;
    if (!timer.aborted) throw faultOf(server, error);
    const problem = `${server.spec} did not reply within ${server.timeout} s.`;
    throw new ModelFault(problem, "Allow longer with --timeout.", { retries: FEW_RETRIES });
  });
  return {
    text,
    calls: toolCalls.map(({ toolCallId, toolName, input }) => ({ callId: toolCallId, tool: toolName, args: input })),
    messages: response.messages
      .flatMap((message) => (message.role === "assistant" ? withReasoning(message, response.body) : []))
      .map((message) => thinking?.stamp(message) ?? message),
    usage: { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 },
    cutShort: finishReason === "length",
  };
}
