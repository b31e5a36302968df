import { createInterface } from "node:readline";
import { type AskOptions, ask, Conversation } from "../agent/ask.ts";
import { withReport } from "../report/report.ts";
import type { RunResult } from "../run/events.ts";
import { offerRuntimes } from "./offer.ts";
import { type CommonOptions, finish } from "./options.ts";
import { requireQueue } from "./queue.ts";
import { runView, showEnding } from "./run-view.ts";
import { interruptSignal, printJson, progressBar, tell } from "./terminal.ts";

type Flags = CommonOptions & AskOptions & { readonly recipe?: string[] };

const LEAVE = /^\/?(exit|quit)$/i;

function settingsOf(flags: Flags): AskOptions & { readonly signal: AbortSignal } {
  const bar = progressBar("downloading the model");
  const onDownload: AskOptions["onDownload"] = (progress) => progress.total > 0 && bar.update(progress);
  const onWarning = (warning: string): void => tell(`Warning: ${warning}`, "yellow");
  return { ...flags, recipes: flags.recipe, signal: interruptSignal(), onEvent: runView(), onDownload, onWarning };
}

function show(result: RunResult, { json }: Flags): void {
  (json ? printJson : showEnding)(result);
  const canGoOn = result.model !== "none" && result.reason !== "answered" && result.steps.length > 0;
  if (canGoOn && !json) tell('Go on with "earth-agent ask --resume" and that folder.', "dim");
  finish(result.answer !== null);
}

export async function askCommand(question: string | undefined, flags: Flags): Promise<void> {
  await requireQueue(flags);
  const settings = settingsOf(flags);
  offerRuntimes(settings.signal);
  show(await withReport(await ask(question ?? "", settings), settings), flags);
}

export async function chatCommand(flags: Flags): Promise<void> {
  await requireQueue(flags);
  const settings = settingsOf(flags);
  const conversation = await Conversation.open(settings);
  const { isTTY } = process.stdin;
  const lines = createInterface({
    input: process.stdin,
    output: isTTY ? process.stderr : undefined,
    signal: settings.signal,
  });
  // While it reads a terminal, readline takes Ctrl-C for itself.
  lines.on("SIGINT", () => process.emit("SIGINT"));
  let isOpen = Boolean(isTTY);
  lines.on("close", () => {
    isOpen = false;
  });
  try {
    if (isOpen) tell('Ask about the data. Type "exit" to leave.', "dim");
    if (isOpen) lines.prompt();
    for await (const line of lines) {
      if (LEAVE.test(line.trim()) || settings.signal.aborted) break;
      if (line.trim()) show(await withReport(await conversation.ask(line.trim()), settings), flags);
      if (isOpen) lines.prompt();
    }
  } finally {
    lines.close();
    await conversation.close();
  }
}
