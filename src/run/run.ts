import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { packageVersion } from "../core/assets.ts";
import { mapInOrder } from "../core/collections.ts";
import { throwIfCancelled, toFailure } from "../core/errors.ts";
import { realPath } from "../core/files.ts";
import { toJson } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { DEFAULT_OUT, openToolbox, type ToolboxOptions } from "../kits/open.ts";
import type { Outcome } from "../toolbox/outcome.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import {
  type Ending,
  type Fingerprint,
  RUN_FORMAT,
  RUN_FORMAT_VERSION,
  type RunEvent,
  type RunResult,
  type Step,
  type Usage,
} from "./events.ts";
import { appendEvent, claimRunFolder, createRunFolder } from "./record.ts";

export interface RunOptions extends Pick<ToolboxOptions, "data" | "out" | "profile" | "workers" | "kits" | "engine"> {
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}

/** What a benchmark sets beyond a user's options. */
export interface RunSetup extends RunOptions, Pick<ToolboxOptions, "literal" | "replacements" | "tools"> {
  /** The run's own folder, in place of a new one under `out`. It must hold no record yet. */
  readonly folder?: string;
}

export interface RunSubject {
  readonly question: string;
  readonly model: string;
  readonly replayOf?: string;
}

const HASHED_AT_ONCE = 4;

/** One question's folder, toolbox and record. Whoever plans, every call goes through here. */
export class Run {
  readonly folder: string;
  readonly toolbox: Toolbox;
  readonly signal?: AbortSignal;
  private readonly steps: Step[] = [];
  private readonly fingerprinted = new Set<string>();
  private readonly began = performance.now();
  /** The tokens spent so far. */
  usage: Usage = { inputTokens: 0, outputTokens: 0 };

  constructor(
    private readonly subject: RunSubject,
    private readonly options: RunSetup,
  ) {
    const outRoot = realPath(resolve(options.out ?? options.folder ?? DEFAULT_OUT));
    // A wrong data folder must fail before there is a run folder to leave behind.
    const { engine } = openToolbox({ ...options, out: outRoot }).setting;
    this.folder = options.folder ? claimRunFolder(options.folder) : createRunFolder(outRoot);
    this.toolbox = openToolbox({ ...options, engine, out: this.folder, outRoot, confined: true });
    this.signal = options.signal;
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
    });
  }

  emit(event: RunEvent): void {
    if (event.type === "model_replied") {
      const { inputTokens, outputTokens } = this.usage;
      this.usage = {
        inputTokens: inputTokens + event.usage.inputTokens,
        outputTokens: outputTokens + event.usage.outputTokens,
      };
    }
    if (event.type !== "tool_progressed") appendEvent(this.folder, event);
    this.options.onEvent?.(event);
  }

  /** Calls a tool and records the step. It throws only when the run is cancelled. */
  async call(tool: string, given: unknown, wantedId?: string): Promise<Outcome> {
    const { toolbox, signal } = this;
    throwIfCancelled(signal);
    const [id, args, began] = [toolbox.results.reserveId(wantedId), toJson(given), performance.now()];
    this.emit({ type: "tool_started", id, tool, args });
    const { outcome, resolved, inputs } = await toolbox.execute(tool, given, {
      id,
      signal,
      onProgress: (progress) => this.emit({ type: "tool_progressed", id, ...progress }),
    });
    const fingerprints = await this.fingerprint(inputs);
    this.steps.push({ tool, args, outcome });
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
    const ending = await work().catch((error: unknown): Ending => {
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
    this.emit({ type: "run_finished", ...ending, ...totals });
    if (!this.options.engine) await this.toolbox.setting.engine.close();
    return { ...ending, run: this.folder, model: this.subject.model, steps: this.steps, ...totals };
  }

  private async fingerprint(paths: readonly string[]): Promise<Fingerprint[]> {
    const { workspace } = this.toolbox;
    const fresh = paths.filter((path) => !this.fingerprinted.has(path) && !workspace.wrote(path));
    for (const path of fresh) this.fingerprinted.add(path);
    const found = await mapInOrder(fresh, HASHED_AT_ONCE, async (path) => {
      const content = await hashFile(path, this.signal);
      return content ? [{ name: workspace.nameOf(path), ...content }] : [];
    });
    return found.flat();
  }
}

/** Undefined for a folder, for a file that is gone, and once cancelled. */
export async function hashFile(path: string, signal?: AbortSignal): Promise<Omit<Fingerprint, "name"> | undefined> {
  const hash = createHash("sha256");
  let bytes = 0;
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20, signal }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      bytes += chunk.length;
    }
  } catch {
    return undefined;
  }
  return { bytes, sha256: hash.digest("hex") };
}
