import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRuns } from "../../src/bench/export.ts";
import { runBenchmark } from "../../src/bench/run.ts";
import { readTruth } from "../../src/bench/truth.ts";
import { expertCalls, following, idOf, smallBenchmark } from "../support/benchmark.ts";
import { cli } from "../support/cli.ts";
import { scriptedModel } from "../support/model-server.ts";

async function finishedRun(ids, harness, script) {
  const [benchmark, model] = [await smallBenchmark(ids), await scriptedModel(script)];
  const settings = { mode: "auto", harness, concurrency: 1, workers: 0, model: "compatible:x", baseUrl: model.url };
  await runBenchmark(benchmark.questions, { ...settings, out: benchmark.out });
  return { ...benchmark, model };
}

test.each(["earth-agent", "paper"])("%s: an export is what the model saw, with its answer", async (harness) => {
  // 2 is wrong, 3 is a guess, and the audit doubts the key of 15.
  const script = following(
    (id) => (id === "3" ? [] : expertCalls(id)),
    (id) => (id === "2" ? "A" : "B"),
  );
  const { out, questions, model } = await finishedRun([1, 2, 3, 15], harness, script);
  const exported = await cli(["bench", "export", out, "--truth", questions, "--out", "chat.jsonl", "--json"]);
  expect(exported.json()).toEqual({ written: 1, leftOut: { doubtedKey: 1, guessed: 1 } });
  const { messages, tools } = JSON.parse(readFileSync(join(exported.cwd, "chat.jsonl"), "utf8"));
  const { body } = model.requests.findLast((request) => idOf(request) === "1");
  const filled = (message) => ({ ...message, content: message.content || null });
  expect(messages).toEqual([...body.messages.map(filled), { role: "assistant", content: "<Answer>B<Answer>" }]);
  expect(messages.filter(({ role }) => role === "tool")).toHaveLength(3);
  expect(body.tools).toMatchObject(tools);
});

test("with nothing to export, no file is written", async () => {
  const { out, questions } = await finishedRun([1], "paper", [{ text: "A" }]);
  expect(await exportRuns([out], readTruth(questions), join(out, "chat.jsonl"))).toMatchObject({ written: 0 });
  expect(existsSync(join(out, "chat.jsonl"))).toBe(false);
});
