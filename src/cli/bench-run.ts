import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { chosenLetter } from "../bench/metrics.ts";
import { type BenchOptions, type BenchSummary, runBenchmark } from "../bench/run.ts";
import { TRUTH_NAME } from "../bench/truth.ts";
import { listSome, plural } from "../core/text.ts";
import { finish } from "./options.ts";
import { fromHere } from "./run-view.ts";
import { interruptSignal, print, printJson, progressBar, tell } from "./terminal.ts";

const STOPPED = {
  cancelled: "Stopped. The same command resumes the run.",
  token_budget: "The token budget is spent. The same command with a larger one resumes the run.",
  repeated_failures: "Stopped after repeated failures. Mend the cause, then repeat the command with --retry-failed.",
};
const MISSING_SHOWN = 3;

function showSummary(summary: BenchSummary, questionsPath: string): void {
  const { run, questions, finished, failed, missingData, tokens, stopped } = summary;
  print(`${finished} of ${plural(questions, "question")} finished, for ${plural(tokens, "token")}.`);
  if (missingData.length > 0) print(`Imagery missing, so not run and not scored: ${listSome(missingData, 12)}.`);
  if (failed.length > 0)
    print(`Failed, and scored as wrong unless repeated with --retry-failed: ${listSome(failed, 12)}.`);
  if (stopped) tell(STOPPED[stopped], "yellow");
  const key = join(dirname(questionsPath), TRUTH_NAME);
  if (finished > 0)
    tell(`Next: earth-agent bench score ${fromHere(run)} --truth ${existsSync(key) ? key : questionsPath}`, "dim");
}

export async function runCommand(
  questions: string,
  options: BenchOptions & { readonly json?: boolean },
): Promise<void> {
  const bar = progressBar("questions");
  let missing = 0;
  const summary = await runBenchmark(questions, {
    ...options,
    signal: interruptSignal(),
    onWarning: (text) => tell(`Warning: ${text}`, "yellow"),
    onResult({ id, status, answer, error, calls }, progress) {
      const place = `[${progress.done}/${progress.total}] question ${id}:`;
      const spent = `${progress.tokens.toLocaleString("en")}${options.tokenBudget ? ` of ${options.tokenBudget.toLocaleString("en")}` : ""}`;
      if (status === "missing_data") {
        if (missing++ < MISSING_SHOWN) tell(`${place} imagery missing. ${error}`, "yellow");
      } else if (answer === null) tell(`${place} ${error}`, "red");
      else
        tell(
          `${place} ${chosenLetter(answer) ?? "no choice"} after ${plural(calls.length, "call")}; ${spent} tokens so far`,
        );
      bar.update(progress);
    },
  });
  bar.close();
  if (options.json) printJson(summary);
  else showSummary(summary, questions);
  finish(!summary.stopped && summary.finished > summary.failed.length);
}
