// node benchmarks/earth-bench/harness-cost.js
// The tokens and calls that each harness needs for the practice benchmark, when the plan is right the first time.
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { serveExpert } from "./scripted-expert.js";
import { bench, printTable, readJson, temporaryFolder } from "./support.js";

const folder = temporaryFolder();
const { questions, truth } = await bench("generate", "--seed", "1", "--out", join(folder, "practice"));
const rows = [];
for (const [harness, style] of [
  ["paper", "literal"],
  ["earth-agent", "compact"],
]) {
  const expert = await serveExpert(readJson(questions), style, countTokens);
  const { run } = await bench("run", questions, "--harness", harness, "--out", join(folder, harness), ...expert.flags);
  expert.close();
  const { overall } = await bench("score", run, "--truth", truth);
  const failed = Object.values(overall.failedCalls).reduce((sum, count) => sum + count, 0);
  const prompts = expert.requests.map(({ tokens }) => tokens);
  const counts = [
    overall.calls,
    failed,
    prompts.length,
    overall.inputTokens,
    overall.outputTokens,
    Math.min(...prompts),
    Math.max(...prompts),
  ];
  rows.push([
    harness,
    `${overall.correct} of ${overall.answersScored}`,
    ...counts.map((count) => count.toLocaleString("en")),
  ]);
}
printTable(
  [
    "Harness",
    "Keyed option",
    "Calls",
    "Failed",
    "Turns",
    "Input tokens",
    "Output tokens",
    "Smallest prompt",
    "Largest prompt",
  ],
  rows,
);
