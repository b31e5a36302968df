import { Command, CommanderError } from "commander";
import { packageVersion } from "../core/assets.ts";
import { toFailure } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";
import { addAskCommands } from "./commands/ask.ts";
import { addBenchCommands } from "./commands/bench.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addMcpCommand } from "./commands/mcp.ts";
import { addReportCommand } from "./commands/report.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addSetupCommand } from "./commands/setup.ts";
import { addToolCommands } from "./commands/tools.ts";
import { addWorkerCommand } from "./commands/worker.ts";
import { EXIT } from "./options.ts";
import { printJson, tell } from "./terminal.ts";

// The files in commands/ only declare flags, and import the work when it runs, so that none pays for another's libraries.
const program = new Command("earth-agent")
  .description("Ask questions about satellite data. A model plans; tools do every calculation.")
  .version(packageVersion())
  .showHelpAfterError("(add --help for usage)")
  .configureOutput({ outputError: (text, write) => write(redact(text)) })
  .exitOverride();

for (const add of [
  addAskCommands,
  addDemoCommand,
  addToolCommands,
  addReportCommand,
  addServeCommand,
  addMcpCommand,
  addBenchCommands,
  addWorkerCommand,
  addSetupCommand,
])
  add(program);

// The model SDK would print its advice on standard output, which holds only results.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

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
