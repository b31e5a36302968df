import { basename } from "node:path";
import type { Json, JsonObject } from "../core/json.ts";
import { brief } from "../core/text.ts";
import { hasRasterExtension } from "../raster/open.ts";
import { capitalised } from "../render/figure.ts";
import { columnOfTable, numbersOf } from "../report/numbers.ts";
import { goodStepOf } from "../report/story.ts";
import type { ToolFinished } from "../run/events.ts";
import type { RunRecord } from "../run/record.ts";
import { describeVerdict } from "../run/verdict.ts";
import { describeInterval } from "../toolbox/declare/interval.ts";
import type { Success } from "../toolbox/declare/outcome.ts";
import type { RunSummary, RunView, StepView, Turn } from "./api.ts";
import { DRAWN_AREA } from "./area.ts";
import { isCut, keepsToArea } from "./limit.ts";
import { type RunNote, readClippedNote, readRunNote } from "./notes.ts";
import { isFiles, rowsOf } from "./tables.ts";

/** The record holds the rest. */
const LONGEST_VALUE = 100_000;
const MOST_ROWS = 200;
const LONGEST_SUMMARY = 200;

/** What is known only while this server runs it. */
export interface Live {
  readonly progress: Map<string, number>;
}

function certaintyOf({ intervals = [], p_value }: Success): string[] {
  const [interval, other] = intervals;
  return [
    ...(interval && !other ? [`${capitalised(describeInterval(interval))}.`] : []),
    ...(typeof p_value === "number" ? [`p = ${brief(p_value, 3)}`] : []),
  ];
}

function stepView({ tool, args, outcome, ms }: ToolFinished): StepView {
  const step = { id: outcome.id, tool, args, ms };
  if (!outcome.ok) return { ...step, outcome };
  const { value, labels, intervals } = outcome;
  const short = (given: Json): Json =>
    JSON.stringify(given).length > LONGEST_VALUE ? "Too long to show here. Download it to read it." : given;
  const rows = isFiles(outcome) ? undefined : rowsOf(outcome);
  const shortRow = (row: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, short(cell ?? null)]));
  const abridged = {
    value: short(Array.isArray(value) ? value.slice(0, MOST_ROWS) : value),
    labels: labels?.slice(0, MOST_ROWS),
    intervals: intervals?.slice(0, MOST_ROWS),
    parts: undefined,
  };
  return {
    ...step,
    outcome: { ...outcome, ...abridged },
    table: rows && { rows: rows.slice(0, MOST_ROWS).map(shortRow), count: rows.length },
    certainty: certaintyOf(outcome),
  };
}

function chartOf(finished: ToolFinished): string | undefined {
  const step = goodStepOf(finished);
  const charted = step && (columnOfTable(step) ?? numbersOf(step)[0]);
  return charted && `A chart of: ${charted.label}`;
}

function readsWholeImages({ args, outcome }: ToolFinished): boolean {
  return outcome.ok && (outcome.pixels !== undefined || outcome.outputs.some(hasRasterExtension)) && !keepsToArea(args);
}

function turnsOf({ started, events }: RunRecord, note?: RunNote, live?: Live): Turn[] {
  let turn: Turn = { question: started.question, steps: [] };
  const turns = [turn];
  const put = (step: StepView): void => {
    const index = turn.steps.findIndex(({ id }) => id === step.id);
    turn.steps[index < 0 ? turn.steps.length : index] = step;
  };
  for (const event of events) {
    if (event.type === "run_resumed") {
      if (event.question) {
        turn = { question: event.question, steps: [] };
        turns.push(turn);
      } else turn.ending = undefined;
    } else if (event.type === "tool_started") {
      put({ id: event.id, tool: event.tool, args: event.args, progress: live?.progress.get(event.id) });
    } else if (event.type === "tool_finished") {
      const { id } = event.outcome;
      const role = note?.earlier.includes(id) ? "earlier" : isCut(id) ? "cut" : undefined;
      const ignoresArea = Boolean(note?.area) && !role && event.tool !== "query" && readsWholeImages(event);
      put({ ...stepView(event), role, ignoresArea, chart: role ? undefined : chartOf(event) });
    } else if (event.type === "run_finished") turn.ending = event;
  }
  return turns;
}

export function summaryOf(folder: string, { started, events }: RunRecord, live?: Live): RunSummary {
  const {
    question,
    time,
    model,
    replayOf,
    data: [data = ""],
  } = started;
  const last = events.findLast(({ type }) => type === "run_finished" || type === "run_resumed");
  const ending = last?.type === "run_finished" ? last : undefined;
  const ended = ending?.reason === "cancelled" ? "stopped" : ending?.answer ? "answered" : "unanswered";
  return {
    ...{ id: basename(folder), question, time, model, isReplay: Boolean(replayOf) },
    status: live ? "running" : ending ? ended : "interrupted",
    folder: readClippedNote(data)?.folder ?? data,
    answer: ending?.answer?.slice(0, LONGEST_SUMMARY),
  };
}

/** A run as the page shows it. It is made from the record, from which keys have been removed. */
export function viewOf(folder: string, record: RunRecord, live?: Live): RunView {
  const [note, clipped] = [readRunNote(folder), readClippedNote(record.started.data[0] ?? "")];
  const judged = record.events.find((event) => event.type === "replay_judged");
  const lines = judged && describeVerdict(judged);
  return {
    ...summaryOf(folder, record, live),
    tool:
      note?.tool ??
      (record.started.model === "none" ? /^Run (\w+_\w+)$/.exec(record.started.question)?.[1] : undefined),
    area: note?.area ?? clipped?.area,
    areaLabel: note?.label ?? (clipped && DRAWN_AREA),
    selection: note?.selection,
    leftOut: clipped?.leftOut ?? [],
    turns: turnsOf(record, note, live),
    verdict: lines && { isReproduced: judged.verdict === "reproduced", lines },
    changes: lines?.slice(1),
  };
}
