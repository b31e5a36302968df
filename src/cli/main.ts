import { Command, CommanderError } from "commander";
import { packageVersion } from "../core/assets.ts";
import { toFailure } from "../core/errors.ts";
import { EXIT, withCommonOptions } from "./options.ts";
import { printJson, tell } from "./terminal.ts";

// Each command is imported when it runs, so that none pays for the others' libraries.
const program = new Command("earth-agent")
  .description("Ask questions about satellite data. A model plans; tools do every calculation.")
  .version(packageVersion())
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();

function command(usage: string, description: string): Command {
  return withCommonOptions(program.command(usage).description(description));
}

command("tool [name] [parameters...]", "call one tool, with --args or a flag for each parameter")
  .option("--args <json>", "the arguments, as a JSON object")
  .option("--batch <file>", "run JSON Lines of {tool, args, profile?, id?}; - is standard input")
  .helpOption(false)
  .option("-h, --help", "show the usage, or a tool's parameters")
  .allowUnknownOption()
  .action(async (name, flags, options, self) => (await import("./tool.ts")).toolCommand(name, flags, options, self));

command("tools", "list the tools")
  .option("--kit <name>", "only one kit")
  .action(async (options) => (await import("./tools.ts")).toolsCommand(options));

command("info [path]", "describe a raster or a folder")
  .option("--stats", "also read the pixels: valid count, min, max and mean of the stored values")
  .action(async (path, options) => (await import("./info.ts")).infoCommand(path, options));

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? EXIT.done : EXIT.failed),
);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  else {
    const failure = toFailure(error);
    if (process.argv.includes("--json")) printJson({ ok: false, error: failure });
    else tell(`Error: ${failure.message}`, "red");
    if (process.env.EARTH_AGENT_DEBUG) console.error(error);
    process.exitCode = failure.code === "usage" ? EXIT.usage : EXIT.failed;
  }
}
