import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareRuns } from "../../src/bench/compare.ts";
import { meanInterval, shareInterval, signTest } from "../../src/bench/inference.ts";
import { chosenLetter, STEP_METRICS } from "../../src/bench/metrics.ts";
import { scoreRun } from "../../src/bench/score.ts";
import { readTruth } from "../../src/bench/truth.ts";
import { cli } from "../support/cli.ts";
import { describeShared, describeWithPython, readJson, SHARED, scratch } from "../support/files.ts";

const calls = (names) => [...names].map((name) => ({ name, input: {} }));

function save(path, content) {
  writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}

function truthFile(entries) {
  const list = Object.entries(entries).map(([id, [names, key]]) => ({
    question_index: `question${id}`,
    tool_calls: calls(names),
    final_answer: key,
  }));
  return save(join(scratch(), "truth.json"), list);
}

function originalRun(trajectories, answers, name = "run") {
  const folder = join(scratch(), name);
  mkdirSync(folder);
  save(join(folder, "extracted_tool_calls.json"), trajectories);
  save(join(folder, "results_summary_polished.json"), answers);
  return folder;
}

describeShared("the original's recorded runs", () => {
  const folder = join(SHARED, "earth-bench");
  test.each(["deepseek-V3_1_IF", "qwen-plus_IF"])("%s scores as the authors' code scores it", async (run) => {
    const truth = join(folder, "extracted_tool_calls_GT.json");
    const scores = (await cli(["bench", "score", join(folder, "runs", run), "--truth", truth, "--json"])).json();
    const expected = readJson(folder, "expected-scores.json")[run];
    expect(Object.keys(scores)).toEqual(Object.keys(expected));
    for (const [range, fields] of Object.entries(expected))
      for (const [field, value] of Object.entries(fields))
        expect(scores[range][field], `${range}.${field}`).toBeCloseTo(value, 10);
    expect(scores.overall.doubtedKeys).toBe(33);
  });
});

describe("the chosen letter", () => {
  test.each([
    ["<Answer>B<Answer> though A is close", "B"],
    ["<answer>c</ANSWER> not D", "C"],
    ["<Answer>A</Answer> <Answer>B<Answer> <Answer>C<Answer>", "B"],
    ["<Answer> A <Answer> or maybe D.", "D"],
    ["<Answer>G<Answer>", undefined],
    ["<Answer>b. more<Answer>", undefined],
    ["<Answer>A<Answer> FAILED", undefined],
    ["it may fail: C", "C"],
    ["A, since 答案是B and Cé and D_ and E2", "A"],
    ["25 °C", "C"],
    ["", undefined],
  ])("%j", (text, letter) => expect(chosenLetter(text)).toBe(letter));
});

describe("step metrics", () => {
  const score = (metric, expert, made) => STEP_METRICS[metric](calls(expert), calls(made));

  test("in-order stops at the first name that is not found", () => {
    expect(score("toolInOrder", "abcd", "xaxcd")).toBe(0.25);
    expect(score("toolAnyOrder", "aabcd", "xaxcd")).toBe(0.75);
    expect(score("toolExactMatch", "abcd", "abxd")).toBe(0.5);
    expect(score("toolExactMatch", "ab", "abxyz")).toBe(1);
  });

  test.each([
    [{ a: 1, b: [0, { c: null }] }, { b: [false, { c: null }], a: true }, 1],
    [{ a: 1 }, { a: "1" }, 0],
    [{ a: 2 }, { a: true }, 0],
    [{ a: [1, 2] }, { a: [2, 1] }, 0],
    [{ a: null }, {}, 0],
    [{ a: null }, { b: null }, 0],
    [{ a: "x/y" }, { a: "./x/y" }, 0],
    [{}, [], 0],
  ])("parameter: %j against %j", (expert, made, expected) => {
    expect(STEP_METRICS.parameter([{ name: "t", input: expert }], [{ name: "t", input: made }])).toBe(expected);
  });

  test("output names can be ignored, but not which output is used", () => {
    const steps = (names, used) => [
      { name: "make", input: { input: "benchmark/data/q/a.tif", output_paths: names } },
      { name: "use", input: { file: used } },
    ];
    const expert = steps(["q/x.tif", "q/y.tif"], "benchmark/out/q/y.tif");
    const renamed = steps(["one.tif", "two.tif"], "F:\\tmp/two.tif");
    expect(STEP_METRICS.parameter(expert, renamed)).toBe(0);
    expect(STEP_METRICS.parameterIgnoringOutputNames(expert, renamed)).toBe(1);
    expect(STEP_METRICS.parameterIgnoringOutputNames(expert, steps(["one.tif", "two.tif"], "one.tif"))).toBe(0.5);
  });

  test("each stricter metric is at most the one before it", () => {
    const call = fc.record({ name: fc.constantFrom("a", "b", "c"), input: fc.record({ x: fc.nat(1) }) });
    const property = fc.property(fc.array(call, { minLength: 1 }), fc.array(call), (expert, made) => {
      const { toolInOrder, toolExactMatch, parameterIgnoringOutputNames, parameter } = STEP_METRICS;
      const chain = [toolInOrder, toolExactMatch, parameterIgnoringOutputNames, parameter];
      const values = chain.map((metric) => metric(expert, made));
      expect(values).toEqual(values.toSorted((a, b) => b - a));
      expect(chain.map((metric) => metric(expert, [...expert, ...made]))).toEqual([1, 1, 1, 1]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a run in the original's format", () => {
  test("crashed, missing, repeated and unknown questions", () => {
    const truth = truthFile({ 1: ["ab", " A "], 2: ["ab", "B"], 3: ["ab", "C"], 9: ["a", "D"], 164: ["a", null] });
    const run = originalRun(
      [
        { question_index: "1", tool_calls: calls("x") },
        { question_index: "question1", tool_calls: calls("abx") },
        { question_index: 2, error: true },
        { question_index: "43", tool_calls: calls("a") },
      ],
      [
        { question_id: "1", final_answer: "", polished_answer: "<Answer>A<Answer>" },
        { question_id: "3", final_answer: "C" },
        { question_id: "3", final_answer: "unsure", polished_answer: "C" },
        { question_id: "9", final_answer: null, original_answer: "D" },
        { question_id: "164", final_answer: "" },
      ],
    );
    const { overall, products, rgb } = scoreRun(run, readTruth(truth)).ranges;
    expect(overall).toMatchObject({
      questions: 5,
      trajectoriesScored: 2,
      answersScored: 4,
      correct: 1,
      doubtedKeys: 2,
    });
    expect(overall).toMatchObject({
      accuracy: 0.25,
      accuracyWithoutDoubtedKeys: 0.5,
      parameter: 0.5,
      efficiency: 0.75,
    });
    expect(products).toMatchObject({ questions: 1, accuracy: 0, parameter: null });
    expect(rgb).toMatchObject({ questions: 0, accuracy: null });
  });

  test("as Python and Windows save it", () => {
    const text = '[{"question_index": "1",\r\n"tool_calls": [{"name": "a", "input": {"x": [NaN, -Infinity, "NaN"]}}]}]';
    const run = originalRun(
      `\ufeff${text}`,
      Buffer.from('\ufeff[{"question_id": "1", "final_answer": "A"}]', "utf16le"),
    );
    const [{ attempt, values }] = scoreRun(run, readTruth(truthFile({ 1: ["a", "A"] }))).questions;
    expect(attempt.calls[0].input.x).toEqual([Infinity, -Infinity, "NaN"]);
    expect(values).toMatchObject({ accuracy: 1, toolExactMatch: 1, parameter: 0 });
  });

  test("failed calls are counted by cause", () => {
    const outputs = [
      "3",
      "Failed to call model",
      "Error: x is not a valid tool",
      "Error: a.tif: No such file or directory",
      "Error: boom",
    ];
    const run = originalRun(
      [{ question_index: "1", tool_calls: outputs.map((output) => ({ name: "a", output })) }],
      [],
    );
    const { overall } = scoreRun(run, readTruth(truthFile({ 1: ["a", "A"] }))).ranges;
    expect(overall.failedCalls).toEqual({ perception: 1, unknown_tool: 1, path: 1, other: 1 });
  });

  test.each([
    [
      [{ question_index: "7", tool_calls: [{ input: {} }] }],
      [],
      /calls\.json, entry 1 \(question_index "7"\): tool_calls\[0\]\.name is missing/,
    ],
    [
      [{ question_index: "7", tool_calls: "none" }],
      [],
      /calls\.json, entry 1 \(question_index "7"\): tool_calls is "none"/,
    ],
    [[], [{ question_id: "1" }, { final_answer: "A" }], /polished\.json, entry 2: question_id is missing/],
    [[], [null], /polished\.json, entry 1: it is null/],
    [{}, [], /calls\.json is not a list/],
    ['[\n{"question_index": "1"\n"x"}]', [], /calls\.json is not valid JSON near line 3/],
  ])("a malformed file is named with its entry: %#", (trajectories, answers, message) => {
    expect(() => scoreRun(originalRun(trajectories, answers), readTruth(truthFile({ 1: ["a", "A"] })))).toThrow(
      message,
    );
  });

  test("a malformed key fails the command", async () => {
    const truth = save(join(scratch(), "key.json"), [{ question_index: "question4", tool_calls: [] }]);
    const { code, stderr } = await cli(["bench", "score", originalRun([], []), "--truth", truth]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/key\.json, entry 1 \(question_index "question4"\): final_answer is missing/);
  });
});

describe("bench compare", () => {
  const answering = (letters, name) =>
    originalRun(
      [
        {
          question_index: "1",
          query: "<script>q</script>",
          tool_calls: [{ name: "<img src=x>", input: { "<b>": "</small>" } }],
        },
      ],
      [...letters].map((letter, index) => ({ question_id: index + 1, final_answer: letter })),
      name,
    );
  const truth = () => truthFile(Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((id) => [id, ["a", "A"]])));

  test("pairs only the questions that both runs have", () => {
    const [, { paired }] = compareRuns([answering("ABBBBBAA", "one"), answering("BAAAAAA", "two")], readTruth(truth()));
    expect(paired.accuracy).toMatchObject({ pairs: 7, higher: 5, lower: 1, difference: 4 / 7 });
    expect(paired.accuracy.p).toBeCloseTo(14 / 64, 12);
  });

  test("names and model text stay text in the CSV and the page", async () => {
    const runs = [answering("AB", "=1+1"), answering("AA", "a,b")];
    const { stdout, cwd } = await cli([
      "bench",
      "compare",
      ...runs,
      "--truth",
      truth(),
      "--csv",
      "c.csv",
      "--html",
      "c.html",
    ]);
    expect(stdout).toMatch(/Answers correct +1 of 2 +2 of 2/);
    const [csv, page] = ["c.csv", "c.html"].map((name) => readFileSync(join(cwd, name), "utf8"));
    expect(csv).toContain("\r\n'=1+1,overall,accuracy,0.5,");
    expect(csv).toMatch(/\r\n"a,b",overall,accuracy,1,[\d.]+,1,0\.5,-1,1,2,1\r\n/);
    expect(page).not.toMatch(/<script|<img|https?:/);
    expect(page).toContain("&#60;img src=x&#62;");
  });
});

describeWithPython("intervals and tests", (python) => {
  test("agree with SciPy", () => {
    const script = `
import json
from scipy import stats
samples = [[(i * i % 7) / 7 for i in range(n)] for n in (2, 5, 6, 12, 247)]
print(json.dumps({
  "means": [[x, stats.ttest_1samp(x, 0).confidence_interval()] for x in samples],
  "counts": [[k, n, stats.binomtest(k, n).proportion_ci(method="wilson"), stats.binomtest(k, n).pvalue]
             for k, n in ((0, 5), (3, 6), (129, 247), (8, 8), (950, 2000))]}))`;
    const { means, counts } = JSON.parse(execFileSync(python, ["-c", script], { encoding: "utf8" }));
    const near = (interval, digits) => interval.map((end) => expect.closeTo(end, digits));
    for (const [values, interval] of means) expect(meanInterval(values, [-9, 9])).toEqual(near(interval, 3));
    for (const [hits, n, interval, p] of counts) {
      expect(shareInterval(Array.from({ length: n }, (_, index) => Number(index < hits)))).toEqual(near(interval, 9));
      expect(signTest(hits, n - hits)).toBeCloseTo(p, 9);
    }
  });
});
