import type { Command } from "commander";

export function addCacheCommands(program: Command): void {
  const cache = program.command("cache").description("show or clear the cache folder");
  cache
    .command("show", { isDefault: true })
    .description("say what the cache holds, and its limit")
    .option("--json", "print only JSON on standard output")
    .action(async (options) => (await import("../cache.ts")).showCache(options));
  cache
    .command("clear")
    .description("delete what comes back by itself when it is needed")
    .option("--all", "also delete the models, the benchmark's data and what setup installed")
    .option("--json", "print only JSON on standard output")
    .action(async (options) => (await import("../cache.ts")).clearCache(options));
}
