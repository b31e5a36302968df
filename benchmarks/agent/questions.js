// Scores the reading of questions whose true values are known.
//
//   node benchmarks/agent/questions.js QUESTIONS.json [--shared DIR] [--model local:FILE.gguf] [--sample N] [--show]
//
// An entry is {folder, question, query, value, atol, label?, eitherSign?, style?}; a null query must get no number.
// With --model, that model is given what the parser refused, or a seeded sample of N of those.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ask } from "../../dist/index.js";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    shared: { type: "string", default: "../shared" },
    model: { type: "string" },
    sample: { type: "string" },
    show: { type: "boolean" },
  },
});
const cases = JSON.parse(readFileSync(positionals[0], "utf8"));
const out = mkdtempSync(join(tmpdir(), "questions-"));

function verdictOf({ query, value, atol, label, eitherSign }, result) {
  if (result.answer === null) return "refused";
  if (query === null || typeof result.value !== "number") return "wrong";
  const isNear = (eitherSign ? [value, -value] : [value]).some((each) => Math.abs(result.value - each) <= atol);
  return isNear && (!label || String(result.label) === String(label)) ? "right" : "wrong";
}

async function score(entry, model) {
  const data = [join(flags.shared, entry.folder.startsWith("made/") ? "questions" : "", entry.folder)];
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const onEvent = ({ type, text }) => flags.show && type === "model_replied" && console.log(`proposed: ${text}`);
  const result = await ask(entry.question, { model, data, out, contextTokens: 4096, onEvent });
  const { user, system } = process.cpuUsage(cpu);
  const verdict = verdictOf(entry, result);
  if (flags.show && (model !== "none" || verdict !== (entry.query === null ? "refused" : "right")))
    console.log(`${verdict}: ${entry.question}\n  ${result.query ?? result.error?.message.split("\n")[0]}`);
  const wasAsked = result.usage.inputTokens > 0;
  return { entry, verdict, wasAsked, seconds: (performance.now() - began) / 1000, cpu: (user + system) / 1e6 };
}

function report(heading, scores) {
  const median = (key) =>
    scores
      .map((each) => each[key])
      .sort((a, b) => a - b)
      [scores.length >> 1]?.toFixed(2);
  const rows = {};
  for (const { entry, verdict } of scores) {
    const kind = entry.query === null ? "must get no number" : `answerable${entry.style ? `, ${entry.style}` : ""}`;
    rows[kind] ??= { right: 0, wrong: 0, refused: 0 };
    rows[kind][verdict]++;
  }
  console.log(`${heading}: ${scores.length} questions, median ${median("seconds")} s and ${median("cpu")} CPU s`);
  console.table(rows);
}

/** The same order on every run, and unrelated to that of the file. */
const shuffled = (items) =>
  items
    .map((item, at) => ({ item, key: Math.imul(at + 1, 2654435761) >>> 0 }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);

try {
  const parsed = [];
  for (const entry of cases) parsed.push(await score(entry, "none"));
  report("The parser", parsed);
  if (flags.model) {
    const refused = shuffled(parsed.filter(({ verdict }) => verdict === "refused"));
    const again = [];
    for (const { entry } of refused.slice(0, Number(flags.sample ?? Infinity)))
      again.push(await score(entry, flags.model));
    report(
      "Those that reached the model",
      again.filter(({ wasAsked }) => wasAsked),
    );
    report(
      "Both",
      parsed.map((first) => again.find(({ entry }) => entry === first.entry) ?? first),
    );
  }
} finally {
  rmSync(out, { recursive: true });
}
