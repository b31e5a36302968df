import type { Command } from "commander";
import { wholeNumber } from "../options.ts";

export function addReportCommand(program: Command): void {
  program
    .command("report <run>")
    .description("write a stored run's report.html, and print its path")
    .option("--workers <n>", "worker threads (default: one for each core)", wholeNumber(0, 256))
    .option("--json", "print only JSON on standard output")
    .action(async (run, options) => (await import("../report.ts")).reportCommand(run, options));
}
