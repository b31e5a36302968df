import { type Command, InvalidArgumentError, Option } from "commander";
import { range } from "../../core/collections.ts";
import { PROFILES } from "../../engine/policy.ts";
import { wholeNumber } from "../options.ts";

const TRUTH = ["--truth <file>", "the key: extracted_tool_calls_GT.json, or question.json"] as const;
const MODALITIES = ["spectrum", "products", "rgb"];
const LONGEST_SPAN = 100_000;

function modalities(text: string): string[] {
  const names = text.toLowerCase().split(/[\s,]+/);
  if (names.every((name) => MODALITIES.includes(name))) return names;
  throw new InvalidArgumentError(`Give some of: ${MODALITIES.join(", ")}.`);
}

function ids(text: string): string[] {
  return (text.match(/[^\s,]+/g) ?? [""]).flatMap((part) => {
    const [, first, last = first] = /^(?:question)?(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (!(count > 0 && count <= LONGEST_SPAN)) throw new InvalidArgumentError("Give ids such as 1,5,189-212.");
    return range(count).map((step) => String(Number(first) + step));
  });
}

function recordedFile(text: string): string {
  const path = /^recorded:(.+)$/.exec(text)?.[1];
  if (!path) throw new InvalidArgumentError("Give recorded:FILE, with the benchmark's model_results.csv.");
  return path;
}

function temperature(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number such as 0.1.");
}

function withSubset(command: Command): Command {
  return command
    .option("--modality <names>", "only spectrum, products or rgb; several with commas", modalities)
    .option("--ids <list>", "only these questions, such as 1,5,189-212", ids);
}

export function addBenchCommands(program: Command): void {
  const bench = program.command("bench").description("run and score Earth-Bench, or a practice benchmark");
  const add = (usage: string, description: string): Command =>
    bench.command(usage).description(description).option("--json", "print only JSON on standard output");

  add("generate", "write a synthetic practice benchmark, which needs no download")
    .option("--seed <n>", "the same seed gives the same questions", wholeNumber(0, 2 ** 32 - 1), 1)
    .option("--out <dir>", "a new folder for it", "practice-bench")
    .action(async (options) => (await import("../bench-data.ts")).generateCommand(options));

  withSubset(add("fetch", "download Earth-Bench; the same command resumes it"))
    .option("--out <dir>", "the folder for it", "earth-bench")
    .option("--no-imagery", "only the questions, the key and the recorded perception")
    .option("--source <url>", "a mirror of the authors' repository (for the imagery, set HF_ENDPOINT)")
    .action(async (options) => (await import("../bench-data.ts")).fetchCommand(options));

  withSubset(add("run <questions>", "put the questions of a question.json to a model; the same command resumes it"))
    .option("--data <dir>", "the folder of the questions' folders (default: beside the question file)")
    .option("--out <dir>", "the run's folder (default: under earth-agent-out, named after the settings)")
    .option("--model <spec>", "PROVIDER:NAME (default: EARTH_AGENT_MODEL, then the configuration)")
    .option("--base-url <url>", "the address of the model's server")
    .addOption(
      new Option("--mode <name>", "Auto-Planning or Instruction-Following")
        .choices(["auto", "instruct"])
        .default("auto"),
    )
    .addOption(
      new Option("--harness <name>", "our agent, or the paper's setting")
        .choices(["earth-agent", "paper"])
        .default("earth-agent"),
    )
    .addOption(new Option("--profile <name>", "default: the one that the key was made with").choices(PROFILES))
    .option("--perception <recorded:FILE>", "answer the model-backed tools from model_results.csv", recordedFile)
    .option("--max-steps <n>", "the most turns for one question (default: 24)", wholeNumber(1))
    .option("--context-tokens <n>", "the size of the model's context (default: by provider)", wholeNumber(2048))
    .option("--temperature <t>", "the model's temperature (default: the provider's)", temperature)
    .option("--time-limit <seconds>", "give up on a question after this long", wholeNumber(1, 2_000_000))
    .option("--token-budget <n>", "start no question once the run has used this many tokens", wholeNumber(1))
    .option("--concurrency <n>", "questions at a time (default: 4, or 1 for a local model)", wholeNumber(1, 256))
    .option("--workers <n>", "worker threads (default: one for each core)", wholeNumber(0, 256))
    .option("--retry-failed", "repeat the questions that ended in a model error or a timeout")
    .option("--allow-incomplete", "run a question even if its folder has fewer files than the expert's had")
    .action(async (questions, options) => (await import("../bench-run.ts")).runCommand(questions, options));

  add("score <run>", "score the answers and trajectories of a run, ours or the original's")
    .requiredOption(...TRUTH)
    .action(async (run, options) => (await import("../bench-score.ts")).scoreCommand(run, options));

  add("compare <runs...>", "put runs side by side, each with a paired test against the first")
    .requiredOption(...TRUTH)
    .option("--csv <file>", "also write the figures as CSV")
    .option("--html <file>", "also write a page that shows expert against model for each question")
    .action(async (runs, options) => (await import("../bench-score.ts")).compareCommand(runs, options));

  add("export <runs...>", "write the correct runs as chat-format JSON Lines, for fine-tuning")
    .requiredOption(...TRUTH)
    .requiredOption("--out <file>", "where to write them")
    .action(async (runs, options) => (await import("../bench-score.ts")).exportCommand(runs, options));
}
