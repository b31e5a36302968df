import { type Config, loadConfig } from "../core/config.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { RunResult } from "../run/events.ts";
import { loadRecipe, savedRecipes } from "../run/recipe-file.ts";
import type { RunRecord } from "../run/record.ts";
import { readToResume } from "../run/resume.ts";
import { Run, type RunOptions, type RunSetup } from "../run/run.ts";
import type { McpServers } from "../toolbox/remote/connect.ts";
import type { Model, ModelOptions } from "./model.ts";
import type { Budgets, LoopOptions } from "./options.ts";
import { answerByPlanner, answerByProposal } from "./planner/planner.ts";
import { connectModel } from "./providers.ts";

export interface AskOptions extends RunOptions, Budgets, ModelOptions, Pick<LoopOptions, "allTools"> {
  /**
   * `PROVIDER:NAME`, `local[:HUB_ID or FILE]`, or `none` for the built-in planner.
   * By default EARTH_AGENT_MODEL, then the configuration, then `none`.
   */
  readonly model?: string;
  /** Recipe files to offer the model, beside the user's saved ones. */
  readonly recipes?: readonly string[];
  /** The folder of an earlier run to go on with. Its model, data and profile are used again. */
  readonly resume?: string;
  /** Learns of configured MCP servers and tools that were left out. */
  readonly onWarning?: (warning: string) => void;
}

/** With the settings that only a benchmark needs. */
export type AskSetup = AskOptions & LoopOptions & RunSetup;

const usage = (problem: string, fix: string): EarthAgentError => new EarthAgentError("usage", problem, fix);

function checkQuestion(question: string, record: RunRecord | undefined): void {
  if (question.trim()) return;
  if (!record) throw usage("The question is empty.", 'Ask one such as "What is the mean NDVI?".');
  const last = record.events.at(-1);
  if (last?.type === "run_finished" && last.reason === "answered")
    throw usage("That run has its answer.", "Add a follow-up question.");
}

export function chooseModel(
  options: AskOptions,
  config: Config,
  record: RunRecord | undefined,
): { spec: string; baseUrl?: string } {
  const spec = options.model || record?.started.model || process.env.EARTH_AGENT_MODEL || config.model || "none";
  const baseUrl = options.baseUrl ?? (spec === config.model ? config.baseUrl : undefined);
  if (record && spec === "none") throw usage("Only a model can go on with a run.", "Leave --model out.");
  // An address is never taken from a record, which could then send the user's key anywhere.
  if (record?.started.ownServer && spec === record.started.model && !baseUrl)
    throw usage(`That run reached ${spec} at an address of its own.`, "Give --base-url again.");
  if (record && (options.data || options.profile))
    throw usage("A run goes on with the data and profile that it began with.", "Leave --data and --profile out.");
  return { spec, baseUrl };
}

/** Questions that share one run: its memory, its results and its folder. Without a model, each has a run of its own. */
export class Conversation {
  private run: Run | undefined;

  private constructor(
    private readonly options: AskSetup,
    private readonly model: Model | undefined,
    private readonly record: RunRecord | undefined,
    private readonly servers?: McpServers,
  ) {}

  /** `first` is checked before a model is loaded for it. */
  static async open(options: AskSetup, first?: string): Promise<Conversation> {
    const record = options.resume ? await readToResume(options.resume) : undefined;
    if (first !== undefined) checkQuestion(first, record);
    const config = loadConfig();
    const { spec, baseUrl } = chooseModel(options, config, record);
    if (spec === "none") return new Conversation(options, undefined, undefined);
    // A benchmark names its harness, and must not depend on what one user has saved or configured.
    const [saved, entries] = options.harness ? [[]] : [savedRecipes(), config.mcpServers];
    const recipes = new Map([...saved, ...(options.recipes ?? []).map(loadRecipe)].map((each) => [each.name, each]));
    const model = await connectModel(spec, { ...options, baseUrl });
    const servers =
      entries && (await (await import("../toolbox/remote/connect.ts")).connectMcpServers(entries, options));
    for (const warning of servers?.warnings ?? []) options.onWarning?.(warning);
    const kits = [...(options.kits ?? []), ...(servers?.kits ?? [])];
    const setup = {
      literal: options.harness === "paper",
      ...options,
      offeredRecipes: [...recipes.values()],
      kits,
      baseUrl,
    };
    return new Conversation(setup, model, record, servers);
  }

  /** With an empty question, a resumed run goes on with the one that it had. */
  async ask(question: string): Promise<RunResult> {
    const { options, model, record } = this;
    if (!model) {
      const run = new Run({ question, model: "none" }, options);
      return run.complete(() => answerByPlanner(run, question));
    }
    const isFirst = !this.run && !record;
    const subject = { question, model: model.spec, ownServer: options.baseUrl ? true : undefined };
    const run = this.run ?? new Run(subject, options, record);
    this.run = run;
    if (!isFirst) run.resume(question.trim() ? question : undefined);
    const { reasonAndAct } = await import("./loop.ts");
    const wantsLoop = record || options.harness || options.allTools || options.maxSteps;
    const propose = wantsLoop ? undefined : model.propose;
    return run.complete(
      async () => (propose && (await answerByProposal(run, question, propose))) ?? reasonAndAct(run, model, options),
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.model?.close?.(), this.servers?.close()]);
  }
}

/** Answers a question about the data. It throws only for a wrong setting; once a run has begun, it has a result. */
export function ask(question: string, options: AskOptions = {}): Promise<RunResult> {
  return askWith(question, options);
}

export async function askWith(question: string, options: AskSetup): Promise<RunResult> {
  const conversation = await Conversation.open(options, question);
  try {
    return await conversation.ask(question);
  } finally {
    await conversation.close();
  }
}
