import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isFolder } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { asList, type Json, mapStrings, toJson } from "../core/json.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";
import type { Ending, Fingerprint, RunEvent, RunResult, ToolFinished } from "./events.ts";
import { renderAnswer, requireSound, unlessRefused } from "./follow-plan.ts";
import { type RunRecord, readRecord } from "./record.ts";
import { isRemote, recordedTools } from "./recorded-tools.ts";
import { Run, type RunOptions } from "./run.ts";

export interface InputChange {
  readonly name: string;
  readonly change: "changed" | "added" | "missing";
}

export interface ResultChange {
  readonly id: string;
  readonly tool: string;
  /** The value, or the error. Where only the pixels of a written file differ, the two are equal. */
  readonly before: Json;
  readonly after: Json;
}

export interface ReplayResult extends RunResult {
  readonly replayOf: string;
  readonly identical: boolean;
  readonly changedInputs: readonly InputChange[];
  readonly changedResults: readonly ResultChange[];
}

type Move = readonly [from: string, to: string];

function finishedSteps(events: readonly RunEvent[]): ToolFinished[] {
  return events.filter(
    (event): event is ToolFinished =>
      event.type === "tool_finished" && (event.outcome.ok || event.outcome.error.code !== "cancelled"),
  );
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

async function answerAgain(
  { events }: RunRecord,
  run: Run,
  steps: readonly ToolFinished[],
  identical: boolean,
): Promise<Ending> {
  const {
    answer = null,
    reason = "answered",
    forced,
    evidence,
  } = events.findLast((event) => event.type === "run_finished") ?? {};
  const plan = events.findLast((event) => event.type === "planned")?.plan;
  if (plan) run.emit({ type: "planned", plan });
  if (identical && answer !== null) return { reason, answer, forced, evidence };
  if (plan && answer !== null) {
    return unlessRefused(async () =>
      renderAnswer(
        plan.answer,
        run.toolbox.results,
        steps.map(({ tool, outcome }) => requireSound(tool, outcome)),
      ),
    );
  }
  // A model's words quote the old numbers, and only a model could write new ones.
  const message =
    answer === null
      ? "The recorded run had no answer."
      : "The results changed, so the recorded answer no longer holds. Ask again for a new one.";
  return { reason: "unanswerable", answer: null, error: { code: "no_answer", message } };
}

/** Repeats a run's calls without a model, in a new run folder, and says what changed. */
export async function replay(original: string, options: RunOptions = {}): Promise<ReplayResult> {
  const record = readRecord(original);
  const { started } = record;
  const replayOf = resolve(isFolder(original) ? original : dirname(original));
  const again: ToolFinished[] = [];
  const onEvent = (event: RunEvent): void => {
    if (event.type === "tool_finished") again.push(event);
    options.onEvent?.(event);
  };
  const steps = finishedSteps(record.events).filter(({ tool, outcome }) => outcome.ok || !isRemote(tool));
  const settings = {
    replacements: [recordedTools(steps)],
    literal: started.literal,
    tools: started.tools,
    ...options,
    data: options.data ?? started.data,
    profile: options.profile ?? started.profile,
    onEvent,
  };
  const run = new Run({ question: started.question, model: "none", replayOf }, settings);
  const { data } = run.toolbox.workspace;
  const moves: Move[] = [
    [started.folder, run.folder],
    ...started.data.map((folder, index): Move => [folder, data[index] ?? data[0] ?? folder]),
  ];
  const changedResults: ResultChange[] = [];
  const result = await run.complete(async () => {
    for (const { tool, args, outcome: old } of steps) {
      const now = await run.call(tool, moved(args, moves), old.id);
      const [before, after] = [old, now].map((outcome) =>
        outcome.ok ? outcome.value : toJson({ error: outcome.error }),
      ) as [Json, Json];
      const same =
        old.ok || now.ok ? isDeepStrictEqual(moved(before, moves), after) : old.error.code === now.error.code;
      if (!same || (await filesDiffer(old, now, [started.folder, replayOf])))
        changedResults.push({ id: old.id, tool, before: moved(before, moves), after });
    }
    return answerAgain(record, run, again, changedResults.length === 0);
  });
  // A record without sidecars cannot say that one is new.
  const named = new Set(
    again
      .flatMap(({ resolved }) => Object.values(resolved ?? {}).flatMap(asList))
      .map((each) => run.toolbox.workspace.nameOf(String(each))),
  );
  const changedInputs = compareInputs(
    steps.flatMap(({ inputs }) => inputs),
    again.flatMap(({ inputs }) => inputs),
  ).filter(({ name, change }) => started.sidecars || change !== "added" || named.has(name));
  const identical = again.length === steps.length && changedInputs.length + changedResults.length === 0;
  return { ...result, replayOf, identical, changedInputs, changedResults };
}
