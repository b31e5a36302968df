import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings, writeSettings } from "../../src/bench/results.ts";
import { range } from "../../src/core/collections.ts";
import { loadConfig } from "../../src/core/config.ts";
import { ask, replay } from "../../src/index.ts";
import { RUN_FORMAT_VERSION } from "../../src/run/events.ts";
import { loadRecipe } from "../../src/run/recipe-file.ts";
import { makeRaster, ROOT, readJson, scratch } from "../support/files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const STORED = join(ROOT, "test", "stored");
const PLANNERS = ["planner", "model"];
const recordOf = (version, planner) => join(STORED, `run-v${version}-${planner}.jsonl`);

/** NDVI is 1/3 and 1/2 in June, and 1/2 and 3/4 in July, beside a pixel of fill. */
async function scenes() {
  const data = scratch();
  for (const [name, values] of Object.entries({
    "nir_2020-06-01": [0.5, 0.75, -9999],
    "red_2020-06-01": [0.25, 0.25, 0.25],
    "nir_2020-07-01": [0.75, 0.875, 0.5],
    "red_2020-07-01": [0.25, 0.125, -9999],
  }))
    await makeRaster(join(data, `${name}.tif`), [values], { nodata: -9999 });
  return data;
}

/** Stores the runs of a new format version. A stored one is never replaced. */
test.each(process.env.EARTH_AGENT_PIN ? PLANNERS : [])("store a run by the %s", async (planner) => {
  const data = await scenes();
  const script = [
    call("calculate_batch_ndvi", { input_nir_paths: "nir_*", input_red_paths: join(data, "red_*") }),
    call("calc_batch_image_mean", { file_list: "missing.tif" }),
    call("calc_batch_image_mean", { file_list: "$r1" }),
    call("mean", { x: "$r3" }),
    repeatResult,
  ];
  const model = planner === "model" ? { model: "compatible:m", baseUrl: (await scriptedModel(script)).url } : {};
  const { run } = await ask("What is the mean NDVI?", { model: "none", data: [data], out: scratch(), ...model });
  const text = readFileSync(join(run, "run.jsonl"), "utf8").replaceAll(run, "/out/run").replaceAll(data, "/data");
  if (!existsSync(recordOf(RUN_FORMAT_VERSION, planner))) writeFileSync(recordOf(RUN_FORMAT_VERSION, planner), text);
});

const stored = range(RUN_FORMAT_VERSION).flatMap((index) => PLANNERS.map((planner) => [index + 1, planner]));

test.each(stored)("a stored run of format %i by the %s replays", async (version, planner) => {
  const run = scratch();
  cpSync(recordOf(version, planner), join(run, "run.jsonl"));
  expect(JSON.parse(readFileSync(join(run, "run.jsonl"), "utf8").split("\n")[0]).version).toBe(version);
  const { steps, answer, report, changedResults, changedInputs } = await replay(run, {
    data: [await scenes()],
    out: scratch(),
  });
  expect(changedResults).toEqual([]);
  // The inputs are written afresh, so their bytes may follow the writer.
  expect(changedInputs.filter(({ change }) => change !== "changed")).toEqual([]);
  expect(steps.at(-1).outcome.value).toBeCloseTo((1 / 3 + 1 / 2 + 1 / 2 + 3 / 4) / 4, 6);
  for (const text of [answer, readFileSync(report, "utf8")]) expect(text).toMatch(/0\.52/);
});

test("a recipe, a configuration and a benchmark run of a later version are refused", async () => {
  const folder = scratch();
  const later = (name, content) => {
    expect(content.version, name).toBe(1);
    writeFileSync(join(folder, name), JSON.stringify({ ...content, version: 99 }));
    return join(folder, name);
  };
  const recipe = later("recipe.json", readJson(ROOT, "recipes", "heat-island.json"));
  expect(() => loadRecipe(recipe)).toThrow(/format version 99/);
  writeFileSync(join(folder, "empty.json"), "{}");
  const config = later("config.json", loadConfig(join(folder, "empty.json")));
  expect(() => loadConfig(config)).toThrow(/version/);
  const bench = scratch();
  await writeSettings(bench, {}, "0.1.0");
  const [manifest] = readdirSync(bench);
  later(manifest, readJson(bench, manifest));
  expect(() => readSettings(folder)).toThrow(/format version 99/);
});
