import { basename, isAbsolute, relative } from "node:path";
import { unique } from "../core/collections.ts";
import { isInside } from "../core/files.ts";
import { isRecord, type Json, mapStrings, quote } from "../core/json.ts";
import { listSome, plural } from "../core/text.ts";
import type { Evidence, RunEvent, RunResult } from "../run/events.ts";
import { headline } from "../toolbox/call/outcome-text.ts";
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
  return (event) => {
    if (event.type === "run_started" && !event.replayOf && !event.recipe) {
      tell(
        event.model === "none" ? "No model is used: a built-in planner reads the question." : `Model: ${event.model}`,
        "dim",
      );
    } else if (event.type === "model_replied" && event.calls.length > 0 && event.text) tell(event.text, "italic");
    else if (event.type === "model_retried")
      tell(`${event.problem} Trying again in ${Math.ceil(event.waitMs / 1000)} s.`, "yellow");
    else if (event.type === "tools_loaded") tell(`Loaded ${listSome(event.tools, 6)}`, "dim");
    else if (event.type === "memory_compacted") tell("Shortened the model's memory; every result is kept.", "dim");
    else if (event.type === "tool_progressed") bar?.update(event);
    else if (event.type === "tool_started") {
      tell(`▸ ${event.tool}(${spellArguments(event.args)})`, "cyan");
      bar = progressBar(event.tool);
    } else if (event.type === "tool_finished") {
      const { outcome } = event;
      if (!outcome.ok) return tell(`  $${outcome.id} failed: ${outcome.error.message}`, "red");
      tell(`  $${outcome.id} = ${clip(headline(outcome, shorten))}`);
      for (const note of outcome.notes ?? []) tell(`  ${note}`, "dim");
      for (const warning of outcome.warnings) tell(`  Warning: ${warning}`, "yellow");
    }
  };
}

const STOPPED: Partial<Record<RunResult["reason"], string>> = {
  step_limit: "ran out of steps",
  token_limit: "ran out of tokens",
  time_limit: "ran out of time",
  repetition: "kept repeating its calls",
};

function showEvidence(evidence: readonly Evidence[]): void {
  const texts = (wanted: Evidence["source"], spell: (each: Evidence) => string): string[] =>
    unique(evidence.filter(({ source }) => source === wanted).map(spell));
  const traced = [
    ...texts("result", ({ text, step }) => `${text} from $${step}`),
    ...texts("setting", ({ text, step }) => `${text} is the model's choice for $${step}`),
  ];
  const untraced = [
    ...texts("none", ({ text }) => text),
    ...texts("argument", ({ text, step }) => `${text} (the model gave it to $${step})`),
  ];
  if (traced.length > 0) tell(`Evidence: ${traced.join("; ")}`, "dim");
  if (untraced.length > 0) tell(`Warning: no tool produced ${untraced.join("; ")}.`, "yellow");
}

export function showEnding({ answer, reason, forced, evidence = [], error, usage, ms, run, report }: RunResult): void {
  tell("");
  if (answer !== null) print(answer);
  // On standard output, so that the answer is never kept without it.
  if (forced) print(`(Unfinished: the model ${STOPPED[reason]}, and answered from what it had.)`);
  showEvidence(evidence);
  if (error) tell(error.message, "red");
  const { inputTokens, outputTokens } = usage;
  if (inputTokens > 0)
    tell(
      `${plural(inputTokens, "token")} read, ${outputTokens.toLocaleString("en")} written, ${(ms / 1000).toFixed(1)} s`,
      "dim",
    );
  tell(`\nRun: ${fromHere(run)}`, "dim");
  if (report) tell(`Report: ${fromHere(report)}`);
}
