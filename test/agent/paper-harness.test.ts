import { join } from "node:path";
import { expect, test } from "vitest";
import { askWith } from "../../src/agent/ask.ts";
import { replay } from "../../src/run/replay.ts";
import { series } from "../../src/toolbox/declare/params.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { call, scriptedModel } from "../support/model-server.ts";

async function askAsThePaper(script, options = {}) {
  const [model, data] = [await scriptedModel(script), scratch()];
  await makeRaster(join(data, "a", "lst.tif"), [[300, 302]]);
  const tools = ["mean", "calc_batch_image_mean", "kelvin_to_celsius"];
  const setting = { model: "compatible:m", baseUrl: model.url, data: [data], folder: join(scratch(), "q1") };
  return { model, result: await askWith("Q", { ...setting, harness: "paper", tools, ...options }) };
}

test("the paper's harness offers exactly its tools, repairs nothing and returns plain values", async () => {
  const slips = [
    ["calc_batch_image_mean", { file_list: ["a/*.tif"] }],
    ["calc_batch_image_mean", { file_list: ["a"] }],
    ["calc_batch_image_mean", { file_list: ["b/lst.tif"] }],
    ["calculate_batch_image_mean", { file_list: ["a/lst.tif"] }],
    ["mean", { x: "$r1" }],
    ["mean", { x: ["1"] }],
    ["mean", { X: [1] }],
    ["mean", "{x: [1]}"],
    ["kelvin_to_celsius", { kelvin: [300, 301] }],
    ["multiply", { a: 1, b: 2 }],
  ];
  const { model, result } = await askAsThePaper([
    call("calc_batch_image_mean", { file_list: ["a/lst.tif"] }),
    { calls: slips.map(([tool, args]) => ({ tool, args })) },
    { text: "A" },
  ]);
  const [first, second] = model.requests;
  expect(first.body.messages).toEqual([{ role: "user", content: "Q" }]);
  expect(first.tools.toSorted()).toEqual(["calc_batch_image_mean", "kelvin_to_celsius", "mean"]);
  expect(JSON.stringify(first.body.tools.find((tool) => tool.function.name === "mean"))).not.toContain('"string"');
  expect(second.results).toEqual(["[301]"]);
  expect(result.steps.map(({ outcome }) => outcome.ok)).toEqual([true, ...slips.map(() => false)]);
  expect(result.run).toMatch(/q1$/);
  expect(await replay(result.run, { out: scratch() })).toMatchObject({ identical: true, answer: "A" });
});

test("the paper's harness stops at a budget without asking for an answer", async () => {
  const { model, result } = await askAsThePaper([call("mean", { x: [1] })], { maxTokens: 200 });
  expect(result).toMatchObject({ reason: "token_limit", answer: null });
  expect(model.requests).toHaveLength(2);
});

test("a replacement takes the place of the built-in tool of its name", async () => {
  const tools = [{ name: "mean", summary: "Counts.", params: { x: series("Any.") }, run: ({ x }) => x.length }];
  const replacements = [{ name: "statistics", summary: "", tools }];
  const { result } = await askAsThePaper([call("mean", { x: [7, 9] }), { text: "A" }], { replacements });
  expect(result.steps[0].outcome.value).toBe(2);
});
