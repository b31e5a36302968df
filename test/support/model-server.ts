import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { anthropicRules, breachOf, ollamaRules } from "./provider-rules.ts";

const parsed = (args) => (typeof args === "string" ? JSON.parse(args) : args);
const printed = (args) => (typeof args === "string" ? args : JSON.stringify(args));

/** Each provider's wire format: how a reply is spelled, and where a request holds its tools and tool results. */
const FORMATS = {
  chat: {
    path: /\/chat\/completions$/,
    results: (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    tools: (body) => (body.tools ?? []).map((tool) => tool.function.name),
    reply: ({ text, calls, reasoning, fields, finish }) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      created: 1,
      model: "scripted",
      choices: [
        {
          index: 0,
          finish_reason: finish ?? (calls.length > 0 ? "tool_calls" : "stop"),
          message: {
            role: "assistant",
            content: text ?? null,
            reasoning_content: reasoning,
            ...fields,
            tool_calls: calls.map(({ id, tool, args, fields: own }) => ({
              ...own,
              id,
              type: "function",
              function: { name: tool, arguments: printed(args) },
            })),
          },
        },
      ],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    }),
  },
  responses: {
    path: /\/responses$/,
    results: (body) => body.input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
    tools: (body) => (body.tools ?? []).map(({ name }) => name),
    reply: ({ text, calls, reasoning }) => ({
      id: "resp_1",
      created_at: 1,
      model: "scripted",
      output: [
        ...(reasoning ? [{ type: "reasoning", id: "rs_1", summary: [], encrypted_content: reasoning }] : []),
        ...(text
          ? [
              {
                type: "message",
                id: "msg_1",
                role: "assistant",
                content: [{ type: "output_text", text, annotations: [] }],
              },
            ]
          : []),
        ...calls.map(({ id, tool, args }) => ({
          type: "function_call",
          id: `fc_${id}`,
          call_id: id,
          name: tool,
          arguments: printed(args),
        })),
      ],
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
  anthropic: {
    path: /\/messages$/,
    results: (body) =>
      body.messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => content),
    tools: (body) => (body.tools ?? []).map(({ name }) => name),
    reply: ({ text, calls, reasoning, cached }) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [
        ...(reasoning ? [{ type: "thinking", thinking: "…", signature: reasoning }] : []),
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map(({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: parsed(args) })),
      ],
      stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
      usage: { input_tokens: cached ? 20 : 100, cache_read_input_tokens: cached ? 80 : 0, output_tokens: 10 },
    }),
  },
  google: {
    path: /:generateContent$/,
    results: (body) =>
      body.contents
        .flatMap(({ parts }) => parts)
        .flatMap(({ functionResponse }) => functionResponse?.response.content ?? []),
    tools: (body) =>
      (body.tools ?? []).flatMap(({ functionDeclarations }) => functionDeclarations.map(({ name }) => name)),
    reply: ({ text, calls, reasoning }) => ({
      candidates: [
        {
          finishReason: "STOP",
          content: {
            role: "model",
            parts: [
              ...(text ? [{ text }] : []),
              ...calls.map(({ tool, args }) => ({
                functionCall: { name: tool, args: parsed(args) },
                thoughtSignature: reasoning,
              })),
            ],
          },
        },
      ],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    }),
  },
};

/**
 * A model on loopback that follows a script, in whichever format it is addressed. A turn is
 * `{text, calls: [{tool, args}], reasoning}`, a fault `{status, headers, body}`, or a function of the request
 * (`{body, results, tools, headers, response}`) that returns one; returning nothing leaves the reply to the function.
 * A request that its provider would refuse is refused. `ollamaContext` is what Ollama's own routes report.
 */
export async function scriptedModel(script, { ollamaContext = 32_768, anthropic = anthropicRules() } = {}) {
  const [requests, ollama] = [[], ollamaRules(ollamaContext)];
  const server = createServer(async (incoming, response) => {
    const send = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (incoming.url.startsWith("/api/")) return send(...(await ollama(incoming)));
    const [name, format] = Object.entries(FORMATS).find(([, { path }]) => path.test(incoming.url.split("?")[0]));
    const body = await json(incoming);
    const request = {
      format: name,
      body,
      headers: incoming.headers,
      results: format.results(body),
      tools: format.tools(body),
      cached: name === "anthropic" ? anthropic.cachedBlocks(body) : 0,
    };
    const message = breachOf(request) ?? (name === "anthropic" ? anthropic.breachOf(body) : undefined);
    if (message)
      return send(400, { type: "error", error: { type: "invalid_request_error", code: 400, status: "", message } });
    const index = requests.push(request) - 1;
    const entry = script[Math.min(index, script.length - 1)];
    const turn = typeof entry === "function" ? await entry({ ...request, response }) : entry;
    if (!turn) return;
    const calls = (turn.calls ?? []).map((call, position) => ({ id: `call_${index}_${position}`, ...call }));
    if (name === "anthropic" && turn.reasoning) anthropic.bind(turn.reasoning, body);
    send(turn.status ?? 200, turn.body ?? format.reply({ ...turn, calls, cached: request.cached }), turn.headers);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, anthropic };
}

export const call = (tool, args) => ({ calls: [{ tool, args }] });

/** A last turn that repeats the latest tool result, as a model that reads its memory would. */
export const repeatResult = ({ results }) => ({ text: results.at(-1).split("\n")[0] });
