import { Command } from "commander";
import { packageVersion } from "../core/assets.ts";
import { redact } from "../core/secrets.ts";
import { addAskCommands } from "./commands/ask.ts";
import { addBenchCommands } from "./commands/bench.ts";
import { addCacheCommands } from "./commands/cache.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addMcpCommand } from "./commands/mcp.ts";
import { addReportCommand } from "./commands/report.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addSetupCommand } from "./commands/setup.ts";
import { addToolCommands } from "./commands/tools.ts";
import { addWorkerCommand } from "./commands/worker.ts";

// The files in commands/ only declare flags, and import the work when it runs, so that none pays for another's libraries.
export const program = new Command("earth-agent")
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
  addCacheCommands,
  addDoctorCommand,
])
  add(program);
