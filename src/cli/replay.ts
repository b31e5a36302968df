import { isRecord, quote } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { withReport } from "../report/report.ts";
import { type ReplayResult, replay } from "../run/replay.ts";
import { type CommonOptions, finish } from "./options.ts";
import { runView, showEnding } from "./run-view.ts";
import { interruptSignal, print, printJson } from "./terminal.ts";

function showChanges({ identical, steps, changedInputs, changedResults }: ReplayResult): void {
  if (identical) print(`Reproduced: the inputs and the results of ${plural(steps.length, "step")} are unchanged.`);
  for (const { name, change } of changedInputs) print(`Input ${change}: ${name}`);
  for (const { id, tool, before, after } of changedResults) {
    const change =
      quote(before, 1e9) === quote(after, 1e9)
        ? "its files hold other pixels"
        : `${quote(before)} is now ${quote(after)}`;
    print(`Result changed: $${id} (${tool}): ${change}`);
  }
}

export async function replayCommand(run: string, options: CommonOptions): Promise<void> {
  const settings = { ...options, signal: interruptSignal(), onEvent: runView() };
  const result = await withReport(await replay(run, settings), settings);
  if (options.json) printJson(result);
  else {
    showChanges(result);
    showEnding(result);
  }
  const newlyFailed = result.changedResults.some(({ after }) => isRecord(after) && "error" in after);
  finish(!newlyFailed && result.reason !== "cancelled" && result.reason !== "failed");
}
