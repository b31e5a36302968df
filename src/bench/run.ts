import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { askWith } from "../agent/ask.ts";
import type { ModelRequest } from "../agent/model.ts";
import { DEFAULT_MAX_STEPS } from "../agent/options.ts";
import { packageVersion } from "../core/assets.ts";
import { range } from "../core/collections.ts";
import { loadConfig } from "../core/config.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { portable, realPath } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { quote } from "../core/json.ts";
import { Engine } from "../engine/engine.ts";
import type { Profile } from "../engine/policy.ts";
import { BUILT_IN_KITS } from "../kits/all.ts";
import { DEFAULT_OUT } from "../kits/open.ts";
import { PAPER_KITS } from "../kits/paper/as-released.ts";
import type { ToolFinished } from "../run/events.ts";
import { callsOf } from "./calls.ts";
import { writeConversation } from "./export.ts";
import { total } from "./inference.ts";
import { promptFor } from "./prompt.ts";
import { dataFolderOf, missingImagery, requireNoAnswersIn, standInFolder } from "./question-data.ts";
import { type Mode, type Question, readQuestions, type Subset, selectQuestions } from "./questions.ts";
import { RecordedPerception } from "./recorded-tools.ts";
import {
  type Harness,
  isBenchRun,
  type QuestionResult,
  readResults,
  readSettings,
  type Settings,
  writeResult,
  writeSettings,
} from "./results.ts";

/** So many failures in a row mean a wrong key or a dead server, not hard questions. */
const MOST_FAILURES = 5;
const DEFAULT_CONCURRENCY = 4;

export interface BenchOptions extends Subset {
  readonly mode: Mode;
  readonly harness: Harness;
  readonly concurrency?: number;
  readonly data?: string;
  readonly out?: string;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly contextTokens?: number;
  readonly profile?: Profile;
  readonly workers?: number;
  /** The path of the recorded perception results. */
  readonly perception?: string;
  readonly maxSteps?: number;
  readonly temperature?: number;
  /** For all questions together, those of earlier sittings included. */
  readonly tokenBudget?: number;
  /** Seconds for one question. */
  readonly timeLimit?: number;
  readonly retryFailed?: boolean;
  readonly allowIncomplete?: boolean;
  readonly signal?: AbortSignal;
  readonly onWarning?: (text: string) => void;
  readonly onResult?: (result: QuestionResult, progress: { done: number; total: number; tokens: number }) => void;
}

export interface BenchSummary {
  readonly run: string;
  readonly questions: number;
  /** Put to the model, in this sitting or an earlier one. */
  readonly finished: number;
  readonly failed: readonly string[];
  readonly missingData: readonly string[];
  readonly tokens: number;
  /** Why some questions were not reached. */
  readonly stopped?: "cancelled" | "token_budget" | "repeated_failures";
}

interface Sitting extends BenchOptions {
  readonly folder: string;
  readonly root: string;
  readonly settings: Settings;
  readonly engine: Engine;
  readonly recorded?: RecordedPerception;
}

export function paperTools(): string[] {
  const tools = BUILT_IN_KITS.filter(({ name }) => PAPER_KITS.includes(name)).flatMap((kit) => kit.tools);
  return tools.filter(({ hidden }) => !hidden).map(({ name }) => name);
}

async function settingsFor(path: string, [first]: readonly Question[], options: BenchOptions): Promise<Settings> {
  const model = options.model || process.env.EARTH_AGENT_MODEL || loadConfig().model || "none";
  if (model === "none")
    throw new EarthAgentError("usage", "A benchmark needs a model.", "Give --model, such as openai:gpt-5.");
  const keyed = first?.synthetic?.profile ?? "earthbench";
  const { mode, harness, profile = keyed, maxSteps = DEFAULT_MAX_STEPS, temperature = null } = options;
  if (profile !== keyed) options.onWarning?.(`The key was made with the ${keyed} profile, so ${profile} may miss it.`);
  return {
    model,
    mode,
    harness,
    profile,
    perception: options.perception ? "recorded" : "models",
    maxSteps,
    temperature,
    questionsSha256: present(await hashFile(path)).sha256,
    practiceSeed: first?.synthetic?.seed ?? null,
  };
}

/** Starts a run in the folder, or returns what an earlier sitting with the same settings finished. */
async function openRun(folder: string, settings: Settings): Promise<QuestionResult[]> {
  if (!isBenchRun(folder) && existsSync(join(folder, "results")) && readdirSync(join(folder, "results")).length > 0)
    throw new EarthAgentError(
      "io_error",
      `${folder} holds results that are not a benchmark run's.`,
      "Give --out a new folder.",
    );
  const earlier = readResults(folder).filter(({ status }) => status !== "missing_data");
  if (earlier.length === 0) await writeSettings(folder, settings, packageVersion());
  const stored = readSettings(folder);
  const changed = (Object.keys(settings) as (keyof Settings)[]).find((name) => stored[name] !== settings[name]);
  if (!changed) return earlier;
  const what = changed === "questionsSha256" ? "another question file" : `${changed} ${quote(stored[changed])}`;
  throw new EarthAgentError(
    "usage",
    `${folder} holds a run made with ${what}.`,
    "Repeat its settings to resume it, or give --out a new folder.",
  );
}

/** Undefined if the sitting was cancelled meanwhile. */
async function putQuestion(question: Question, sitting: Sitting): Promise<QuestionResult | undefined> {
  const { folder, settings, recorded, mode, harness } = sitting;
  const asked = { id: question.id, question: question.text[mode], options: [...question.options] };
  const own = dataFolderOf(question, sitting.root);
  const missing = missingImagery(question, own, sitting.allowIncomplete);
  if (missing && !recorded?.needsNoImagery(question))
    return {
      ...asked,
      status: "missing_data",
      answer: null,
      error: missing,
      calls: [],
      inputTokens: 0,
      outputTokens: 0,
      ms: 0,
    };
  const data = missing ? standInFolder(question, join(folder, "stand-ins")) : own;
  const deadline = sitting.timeLimit === undefined ? undefined : AbortSignal.timeout(1000 * sitting.timeLimit);
  let lastRequest: ModelRequest | undefined;
  const resolved = new Map<string, ToolFinished["resolved"]>();
  const { reason, answer, error, usage, ms, run, steps } = await askWith(
    promptFor(question, mode, harness, Boolean(missing)),
    {
      model: settings.model,
      baseUrl: sitting.baseUrl,
      contextTokens: sitting.contextTokens,
      maxSteps: sitting.maxSteps,
      temperature: sitting.temperature,
      profile: settings.profile,
      engine: sitting.engine,
      harness,
      data: [data],
      out: join(folder, "runs", `question${question.id}`),
      tools: harness === "paper" ? paperTools() : undefined,
      replacements: recorded && [recorded.kit(question)],
      signal: AbortSignal.any([sitting.signal, deadline].filter((signal) => signal !== undefined)),
      onRequest(request) {
        lastRequest = request;
      },
      onEvent: (event) => event.type === "tool_finished" && resolved.set(event.outcome.id, event.resolved),
    },
  );
  if (reason === "cancelled" && sitting.signal?.aborted) return undefined;
  if (answer !== null && lastRequest) await writeConversation(folder, question.id, lastRequest, answer);
  const timedOut = reason === "cancelled";
  return {
    ...asked,
    status: timedOut ? "timeout" : reason,
    answer,
    error: timedOut ? `No answer after ${sitting.timeLimit} s.` : error?.message,
    run: portable(relative(folder, run)),
    calls: callsOf(
      steps.map((step) => ({ ...step, resolved: resolved.get(step.outcome.id) })),
      { question, data, run, literal: harness === "paper" },
    ),
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    ms,
  };
}

/** Puts the questions of a file to a model. Called again with the same folder, it goes on where it stopped. */
export async function runBenchmark(path: string, options: BenchOptions): Promise<BenchSummary> {
  const all = readQuestions(path);
  const questions = selectQuestions(all, options);
  const settings = await settingsFor(path, all, options);
  const name = ["bench", settings.model, settings.mode, settings.harness].join("-").replace(/[^\w.-]+/g, "_");
  const folder = realPath(resolve(options.out ?? join(DEFAULT_OUT, name)));
  const root = options.data ?? dirname(path);
  if (!existsSync(root))
    throw new EarthAgentError("not_found", `The data folder ${root} does not exist.`, "Check --data.");
  for (const question of questions) requireNoAnswersIn(dataFolderOf(question, root), path, folder);
  const recorded = options.perception ? new RecordedPerception(options.perception) : undefined;
  const earlier = await openRun(folder, settings);

  const kept = earlier.filter(({ status }) => !(options.retryFailed && (status === "failed" || status === "timeout")));
  const results = new Map(
    kept.filter(({ id }) => questions.some((other) => other.id === id)).map((result) => [result.id, result]),
  );
  const waiting = questions.filter(({ id }) => !results.has(id));
  const sitting = { ...options, folder, root, settings, recorded, engine: new Engine(options) };
  let tokens = total(earlier.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens));
  let failures = 0;
  const reasonToStop = (): BenchSummary["stopped"] => {
    if (options.signal?.aborted) return "cancelled";
    if (tokens >= (options.tokenBudget ?? Number.POSITIVE_INFINITY)) return "token_budget";
    return failures >= MOST_FAILURES ? "repeated_failures" : undefined;
  };
  const work = async (): Promise<void> => {
    while (waiting.length > 0 && !reasonToStop()) {
      const result = await putQuestion(waiting.shift() as Question, sitting);
      if (!result) return;
      await writeResult(folder, result);
      results.set(result.id, result);
      tokens += result.inputTokens + result.outputTokens;
      if (result.status !== "missing_data") failures = result.status === "failed" ? failures + 1 : 0;
      options.onResult?.(result, { done: results.size, total: questions.length, tokens });
    }
  };
  // Each question would load its own copy of an embedded model.
  const { concurrency = /^local(:|$)/.test(settings.model) ? 1 : DEFAULT_CONCURRENCY } = options;
  const errors: unknown[] = [];
  const giveUp = (error: unknown): void => {
    errors.push(error);
    waiting.length = 0;
  };
  await Promise.all(range(concurrency).map(() => work().catch(giveUp)));
  await sitting.engine.close();
  if (errors.length > 0) throw errors[0];

  const idsWith = (...statuses: string[]): string[] =>
    questions.map(({ id }) => id).filter((id) => statuses.includes(results.get(id)?.status ?? ""));
  const missingData = idsWith("missing_data");
  return {
    run: folder,
    questions: questions.length,
    finished: results.size - missingData.length,
    failed: idsWith("failed", "timeout"),
    missingData,
    tokens,
    stopped: results.size < questions.length ? reasonToStop() : undefined,
  };
}
