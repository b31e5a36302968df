import { basename, isAbsolute, relative } from "node:path";
import { isInside } from "../core/files.ts";
import { isRecord, type Json, mapStrings, quote } from "../core/json.ts";
import type { RunEvent, RunResult } from "../run/events.ts";
import { headline } from "../toolbox/outcome-text.ts";
import { type ProgressBar, print, progressBar, tell } from "./terminal.ts";

const LONGEST_LINE = 200;

const shorten = (text: string): string => (isAbsolute(text) ? basename(text) : text);
const clip = (text: string): string => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}…` : text);

function spellArguments(args: Json): string {
  const short = mapStrings(args, shorten);
  return isRecord(short)
    ? Object.entries(short)
        .map(([name, value]) => `${name}: ${quote(value)}`)
        .join(", ")
    : quote(short);
}

export function fromHere(path: string): string {
  return isInside(process.cwd(), path) ? relative(process.cwd(), path) : path;
}

/** Shows a run's steps on standard error as they happen. */
export function runView(): (event: RunEvent) => void {
  let bar: ProgressBar | undefined;
  let thought = "";
  return (event) => {
    if (event.type === "run_started" && !event.replayOf) {
      tell(
        event.model === "none" ? "No model is used: a recipe planner reads the question." : `Model: ${event.model}`,
        "dim",
      );
    } else if (event.type === "model_replied") thought = event.text.trim();
    else if (event.type === "tool_progressed") bar?.update(event);
    else if (event.type === "tool_started") {
      // A reply's text is a thought only if a call follows it; otherwise it is the answer.
      if (thought) tell(thought, "italic");
      thought = "";
      tell(`▸ ${event.tool}(${spellArguments(event.args)})`, "cyan");
      bar = progressBar(event.tool);
    } else if (event.type === "tool_finished") {
      const { outcome } = event;
      if (!outcome.ok) return tell(`  ${outcome.error.message}`, "red");
      tell(`  $${outcome.id} = ${clip(headline(outcome, shorten))}`);
      for (const note of outcome.notes ?? []) tell(`  ${note}`, "dim");
      for (const warning of outcome.warnings) tell(`  Warning: ${warning}`, "yellow");
    }
  };
}

export function showEnding({ answer, error, run }: RunResult): void {
  tell("");
  if (answer !== null) print(answer);
  if (error) tell(error.message, "red");
  tell(`\nRun: ${fromHere(run)}`, "dim");
}
