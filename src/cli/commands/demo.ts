import type { Command } from "commander";
import { addCommand } from "../options.ts";

export function addDemoCommand(program: Command): void {
  addCommand(program, "demo [question]", "simulate a year of imagery, and answer a question about it")
    .option("--model <spec>", "as for ask (default: none)")
    .option("--base-url <url>", "as for ask")
    .action(async (question, options) => (await import("../demo.ts")).demoCommand(question, options));
}
