import type { Command } from "commander";
import { addCommand, addQueueCommand, collect, wholeNumber } from "../options.ts";

function withModelFlags(command: Command): Command {
  return command
    .option(
      "--model <spec>",
      "PROVIDER:NAME, local[:HUB_ID or FILE], or none for the built-in planner (default: EARTH_AGENT_MODEL, the configuration, none)",
    )
    .option("--base-url <url>", "the address of the model's server")
    .option("--max-steps <n>", "the most turns that a model gets (default: 24)", wholeNumber(1))
    .option("--max-tokens <n>", "the tokens after which a model must answer", wholeNumber(1))
    .option("--max-seconds <n>", "the time after which a model must answer", wholeNumber(1))
    .option("--timeout <seconds>", "the wait for one reply from a server (default: 300)", wholeNumber(1, 300))
    .option("--context-tokens <n>", "the size of the model's context (default: by provider)", wholeNumber(2048))
    .option("--all-tools", "send every tool's schema on every turn")
    .option("--vision", "the model can see pictures (default: by provider)")
    .option("--no-vision", "it cannot")
    .option("--recipe <file>", "a recipe to offer the model, beside the saved ones; repeatable", collect)
    .option("--resume <run>", "go on with an earlier run");
}

function addRecipeCommands(program: Command): void {
  const recipe = program.command("recipe").description("save a run as a recipe, and run it on other data");
  const work = (): Promise<typeof import("../recipe.ts")> => import("../recipe.ts");
  recipe
    .command("save <run> <name>")
    .description("save a run's calls under a name, or in a .json file")
    .option("--force", "replace a recipe of that name")
    .option("--json", "print only JSON on standard output")
    .action(async (run, name, options) => (await work()).saveCommand(run, name, options));
  addCommand(recipe, "run <name>", "run a saved recipe or a .json file, without a model")
    .option("--set <slot=value>", "fill a slot; repeatable", collect)
    .action(async (name, options) => (await work()).runCommand(name, options));
  recipe
    .command("list")
    .description("the saved recipes and their slots")
    .option("--json", "print only JSON on standard output")
    .action(async (options) => (await work()).listCommand(options));
}

export function addAskCommands(program: Command): void {
  withModelFlags(addQueueCommand(program, "ask [question]", "answer a question about the data")).action(
    async (question, options) => (await import("../ask.ts")).askCommand(question, options),
  );
  withModelFlags(addQueueCommand(program, "chat", "ask one question after another, keeping the results")).action(
    async (options) => (await import("../ask.ts")).chatCommand(options),
  );
  addCommand(program, "replay <run>", "repeat a run without a model, and say what changed").action(
    async (run, options) => (await import("../replay.ts")).replayCommand(run, options),
  );
  addRecipeCommands(program);
}
