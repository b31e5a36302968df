import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { describeShared, makeRaster, SHARED, scratch } from "../support/files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const KEY = "sk-test-0123456789abcdef";
const record = (run) => readFileSync(join(run, "run.jsonl"), "utf8");
const events = (run) =>
  record(run)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function twoDates() {
  const data = scratch();
  await makeRaster(join(data, "lst_2020-06-01.tif"), [[300, 302]]);
  await makeRaster(join(data, "lst_2020-07-01.tif"), [[310, 314]]);
  return data;
}

const askScripted = (model, data, ...flags) =>
  cli(["ask", "A question", "--data", data, "--model", "compatible:m", "--base-url", model.url, "--json", ...flags]);

test.each([
  ["openai", "OPENAI_API_KEY", "chat"],
  ["anthropic", "ANTHROPIC_API_KEY", "anthropic"],
  ["google", "GOOGLE_GENERATIVE_AI_API_KEY", "google"],
  ["deepseek", "DEEPSEEK_API_KEY", "chat"],
  ["openrouter", "OPENROUTER_API_KEY", "chat"],
  ["ollama", "OLLAMA_API_KEY", "chat"],
  ["compatible", "EARTH_AGENT_API_KEY", "chat"],
])("the loop runs over %s's wire format", async (provider, variable, format) => {
  const model = await scriptedModel([
    call("calc_batch_image_mean", { file_list: "lst_*.tif" }),
    call("max_value_and_index", { x: "$r1" }),
    repeatResult,
  ]);
  const flags = ["--data", await twoDates(), "--model", `${provider}:m`, "--base-url", model.url, "--json"];
  const done = await cli(["ask", "When was it hottest?", ...flags], { env: { [variable]: KEY } });
  const { answer, run, steps, usage } = done.json();
  expect(done.code).toBe(0);
  expect(answer).toBe("$r2 = [312,1] (2020-07-01)");
  expect(steps.map(({ outcome }) => outcome.value)).toEqual([
    [301, 312],
    [312, 1],
  ]);
  expect(usage).toEqual({ inputTokens: 300, outputTokens: 30 });
  expect(model.requests.map((request) => request.format)).toEqual([format, format, format]);
  expect(JSON.stringify(model.requests[0].headers)).toContain(KEY);
  expect(JSON.stringify(model.requests[0].body)).toContain("lst_*.tif: 2 files");
  expect(events(run)[0]).toMatchObject({ type: "run_started", format: "earth-agent-run", version: 1 });
  expect(record(run) + done.stdout + done.stderr).not.toContain(KEY);
});

test("a failed call goes back to the model, which can then mend it", async () => {
  const model = await scriptedModel([call("maen", { x: [1, 3] }), call("mean", { x: [1, 3] }), repeatResult]);
  const { answer, steps } = (await askScripted(model, scratch())).json();
  expect(model.requests[1].results[0]).toMatch(/no tool named "maen".*mean/);
  expect(steps.map(({ outcome }) => outcome.ok)).toEqual([false, true]);
  expect(answer).toBe("$r2 = 2");
});

test("a model cannot read outside the data folders", async () => {
  const outside = join(await twoDates(), "lst_2020-06-01.tif");
  const model = await scriptedModel([call("calc_batch_image_mean", { file_list: [outside] }), repeatResult]);
  expect((await askScripted(model, scratch())).json().steps[0].outcome.error.code).toBe("forbidden_path");
});

test("a model that never answers stops at the step budget", async () => {
  let n = 0;
  const model = await scriptedModel([() => call("mean", { x: [n++] })]);
  const done = await askScripted(model, scratch(), "--max-steps", "3");
  expect(done.code).toBe(1);
  expect(done.json()).toMatchObject({ answer: null, reason: "step_limit" });
  expect(model.requests.at(-1).body.tool_choice).toBe("none");
  expect(done.json().steps).toHaveLength(3);
});

test("a refused key is named by its variable and never repeated", async () => {
  const model = await scriptedModel([{ status: 401, body: { error: { message: `Incorrect API key: ${KEY}` } } }]);
  const done = await cli(["ask", "Q", "--model", "openai:m", "--base-url", model.url, "--json"], {
    env: { OPENAI_API_KEY: KEY },
  });
  expect(done.code).toBe(1);
  expect(done.json().error.message).toContain("OPENAI_API_KEY");
  expect(done.stdout + done.stderr + record(done.json().run)).not.toContain(KEY);
});

test("a missing key or an unknown provider fails before a run begins", async () => {
  const [keyless, unknown] = [
    await cli(["ask", "Q", "--model", "anthropic:m"]),
    await cli(["ask", "Q", "--model", "gpt-5"]),
  ];
  expect([keyless.code, unknown.code]).toEqual([1, 2]);
  expect(keyless.stderr).toContain("Set ANTHROPIC_API_KEY");
  expect(unknown.stderr).toContain("PROVIDER:NAME");
  expect(readdirSync(keyless.cwd)).toEqual([]);
});

test.skipIf(process.platform === "win32")("Ctrl-C stops a run and closes its record", async () => {
  const started = [];
  const model = await scriptedModel([call("mean", { x: [1] }), () => void started[0].kill("SIGINT")]);
  const flags = ["--model", "compatible:m", "--base-url", model.url, "--json"];
  const done = await cli(["ask", "Q", ...flags], { onStart: (child) => started.push(child) });
  expect(done.code).toBe(1);
  expect(events(done.json().run).at(-1)).toMatchObject({ type: "run_finished", reason: "cancelled", answer: null });
});

describeShared("a scripted model on real files", () => {
  async function valuesOf(folder, script) {
    const { run, steps } = (
      await askScripted(await scriptedModel([...script, repeatResult]), join(SHARED, "samples", folder))
    ).json();
    const again = (await cli(["replay", run, "--json"])).json();
    expect(again).toMatchObject({ identical: true, changedInputs: [], changedResults: [] });
    expect(again.steps.at(-1).outcome.value).toEqual(steps.at(-1).outcome.value);
    return steps.map(({ outcome }) => outcome);
  }

  test("MODIS NDVI of 2016", async () => {
    const [, peak, mean, , share] = await valuesOf("modis-ndvi-2016", [
      call("calc_batch_image_mean", { file_list: "*NDVI*" }),
      call("max_value_and_index", { x: "$r1" }),
      call("mean", { x: "$r1" }),
      call("find_files", { pattern: "*.tif", start: "2016-07-27", end: "2016-07-27" }),
      call("calculate_threshold_ratio", { image_paths: "$r4", threshold: 0.5 }),
    ]);
    expect([peak.label.date, peak.value[0].toFixed(3), mean.value.toFixed(3), share.value.toFixed(1)]).toEqual([
      "2016-07-27",
      "0.748",
      "0.595",
      "90.6",
    ]);
  });

  test("cloud-free Landsat", async () => {
    const outcomes = await valuesOf("landsat8-c2l2-colombia", [
      call("apply_cloud_mask", { sr_band_path: "*ST_B10.TIF", qa_pixel_path: "*QA_PIXEL.TIF" }),
      call("calc_batch_image_mean", { file_list: "$r1" }),
      call("calculate_batch_ndvi", { input_nir_paths: "*SR_B5.TIF", input_red_paths: "*SR_B4.TIF" }),
      call("apply_cloud_mask", { sr_band_path: "$r3", qa_pixel_path: "*QA_PIXEL.TIF" }),
      call("calc_batch_image_mean", { file_list: "$r4" }),
    ]);
    expect([outcomes[1].value[0].toFixed(2), outcomes[1].unit, outcomes[4].value[0].toFixed(3)]).toEqual([
      "308.35",
      "K",
      "0.774",
    ]);
  });
});
