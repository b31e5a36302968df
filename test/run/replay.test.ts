import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ask, replay } from "../../src/index.ts";
import { askScript, eventsOf, twoMonths } from "../support/ask.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { folderOf } from "../support/many-files.ts";
import { call } from "../support/model-server.ts";

async function recordedRun() {
  const data = scratch();
  for (const date of ["2020-06-01", "2020-07-01"]) {
    await makeRaster(join(data, `nir_${date}.tif`), [[0.5, 0.75]]);
    await makeRaster(join(data, `red_${date}.tif`), [[0.25, 0.25]]);
  }
  return { data, ...(await ask("What is the mean NDVI?", { model: "none", data: [data], out: scratch() })) };
}

test("an unchanged run is reproduced, on a copy of its data too", async () => {
  const { run, data, answer } = await recordedRun();
  const copy = scratch();
  cpSync(data, copy, { recursive: true });
  rmSync(data, { recursive: true });
  const { code, stdout } = await cli(["replay", run, "--data", copy]);
  expect(code).toBe(0);
  expect(stdout).toContain("Reproduced");
  expect(stdout).toContain(answer);
});

test("a changed, an added and a missing input are each named, and the answer follows the new numbers", async () => {
  const { run, data } = await recordedRun();
  await makeRaster(join(data, "nir_2020-06-01.tif"), [[0.25, 0.25]]);
  await makeRaster(join(data, "nir_2020-08-01.tif"), [[0.5, 0.5]]);
  for (const band of ["nir", "red"]) await makeRaster(join(data, `${band}_2020-09-01.tif`), [[0.5, 0.5]]);
  rmSync(join(data, "red_2020-07-01.tif"));
  const { identical, changedInputs, changedResults, answer } = await replay(run, { out: scratch() });
  expect(identical).toBe(false);
  expect(changedInputs.map(({ name, change }) => `${change} ${name}`)).toEqual(
    expect.arrayContaining(["added nir_2020-09-01.tif", "changed nir_2020-06-01.tif", "missing red_2020-07-01.tif"]),
  );
  expect(changedResults).toMatchObject([{ tool: "query", before: expect.closeTo(5 / 12, 6), after: 0 }]);
  expect(answer).toMatch(/is 0\.000[\s\S]*no file for 2020-07-01, 2020-08-01/);
});

test("a unit that was judged from the values is judged again for other data", async () => {
  const [kelvin, celsius] = [scratch(), scratch()];
  await makeRaster(join(kelvin, "lst_2020-07-01.tif"), [[300]]);
  await makeRaster(join(celsius, "lst_2020-07-01.tif"), [[27]]);
  const { run, answer } = await ask("mean LST", { model: "none", data: [kelvin], out: scratch() });
  expect(answer).toContain("300.00 K");
  expect((await replay(run, { data: [celsius], out: scratch() })).answer).toMatch(/300\.15 K.*taken to be in °C/s);
});

test("an output with other pixels under the same name counts as changed", async () => {
  const { data } = await recordedRun();
  const { run } = await askScript([call("query", { expression: 'ndvi.during("2020-06")' }), { text: "Done." }], {
    data: [data],
  });
  await makeRaster(join(data, "nir_2020-06-01.tif"), [[0.75, 0.5]]);
  const { changedResults } = await replay(run, { out: scratch() });
  expect(changedResults.map(({ tool }) => tool)).toEqual(["query"]);
});

test.each([
  ["query", { expression: "bt.mean(space)" }],
  ["calibrate_scene", { scene_path: "*_B10.TIF", bands: ["thermal"] }],
])("an edited MTL file is named as the input that moved the result of %s", async (tool, args) => {
  const [data, id] = [scratch(), "LC08_L1TP_014032_20180615_20200831_02_T1"];
  const items = (k2) => ({
    LANDSAT_PRODUCT_ID: id,
    SPACECRAFT_ID: "LANDSAT_8",
    RADIANCE_MULT_BAND_10: 3.342e-4,
    RADIANCE_ADD_BAND_10: 0.1,
    K1_CONSTANT_BAND_10: 774.8853,
    K2_CONSTANT_BAND_10: k2,
  });
  await makeRaster(join(data, `${id}_B10.TIF`), [[30000]], { type: "uint16" });
  writeFileSync(join(data, `${id}_MTL.json`), JSON.stringify(items(1321.0789)));
  const { run } = await askScript([call(tool, args), { text: "Done." }], { data: [data] });
  writeFileSync(join(data, `${id}_MTL.json`), JSON.stringify(items(1356)));
  const { changedInputs, changedResults } = await replay(run, { out: scratch() });
  expect(changedInputs).toEqual([{ name: `${id}_MTL.json`, change: "changed" }]);
  expect(changedResults).toHaveLength(1);
});

test("a conversation replays each question with its own answer, and keeps the verdict", async () => {
  const data = await twoMonths();
  const month = (name) => call("query", { expression: `lst.during("${name}").mean(space)` });
  const { run } = await askScript([month("june"), { text: "June had 301.25 K." }], { data: [data], question: "June?" });
  await askScript([month("july"), { text: "July had 311.25 K." }], { resume: run, question: "July?" });
  const { stdout } = await cli(["replay", run]);
  expect(stdout).toMatch(/^Reproduced.*> June\?\nJune had 301.25 K.*> July\?\nJuly had 311.25 K/s);
  await makeRaster(join(data, "lst_2020-07-01.tif"), [[320, 320]]);
  const again = await replay(run, { out: scratch() });
  expect(again.answers.map(({ question, answer }) => [question, answer])).toEqual([
    ["June?", "June had 301.25 K."],
    ["July?", null],
  ]);
  expect(eventsOf(again.run).filter(({ type }) => type === "replay_judged")).toMatchObject([
    { verdict: "changed", changedInputs: [{ name: "lst_2020-07-01.tif" }], changedResults: [{ id: "r2" }] },
  ]);
});

test.each([
  ["no call", []],
  ["only a failed call", [call("mean", {})]],
])("a run with %s is not reproduced", async (_, script) => {
  const { run } = await askScript([...script, { text: "It is 300 K." }]);
  expect(await replay(run, { out: scratch() })).toMatchObject({
    identical: false,
    verdict: "nothing_ran",
    answer: null,
  });
});

test("a changed date gives a new value, and an added one never turns an answer into a list", async () => {
  const data = await folderOf(["lst_2020-06-01.tif"], () => 300);
  const { run } = await ask("lst.mean(space)", { data: [data], out: scratch(), model: "none" });
  await makeRaster(join(data, "lst_2020-06-01.tif"), [[305, 305]]);
  expect(await replay(run, { out: scratch() })).toMatchObject({
    answer: expect.stringContaining("305.00 K"),
    query: "lst.mean(space)",
    value: 305,
  });
  await makeRaster(join(data, "lst_2020-07-01.tif"), [[310, 310]]);
  const again = await replay(run, { out: scratch() });
  expect([again.answer, again.value, again.verdict]).toEqual([null, undefined, "changed"]);
  expect(again.error.message).toContain("2 values where the answer had one");
  expect(readFileSync(again.report, "utf8")).toContain("Input added: lst_2020-07-01.tif");
});

test("a record cut short in mid-line still replays", async () => {
  const { run } = await recordedRun();
  appendFileSync(join(run, "run.jsonl"), '{"type":"tool_sta');
  expect((await replay(run, { out: scratch() })).identical).toBe(true);
});

test("a damaged, newer or foreign record says what is wrong", async () => {
  const path = join((await recordedRun()).run, "run.jsonl");
  const text = readFileSync(path, "utf8");
  for (const [content, message] of [
    [text.replace("\n", "\n{oops\n"), /damaged at line 2/],
    [text.replace('"version":1', '"version":99'), /format version 99/],
    ["hello", /not the record of a run/],
  ]) {
    writeFileSync(path, content);
    await expect(replay(path, { out: scratch() })).rejects.toThrow(message);
  }
});
