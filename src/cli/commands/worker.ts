import type { Command } from "commander";
import { collect, wholeNumber } from "../options.ts";

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("take tasks from a queue, until stopped")
    .requiredOption("--queue <url>", "the Redis or Valkey server, as redis://HOST:PORT")
    .option("--data <dir>", "a folder that it may read; repeatable (default: the current folder)", collect)
    .option("--out <dir>", "the callers' output folder, which it may read too", "earth-agent-out")
    .option("--workers <n>", "threads (default: one for each core)", wholeNumber(1, 256))
    .option("--json", "print only JSON on standard output")
    .action(async (options) => (await import("../worker.ts")).workerCommand(options));
}
