import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type AskOptions, ask } from "../agent/ask.ts";
import { EarthAgentError } from "../core/errors.ts";
import { type JsonObject, quote } from "../core/json.ts";
import type { Engine } from "../engine/engine.ts";
import { REPORT_NAME, writeReport } from "../report/report.ts";
import type { Ending, RunEvent } from "../run/events.ts";
import { RECORD_NAME, type RunRecord, readRecord } from "../run/record.ts";
import { replay } from "../run/replay.ts";
import { Run, type RunOptions } from "../run/run.ts";
import { outcomeText } from "../toolbox/call/outcome-text.ts";
import type { RunSummary, RunView, Scope } from "./api.ts";
import { dataFor } from "./area.ts";
import { type Library, subfolders } from "./library.ts";
import { type Live, summaryOf, viewOf } from "./run-view.ts";

const MOST_LISTED = 200;

export interface Question extends Scope {
  readonly question: string;
  readonly withModel: boolean;
  /** The run that it follows up. */
  readonly follows?: string;
}

interface Job extends Live {
  readonly controller: AbortController;
  done?: Promise<void>;
}

/** Runs belong to the server, not to a page: they go on when the page is closed, and their records outlive both. */
export class Runs {
  private readonly jobs = new Map<string, Job>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** Reports are written one by one, after their answers are out. */
  private reporting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly library: Library,
    private readonly engine: Engine,
    private readonly settings: AskOptions & { readonly model: string },
  ) {}

  folderOf(id: string): string {
    const folder = join(this.library.out, id);
    if (/^\w[\w.-]*$/.test(id) && existsSync(join(folder, RECORD_NAME))) return this.library.existing(folder);
    throw new EarthAgentError(
      "not_found",
      `There is no run ${quote(id)} in ${this.library.out}.`,
      "Choose one under Runs.",
    );
  }

  record(id: string): RunRecord {
    return readRecord(this.folderOf(id));
  }

  view(id: string): RunView {
    return viewOf(this.folderOf(id), this.record(id), this.jobs.get(id));
  }

  list(): RunSummary[] {
    const ids = subfolders(this.library.out).filter((id) => existsSync(join(this.library.out, id, RECORD_NAME)));
    const summaries = ids.slice(-MOST_LISTED).map((id): RunSummary => {
      try {
        return summaryOf(id, this.record(id), this.jobs.get(id));
      } catch {
        // Opening it tells what is wrong with the record.
        return { id, question: id, time: "", model: "none", isReplay: false, status: "interrupted" };
      }
    });
    return summaries.sort((a, b) => b.time.localeCompare(a.time, "en"));
  }

  async changed(id: string): Promise<void> {
    await once(this.changes, `run ${id}`);
  }

  /** A follow-up joins its run only if the model and the data are the same. Otherwise it starts a new one. */
  async ask({ question, withModel, follows, ...scope }: Question, signal: AbortSignal): Promise<string> {
    const data = [await dataFor(this.library, scope, signal)];
    const model = withModel ? this.settings.model : "none";
    const earlier = follows && model !== "none" ? this.record(follows).started : undefined;
    if (!follows || earlier?.model !== model || !isDeepStrictEqual(earlier.data, data))
      return this.start((options) => ask(question, { ...this.settings, ...options, model, data }));
    const resume = this.folderOf(follows);
    return this.start(
      (options) => ask(question, { ...this.settings, ...options, profile: undefined, resume }),
      follows,
    );
  }

  /** One call, as a run of its own, so that it is recorded, confined and replayed like any other. */
  async call(tool: string, args: JsonObject, scope: Scope, signal: AbortSignal): Promise<string> {
    const data = [await dataFor(this.library, scope, signal)];
    return this.start((options) => {
      const run = new Run(
        { question: `Run ${tool}`, model: "none" },
        { ...options, profile: this.settings.profile, data },
      );
      return run.complete(async (): Promise<Ending> => {
        const outcome = await run.call(tool, args);
        if (!outcome.ok) return { reason: "failed", answer: null, error: outcome.error };
        return { reason: "answered", answer: outcomeText(outcome, (path) => run.toolbox.workspace.nameOf(path)) };
      });
    });
  }

  replay(id: string): Promise<string> {
    this.requireIdle(id);

    const data = this.dataOf(id);
    return this.start(async (options, job) => {
      const { changedInputs, changedResults, reason } = await replay(this.folderOf(id), { ...options, data });
      if (reason === "cancelled" || reason === "failed") return;
      job.changes = [
        ...changedInputs.map(({ name, change }) => `Input ${change}: ${name}`),
        ...changedResults.map(({ id: step, tool }) => `The result of ${tool} (${step}) changed.`),
      ];
    });
  }

  /** The path of the run's report, which is written now if there is none. */
  async report(id: string): Promise<string> {
    await this.reporting;
    const path = join(this.folderOf(id), REPORT_NAME);
    return existsSync(path) ? path : this.writeReport(id);
  }

  async stop(id: string): Promise<void> {
    this.jobs.get(id)?.controller.abort();
    await this.jobs.get(id)?.done;
  }

  async close(): Promise<void> {
    await Promise.all([...this.jobs.keys()].map((id) => this.stop(id)));
    await this.reporting;
  }

  /** A record may have come from anywhere, and names its own data folders. */
  private dataOf(id: string): string[] {
    return this.record(id).started.data.map((folder) => this.library.workspace.readable(folder));
  }

  private writeReport(id: string): Promise<string> {
    this.dataOf(id);
    this.library.workspace.readable(this.record(id).started.folder);
    return writeReport(this.folderOf(id), { engine: this.engine });
  }

  private requireIdle(id: string): void {
    if (this.jobs.get(id)?.running)
      throw new EarthAgentError("usage", "That run is still going.", "Wait for it, or stop it.");
  }

  /** Gives the run's id as soon as it has a record. A wrong setting fails before that. */
  private start(work: (options: RunOptions, job: Job) => Promise<unknown>, known?: string): Promise<string> {
    if (known) this.requireIdle(known);
    const job: Job = { running: true, progress: new Map(), controller: new AbortController() };
    let id = known ?? "";
    if (known) this.jobs.set(known, job);
    return new Promise((resolve, reject) => {
      const onEvent = (event: RunEvent): void => {
        if (event.type === "run_started") id = basename(event.folder);
        if (event.type === "tool_progressed") job.progress.set(event.id, event.done / event.total);
        this.jobs.set(id, job);
        this.changes.emit(`run ${id}`);
        resolve(id);
      };
      const options = { out: this.library.out, engine: this.engine, signal: job.controller.signal, onEvent };
      job.done = Promise.resolve()
        .then(() => work(options, job))
        .catch(reject)
        .then(() => {
          job.running = false;
          // Asking for a report that failed here tries again, and says why.
          if (id) this.reporting = this.reporting.then(() => this.writeReport(id)).catch(() => {});
          this.changes.emit(`run ${id}`);
        });
    });
  }
}
