import { CommanderError } from "commander";
import { toFailure } from "../core/errors.ts";
import { EXIT } from "./options.ts";
import { program } from "./program.ts";
import { printJson, tell } from "./terminal.ts";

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
