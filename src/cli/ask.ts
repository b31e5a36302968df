import { type AskOptions, ask } from "../agent/ask.ts";
import { type CommonOptions, finish } from "./options.ts";
import { runView, showEnding } from "./run-view.ts";
import { interruptSignal, printJson } from "./terminal.ts";

export async function askCommand(question: string, options: CommonOptions & AskOptions): Promise<void> {
  const result = await ask(question, { ...options, signal: interruptSignal(), onEvent: runView() });
  (options.json ? printJson : showEnding)(result);
  finish(result.answer !== null);
}
