import { toJson } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { estimateTokens } from "../core/tokens.ts";
import { summarizeData } from "../data/summary.ts";
import type { Ending, ModelReplied } from "../run/events.ts";
import type { Run } from "../run/run.ts";
import { WHOLE_TOKENS } from "../toolbox/call/result-text.ts";
import { traceNumbers } from "./evidence.ts";
import { ModelFault, withRetries } from "./fault.ts";
import { recall } from "./memory.ts";
import type { Model, Reply } from "./model.ts";
import { tokensOf } from "./offer.ts";
import { DEFAULT_MAX_STEPS, type LoopOptions } from "./options.ts";
import { REMINDERS, summaryTokensFor, systemPrompt } from "./prompt.ts";
import { ToolLoader } from "./tool-loader.ts";
import { answerCalls, numbered, repeated, type TurnSetting } from "./turn.ts";

/** Of the context, for a request. The rest is for the reply, and for tokenizers that count more than we estimate. */
const REQUEST_SHARE = 0.8;
const RESULT_SHARE = 0.1;
const LEAST_MEMORY_TOKENS = 600;
const MOST_UNUSABLE_REPLIES = 3;
const MOST_REPEATING_TURNS = 3;
const THINKING = /^\s*<think>[\s\S]*?(<\/think>|$)/;
const CALL_AS_TEXT = /<tool_call>|<function=|\[TOOL_CALLS\]|<｜tool▁call/;

interface Stop {
  readonly reason: Ending["reason"];
  /** Why the model may not go on, and what would let it. */
  readonly message: string;
}

/** What to tell a model whose reply has no call and is no answer either. */
function reminderFor(text: string, { cutShort }: Reply): string | undefined {
  if (!text) return REMINDERS.empty;
  if (cutShort) return REMINDERS.cutShort;
  return CALL_AS_TEXT.test(text) ? REMINDERS.callAsText : undefined;
}

class Loop {
  private readonly plain: boolean;
  private readonly loader: ToolLoader;
  private readonly turnSetting: TurnSetting;
  private readonly began = performance.now();
  private readonly spent = { steps: 0, tokens: 0, unusable: 0, repeating: 0 };
  private system: string | undefined;
  /** Lowered when a server says that a request was too long. */
  private memoryLimit = Number.POSITIVE_INFINITY;

  constructor(
    private readonly run: Run,
    private readonly model: Model,
    private readonly options: LoopOptions,
  ) {
    this.plain = options.harness === "paper";
    this.loader = new ToolLoader(run, model, options);
    const resultTokens = Math.min(WHOLE_TOKENS, RESULT_SHARE * model.contextTokens);
    this.turnSetting = { run, loader: this.loader, plain: this.plain, resultTokens };
  }

  async answer(): Promise<Ending> {
    const { run, model, loader, plain, spent } = this;
    const { workspace, profile } = run.toolbox.setting;
    const data = plain ? "" : await summarizeData(workspace, { tokens: summaryTokensFor(model), profile });
    this.system = plain ? undefined : systemPrompt(data, loader, profile, model);
    await this.catchUp();
    for (;;) {
      const stop = this.reasonToStop();
      if (stop && !plain) this.tell(REMINDERS.finish);
      const turn = stop && plain ? undefined : await this.takeTurn(Boolean(stop));
      if (turn && turn.calls.length > 0) {
        spent.unusable = 0;
        spent.repeating = turn.calls.every((call) => repeated(run, call)) ? spent.repeating + 1 : 0;
        await answerCalls(this.turnSetting, turn.calls);
      } else if (turn?.text && (plain || !turn.reminder)) {
        const evidence = traceNumbers(turn.text, this.turnSetting, data);
        return { reason: stop?.reason ?? "answered", answer: turn.text, forced: stop && true, evidence };
      } else if (stop)
        return { reason: stop.reason, answer: null, error: { code: "no_answer", message: stop.message } };
      else if (plain || ++spent.unusable >= MOST_UNUSABLE_REPLIES)
        throw new ModelFault(
          `${this.model.spec} gave neither a call nor an answer.`,
          "Ask again, or try another model.",
        );
      else this.tell(turn?.reminder ?? REMINDERS.empty);
    }
  }

  /** Finishes the turn in which a resumed run had stopped. */
  private async catchUp(): Promise<void> {
    const last = this.run.sinceQuestion().findLast(({ type }) => type === "model_replied" || type === "model_told");
    if (last?.type === "model_replied" && last.calls.length > 0) await answerCalls(this.turnSetting, last.calls);
    else if (last) this.tell(REMINDERS.resumed);
  }

  private reasonToStop(): Stop | undefined {
    const { maxSteps = DEFAULT_MAX_STEPS, maxTokens = Infinity, maxSeconds = Infinity } = this.options;
    const { steps, tokens, repeating } = this.spent;
    const limit = (reason: Stop["reason"], amount: string, flag: string): Stop => ({
      reason,
      message: `The model had not answered after ${amount}. Allow more with ${flag}.`,
    });
    if (steps >= maxSteps) return limit("step_limit", plural(maxSteps, "step"), "--max-steps");
    if (tokens >= maxTokens) return limit("token_limit", plural(maxTokens, "token"), "--max-tokens");
    if (steps > 0 && performance.now() - this.began >= 1000 * maxSeconds)
      return limit("time_limit", plural(maxSeconds, "second"), "--max-seconds");
    if (repeating < MOST_REPEATING_TURNS || this.plain) return undefined;
    return { reason: "repetition", message: "The model kept repeating its calls. Try another model or wording." };
  }

  private tell(content: string): void {
    this.run.emit({ type: "model_told", messages: [{ role: "user", content }] });
  }

  private async request(mustAnswer: boolean): Promise<Reply> {
    const { run, model, loader, system, plain } = this;
    const { temperature, retryDelayMs } = this.options;
    const tools = loader.declared;
    const free = REQUEST_SHARE * model.contextTokens - estimateTokens(system ?? "") - tokensOf(tools);
    const room = plain ? Infinity : Math.max(LEAST_MEMORY_TOKENS, Math.min(free, this.memoryLimit));
    const messages = recall(run, room, model.sees);
    const request = {
      system,
      messages,
      tools,
      callable: loader.callable(),
      mustAnswer,
      temperature,
      signal: run.signal,
    };
    this.options.onRequest?.(request);
    try {
      return await withRetries(run, () => model.reply(request), retryDelayMs);
    } catch (error) {
      const size = Math.min(
        room,
        estimateTokens(
          JSON.stringify(
            messages.map(({ content }) => content),
            omitPictures,
          ),
        ),
      );
      if (!(error instanceof ModelFault && error.remedy.tooLong) || plain || size <= LEAST_MEMORY_TOKENS) throw error;
      run.emit({ type: "model_retried", problem: error.problem, waitMs: 0 });
      this.memoryLimit = size / 2;
      return this.request(mustAnswer);
    }
  }

  private async takeTurn(mustAnswer: boolean): Promise<ModelReplied & { readonly reminder?: string }> {
    const { run, spent } = this;
    const began = performance.now();
    const reply = await this.request(mustAnswer);
    const text = reply.text.replace(THINKING, "").trim();
    const calls = reply.calls.map((call) => numbered(this.turnSetting, call));
    const event: ModelReplied = {
      type: "model_replied",
      turn: run.events.filter(({ type }) => type === "model_replied").length + 1,
      text,
      calls,
      // Providers refuse an empty message.
      messages: toJson(text || calls.length > 0 ? reply.messages : []),
      usage: reply.usage,
      ms: Math.round(performance.now() - began),
    };
    run.emit(event);
    spent.steps++;
    spent.tokens += reply.usage.inputTokens + reply.usage.outputTokens;
    return { ...event, reminder: reminderFor(text, reply) };
  }
}

const omitPictures = (key: string, value: unknown): unknown => (key === "image" ? undefined : value);

/** The paper's ReAct loop: the model picks tools, their results join its memory, and it goes on until it answers. */
export function reasonAndAct(run: Run, model: Model, options: LoopOptions): Promise<Ending> {
  return new Loop(run, model, options).answer();
}
