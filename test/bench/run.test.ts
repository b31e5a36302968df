import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readQuestions } from "../../src/bench/questions.ts";
import { runBenchmark } from "../../src/bench/run.ts";
import { scoreRun } from "../../src/bench/score.ts";
import { readTruth } from "../../src/bench/truth.ts";
import { expertCalls, following, idOf, promptOf, questionEntry, smallBenchmark } from "../support/benchmark.ts";
import { cli } from "../support/cli.ts";
import { ROOT, readJson, scratch } from "../support/files.ts";
import { scriptedModel } from "../support/model-server.ts";

function run({ questions, out }, { url }, options = {}) {
  const defaults = { mode: "auto", harness: "earth-agent", concurrency: 1, workers: 0 };
  return runBenchmark(questions, { ...defaults, model: "compatible:x", baseUrl: url, out, ...options });
}

const flags = ({ questions, out }, { url }) => [
  "bench",
  "run",
  questions,
  "--out",
  out,
  "--model",
  "compatible:x",
  "--base-url",
  url,
];
const overall = ({ questions, out }) => scoreRun(out, readTruth(questions)).ranges.overall;
const resultOf = ({ out }, id) => readJson(out, "results", `${id}.json`);
const justAnswering = () => scriptedModel([{ text: "<Answer>B<Answer>" }]);

describe("bench run", () => {
  test("the paper's harness: one message, the 104 tools, and the expert's paths as written", async () => {
    const [benchmark, model] = [await smallBenchmark([1, 101]), await scriptedModel(following(expertCalls))];
    const { code, stdout } = await cli([
      ...flags(benchmark, model),
      "--harness",
      "paper",
      "--mode",
      "instruct",
      "--modality",
      "products",
    ]);
    expect([code, stdout]).toEqual([0, "1 of 1 question finished, for 440 tokens.\n"]);
    const [first] = model.requests;
    expect(first.body.messages).toHaveLength(1);
    expect(promptOf(first)).toMatch(
      /<Answer>\n\nQuestion: Steps of 101\.benchmark\/data\/question101\nA\.1\nB\.2\.5\nC\.4\nD\.9$/,
    );
    expect(first.tools.sort()).toEqual(Object.keys(readJson(ROOT, "test/contract/signatures.json")).sort());
    expect(model.requests.at(-1).results.at(-1)).toBe("[2.5]");
    expect(overall(benchmark)).toMatchObject({
      questions: 2,
      answersScored: 1,
      accuracy: 1,
      parameter: 1,
      efficiency: 1,
    });
    expect(overall(benchmark)).toMatchObject({ inputTokens: 400, outputTokens: 40, calls: 3 });
    expect(readJson(benchmark.out, "bench.json")).toMatchObject({
      version: 1,
      profile: "earthbench",
      harness: "paper",
    });
  });

  test("patterns and references are scored as the files they stand for", async () => {
    const short = (id) => [
      ["get_filelist", { dir_path: "." }],
      [
        "subtract",
        { img1_path: "a*.tif", img2_path: "b.tif", ...(id === "1" && { output_path: "question1/twice.tif" }) },
      ],
      ["calc_batch_image_mean", { file_list: "$r2" }],
    ];
    const benchmark = await smallBenchmark([1, 2]);
    await run(benchmark, await scriptedModel(following(short)), { concurrency: 2 });
    const scored = scoreRun(benchmark.out, readTruth(benchmark.questions)).questions;
    expect(scored.map(({ values }) => [values.parameter, values.parameterIgnoringOutputNames])).toEqual([
      [1, 1],
      [1 / 3, 1],
    ]);
  });

  test.each(["earth-agent", "paper"])("%s: the key and other questions are out of reach", async (harness) => {
    const benchmark = await smallBenchmark([1, 2]);
    symlinkSync(benchmark.folder, join(benchmark.folder, "question1", ".up"));
    const places = [
      "..",
      "benchmark/data",
      "benchmark/data/question1/..",
      "benchmark/data/question2",
      ".up",
      benchmark.folder,
      benchmark.out,
    ];
    const attempts = [
      ...places.map((dir_path) => ["get_filelist", { dir_path }]),
      ["calc_batch_image_mean", { file_list: [benchmark.questions] }],
    ];
    const model = await scriptedModel(following(() => attempts));
    await run(benchmark, model, { harness, ids: ["1"] });
    const { calls } = resultOf(benchmark, 1);
    expect(calls.map(({ errorCode }) => errorCode)).toEqual(
      attempts.map(() => expect.stringMatching(/^(forbidden_path|not_found)$/)),
    );
    expect(JSON.stringify(model.requests)).not.toMatch(/whitelist|twice\.tif/);
    expect(overall(benchmark).failedCalls).toEqual({ path: attempts.length });
  });

  test("a question file inside a question's folder is refused", async () => {
    const [benchmark, model] = [await smallBenchmark([1]), await justAnswering()];
    writeFileSync(join(benchmark.folder, "question1", "question.json"), "{}");
    await expect(run(benchmark, model)).rejects.toThrow(
      /question\.json lies in .*question1, where the agent could read it/,
    );
    expect(model.requests).toEqual([]);
  });

  test("missing or incomplete imagery is reported, not scored, and looked for again", async () => {
    const [benchmark, model] = [await smallBenchmark([1, 2, 3]), await justAnswering()];
    rmSync(join(benchmark.folder, "question2"), { recursive: true });
    rmSync(join(benchmark.folder, "question3", "b.tif"));
    expect(await run(benchmark, model)).toMatchObject({ finished: 1, missingData: ["2", "3"] });
    expect(resultOf(benchmark, 3).error).toContain("has 1 of 2 files; it lacks b.tif");
    expect(overall(benchmark)).toMatchObject({ answersScored: 1, trajectoriesScored: 1, missingData: 2, accuracy: 1 });
    expect(await run(benchmark, model, { allowIncomplete: true })).toMatchObject({ finished: 2, missingData: ["2"] });
    expect(model.requests.map(idOf)).toEqual(["1", "3"]);
  });

  test("imagery behind links, as in a hub's cache, is reported rather than scored as wrong", async () => {
    const benchmark = await smallBenchmark([1, 2]);
    symlinkSync(join(benchmark.folder, "question2", "a.tif"), join(benchmark.folder, "question1", "c.tif"));
    expect(await run(benchmark, await justAnswering())).toMatchObject({ finished: 1, missingData: ["1"] });
    expect(resultOf(benchmark, 1).error).toMatch(/c\.tif is a link that the agent may not follow/);
  });

  test("after a kill it repeats only the unfinished question", async () => {
    const benchmark = await smallBenchmark([1, 2, 3]);
    let child = null;
    const killing = await scriptedModel([{ text: "B" }, () => void child.kill("SIGKILL")]);
    const onStart = (started) => {
      child = started;
    };
    await cli([...flags(benchmark, killing), "--concurrency", "1"], { onStart });
    const model = await justAnswering();
    expect(await run(benchmark, model)).toMatchObject({ finished: 3, tokens: 330 });
    expect(model.requests.map(idOf)).toEqual(["2", "3"]);
    expect(readdirSync(join(benchmark.out, "runs", "question2"))).toHaveLength(2);
    await expect(run(benchmark, model, { mode: "instruct" })).rejects.toThrow(/holds a run made with mode "auto"/);
  });

  test("questions run side by side", async () => {
    const { promise: together, resolve } = withResolvers();
    const waitForAll = async () => {
      if (model.requests.length === 3) resolve();
      await together;
      return { text: "B" };
    };
    const model = await scriptedModel([waitForAll]);
    expect(await run(await smallBenchmark([1, 2, 3]), model, { concurrency: 3 })).toMatchObject({ finished: 3 });
  });

  test("the token budget stops it, earlier sittings included", async () => {
    const [benchmark, model] = [await smallBenchmark([1, 2, 3]), await justAnswering()];
    expect(await run(benchmark, model, { tokenBudget: 200 })).toMatchObject({ finished: 2, stopped: "token_budget" });
    expect(await run(benchmark, model, { tokenBudget: 200 })).toMatchObject({ finished: 2, stopped: "token_budget" });
    expect(await run(benchmark, model, { tokenBudget: 300 })).toMatchObject({ finished: 3, stopped: undefined });
  });

  test("failures count as wrong, stop the run when they repeat, and are retried only on request", async () => {
    const benchmark = await smallBenchmark([1, 2, 3, 4, 5, 6]);
    const refusing = await scriptedModel([{ status: 401, body: { error: { message: "bad key" } } }]);
    expect(await run(benchmark, refusing)).toMatchObject({ finished: 5, stopped: "repeated_failures" });
    await run(benchmark, await justAnswering());
    expect(overall(benchmark)).toMatchObject({ answersScored: 6, correct: 1 });
    await run(benchmark, await justAnswering(), { retryFailed: true });
    expect(overall(benchmark)).toMatchObject({ answersScored: 6, correct: 6 });
  });

  test("a model that never replies times out; an interrupted question leaves no result", async () => {
    const [benchmark, controller] = [await smallBenchmark([1]), new AbortController()];
    const interrupting = await scriptedModel([() => controller.abort()]);
    expect(await run(benchmark, interrupting, { signal: controller.signal })).toMatchObject({
      finished: 0,
      stopped: "cancelled",
    });
    await run(benchmark, await scriptedModel([() => undefined]), { timeLimit: 0.05 });
    expect(resultOf(benchmark, 1)).toMatchObject({ status: "timeout", answer: null });
  });

  test("generated questions choose their profile, and are scored only against their own key", async () => {
    const labelled = (seed) => ({
      1: { ...questionEntry(1, []), synthetic: { version: 1, seed, profile: "standard", kind: "k" } },
    });
    const benchmark = await smallBenchmark([1], labelled(3));
    await run(benchmark, await justAnswering());
    expect(readJson(benchmark.out, "bench.json").profile).toBe("standard");
    const { questions } = await smallBenchmark([], labelled(4));
    expect(() => overall({ ...benchmark, questions })).toThrow(
      /seed 3, but the key belongs to the practice benchmark of seed 4/,
    );
  });

  test.each([
    [["--ids", "1,7-8"], /no question 7, 8/],
    [["--ids", "one"], /Give ids such as/],
    [["--perception", "model_results.csv"], /Give recorded:FILE/],
    [["--model", "none"], /needs a model/],
  ])("wrong usage: %j", async (more, message) => {
    const { code, stderr } = await cli([...flags(await smallBenchmark([1]), await justAnswering()), ...more]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe("stored files", () => {
  const valid = questionEntry(5, expertCalls(5));
  const withData = (data) => ({ ...valid, evaluation: valid.evaluation.map((entry) => ({ ...entry, data })) });
  test.each([
    [{ ...valid, choices: "A" }, 'choices is "A"'],
    [
      { ...valid, evaluation: valid.evaluation.slice(0, 1) },
      'evaluation has no entry of the type "autonomous planning"',
    ],
    [{ ...valid, dialogs: [{ tool_calls: [{ function: {} }] }] }, "dialogs[0].tool_calls[0].function.name is missing"],
    [withData("benchmark/data/.."), 'data is "benchmark/data/.."'],
    [withData("benchmark/data"), 'data is "benchmark/data"'],
    [withData("/etc"), 'data is "/etc"'],
  ])("a malformed question is named: %#", (entry, problem) => {
    const path = join(scratch(), "question.json");
    writeFileSync(path, JSON.stringify({ 4: valid, 5: entry }));
    expect(() => readQuestions(path)).toThrow(`${path}, question "5": ${problem}`);
  });

  test("a damaged result and a newer format are named", async () => {
    const benchmark = await smallBenchmark([1]);
    await run(benchmark, await justAnswering());
    writeFileSync(join(benchmark.out, "results", "1.json"), JSON.stringify({ ...resultOf(benchmark, 1), calls: [{}] }));
    expect(() => overall(benchmark)).toThrow(/1\.json.*calls\[0\]\.name is missing/);
    writeFileSync(join(benchmark.out, "bench.json"), JSON.stringify({ format: "earth-agent-bench", version: 2 }));
    expect(() => overall(benchmark)).toThrow(/format version 2.*Update earth-agent/);
  });
});

describe("recorded perception", () => {
  const image = "benchmark/data/question189/A.jpg";
  const ROWS = [
    "file_path;model;text_prompt;bbox;result",
    `${image};MSCN;;;{'predicted_class': 'Park', 'top5_predictions': [('Park', 0.5)]}`,
    `${image};SM3Det;small-vehicle;;[[1, 2, 3, 4]]`,
    `${image};RemoteSAM;the pond located on the westernmost side;;[0, 1, 2, 3]`,
    `${image};SAM2;[[1, 2, 3, 4]];benchmark/model_out/question189/mask.png;`,
    `(${image}, benchmark/data/question189/B.jpg);ChangeOS;;;benchmark/model_out/question189/absent.png`,
    "benchmark/data/question190/B.jpg;MSCN;;;{'predicted_class': 'Port'}",
  ];

  async function setUp(text = ROWS.join("\n")) {
    const steps = [
      ["get_filelist", {}, ["A.jpg", "B.jpg"]],
      ["MSCN", {}],
    ];
    const benchmark = await smallBenchmark([], { 189: questionEntry(189, steps), 1: questionEntry(1, expertCalls(1)) });
    const perception = join(benchmark.folder, "model_results.csv");
    writeFileSync(perception, text);
    mkdirSync(join(benchmark.folder, "model_out", "question189"), { recursive: true });
    writeFileSync(join(benchmark.folder, "model_out", "question189", "mask.png"), "mask");
    return { ...benchmark, perception };
  }

  test("answers are labelled, a miss is an error, and no number comes from a stand-in", async () => {
    const ask = (tool, text_prompt) => [tool, { input_image_path: image, text_prompt }];
    const cases = [
      [ask("MSCN"), '(recorded) {"predicted_class":"Park","top5_predictions":[["Park",0.5]]}'],
      [ask("SM3Det", "Small vehicles"), "(recorded) [[1,2,3,4]]"],
      [ask("RemoteSAM", "A pond in the west."), "(recorded) [0,1,2,3]"],
      [["SAM2", { input_image_path: image, bbox: [1, 2, 3, 4], output_path: "m.png" }], '(recorded) "m.png"'],
      [ask("SM3Det", "large vehicle"), 'SM3Det "small-vehicle"'],
      [ask("RemoteSAM", "the pond on the easternmost side"), "No result of RemoteSAM is recorded"],
      [ask("RemoteSAM", "the pond"), "No result of RemoteSAM is recorded"],
      [["MSCN", { input_image_path: "B.jpg" }], "No result of MSCN is recorded for question189/B.jpg"],
      [["ChangeOS", { pre_image_path: "A.jpg", post_image_path: "B.jpg" }], "The recorded mask"],
      [["calc_batch_image_max", { file_list: ["A.jpg"] }], "A.jpg"],
    ];
    const [benchmark, model] = [await setUp(), await scriptedModel(following(() => cases.map(([call]) => call)))];
    expect(await run(benchmark, model, { perception: benchmark.perception })).toMatchObject({
      finished: 1,
      missingData: ["1"],
    });
    const { calls } = resultOf(benchmark, 189);
    expect(calls.map(({ result }) => result)).toEqual(cases.map(([, text]) => expect.stringContaining(text)));
    expect(calls.map(({ errorCode }) => Boolean(errorCode))).toEqual(cases.map((_, index) => index >= 4));
    expect(model.requests[1].results[0]).toContain("Recorded result, from model_results.csv; no model ran.");
  });

  test("it is never chosen unasked", async () => {
    expect(await run(await setUp(), await justAnswering())).toMatchObject({ finished: 0, missingData: ["1", "189"] });
  });

  test("a malformed row is named", async () => {
    const benchmark = await setUp(`\ufeff${[ROWS[0], "", ROWS[1], `${image};InstructSAM;ship;;many`].join("\r\n")}`);
    const running = run(benchmark, await justAnswering(), { perception: benchmark.perception });
    await expect(running).rejects.toThrow(/model_results\.csv, line 4: /);
  });
});

function withResolvers() {
  const box = {};
  box.promise = new Promise((resolve) => {
    box.resolve = resolve;
  });
  return box;
}
