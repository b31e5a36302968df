import {
  APICallError,
  type AssistantModelMessage,
  generateText,
  type JSONSchema7,
  type JSONValue,
  jsonSchema,
  type LanguageModel,
  type ToolSet,
} from "ai";
import { messageOf } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";
import { ModelFault } from "./fault.ts";
import type { ModelRequest, Reply } from "./model.ts";

export interface Server {
  readonly spec: string;
  readonly keyVariable: string;
  readonly client: Exclude<LanguageModel, string>;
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

function waitAskedFor(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"];
  const readings = [Number(headers["retry-after-ms"]), 1000 * Number(after), Date.parse(after ?? "") - Date.now()];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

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
    return new ModelFault(problem, "Try again later.", { retries: RETRIES, waitMs: waitAskedFor(responseHeaders) });
  return new ModelFault(problem, "Check the model's name and address.");
}

interface ChatBody {
  choices?: { message?: { reasoning_details?: JSONValue; tool_calls?: { extra_content?: JSONValue }[] } }[];
}

/**
 * Adds the reasoning fields of Chat Completions that the SDK would drop: OpenRouter's `reasoning_details` and
 * Gemini's `extra_content`. It also gives each call an id of its own, which some servers do not.
 */
function completed(message: AssistantModelMessage, body: unknown): AssistantModelMessage {
  if (typeof message.content === "string") return message;
  const { reasoning_details, tool_calls } = (body as ChatBody | undefined)?.choices?.[0]?.message ?? {};
  const ids: string[] = [];
  const content = message.content.map((part) => {
    if (part.type !== "tool-call") return part;
    const { extra_content } = tool_calls?.[ids.length] ?? {};
    const isOwn = part.toolCallId && !ids.includes(part.toolCallId);
    const toolCallId = isOwn ? part.toolCallId : `${part.toolCallId || "call"}_${ids.length}`;
    ids.push(toolCallId);
    return { ...part, toolCallId, ...(extra_content && { providerOptions: { openaiCompatible: { extra_content } } }) };
  });
  return {
    ...message,
    content,
    ...(reasoning_details && { providerOptions: { openaiCompatible: { reasoning_details } } }),
  };
}

/** One request. The tools have no `execute`: the loop runs them, so that every call is recorded and none refused. */
export async function hostedReply(server: Server, request: ModelRequest): Promise<Reply> {
  const { system, messages, temperature, signal } = request;
  const tools: ToolSet = Object.fromEntries(
    request.tools.map(({ name, description, schema }) => [
      name,
      { description, inputSchema: jsonSchema(schema() as JSONSchema7), strict: false },
    ]),
  );
  const timer = AbortSignal.timeout(Math.ceil(1000 * server.timeout));
  const { text, toolCalls, response, usage, finishReason } = await generateText({
    model: server.client,
    system,
    messages,
    tools,
    temperature,
    toolChoice: request.mustAnswer ? "none" : undefined,
    // Reasoning then comes back encrypted rather than kept by OpenAI, so that a record is enough to resume from.
    providerOptions: server.client.provider === "openai.responses" ? { openai: { store: false } } : undefined,
    maxRetries: 0,
    abortSignal: signal ? AbortSignal.any([signal, timer]) : timer,
  }).catch((error: unknown) => {
    if (!timer.aborted) throw faultOf(server, error);
    const problem = `${server.spec} did not reply within ${server.timeout} s.`;
    throw new ModelFault(problem, "Allow longer with --timeout.", { retries: FEW_RETRIES });
  });
  const own = response.messages.flatMap((message) =>
    message.role === "assistant" ? completed(message, response.body) : [],
  );
  const ids = own.flatMap(({ content }) =>
    typeof content === "string" ? [] : content.flatMap((part) => (part.type === "tool-call" ? part.toolCallId : [])),
  );
  return {
    text,
    calls: toolCalls.map(({ toolCallId, toolName, input }, index) => ({
      callId: ids[index] ?? toolCallId,
      tool: toolName,
      args: input,
    })),
    messages: own,
    usage: { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 },
    cutShort: finishReason === "length",
  };
}
