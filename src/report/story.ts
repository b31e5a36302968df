import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { unique } from "../core/collections.ts";
import { isFolder, isInside, portable, realPath } from "../core/files.ts";
import type { Json } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import type { Fingerprint, ReplayJudged, RunEvent, RunFinished, RunStarted, ToolFinished } from "../run/events.ts";
import type { Plan } from "../run/recipe.ts";
import { isQuestion, readRecord } from "../run/record.ts";
import type { Success } from "../toolbox/declare/outcome.ts";

export interface StoryStep {
  readonly id: string;
  readonly tool: string;
  readonly args: Json;
  /** What the model said as it made the call. */
  readonly remark?: string;
  /** Absent where the record ends first. */
  readonly finished?: ToolFinished;
}

export interface GoodStep extends StoryStep {
  readonly finished: ToolFinished & { readonly outcome: Success };
}

/** A question, and what came of it. */
export interface Exchange {
  readonly question: string;
  readonly plan?: Plan;
  /** Absent where the record ends first. */
  readonly ending?: RunFinished;
  readonly steps: readonly StoryStep[];
}

/** A record, arranged for reading. */
export interface Story {
  readonly started: RunStarted;
  /** Where the run lies now, which need not be where it was made. */
  readonly folder: string;
  readonly models: readonly string[];
  readonly exchanges: readonly Exchange[];
  readonly steps: readonly StoryStep[];
  readonly inputs: readonly Fingerprint[];
  /** What a replay found. */
  readonly judged?: ReplayJudged;
}

export function isGood(step: StoryStep): step is GoodStep {
  return step.finished?.outcome.ok === true;
}

export function goodStepOf(finished: ToolFinished): GoodStep | undefined {
  const step = { id: finished.outcome.id, tool: finished.tool, args: finished.args ?? null, finished };
  return isGood(step) ? step : undefined;
}

function exchangeOf(question: string, events: readonly RunEvent[]): Exchange {
  // A call that was interrupted and made again counts once.
  const steps = new Map<string, StoryStep>();
  const remarks = new Map<string | undefined, string>();
  for (const event of events) {
    if (event.type === "model_replied") remarks.set(event.calls.find(({ id }) => id)?.id, event.text);
    if (event.type !== "tool_started" && event.type !== "tool_finished") continue;
    const [id, finished] = event.type === "tool_started" ? [event.id] : [event.outcome.id, event];
    steps.set(id, { id, tool: event.tool, args: event.args ?? null, remark: remarks.get(id) || undefined, finished });
  }
  const last = events.findLast(({ type }) => type === "run_finished" || type === "run_resumed");
  return {
    question,
    plan: events.findLast((event) => event.type === "planned")?.plan,
    ending: last?.type === "run_finished" ? last : undefined,
    steps: [...steps.values()],
  };
}

/** `run` is a run's folder or its record. */
export function readStory(run: string): Story {
  // A record made elsewhere may hold a key that only this environment knows for one.
  const events = JSON.parse(redact(JSON.stringify(readRecord(run).events))) as RunEvent[];
  const asked = events.flatMap((event, at) => (at === 0 || isQuestion(event) ? [at] : []));
  const exchanges = asked.map((at, index) =>
    exchangeOf((events[at] as RunStarted).question ?? "", events.slice(at, asked[index + 1])),
  );
  const inputs = events.flatMap((event) => (event.type === "tool_finished" ? event.inputs : []));
  return {
    started: events[0] as RunStarted,
    folder: realPath(resolve(isFolder(run) ? run : dirname(run))),
    models: unique(events.flatMap((event) => ("model" in event ? event.model : []))),
    exchanges,
    judged: events.find((event) => event.type === "replay_judged"),
    steps: exchanges.flatMap(({ steps }) => steps),
    inputs: [...new Map(inputs.map((input) => [`${input.sha256}${input.name}`, input])).values()],
  };
}

/** A recorded path without its run's or data's folder. Any other text is left as it is. */
export function shortName({ started }: Story, text: string): string {
  const root = isAbsolute(text) && [started.folder, ...started.data].find((folder) => isInside(folder, text));
  return root ? portable(relative(root, text)) || basename(root) : text;
}
