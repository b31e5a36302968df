import { dirname, resolve } from "node:path";
import { packageVersion } from "../core/assets.ts";
import { mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError, throwIfCancelled, toFailure } from "../core/errors.ts";
import { realPath } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { toJson } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { splitVariable } from "../core/variables.ts";
import { DEFAULT_OUT, openToolbox, type ToolboxOptions } from "../kits/open.ts";
import type { Toolbox } from "../toolbox/call/toolbox.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";
import {
  type Ending,
  type Fingerprint,
  RUN_FORMAT,
  RUN_FORMAT_VERSION,
  type RunEvent,
  type RunResult,
  type RunStarted,
  type Step,
  type Usage,
} from "./events.ts";
import {
  appendEvent,
  claimRunFolder,
  createRunFolder,
  holdRecord,
  isQuestion,
  type RunRecord,
  readRecord,
} from "./record.ts";

export interface RunOptions
  extends Pick<ToolboxOptions, "data" | "out" | "profile" | "workers" | "queue" | "kits" | "engine"> {
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}

/** What a benchmark or the web app sets beyond a user's options. */
export interface RunSetup extends RunOptions, Pick<ToolboxOptions, "literal" | "replacements" | "tools"> {
  /** The run's own folder, in place of a new one under `out`. It must hold no record yet. */
  readonly folder?: string;
  /** Sees the run before its first call. */
  readonly onOpen?: (run: Run) => void;
  /** Gives the arguments that a call is made and recorded with. It may make calls of its own first. */
  readonly prepare?: (run: Run, call: { id: string; tool: string; args: unknown }) => Promise<unknown>;
}

export type RunSubject = Pick<RunStarted, "question" | "model" | "ownServer" | "recipe" | "replayOf">;

const HASHED_AT_ONCE = 4;

/** Calls of one turn finish in any order. Their ids have the order in which they were made. */
function inOrderOfCalling(steps: Step[]): Step[] {
  const numberOf = ({ outcome }: Step): number => Number(/^r(\d+)(_|$)/.exec(outcome.id)?.[1]);
  return steps.some((step) => Number.isNaN(numberOf(step))) ? steps : steps.sort((a, b) => numberOf(a) - numberOf(b));
}

/** A question's folder, toolbox and record, which its follow-ups share. Whoever plans, every call goes through here. */
export class Run {
  readonly folder: string;
  readonly toolbox: Toolbox;
  readonly signal?: AbortSignal;
  /** What has been recorded. */
  readonly events: RunEvent[] = [];
  private readonly fingerprinted = new Set<string>();
  private began = performance.now();
  private letGo: (() => void) | undefined;

  /** With a `record`, it is that run again, as it was when it stopped. */
  constructor(
    private readonly subject: RunSubject,
    private readonly options: RunSetup,
    record?: RunRecord,
  ) {
    this.signal = options.signal;
    if (record) {
      const { folder, data, profile, literal, tools } = record.started;
      const setting = { data, profile, literal, tools, out: folder, outRoot: dirname(folder), confined: true };
      [this.folder, this.toolbox] = [folder, openToolbox({ ...options, ...setting })];
      this.restore(record.events);
      options.onOpen?.(this);
      return;
    }
    const outRoot = realPath(resolve(options.out ?? options.folder ?? DEFAULT_OUT));
    // A wrong data folder must fail before there is a run folder to leave behind.
    const { engine } = openToolbox({ ...options, out: outRoot }).setting;
    this.folder = options.folder ? claimRunFolder(options.folder) : createRunFolder(outRoot);
    this.toolbox = openToolbox({ ...options, engine, out: this.folder, outRoot, confined: true });
    this.emit({
      type: "run_started",
      format: RUN_FORMAT,
      version: RUN_FORMAT_VERSION,
      productVersion: packageVersion(),
      time: new Date().toISOString(),
      ...subject,
      profile: this.toolbox.setting.profile,
      data: this.toolbox.workspace.data,
      folder: this.folder,
      literal: options.literal,
      tools: options.tools,
      sidecars: true,
    });
    this.letGo = holdRecord(this.folder);
    options.onOpen?.(this);
  }

  emit(event: RunEvent): void {
    if (event.type !== "tool_progressed") {
      appendEvent(this.folder, event);
      this.events.push(event);
    }
    this.options.onEvent?.(event);
  }

  /** Goes on, with a follow-up question or else with the last one. */
  resume(question?: string): void {
    this.began = performance.now();
    this.letGo = holdRecord(this.folder);
    try {
      if (readRecord(this.folder).events.length !== this.events.length)
        throw new EarthAgentError("usage", `The run in ${this.folder} has gone on elsewhere.`, "Resume it anew.");
      this.emit({ type: "run_resumed", time: new Date().toISOString(), model: this.subject.model, question });
    } catch (error) {
      this.letGo();
      throw error;
    }
  }

  sinceQuestion(): RunEvent[] {
    return this.events.slice(this.events.findLastIndex(isQuestion));
  }

  /** The tokens spent on the current question. */
  get usage(): Usage {
    const replies = this.sinceQuestion().filter((event) => event.type === "model_replied");
    const total = (key: keyof Usage): number => replies.reduce((sum, { usage }) => sum + usage[key], 0);
    return { inputTokens: total("inputTokens"), outputTokens: total("outputTokens") };
  }

  /** Calls a tool and records the step. It throws only when the run is cancelled. */
  async call(tool: string, asked: unknown, wantedId?: string): Promise<Outcome> {
    const { toolbox, signal } = this;
    throwIfCancelled(signal);
    const id = toolbox.results.reserveId(wantedId);
    const given = this.options.prepare ? await this.options.prepare(this, { id, tool, args: asked }) : asked;
    const [args, began] = [toJson(given), performance.now()];
    this.emit({ type: "tool_started", id, tool, args });
    const { outcome, resolved, inputs } = await toolbox.execute(tool, given, {
      id,
      signal,
      onProgress: (progress) => this.emit({ type: "tool_progressed", id, ...progress }),
    });
    const fingerprints = await this.fingerprint(inputs);
    this.emit({
      type: "tool_finished",
      tool,
      args,
      resolved,
      outcome,
      inputs: fingerprints,
      ms: Math.round(performance.now() - began),
    });
    throwIfCancelled(signal);
    return outcome;
  }

  /** Runs `work` to an ending. Whatever goes wrong, the record is closed and a result comes back. */
  async complete(work: () => Promise<Ending>): Promise<RunResult> {
    let ending = await work().catch((error: unknown): Ending => {
      const { code, message } = this.signal?.aborted
        ? ({ code: "cancelled", message: "Cancelled." } as const)
        : toFailure(error);
      return {
        reason: code === "cancelled" ? "cancelled" : "failed",
        answer: null,
        error: { code, message: redact(message) },
      };
    });
    const totals = { usage: this.usage, ms: Math.round(performance.now() - this.began) };
    this.letGo?.();
    try {
      this.emit({ type: "run_finished", ...ending, ...totals });
    } catch (error) {
      // An answer that the disk has no room to record is still the answer.
      ending = { ...ending, error: ending.error ?? toFailure(error) };
    }
    if (!this.options.engine) await this.toolbox.setting.engine.close();
    const finished = this.sinceQuestion().filter((event) => event.type === "tool_finished");
    // A call that was interrupted and made again counts once.
    const steps = new Map(finished.map(({ tool, args, outcome }) => [outcome.id, { tool, args, outcome }]));
    return {
      ...ending,
      run: this.folder,
      model: this.subject.model,
      steps: inOrderOfCalling([...steps.values()]),
      ...totals,
    };
  }

  private restore(events: readonly RunEvent[]): void {
    const { results, workspace } = this.toolbox;
    for (const event of events) {
      this.events.push(event);
      if (event.type === "model_replied") for (const { id } of event.calls) if (id) results.reserveId(id);
      if (event.type !== "tool_finished") continue;
      const { outcome } = event;
      if (outcome.ok || outcome.error.code !== "cancelled") results.keep(outcome);
      for (const path of outcome.ok ? outcome.outputs : []) workspace.noteWritten(path);
    }
  }

  private async fingerprint(paths: readonly string[]): Promise<Fingerprint[]> {
    const { workspace } = this.toolbox;
    const files = unique(paths.map((path) => splitVariable(path).file));
    const fresh = files.filter((path) => !this.fingerprinted.has(path) && !workspace.wrote(path));
    for (const path of fresh) this.fingerprinted.add(path);
    const found = await mapInOrder(fresh, HASHED_AT_ONCE, async (path) => {
      const content = await hashFile(path, this.signal);
      return content ? [{ name: workspace.nameOf(path), ...content }] : [];
    });
    return found.flat();
  }
}
