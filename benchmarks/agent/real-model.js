// Puts three questions with known answers about a year of MODIS NDVI to a real model, and shows what it did.
// Usage: node benchmarks/agent/real-model.js DATA MODEL [BASE_URL], where DATA holds the MOD13A1 samples of 2016.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ask } from "../../dist/index.js";

const QUESTIONS = [
  ["How many NDVI files are there?", /\b23\b/],
  ["What is the mean NDVI over all the images?", /\b0\.(595|59\b|60?\b)/],
  ["On which date was the mean NDVI highest?", /2016-07-27|July 27|27 July/],
];

const [data, model, baseUrl] = process.argv.slice(2);
if (!model) throw new Error("Give the data folder and the model.");
const out = mkdtempSync(join(tmpdir(), "real-model-"));
for (const [question, right] of QUESTIONS) {
  const { answer, reason, steps, usage, ms } = await ask(question, { data: [data], out, model, baseUrl, maxSteps: 3 });
  console.log(
    `${question}\n  ${right.test(answer) ? "Right" : "Wrong"} (${reason}): ${JSON.stringify(answer)?.slice(0, 200)}`,
  );
  for (const { tool, args, outcome } of steps)
    console.log(`  ${outcome.ok ? "ran   " : "failed"} ${tool} ${JSON.stringify(args).slice(0, 120)}`);
  console.log(`  ${usage.inputTokens} tokens read, ${usage.outputTokens} written, ${Math.round(ms / 1000)} s`);
}
console.log(`The runs are in ${out}.`);
