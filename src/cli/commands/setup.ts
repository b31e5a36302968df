import { Argument, type Command } from "commander";

export function addSetupCommand(program: Command): void {
  program
    .command("setup")
    .description("install an optional runtime into the cache folder")
    .addArgument(new Argument("<part>", "what to set up").choices(["vision", "local-model", "queue"]))
    .option("--json", "print only JSON on standard output")
    .action(async (part, options) => (await import("../setup.ts")).setupCommand(part, options));
}
