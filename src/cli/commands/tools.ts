import type { Command } from "commander";
import { addCommand, addQueueCommand } from "../options.ts";

export function addToolCommands(program: Command): void {
  addQueueCommand(program, "tool [name] [parameters...]", "call one tool, with --args or a flag for each parameter")
    .option("--args <json>", "the arguments, as a JSON object")
    .option("--batch <file>", "run JSON Lines of {tool, args, profile?, id?}; - is standard input")
    .helpOption(false)
    .option("-h, --help", "show the usage, or a tool's parameters")
    .allowUnknownOption()
    .action(async (name, flags, options, self) => {
      const engine = (await import("../early-engine.ts")).earlyEngine(options, flags);
      await (await import("../tool.ts")).toolCommand(name, flags, { ...options, engine }, self);
    });

  addCommand(program, "tools", "list the tools")
    .option("--kit <name>", "only one kit")
    .action(async (options) => (await import("../tools.ts")).toolsCommand(options));

  addCommand(program, "info [path]", "describe a raster or a folder")
    .option("--stats", "also read the pixels: valid count, min, max and mean of the stored values")
    .action(async (path, options) => (await import("../info.ts")).infoCommand(path, options));
}
