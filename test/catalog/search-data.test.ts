import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { replay } from "../../src/index.ts";
import { Run } from "../../src/run/run.ts";
import { describeShared, makeRaster, readJson, readRaster, SHARED, scratch } from "../support/files.ts";
import { boxes } from "../support/scenes.ts";
import { stacServer } from "../support/stac-server.ts";
import { expectClose, workbench } from "../support/tools.ts";

const [SIDE, CRS, LEFT, TOP] = [600, { epsg: 32613 }, 490000, 4450000];
const DATES = ["2023-07-01", "2023-08-01", "2023-08-11"];
const folder = scratch();
let server: Awaited<ReturnType<typeof stacServer>>;
let bench: ReturnType<typeof workbench>;

const asset = (name, extra?) => ({ href: `https://files.example/scenes/${name}.tif`, type: "image/tiff", ...extra });
const lonLat = (column, row) => toLonLat(CRS, [LEFT + 30 * column, TOP - 30 * row]);
const boxOf = async (left, top, right, bottom) => [...(await lonLat(left, bottom)), ...(await lonLat(right, top))];
const idOf = (date) => `LC08_L2SP_033032_${date.replaceAll("-", "")}_20230901_02_T1`;
const requested = () => [...new Set(server.requests.filter(({ range }) => range).map(({ path }) => basename(path)))];

async function search(items, args = {}) {
  server.serve(items.map((item) => ({ collection: "all", ...item })));
  return (await bench.call("search_catalog", { catalog: "local", collection: "all", ...args })).value.results;
}

beforeAll(async () => {
  const options = { width: SIDE, type: "uint16", place: { crs: CRS, geotransform: [LEFT, 30, 0, TOP, 0, -30] } };
  const image = (at) => [Array.from({ length: SIDE * SIDE }, (_, index) => at(index % SIDE, Math.floor(index / SIDE)))];
  for (const [day, date] of DATES.entries()) {
    const bands = {
      SR_B4: (x, y) => 9000 + x + y,
      SR_B5: (x) => 20000 + 1000 * day + 3 * x,
      QA_PIXEL: (x, y) => ((x + y + day) % 7 ? 21824 : 22280),
    };
    for (const [band, at] of Object.entries(bands))
      await makeRaster(join(folder, `${idOf(date)}_${band}.tif`), image(at), options);
  }
});

beforeEach(async () => {
  [server, bench] = [await stacServer(folder), workbench()];
  vi.stubEnv("EARTH_AGENT_CACHE", scratch());
  vi.stubEnv("EARTH_AGENT_CONFIG", join(scratch(), "config.json"));
  const catalogs = { "earth-search": false, "planetary-computer": false, local: { url: server.url } };
  writeFileSync(process.env.EARTH_AGENT_CONFIG, JSON.stringify({ catalogs }));
});

afterEach(() => {
  server.close();
  vi.unstubAllEnvs();
});

describe("a query on a search's result", () => {
  const landsat = DATES.map((date) => ({
    id: idOf(date),
    properties: { datetime: `${date}T17:00:00Z` },
    assets: Object.fromEntries(
      Object.entries({ blue: "SR_B2", red: "SR_B4", nir08: "SR_B5", qa_pixel: "QA_PIXEL" }).map(([key, band]) => [
        key,
        asset(`${idOf(date)}_${band}`),
      ]),
    ),
  }));
  const onWholeFiles = async (expression) => (await workbench({ data: folder }).call("query", { expression })).value;

  test("fetches only the dates, bands and tiles that it needs, and gives what the whole files give", async () => {
    const results_path = await search(landsat, { bbox: await boxOf(0, 0, SIDE, SIDE) });
    const expression = `ndvi.during("2023-08").within(box(${await boxOf(20, 30, 90, 80)})).mean(space)`;
    const explained = await bench.call("query", { expression, results_path, explain: true });
    expect([explained.value.files.length, requested()]).toEqual([6, []]);
    const { value, warnings } = await bench.call("query", { expression, results_path });
    expectClose(value, await onWholeFiles(expression), 1e-12);
    expect(warnings).toEqual([]);
    expect(requested().sort()).toEqual(
      readdirSync(folder)
        .filter((name) => name.includes("_202308"))
        .sort(),
    );
    expect(server.sent).toBeLessThan((6 * SIDE * SIDE * 2) / 3);
    server.requests.length = 0;
    expect((await bench.call("query", { expression, results_path: "$r1" })).value).toEqual(value);
    expect(requested()).toEqual([]);
  });

  test("reads the dates that a step needs though they are not selected, and zones beyond the search's area", async () => {
    const results_path = await search(landsat, { bbox: await boxOf(0, 0, 10, 10) });
    const zones = join(folder, "fields.geojson");
    for (const path of [zones, join(bench.data, "fields.geojson")])
      writeFileSync(path, boxes({ a: await boxOf(300, 300, 320, 330), b: await boxOf(340, 310, 360, 320) }));
    const expression = 'nir.mean(zones("fields.geojson", "name")).diff().during("2023-08-01")';
    expectClose((await bench.call("query", { expression, results_path })).value, await onWholeFiles(expression), 1e-12);
  });

  test("is replayed, from the search on", async () => {
    server.serve(landsat.map((item) => ({ collection: "all", ...item })));
    const run = new Run({ question: "", model: "none" }, { data: [bench.data], out: scratch(), workers: 0 });
    const { run: record } = await run.complete(async () => {
      await run.call("search_catalog", { catalog: "local", collection: "all", bbox: await boxOf(0, 0, 10, 10) });
      const { value } = await run.call("query", { expression: "ndvi.mean(space).mean(time)", results_path: "$r1" });
      return { reason: "answered", answer: String(value) };
    });
    const again = await replay(record, { out: scratch() });
    expect([again.steps[1].outcome.ok, again.changedInputs, again.changedResults]).toEqual([true, [], []]);
  });

  test("space is the search's area, where the query names none", async () => {
    const results_path = await search(landsat, { bbox: await boxOf(100.2, 100.2, 109.8, 109.8) });
    const { value, notes } = await bench.call("query", { expression: "red.unmasked().count(space)", results_path });
    expect([value, notes.join()]).toEqual([[100, 100, 100], expect.stringContaining("Space is the search's area")]);
    const together = ["min", "max"].map((step) =>
      bench.call("query", { expression: `nir.${step}(space).max(time)`, results_path }),
    );
    expectClose(
      (await Promise.all(together)).map((outcome) => outcome.value),
      [0.41325, 0.4139925],
      1e-9,
    );
    const wider = `red.within(box(${await boxOf(0, 0, 300, 300)})).mean(space) - red.mean(space)`;
    expect((await bench.call("query", { expression: wider, results_path })).warnings.join()).toMatch(/reach beyond/);
    const failure = async (expression) => (await bench.toolbox.call("query", { expression, results_path })).error;
    expect((await failure("lst.mean(space)")).message).toMatch(/It holds blue, red, nir/);
    expect((await failure("red.at(10, 10)")).message).toMatch(/outside every scene/);
  });
});

describe("fetch_scenes", () => {
  const fetched = async (item, bands) =>
    bench.call("fetch_scenes", { results_path: await search([{ properties: {}, ...item }]), bands });

  test("brings MODIS's quality band, so that cloud is not counted", async () => {
    const id = "MOD13Q1.A2020177.h18v04.061.2020340144300";
    const layers = { NDVI: [7100, 100], EVI: [1, 1], pixel_reliability: [0, 3], VI_Quality: [0, 2] };
    const assets = {};
    for (const [layer, values] of Object.entries(layers)) {
      const key = `250m_16_days_${layer}`;
      await makeRaster(join(folder, `${id}_${key}.tif`), [values], { type: "int16" });
      assets[key] = asset(`${id}_${key}`);
    }
    const properties = { datetime: null, start_datetime: "2020-06-25T00:00:00Z" };
    const { outputs, value } = await fetched({ id, properties, assets }, ["ndvi"]);
    expect(outputs.map((path) => basename(path).replace(/.*days_/, ""))).toEqual([
      "NDVI.tif",
      "pixel_reliability.tif",
      `${id}.json`,
    ]);
    const mean = await workbench({ data: value[0] }).call("query", { expression: "ndvi.mean(space)" });
    expect(mean.value).toBeCloseTo(0.71, 9);
  });

  test("takes HLS's near infrared from the band that matches Landsat's, with Fmask", async () => {
    const bands = { B04: [1000, 1000], B08: [2000, 2000], B8A: [3000, 9000], Fmask: [64, 66] };
    for (const [key, values] of Object.entries(bands))
      await makeRaster(join(folder, `${key}.tif`), [values], { type: "int16" });
    const assets = { ...Object.fromEntries(Object.keys(bands).map((key) => [key, asset(key)])) };
    assets.B08["eo:bands"] = [{ common_name: "nir" }];
    const { value } = await fetched({ id: "HLS.S30.T49RCP.2024175T031521.v2.0", assets }, ["red", "nir"]);
    expect(await bench.bands("spectral_index", { scene_path: value[0], index: "NDVI" })).toEqual([[0.5, Number.NaN]]);
  });

  test("takes scale and nodata from the item, where STAC 1.1 lets its assets inherit them", async () => {
    await makeRaster(join(folder, "height.tif"), [[250, 9999]], { type: "uint16" });
    const properties = { nodata: 9999, "raster:scale": 0.01, unit: "m", bands: [{ name: "h", "raster:offset": 1 }] };
    const assets = {
      own: asset("height", { "raster:scale": 0.1 }),
      shared: asset("height", { bands: [{ name: "h" }] }),
    };
    const { outputs } = await fetched({ id: "canopy", properties, assets }, ["own", "shared"]);
    const bands = await Promise.all(outputs.slice(0, 2).map(async (path) => (await readRaster(path)).bands[0]));
    expect(bands).toMatchObject([
      { scale: 0.1, offset: 0, nodata: 9999, unit: "m" },
      { scale: 0.01, offset: 1, nodata: 9999, unit: "m" },
    ]);
  });

  describeShared("of Planetary Computer's Sentinel-2", () => {
    test("finds the red-edge bands, which share one common name, for a query too", async () => {
      const [item] = readJson(SHARED, "samples", "stac-planetary-computer", "sentinel-2-l2a-pc.json");
      for (const [key, value] of Object.entries({ B05: 2000, B06: 2500, B08: 4000, SCL: 4 }))
        await makeRaster(join(folder, basename(item.assets[key].href)), [[value]], { type: "uint16" });
      const { outputs } = await fetched({ ...item, collection: "all" }, ["rededge1", "rededge2"]);
      expect(outputs.slice(0, 3).map((path) => /_(\w{3})_\d\dm/.exec(basename(path))[1])).toEqual([
        "B05",
        "B06",
        "SCL",
      ]);
      const { value } = await bench.call("query", { expression: "ndre.mean(space)", results_path: "$r1.results" });
      expect(value).toBeCloseTo(0.5, 9);
    });
  });
});
