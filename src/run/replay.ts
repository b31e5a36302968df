import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { present } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { asList, type Json, mapStrings, toJson } from "../core/json.ts";
import { plural } from "../core/text.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";
import { unanswerable } from "./answer-formats.ts";
import type {
  Ending,
  Fingerprint,
  InputChange,
  ReplayJudged,
  ResultChange,
  RunEvent,
  RunResult,
  ToolFinished,
} from "./events.ts";
import { renderAnswer, requireSound, unlessRefused } from "./follow-plan.ts";
import { resultOf } from "./query-result.ts";
import type { Plan } from "./recipe.ts";
import { isQuestion, type RunRecord, readRecord } from "./record.ts";
import { isRemote, recordedTools } from "./recorded-tools.ts";
import { Run, type RunOptions } from "./run.ts";

/** Its answer is that of the last question, and its steps are those of all. */
export interface ReplayResult extends RunResult, Omit<ReplayJudged, "type" | "verdict"> {
  readonly replayOf: string;
  /** Absent where the replay was cancelled, or failed. */
  readonly verdict?: ReplayJudged["verdict"];
  readonly identical: boolean;
  /** Each question of the run, with its own answer. */
  readonly answers: readonly (Pick<Ending, "answer" | "reason" | "error"> & { readonly question: string })[];
}

/** A question, as it was recorded. */
interface Asked {
  readonly question: string;
  readonly steps: readonly ToolFinished[];
  readonly plan?: Plan;
  readonly ending?: Ending;
}

type Move = readonly [from: string, to: string];

/** A call that another server refused, or that was cancelled, has nothing to repeat. */
function isRepeatable(event: RunEvent): event is ToolFinished {
  if (event.type !== "tool_finished") return false;
  return event.outcome.ok || (event.outcome.error.code !== "cancelled" && !isRemote(event.tool));
}

function questionsOf({ events, started }: RunRecord): Asked[] {
  const starts = events.flatMap((event, at) => (at === 0 || isQuestion(event) ? at : []));
  return starts.map((at, index) => {
    const own = events.slice(at, starts[index + 1]);
    const finished = own.findLast((event) => event.type === "run_finished");
    const { type, usage, ms, ...ending } = finished ?? {};
    return {
      question: own.find(isQuestion)?.question ?? started.question,
      steps: own.filter(isRepeatable),
      plan: own.findLast((event) => event.type === "planned")?.plan,
      ending: finished && (ending as Ending),
    };
  });
}

/** Points the absolute paths of the old run at the new folders. */
function moved(value: Json, moves: readonly Move[]): Json {
  return mapStrings(value, (text) => {
    const move = moves.find(
      ([from]) => text === from || (text.startsWith(from) && /[/\\]/.test(text.charAt(from.length))),
    );
    return move ? join(move[1], text.slice(move[0].length).replaceAll("\\", "/")) : text;
  });
}

function compareInputs(before: readonly Fingerprint[], after: readonly Fingerprint[]): InputChange[] {
  const [old, now] = [before, after].map((files) => new Map(files.map(({ name, sha256 }) => [name, sha256]))) as [
    Map<string, string>,
    Map<string, string>,
  ];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => old.get(name) !== now.get(name))
    .map((name) => ({ name, change: !old.has(name) ? "added" : now.has(name) ? "changed" : "missing" }));
}

/** Files are compared only where the old run still has them. */
async function filesDiffer(before: Outcome, after: Outcome, toOldFolder: Move): Promise<boolean> {
  if (!before.ok || !after.ok) return false;
  for (const [index, path] of before.outputs.entries()) {
    const old = await hashFile(moved(path, [toOldFolder]) as string);
    if (old && old.sha256 !== (await hashFile(after.outputs[index] ?? ""))?.sha256) return true;
  }
  return false;
}

/** What a value's numbers are of. An answer names these too, so equal numbers alone do not keep it true. */
function meaningOf(outcome: Outcome): unknown {
  if (!outcome.ok) return undefined;
  return [outcome.unit, [outcome.label ?? [], outcome.labels ?? []].flat().map(({ date, zone }) => [date, zone])];
}

const countOf = (outcome: Outcome | undefined): number =>
  outcome?.ok && Array.isArray(outcome.value) ? outcome.value.length : 1;

/** A plan's words were chosen for the shape that its results had. Only a series or a table has room for more. */
function requireRoom(template: string, before: Outcome, after: Outcome | undefined): void {
  const asOneValue = new RegExp(`\\{\\{\\$${before.id}(?![\\w-])[^}|]*(\\}|\\|(value|size|versus|percent|count))`);
  if (countOf(before) > 1 || countOf(after) <= 1 || !asOneValue.test(template)) return;
  const problem = `The data now gives ${plural(countOf(after), "value")} where the answer had one.`;
  throw unanswerable(problem, "Ask again for a new answer.");
}

class Replay {
  readonly run: Run;
  readonly changedResults: ResultChange[] = [];
  private readonly before: ToolFinished[] = [];
  private readonly after: ToolFinished[] = [];
  private readonly moves: Move[];

  constructor(
    private readonly record: RunRecord,
    private readonly replayOf: string,
    options: RunOptions,
  ) {
    const { question, literal, tools, data, profile, folder } = record.started;
    const settings = {
      replacements: [recordedTools(record.events.filter(isRepeatable))],
      literal,
      tools,
      ...options,
      data: options.data ?? data,
      profile: options.profile ?? profile,
      onEvent: (event: RunEvent): void => {
        if (event.type === "tool_finished") this.after.push(event);
        options.onEvent?.(event);
      },
    };
    this.run = new Run({ question, model: "none", replayOf }, settings);
    const now = this.run.toolbox.workspace.data;
    this.moves = [[folder, this.run.folder], ...data.map((each, index): Move => [each, now[index] ?? now[0] ?? each])];
  }

  async repeat(step: ToolFinished): Promise<void> {
    const { tool, args, outcome: old } = step;
    this.before.push(step);
    const now = await this.run.call(tool, moved(args, this.moves), old.id);
    const [recorded, after] = [old, now].map((outcome) =>
      outcome.ok ? outcome.value : toJson({ error: outcome.error }),
    ) as [Json, Json];
    const before = moved(recorded, this.moves);
    // A later release may know a unit or a date that an earlier one did not.
    const meansTheSame = !this.record.started.sidecars || isDeepStrictEqual(meaningOf(old), meaningOf(now));
    const same =
      old.ok || now.ok ? isDeepStrictEqual(before, after) && meansTheSame : old.error.code === now.error.code;
    if (!same || (await filesDiffer(old, now, [this.record.started.folder, this.replayOf])))
      this.changedResults.push({ id: old.id, tool, before, after });
  }

  /** A follow-up may quote any earlier result, so its answer holds only while all of them do. */
  async answerAgain(asked: Asked): Promise<Ending> {
    const { plan, ending } = asked;
    if (plan) this.run.emit({ type: "planned", plan });
    if (this.hasComputed() && this.changedResults.length === 0 && ending?.answer) return ending;
    const fresh = await unlessRefused(async () => this.reworded(asked));
    const outcome = this.run.toolbox.results.get(plan?.steps[0]?.id ?? "");
    const { query, readBy } = ending ?? {};
    return fresh.answer && query && outcome?.ok ? { ...fresh, query, ...resultOf(outcome), readBy } : fresh;
  }

  private reworded({ steps, plan, ending }: Asked): string {
    const { results } = this.run.toolbox;
    if (!ending?.answer) throw unanswerable("The recorded run had no answer.");
    if (!this.hasComputed()) throw unanswerable("The recorded answer rests on no result that can be computed again.");
    // A model's words quote the old numbers, and only a model could write new ones.
    if (!plan)
      throw unanswerable("The results changed, so the recorded answer no longer holds.", "Ask again for a new one.");
    const outcomes = this.after
      .slice(this.after.length - steps.length)
      .map(({ tool, outcome }) => requireSound(tool, outcome));
    for (const { outcome } of steps) requireRoom(plan.answer, outcome, results.get(outcome.id));
    return renderAnswer(plan.answer, results, outcomes);
  }

  judge(): ReplayJudged {
    const { before, after, changedResults } = this;
    // A record without sidecars cannot say that one is new.
    const named = new Set(
      after
        .flatMap(({ resolved }) => Object.values(resolved ?? {}).flatMap(asList))
        .map((each) => this.run.toolbox.workspace.nameOf(String(each))),
    );
    const changedInputs = compareInputs(
      before.flatMap(({ inputs }) => inputs),
      after.flatMap(({ inputs }) => inputs),
    ).filter(({ name, change }) => this.record.started.sidecars || change !== "added" || named.has(name));
    const isChanged = changedInputs.length + changedResults.length > 0;
    const verdict = isChanged ? "changed" : this.hasComputed() ? "reproduced" : "nothing_ran";
    return { type: "replay_judged", verdict, repeated: after.length, changedInputs, changedResults };
  }

  /** Another server's results are only copied from the record. */
  private hasComputed(): boolean {
    return this.before.some(({ tool, outcome }) => outcome.ok && !isRemote(tool));
  }
}

/** Repeats a run's calls without a model, in a new run folder, and says what changed. */
export async function replay(original: string, options: RunOptions = {}): Promise<ReplayResult> {
  const record = readRecord(original);
  const replayOf = resolve(isFolder(original) ? original : dirname(original));
  const again = new Replay(record, replayOf, options);
  const { run } = again;
  const questions = questionsOf(record);
  const results: (RunResult & { question: string })[] = [];
  for (const asked of questions) {
    if (results.length > 0) run.resume(asked.question);
    const result = await run.complete(async () => {
      for (const step of asked.steps) await again.repeat(step);
      if (asked === questions.at(-1)) run.emit(again.judge());
      return again.answerAgain(asked);
    });
    results.push({ ...result, question: asked.question });
    if (result.reason === "cancelled" || result.reason === "failed") break;
  }
  const { question, ...last } = present(results.at(-1));
  const verdict = run.events.find((event) => event.type === "replay_judged")?.verdict;
  const { repeated, changedInputs, changedResults } = again.judge();
  return {
    ...last,
    steps: results.flatMap(({ steps }) => steps),
    ms: results.reduce((sum, { ms }) => sum + ms, 0),
    replayOf,
    verdict,
    identical: verdict === "reproduced",
    repeated,
    changedInputs,
    changedResults,
    answers: results.map(({ question, answer, reason, error }) => ({ question, answer, reason, error })),
  };
}
