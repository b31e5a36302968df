import { isRecord } from "../core/json.ts";
import { withReport } from "../report/report.ts";
import { type ReplayResult, replay } from "../run/replay.ts";
import { describeVerdict } from "../run/verdict.ts";
import { type CommonOptions, finish } from "./options.ts";
import { runView, showEnding } from "./run-view.ts";
import { interruptSignal, print, printJson } from "./terminal.ts";

function show(result: ReplayResult): void {
  const { verdict, answers } = result;
  if (verdict) print(describeVerdict({ ...result, verdict }).join("\n"));
  for (const [index, { question, answer, error }] of answers.length > 1 ? answers.entries() : []) {
    print(`\n> ${question}`);
    if (index < answers.length - 1) print(answer ?? error?.message ?? "");
  }
  showEnding(result);
}

export async function replayCommand(run: string, options: CommonOptions): Promise<void> {
  const settings = { ...options, signal: interruptSignal(), onEvent: runView() };
  const result = await withReport(await replay(run, settings), settings);
  (options.json ? printJson : show)(result);
  const newlyFailed = result.changedResults.some(({ after }) => isRecord(after) && "error" in after);
  finish(!newlyFailed && (result.verdict === "reproduced" || result.verdict === "changed"));
}
