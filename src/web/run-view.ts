import { basename } from "node:path";
import type { Json } from "../core/json.ts";
import type { RunRecord } from "../run/record.ts";
import type { RunSummary, RunView, StepView, Turn } from "./api.ts";
import { readAreaNote } from "./area.ts";

/** The record holds the rest. */
const LONGEST_VALUE = 100_000;

/** What is known only while this server runs it. */
export interface Live {
  running: boolean;
  readonly progress: Map<string, number>;
  changes?: string[];
}

function abridged(value: Json): Json {
  return JSON.stringify(value).length > LONGEST_VALUE ? "Too long to show here. Download the run to read it." : value;
}

function turnsOf({ started, events }: RunRecord, live?: Live): Turn[] {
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
      const { tool, args, outcome, ms } = event;
      put({
        id: outcome.id,
        tool,
        args,
        ms,
        outcome: outcome.ok ? { ...outcome, value: abridged(outcome.value) } : outcome,
      });
    } else if (event.type === "run_finished") turn.ending = event;
  }
  return turns;
}

export function summaryOf(folder: string, record: RunRecord, live?: Live): RunSummary {
  const { question, time, model, replayOf } = record.started;
  const { ending } = turnsOf(record).at(-1) ?? {};
  const ended = ending?.reason === "cancelled" ? "stopped" : ending?.answer ? "answered" : "unanswered";
  const status = live?.running ? "running" : ending ? ended : "interrupted";
  return { id: basename(folder), question, time, model, isReplay: Boolean(replayOf), status };
}

/** A run as the page shows it. It is made from the record, from which keys have been removed. */
export function viewOf(folder: string, record: RunRecord, live?: Live): RunView {
  const [data = ""] = record.started.data;
  const note = readAreaNote(data);
  return {
    ...summaryOf(folder, record, live),
    folder: note?.folder ?? data,
    area: note?.area,
    leftOut: note?.leftOut ?? [],
    turns: turnsOf(record, live),
    changes: live?.changes,
  };
}
