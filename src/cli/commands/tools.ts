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

  addQueueCommand(program, "query <expression>", "answer a query, such as 'ndvi.mean(space).argmax(time)'")
    .option("--explain", "print what would be computed, from which files and in which passes")
    .option("--output-path <file>", "save numbers as .csv, or name the .tif of a raster")
    .option("--results-path <file>", "take the scenes that search_catalog found as the data")
    .option("--sentinel2-offset <n>", "-1000 or 0, for Sentinel-2 bands without their metadata")
    .action(async (expression, options) => {
      const engine = (await import("../early-engine.ts")).earlyEngine(options, [], !options.explain);
      await (await import("../query.ts")).queryCommand(expression, { ...options, engine });
    });

  addCommand(program, "tools", "list the tools")
    .option("--kit <name>", "only one kit")
    .action(async (options) => (await import("../tools.ts")).toolsCommand(options));

  addCommand(program, "info [path]", "describe a raster or a folder")
    .option("--stats", "also read the pixels: valid count, min, max and mean of the stored values")
    .action(async (path, options) => (await import("../info.ts")).infoCommand(path, options));
}
