import type { Command } from "commander";
import { addCommand, wholeNumber } from "../options.ts";

export function addAskCommands(program: Command): void {
  addCommand(program, "ask <question>", "answer a question about the data")
    .option(
      "--model <spec>",
      "PROVIDER:NAME, or none for the recipe planner (default: EARTH_AGENT_MODEL, the configuration, none)",
    )
    .option("--base-url <url>", "the address of the model's server")
    .option("--max-steps <n>", "the most turns that a model gets (default: 24)", wholeNumber(1))
    .action(async (question, options) => (await import("../ask.ts")).askCommand(question, options));

  addCommand(program, "replay <run>", "repeat a run without a model, and say what changed").action(
    async (run, options) => (await import("../replay.ts")).replayCommand(run, options),
  );
}
