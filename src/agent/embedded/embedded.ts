import { availableParallelism } from "node:os";
import type { ModelMessage } from "ai";
import { EarthAgentError, messageOf } from "../../core/errors.ts";
import { isRecord, toJson, tryParseJson } from "../../core/json.ts";
import { importOptional } from "../../core/optional.ts";
import { ModelFault } from "../fault.ts";
import type { Model, ModelOptions, ModelRequest, Proposer, Reply } from "../model.ts";
import { declaration } from "../offer.ts";
import { replyGrammar } from "./grammar.ts";
import { readOpening, type Sequence } from "./opening.ts";
import { DEFAULT_LOCAL_MODEL, findWeights, isGguf } from "./weights.ts";

type HistoryItem = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

/** The little of node-llama-cpp that is used here. */
interface Runtime {
  getLlama(options: object): Promise<Llama>;
  resolveChatWrapper(model: Weights, options: object): ChatWrapper;
  LlamaChat: new (
    options: object,
  ) => {
    generateResponse(history: HistoryItem[], options: object): Promise<{ response: string }>;
  };
}

interface Llama {
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: object): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
  dispose(): Promise<void>;
}

interface Weights {
  readonly trainContextSize: number;
  readonly tokenizer: unknown;
  tokenize(text: string): unknown[];
  createContext(options: object): Promise<{ contextSize: number; getSequence(): Sequence }>;
}

interface ChatWrapper {
  generateContextState(state: { chatHistory: HistoryItem[] }): { contextText: { tokenize(by: unknown): number[] } };
}

const DEFAULT_CONTEXT_TOKENS = 16_384;
/** Enough for the longest thought and answer that the grammar allows. */
const REPLY_TOKENS = 1000;
const QUERY_TOKENS = 200;

const FORMAT = `Reply with one JSON object, which may begin with a short "thought". To call a tool:
{"tool": "NAME", "arguments": {"PARAMETER": VALUE}}
To give the final answer:
{"answer": "TEXT"}`;

/** A message as text, with calls in the form that the grammar allows. */
function textOf({ role, content }: ModelMessage): string {
  if (typeof content === "string") return role === "assistant" ? `{"answer": ${JSON.stringify(content)}}` : content;
  const spaced = (value: unknown): string =>
    JSON.stringify(value, undefined, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
  const parts = content.flatMap((part) => {
    if (part.type === "tool-call") return spaced({ tool: part.toolName, arguments: part.input });
    if (part.type === "tool-result")
      return `Result of ${part.toolName}: ${"value" in part.output ? part.output.value : ""}`;
    return part.type === "text" ? part.text : [];
  });
  return parts.join("\n");
}

function historyOf({ system, tools, messages }: ModelRequest): HistoryItem[] {
  const text = [system, FORMAT, `Loaded tools:\n${tools.map(declaration).join("\n")}`].filter(Boolean).join("\n\n");
  const history: HistoryItem[] = [{ type: "system", text }];
  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === "assistant") history.push({ type: "model", response: [textOf(message)] });
    else if (last?.type === "user") last.text += `\n\n${textOf(message)}`;
    else history.push({ type: "user", text: textOf(message) });
  }
  return [...history, { type: "model", response: [] }];
}

function replyOf(response: string, callId: string): Omit<Reply, "usage"> {
  const parsed = tryParseJson(response);
  if (!isRecord(parsed)) return { text: "", calls: [], messages: [], cutShort: true };
  const { thought = "", answer, tool } = parsed as Record<string, string | undefined>;
  if (tool === undefined) {
    const text = answer ?? "";
    return { text, calls: [], messages: [{ role: "assistant", content: text }], cutShort: false };
  }
  const args = toJson(parsed.arguments);
  const content = [{ type: "tool-call" as const, toolCallId: callId, toolName: tool, input: args }];
  return {
    text: thought,
    calls: [{ callId, tool, args }],
    messages: [{ role: "assistant", content }],
    cutShort: false,
  };
}

async function load(
  runtime: Runtime,
  llama: Llama,
  modelPath: string,
  options: ModelOptions,
): Promise<Omit<Model, "spec">> {
  const weights = await llama.loadModel({ modelPath, loadSignal: options.signal });
  const wanted = Math.min(options.contextTokens ?? DEFAULT_CONTEXT_TOKENS, weights.trainContextSize);
  const context = await weights.createContext({ contextSize: wanted, threads: llama.maxThreads });
  // The reply has its own short thought; a model's free thinking would not fit the grammar.
  const chatWrapper = runtime.resolveChatWrapper(weights, {
    customWrapperSettings: { qwen: { thoughts: "discourage" }, jinjaTemplate: { reasoning: false } },
  });
  const sequence = context.getSequence();
  const chat = new runtime.LlamaChat({ contextSequence: sequence, chatWrapper });
  const tokensOf = (chatHistory: HistoryItem[]): number[] =>
    chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(weights.tokenizer);
  let replies = 0;

  async function reply(request: ModelRequest): Promise<Reply> {
    const history = historyOf(request);
    const inputTokens = tokensOf(history).length;
    if (inputTokens + REPLY_TOKENS > context.contextSize) {
      const problem = `A request of ${inputTokens} tokens leaves no room in a context of ${context.contextSize}.`;
      throw new ModelFault(problem, "Raise --context-tokens, or leave --all-tools out.", { tooLong: true });
    }
    // Left to itself, a small model answers from nothing.
    const mayAnswer =
      request.messages.length > 1 || request.messages.some(({ content }) => /\$r\d/.test(String(content)));
    const grammar = await llama.createGrammar({
      grammar: replyGrammar(request.mustAnswer ? [] : request.callable, mayAnswer),
    });
    const { temperature = 0, signal } = request;
    const settings = { grammar, temperature, signal, maxTokens: REPLY_TOKENS, repeatPenalty: false };
    const { response } = await chat.generateResponse(history, settings);
    const usage = { inputTokens, outputTokens: weights.tokenize(response).length };
    return { ...replyOf(response, `call_${++replies}`), usage };
  }

  const propose: Proposer = async ({ opening, turns, grammar, signal }) => {
    const historyWith = (texts: readonly string[]): HistoryItem[] => [
      { type: "system", text: opening },
      ...texts.map((text, at): HistoryItem => (at % 2 ? { type: "model", response: [text] } : { type: "user", text })),
      { type: "model", response: [] },
    ];
    const [one, other] = [tokensOf(historyWith(["a"])), tokensOf(historyWith(["b"]))];
    await readOpening(
      sequence,
      one.slice(
        0,
        one.findIndex((token, at) => token !== other[at]),
      ),
      modelPath,
    );
    const history = historyWith(turns);
    const settings = {
      grammar: await llama.createGrammar({ grammar }),
      temperature: 0,
      signal,
      maxTokens: QUERY_TOKENS,
      repeatPenalty: false,
    };
    const { response } = await chat.generateResponse(history, settings);
    return {
      text: response,
      usage: { inputTokens: tokensOf(history).length, outputTokens: weights.tokenize(response).length },
    };
  };
  return { sees: false, contextTokens: context.contextSize, reply, propose, close: () => llama.dispose() };
}

/** A GGUF model run in this process. A grammar keeps each reply to a valid call or an answer. */
export async function embeddedModel(spec: string, options: ModelOptions): Promise<Model> {
  const runtime = await importOptional<Runtime>("local-model");
  const modelPath = await findWeights(spec.slice("local:".length) || DEFAULT_LOCAL_MODEL, options);
  let llama: Llama | undefined;
  try {
    // The runtime reads on through a file of another kind, and may never stop.
    if (!(await isGguf(modelPath))) throw new Error("it is not in the GGUF format");
    const settings = { build: "never", skipDownload: true, logLevel: "disabled", progressLogs: false };
    llama = await runtime.getLlama(settings);
    // The threads wait for one another at every layer, so one that must share its core stalls them all.
    llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism() - 1));
    return { spec, ...(await load(runtime, llama, modelPath, options)) };
  } catch (error) {
    await llama?.dispose();
    const fix = "Check that it is a whole GGUF file of a chat model, and that it fits in memory.";
    throw new EarthAgentError(
      "no_model",
      `${modelPath} could not be loaded: ${messageOf(error).replace(/\.?$/, ".")}`,
      fix,
    );
  }
}
