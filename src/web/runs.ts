import { EventEmitter, once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type AskOptions, askWith } from "../agent/ask.ts";
import { listProviders } from "../agent/providers.ts";
import { EarthAgentError } from "../core/errors.ts";
import { type JsonObject, quote } from "../core/json.ts";
import type { Engine } from "../engine/engine.ts";
import { RecordedFiles } from "../report/recorded-files.ts";
import { REPORT_NAME, writeReport } from "../report/report.ts";
import { type GoodStep, readStory } from "../report/story.ts";
import type { Ending, RunEvent } from "../run/events.ts";
import { RECORD_NAME, type RunRecord, readRecord } from "../run/record.ts";
import { replay } from "../run/replay.ts";
import { Run, type RunOptions, type RunSetup } from "../run/run.ts";
import { outcomeText } from "../toolbox/call/outcome-text.ts";
import type { RunSummary, RunView, Scope } from "./api.ts";
import { Desk } from "./desk.ts";
import { type Library, subfolders } from "./library.ts";
import { readRunNote, writeRunNote } from "./notes.ts";
import { finishedSteps, keepResults } from "./results.ts";
import { setUpRun } from "./run-setup.ts";
import { type Live, summaryOf, viewOf } from "./run-view.ts";

const MOST_LISTED = 200;

export interface Question extends Scope {
  readonly question: string;
  readonly withModel: boolean;
  /** By default the server's own. */
  readonly model?: string;
  /** The run that it follows up. */
  readonly follows?: string;
}

interface Job extends Live {
  readonly controller: AbortController;
  done?: Promise<void>;
}

/** Runs belong to the server, not to a page: they go on when the page is closed, and their records outlive both. */
export class Runs {
  /** Only those that are going. */
  private readonly jobs = new Map<string, Job>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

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

  /** The latest runs whose question, answer or folder holds all the words. */
  list(search = ""): RunSummary[] {
    const words = search.toLowerCase().split(/\s+/);
    const ids = subfolders(this.library.out).filter((id) => existsSync(join(this.library.out, id, RECORD_NAME)));
    const found: RunSummary[] = [];
    for (const id of ids.reverse()) {
      const summary = this.summary(id);
      const text = [summary.question, summary.answer, basename(summary.folder)].join(" ").toLowerCase();
      if (words.every((word) => text.includes(word)) && found.push(summary) === MOST_LISTED) break;
    }
    return found.sort((a, b) => b.time.localeCompare(a.time, "en"));
  }

  async changed(id: string): Promise<void> {
    await once(this.changes, `run ${id}`);
  }

  /** A follow-up joins its run only if the model, the data and the area are the same. Otherwise it starts a new one. */
  async ask({ question, withModel, model: named, follows, ...scope }: Question): Promise<string> {
    const choice = this.choose(withModel ? named : "none");
    const setup = await setUpRun(this.library, scope, { question });
    const earlier = follows && choice.model !== "none" ? this.record(follows).started : undefined;
    // Any further data folders hold results, which a follow-up reaches by their names.
    const { data } = new Desk(this.library, scope.folder);
    const isSame = (id: string): boolean =>
      isDeepStrictEqual(
        [earlier?.model, earlier?.data.slice(0, data.length), this.view(id).area],
        [choice.model, data, scope.area],
      );
    const settings = { ...this.settings, ...choice, ...setup };
    if (!follows || !isSame(follows)) return this.start((options) => askWith(question, { ...settings, ...options }));
    const going = { profile: undefined, data: undefined, resume: this.folderOf(follows) };
    return this.start((options) => askWith(question, { ...settings, ...options, ...going }), follows);
  }

  /** One call, as a run of its own, so that it is recorded, confined and replayed like any other. */
  async call(tool: string, args: JsonObject, scope: Scope): Promise<string> {
    const setup = await setUpRun(this.library, scope, { tool });
    const question = tool === "query" && typeof args.expression === "string" ? args.expression : `Run ${tool}`;
    return this.start((options) => {
      const run = new Run({ question, model: "none" }, { ...options, ...setup, profile: this.settings.profile });
      return run.complete(async (): Promise<Ending> => {
        const outcome = await run.call(tool, args);
        if (!outcome.ok) return { reason: "failed", answer: null, error: outcome.error };
        return { reason: "answered", answer: outcomeText(outcome, (path) => run.toolbox.workspace.nameOf(path)) };
      });
    });
  }

  replay(id: string): Promise<string> {
    this.requireIdle(id);
    const [data, note] = [this.dataOf(id), readRunNote(this.folderOf(id))];
    const onOpen: RunSetup["onOpen"] = ({ folder }) => note && writeRunNote(folder, note);
    return this.start((options) => replay(this.folderOf(id), { ...options, data, onOpen } as RunSetup));
  }

  /** The files of a run, as its report finds them. */
  filesOf(id: string): RecordedFiles {
    this.dataOf(id);
    return new RecordedFiles(readStory(this.folderOf(id)));
  }

  /** The last step of this id, where it succeeded. */
  step(id: string, step: string): GoodStep {
    const finished = finishedSteps(this.record(id)).findLast((each) => each.id === step);
    if (finished) return finished;
    throw new EarthAgentError("not_found", `The run ${id} has no result ${quote(step)}.`);
  }

  /** The path of the run's report, which is written now unless it is up to date. */
  async report(id: string): Promise<string> {
    const folder = this.folderOf(id);
    const timeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (timeOf(REPORT_NAME) > timeOf(RECORD_NAME)) return join(folder, REPORT_NAME);
    this.dataOf(id);
    this.library.workspace.readable(this.record(id).started.folder);
    return writeReport(folder, { engine: this.engine });
  }

  async stop(id: string): Promise<void> {
    const job = this.jobs.get(id);
    job?.controller.abort();
    await job?.done;
  }

  async close(): Promise<void> {
    await Promise.all([...this.jobs.keys()].map((id) => this.stop(id)));
  }

  private summary(id: string): RunSummary {
    try {
      return summaryOf(id, this.record(id), this.jobs.get(id));
    } catch {
      // Opening it tells what is wrong with the record.
      return { id, question: id, time: "", model: "none", folder: "", isReplay: false, status: "interrupted" };
    }
  }

  /** The page names a model only of a provider that has a key, and never an address, so it cannot send a key elsewhere. */
  private choose(model = this.settings.model): Pick<AskOptions, "model" | "baseUrl"> {
    if (model === this.settings.model) return { model };
    if (model === "none" || listProviders().some(({ name, hasKey }) => hasKey && model.startsWith(`${name}:`)))
      return { model, baseUrl: undefined };
    throw new EarthAgentError("usage", `The server has no key for ${quote(model)}.`, "Choose a model from the menu.");
  }

  /** A record may have come from anywhere, and names its own data folders. */
  private dataOf(id: string): string[] {
    return this.record(id).started.data.map((folder) => this.library.workspace.readable(folder));
  }

  private requireIdle(id: string): void {
    if (this.jobs.has(id)) throw new EarthAgentError("usage", "That run is still going.", "Wait for it, or stop it.");
  }

  /** Gives the run's id as soon as it has a record. A wrong setting fails before that. */
  private start(work: (options: RunOptions) => Promise<unknown>, known?: string): Promise<string> {
    if (known) this.requireIdle(known);
    const job: Job = { progress: new Map(), controller: new AbortController() };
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
        .then(() => work(options))
        .then(() => keepResults(this.library, this.folderOf(id)))
        .catch(reject)
        .then(() => {
          this.jobs.delete(id);
          this.changes.emit(`run ${id}`);
        });
    });
  }
}
