import type { Command } from "commander";
import { collect } from "../options.ts";

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("check what works here, and say how to fix the rest")
    .option("--data <dir>", "a folder of input files; repeatable (default: the current folder)", collect)
    .option("--out <dir>", "the folder for outputs", "earth-agent-out")
    .option("--model <spec>", "as for ask (default: EARTH_AGENT_MODEL, the configuration, none)")
    .option("--base-url <url>", "the address of the model's server")
    .option("--queue <url>", "also check this queue's server and workers")
    .option("--json", "print only JSON on standard output")
    .action(async (options) => (await import("../doctor.ts")).doctorCommand(options));
}
