import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { expertSteps, optionFor, serveExpert } from "../../benchmarks/earth-bench/scripted-expert.js";
import { agrees, bench } from "../../benchmarks/earth-bench/support.js";
import { PRODUCT_TASKS } from "../../src/bench/practice/products.ts";
import { Scene } from "../../src/bench/practice/scene.ts";
import { SPECTRUM_TASKS } from "../../src/bench/practice/spectrum.ts";
import { readQuestions } from "../../src/bench/questions.ts";
import { scoreRun } from "../../src/bench/score.ts";
import { readTruth } from "../../src/bench/truth.ts";
import { groupBy } from "../../src/core/collections.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { Random } from "../../src/stats/random.ts";
import { cli } from "../support/cli.ts";
import { readJson, readRaster, scratch } from "../support/files.ts";

const SEED = process.env.EARTH_AGENT_PRACTICE_SEED ?? "7";

describe("bench generate", () => {
  let folder: string;
  beforeAll(async () => {
    folder = join(scratch(), "practice");
    expect((await cli(["bench", "generate", "--seed", SEED, "--out", folder])).code).toBe(0);
  });

  async function execute(id, question, profile) {
    const toolbox = openToolbox({ data: [join(folder, "data", `question${id}`)], out: scratch(), profile, workers: 0 });
    const steps = [];
    for (const step of expertSteps(question))
      steps.push({ ...step, outcome: await toolbox.call(step.name, step.input) });
    return steps;
  }

  test("writes 60 labelled questions of 12 kinds, with every letter the key equally often", () => {
    const questions = readQuestions(join(folder, "question.json"));
    const sizes = questions.map((question) => readdirSync(join(folder, "data", question.folder)).length);
    expect([Math.min(...sizes), Math.max(...sizes)]).toEqual([2, 700]);
    expect(new Set(questions.map(({ synthetic }) => synthetic.kind)).size).toBe(12);
    expect([...groupBy(questions, ({ key }) => key).values()].map(({ length }) => length)).toEqual([15, 15, 15, 15]);
    for (const { text, options, synthetic } of questions) {
      expect(text.auto).not.toBe(text.instruct);
      expect(new Set(options).size).toBe(4);
      expect(synthetic).toMatchObject({ version: 1, seed: Number(SEED), profile: "standard" });
    }
    const truth = readTruth(join(folder, "extracted_tool_calls_GT.json"));
    expect(truth).toEqual(readTruth(join(folder, "question.json")));
    expect(truth.some(({ doubted }) => doubted)).toBe(false);
  });

  test("the rasters have fill values, and the series have gaps", async () => {
    const data = join(folder, "data", "question128");
    const names = readdirSync(data).sort();
    const [first, last] = [names[0], names.at(-1)].map((name) => Date.parse(/\d{4}-\d\d-\d\d/.exec(name)[0]));
    expect((last - first) / 86_400_000).toBeGreaterThan(names.length + 30);
    const { values, metadata } = await readRaster(join(data, names[0]));
    expect(values[0]).toContain(-9999);
    expect(JSON.stringify(metadata)).toContain("Synthetic");
  });

  test("every reference step gives the scene's own value, and the last gives the keyed option", async () => {
    for (const [id, question] of Object.entries(readJson(folder, "question.json"))) {
      const steps = await execute(id, question, "standard");
      for (const { name, output, outcome } of steps)
        expect(
          outcome.ok && agrees(outcome.value, output),
          `${id} ${name}: ${JSON.stringify([outcome, output]).slice(0, 600)}`,
        ).toBe(true);
      const option = optionFor(JSON.stringify(steps.at(-1).outcome.value), question.choices);
      expect(option, `question ${id}`).toBe(question.evaluation[0].gt_answer.whitelist);
    }
  });

  test.each([
    ["paper", "literal"],
    ["earth-agent", "compact"],
  ])("under the %s harness, the reference plan answers one question of each kind", async (harness, style) => {
    const questions = join(folder, "question.json");
    const expert = await serveExpert(readJson(questions), style);
    onTestFinished(expert.close);
    const { run } = await bench(
      "run",
      questions,
      "--ids",
      "1-6,101-106",
      "--harness",
      harness,
      "--out",
      scratch(),
      ...expert.flags,
    );
    const { overall } = scoreRun(run, readTruth(questions)).ranges;
    expect([overall.answersScored, overall.correct, overall.failedCalls]).toEqual([12, 12, {}]);
  });

  test("counting fill values as data misses the scene's value", async () => {
    const [, { output, outcome }] = await execute("103", readJson(folder, "question.json")["103"], "earthbench");
    expect(agrees(outcome.value, output)).toBe(false);
  });

  test("a folder that holds something is left alone", async () => {
    const out = scratch();
    writeFileSync(join(out, "question.json"), "mine");
    const { code, stderr } = await cli(["bench", "generate", "--out", out]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("is not empty")]);
    expect(readFileSync(join(out, "question.json"), "utf8")).toBe("mine");
    expect(existsSync(join(out, "data"))).toBe(false);
  });
});

test("a seed fixes the scene, and the truth lies at the keyed option", () => {
  const task = fc.constantFrom(...SPECTRUM_TASKS, ...PRODUCT_TASKS);
  const property = fc.property(task, fc.nat(), fc.nat(3), ({ draw, sizes }, seed, key) => {
    const scenes = [0, 1].map(() => new Scene("question1", new Random(seed)));
    const [first, again] = scenes.map((scene) => draw(scene, sizes[0], key));
    expect([again, scenes[1].trajectory()]).toEqual([first, scenes[0].trajectory()]);
    fc.pre(first.options !== undefined);
    expect(optionFor(JSON.stringify(scenes[0].trajectory().at(-1).output), first.options)).toBe("ABCD"[key]);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
