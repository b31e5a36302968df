import { readdirSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { range } from "../../src/core/collections.ts";
import { Engine } from "../../src/engine/engine.ts";
import { inlineExecutor } from "../../src/engine/executors.ts";
import { ThreadPool } from "../../src/engine/thread-pool.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch, UTM } from "../support/files.ts";
import { randomNumbers, workbench } from "../support/tools.ts";

const data = scratch();
const random = randomNumbers(4);
const FOCAL = { raster_path: "noise.tif", statistic: "median", size: 51 };

beforeAll(() =>
  makeRaster(join(data, "noise.tif"), [Float32Array.from({ length: 1500 ** 2 }, random)], { width: 1500 }),
);

function threaded(folder = data) {
  const engine = new Engine({ workers: 1 });
  onTestFinished(() => engine.close());
  return workbench({ data: folder, engine });
}

/** Whether each task went to a thread or stayed on this one. */
function watchTasks() {
  const [here, away] = [vi.spyOn(inlineExecutor, "run"), vi.spyOn(ThreadPool.prototype, "run")];
  onTestFinished(() => vi.restoreAllMocks());
  const names = (spy) => spy.mock.calls.map(([task]) => task.work.name);
  return { here: () => names(here), away: () => names(away), results: away.mock.results };
}

test.skipIf(process.platform === "win32").for(["SIGINT", "SIGTERM"])(
  "one %s leaves no output and no success",
  async (name) => {
    const out = scratch();
    const onStart = (child) =>
      vi
        .waitFor(() => expect(readdirSync(out).join()).toMatch(/partial/), { timeout: 50_000, interval: 5 })
        .then(() => child.kill(name));
    const args = ["tool", "focal_filter", "--args", JSON.stringify(FOCAL), "--data", data, "--out", out, "--json"];
    const { code, json } = await cli(args, { onStart });
    expect([code, json().error.code, readdirSync(out)]).toEqual([1, "cancelled", []]);
  },
);

test("a long list is analysed on a thread, which cancelling interrupts, and another call's task survives that", async () => {
  const [{ toolbox }, tasks, controller] = [threaded(), watchTasks(), new AbortController()];
  const long = toolbox.call("sens_slope", { x: range(10_000).map(random) }, { signal: controller.signal });
  await vi.waitFor(() => expect(tasks.away()).toEqual(["lists"]));
  const other = toolbox.call("mann_kendall_test", { x: range(3000) });
  await vi.waitFor(() => expect(tasks.away()).toHaveLength(2));
  controller.abort();
  await expect(tasks.results[0].value).rejects.toMatchObject({ code: "cancelled" });
  expect((await long).error.code).toBe("cancelled");
  expect((await other).value[3]).toBe(1);
  expect(tasks.here()).toEqual([]);
});

test("a cancelled call takes back the files that it finished, but none that replaced another", async () => {
  const { put, toolbox, out, call } = workbench();
  for (const name of ["a", "b", "c", "d"]) await put(`${name}.tif`, [1, 2]);
  const args = (pattern) => ({ expression: "x + 1", inputs: { x: pattern }, output_path: "{name}_more.tif" });
  await call("band_math", args("a.tif"));
  const controller = new AbortController();
  const onProgress = () => readdirSync(out).includes("b_more.tif") && controller.abort();
  const outcome = await toolbox.call("band_math", args("?.tif"), { signal: controller.signal, onProgress });
  expect([outcome.error.code, readdirSync(out)]).toEqual(["cancelled", ["a_more.tif"]]);
});

test("a large vector file is parsed on a thread, and gives what a small one gives", async () => {
  const [{ put, call, data: folder }, tasks] = [threaded(scratch()), watchTasks()];
  await put("x.tif", range(100), { width: 10 });
  const [west, , , north] = UTM.geotransform;
  const features = range(10).map((row) => {
    const [top, bottom] = [north - 30 * row, north - 30 * row - 30];
    const ring = [
      [west, top],
      [west + 300, top],
      [west + 300, bottom],
      [west, bottom],
      [west, top],
    ];
    return { type: "Feature", properties: { row }, geometry: { type: "Polygon", coordinates: [ring] } };
  });
  const text = JSON.stringify({ type: "FeatureCollection", crs: { properties: { name: "EPSG:32633" } }, features });
  writeFileSync(join(folder, "small.geojson"), text);
  writeFileSync(join(folder, "large.geojson"), text + " ".repeat(5e6));
  const means = async (zones) =>
    (await call("query", { expression: `files("x.tif").mean(zones("${zones}", "row"))` })).value;
  const small = await means("small.geojson");
  expect(tasks.away()).toEqual([]);
  expect(await means("large.geojson")).toEqual(small);
  expect(tasks.away()).toContain("vectors");
});

test("an output is flushed before it has its name, and its folder after", async () => {
  const { put, call, out } = workbench();
  await put("x.tif", [1, 2]);
  const handle = await open(import.meta.filename);
  const shownAtFlush = [];
  vi.spyOn(Object.getPrototypeOf(handle), "sync").mockImplementation(async () => {
    shownAtFlush.push(readdirSync(out).filter((name) => !name.startsWith(".")));
  });
  onTestFinished(() => vi.restoreAllMocks() && handle.close());
  await call("band_math", { expression: "x", inputs: { x: "x.tif" }, output_path: "y.tif" });
  expect(shownAtFlush).toEqual([[], ["y.tif"]]);
});
