import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ask, replay } from "../../src/index.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch } from "../support/files.ts";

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
  rmSync(join(data, "red_2020-07-01.tif"));
  const { identical, changedInputs, changedResults, answer } = await replay(run, { out: scratch() });
  expect(identical).toBe(false);
  expect(changedInputs.map(({ name, change }) => `${change} ${name}`).sort()).toEqual([
    "added nir_2020-08-01.tif",
    "changed nir_2020-06-01.tif",
    "missing red_2020-07-01.tif",
  ]);
  expect(changedResults.at(-1)).toMatchObject({ tool: "mean", before: expect.closeTo(5 / 12, 6), after: 0 });
  expect(answer).toMatch(/is 0\.000[\s\S]*no file for 2020-07-01, 2020-08-01/);
});

test("a unit that was judged from the values is not kept for data in another", async () => {
  const [kelvin, celsius] = [scratch(), scratch()];
  await makeRaster(join(kelvin, "lst_2020-07-01.tif"), [[300]]);
  await makeRaster(join(celsius, "lst_2020-07-01.tif"), [[27]]);
  const { run, answer } = await ask("mean LST", { model: "none", data: [kelvin], out: scratch() });
  expect(answer).toContain("300.00 K");
  expect((await replay(run, { data: [celsius], out: scratch() })).answer).toBeNull();
});

test("an output with other pixels under the same name counts as changed", async () => {
  const { run, data } = await recordedRun();
  await makeRaster(join(data, "nir_2020-06-01.tif"), [[0.75, 0.5]]);
  const { changedResults } = await replay(run, { out: scratch() });
  expect(changedResults.map(({ tool }) => tool)).toEqual(["calculate_batch_ndvi"]);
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
