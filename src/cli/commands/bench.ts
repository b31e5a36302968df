import type { Command } from "commander";

const TRUTH = ["--truth <file>", "the key: extracted_tool_calls_GT.json, or question.json"] as const;

export function addBenchCommands(program: Command): void {
  const bench = program.command("bench").description("run and score Earth-Bench, or a practice benchmark");
  const add = (usage: string, description: string): Command =>
    bench.command(usage).description(description).option("--json", "print only JSON on standard output");

  add("score <run>", "score the answers and trajectories of a run, ours or the original's")
    .requiredOption(...TRUTH)
    .action(async (run, options) => (await import("../bench-score.ts")).scoreCommand(run, options));

  add("compare <runs...>", "put runs side by side, each with a paired test against the first")
    .requiredOption(...TRUTH)
    .option("--csv <file>", "also write the figures as CSV")
    .option("--html <file>", "also write a page that shows expert against model for each question")
    .action(async (runs, options) => (await import("../bench-score.ts")).compareCommand(runs, options));
}
