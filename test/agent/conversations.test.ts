import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
import { followPlan, unlessRefused } from "../../src/run/follow-plan.ts";
import { fillRecipe } from "../../src/run/recipe.ts";
import { loadRecipe } from "../../src/run/recipe-file.ts";
import { recipeFromRun } from "../../src/run/recipe-from-run.ts";
import { readRecord } from "../../src/run/record.ts";
import { replay } from "../../src/run/replay.ts";
import { Run } from "../../src/run/run.ts";
import { askScript, eventsOf, twoMonths } from "../support/ask.ts";
import { cli } from "../support/cli.ts";
import { ROOT, scratch } from "../support/files.ts";
import { folderOf } from "../support/many-files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const MEANS = call("calc_batch_image_mean", { file_list: "lst_*.tif" });
const flagsFor = async (server) => ["--model", "compatible:m", "--base-url", server.url, "--data", await twoMonths()];

test("chat keeps memory and results across questions in any language, and flags an untraced number", async () => {
  const server = await scriptedModel([
    MEANS,
    { text: "July had 311.3 K." },
    call("mean", { x: "$r1" }),
    { text: "平均为306.25 K，比去年高2.5 K。" },
  ]);
  const done = await cli(["chat", ...(await flagsFor(server))], {
    input: "How hot was July?\n\n平均温度呢？\nexit\nUnasked\n",
  });
  expect([done.code, done.stdout]).toEqual([0, "July had 311.3 K.\n平均为306.25 K，比去年高2.5 K。\n"]);
  expect(done.stderr).toMatch(
    /311.3 from \$r1.*306.25 from \$r2\nWarning: no tool produced 2.5\.\n200 tokens read, 20 written/s,
  );
  const said = server.requests[2].body.messages.slice(1).map(({ role, content }) => (role === "user" ? content : role));
  expect(said).toEqual(["How hot was July?", "assistant", "tool", "assistant", "平均温度呢？"]);
  const run = join(done.cwd, /Run: (.*)/.exec(done.stderr)[1]);
  expect((await replay(run, { out: scratch() })).steps.map(({ outcome }) => outcome.value)).toEqual([
    [301.25, 311.25],
    306.25,
  ]);
});

test("a forced answer says so, and ask --resume goes on from it", async () => {
  const server = await scriptedModel([MEANS, { text: "Unsure." }, call("mean", { x: "$r1" }), repeatResult]);
  const first = await cli(["ask", "Q", ...(await flagsFor(server)), "--max-steps", "1"]);
  expect(first.stdout).toMatch(/^Unsure.\n\(Unfinished: the model ran out of steps/);
  const run = join(first.cwd, /Run: (.*)/.exec(first.stderr)[1]);
  const second = await cli(["ask", "--resume", run, "--base-url", server.url, "--json"]);
  expect(second.json()).toMatchObject({ answer: "$r2 = 306.25", reason: "answered", usage: { inputTokens: 400 } });
});

test("another MCP server's tools join the catalogue, and one that dies is a failed step", async () => {
  const entry = (...mode) => ({
    command: process.execPath,
    args: [join(ROOT, "test/support/other-mcp-server.js"), ...mode],
  });
  const config = join(scratch(), "config.json");
  writeFileSync(config, JSON.stringify({ mcpServers: { other: entry(), broken: entry("crash") } }));
  const script = [
    MEANS,
    call("other__sum", { values: "$r1" }),
    call("other__die", {}),
    call("mean", { x: "$r1" }),
    repeatResult,
  ];
  const server = await scriptedModel(script);
  const done = await cli(["ask", "Q", ...(await flagsFor(server)), "--json"], { env: { EARTH_AGENT_CONFIG: config } });
  const { answer, steps, run } = done.json();
  expect(server.requests[0].body.messages[0].content).toContain("other__sum");
  expect(done.stderr).toContain("The MCP server broken was left out");
  expect([steps[1].outcome.value, steps[2].outcome.error.code, answer]).toEqual([
    612.5,
    "remote_error",
    "$r4 = 306.25",
  ]);
  expect((await replay(run, { out: scratch() })).identical).toBe(true);
  const elsewhere = await replay(run, { out: scratch(), data: [await twoMonths(1)] });
  expect(elsewhere.steps[1].outcome.error.message).toMatch(/calls no server/);
});

describe("recipes", () => {
  const save = async (script, question = "Q") => {
    const { run } = await askScript([...script, { text: "A" }], { question });
    return recipeFromRun(readRecord(run), "r", openToolbox().registry);
  };

  test("a run is saved with slots, runs on other data, and is offered to a model", async () => {
    const script = [
      call("nonsense", {}),
      MEANS,
      call("mean", { x: "$r2" }),
      call("multiply", { a: "$r3", b: 2 }),
      { text: "A" },
    ];
    const { run } = await askScript(script, { question: "What is twice the mean?" });
    const env = { EARTH_AGENT_CONFIG: join(scratch(), "config.json") };
    writeFileSync(env.EARTH_AGENT_CONFIG, "{}");
    const { path, slots } = (await cli(["recipe", "save", run, "twice", "--json"], { env })).json();
    expect(path).toBe(join(env.EARTH_AGENT_CONFIG, "../recipes/twice.json"));
    expect(slots).toMatchObject({
      file_list: { type: "files", default: "lst_*.tif" },
      b: { type: "number", default: 2 },
    });
    expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({ format: "earth-agent-recipe", version: 1 });
    expect((await cli(["recipe", "save", run, "twice"], { env })).stderr).toContain("--force");

    const data = await folderOf(["t_2021-01-01.tif"], () => 7);
    const done = await cli(
      ["recipe", "run", "twice", "--data", data, "--set", "file_list=t_*", "--set", "b=3", "--json"],
      { env },
    );
    expect(done.json().answer).toContain("multiply of r3: 21.00");
    expect((await replay(done.json().run, { out: scratch() })).identical).toBe(true);

    const server = await scriptedModel([
      call("find_files", { end: "2020-06" }),
      call("recipe_twice", { file_list: "$r1" }),
      call("ceil_number", { n: "$r2" }),
      repeatResult,
    ]);
    const asked = (await cli(["ask", "Q", ...(await flagsFor(server)), "--json"], { env })).json();
    expect(server.requests[0].body.messages[0].content).toContain("recipe_twice: What is twice the mean?");
    expect(asked.answer).toMatch(/^\$r3 = 603/);
    expect(eventsOf(asked.run).filter(({ type }) => type === "tool_finished")).toHaveLength(5);
    expect((await replay(asked.run, { out: scratch() })).identical).toBe(true);
  });

  test("what the model copied from a result becomes a reference", async () => {
    const { steps, slots } = await save(
      [MEANS, call("mean", { x: [301.25, 311.25] }), call("difference", { a: "306.3", b: 300 })],
      "How far above 300 K?",
    );
    expect(steps.slice(1).map(({ args }) => args)).toEqual([{ x: "$r1" }, { a: "$r2", b: "{{b}}" }]);
    expect(slots.b.default).toBe(300);
  });

  test("a run in which the model picked from a series by eye is not saved", async () => {
    await expect(save([MEANS, call("kelvin_to_celsius", { kelvin: 311.25 })])).rejects.toThrow(
      /311.25 copied from the series \$r1/,
    );
  });

  const query = (expression) => call("query", { expression });

  test("a number copied into a query becomes a reference, and a date that a call found is refused", async () => {
    const first = query("low = lst.mean(space).min(time); low - 400");
    const { steps } = await save([first, query('(lst.during("2020") - 301.25 > -98.75).share(space)')]);
    expect(steps[1].args.expression).toBe('(lst.during("2020") - $r1.low > -(-$r1)).share(space)');
    const picking = [query("lst.mean(space).argmax(time)"), query('lst.during("2020-07-01").max(space)')];
    await expect(save(picking)).rejects.toThrow(/"2020-07-01" copied/);
  });

  test("a query's result is told by the shape that it has on the new data", async () => {
    const recipe = await save([query('lst.during("june").mean(space)'), query("lst.mean(space).argmax(time)")]);
    const data = await folderOf(["lst_2021-06-01.tif", "lst_2021-06-09.tif"], (name) => 300 + Number(name[13]));
    const run = new Run({ question: "Q", model: "none" }, { data: [data], out: scratch() });
    const { answer } = await run.complete(() => unlessRefused(() => followPlan(run, fillRecipe(recipe, {}))));
    expect(answer).toMatch(
      /2021-06-01 {2}301.00 K\n {2}2021-06-09 {2}309.00 K\n.*r2 = query: 309.00 K \(2021-06-09\)/s,
    );
  });

  test.each([
    ["{", /not valid JSON/],
    ["[]", /not a recipe/],
    ['{"format": "earth-agent-recipe", "version": 2}', /Update earth-agent/],
    ['{"format": "earth-agent-recipe", "version": 1, "name": "a"}', /steps/],
  ])("the file %s is refused", (content, message) => {
    const path = join(scratch(), "r.json");
    writeFileSync(path, content);
    expect(() => loadRecipe(path)).toThrow(message);
  });
});
