import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { describeShared, makeRaster, readJson, readRaster, SHARED, scratch } from "../support/files.ts";
import { stacServer } from "../support/stac-server.ts";
import { workbench } from "../support/tools.ts";

const [SIDE, CRS, LEFT, TOP] = [1024, { epsg: 32613 }, 490000, 4450000];
const redAt = (x, y) => 1500 + ((x * 7 + y * 13) % 1000) + ((x * y) % 251);
const folder = scratch();
let server: Awaited<ReturnType<typeof stacServer>>;
let bench: ReturnType<typeof workbench>;
let bbox: number[];

function configure(entry = {}) {
  const catalogs = { "earth-search": false, "planetary-computer": false, local: { url: server.url, ...entry } };
  writeFileSync(process.env.EARTH_AGENT_CONFIG, JSON.stringify({ catalogs }));
}

const asset = (name, extra) => ({ href: `https://files.example/scenes/${name}.tif`, type: "image/tiff", ...extra });
const scene = (properties = {}) => ({
  id: "S2B_13TDE_20230813_0_L2A",
  collection: "sentinel-2-l2a",
  properties: { datetime: "2023-08-13T10:07:53Z", "s2:processing_baseline": "05.09", ...properties },
  assets: { red: asset("B04", { "raster:bands": [{ scale: 0.0001, offset: -0.1 }] }), scl: asset("SCL") },
});
const searchArgs = (args) => ({ catalog: "local", collection: "sentinel-2-l2a", bbox, ...args });
const find = async (args) => (await bench.call("search_catalog", searchArgs(args))).value;
const fetchRed = async (args) =>
  bench.toolbox.call("fetch_scenes", { results_path: (await find()).results, bands: ["red"], ...args });
const blockRequests = () => server.requests.filter(({ path, range }) => path.endsWith("B04.tif") && !/=0-/.test(range));

beforeAll(async () => {
  const place = (pixel) => ({ crs: CRS, geotransform: [LEFT, pixel, 0, TOP, 0, -pixel] });
  const red = Array.from({ length: SIDE * SIDE }, (_, at) => redAt(at % SIDE, Math.floor(at / SIDE)));
  await makeRaster(join(folder, "B04.tif"), [red], { width: SIDE, type: "uint16", nodata: 0, place: place(10) });
  const classes = new Array((SIDE / 2) ** 2).fill(4);
  await makeRaster(join(folder, "SCL.tif"), [classes], {
    width: SIDE / 2,
    type: "uint8",
    compressed: true,
    place: place(20),
  });
  // Columns 200 to 300 and rows 200 to 300, which touch four tiles.
  bbox = [...(await toLonLat(CRS, [LEFT + 2005, TOP - 2995])), ...(await toLonLat(CRS, [LEFT + 2995, TOP - 2005]))];
});

beforeEach(async () => {
  [server, bench] = [await stacServer(folder), workbench()];
  vi.stubEnv("EARTH_AGENT_CACHE", scratch());
  vi.stubEnv("EARTH_AGENT_CONFIG", join(scratch(), "config.json"));
  configure();
  server.serve([scene()]);
});

afterEach(() => {
  server.close();
  vi.unstubAllEnvs();
});

describe("fetching", () => {
  test("writes the area's own pixels, from merged ranges, and the second time from the cache", async () => {
    const { value, outputs, labels } = await fetchRed();
    expect(outputs.map((path) => basename(path))).toEqual(["B04.tif", "SCL.tif", `${scene().id}.json`]);
    expect(labels).toEqual([{ file: value[0], date: "2023-08-13" }]);
    const [red, classes] = [await readRaster(outputs[0]), await readRaster(outputs[1])];
    expect(red.grid).toMatchObject({ width: 100, height: 100, geotransform: [LEFT + 2000, 10, 0, TOP - 2000, 0, -10] });
    expect(classes.grid).toMatchObject({
      width: 50,
      height: 50,
      geotransform: [LEFT + 2000, 20, 0, TOP - 2000, 0, -20],
    });
    expect(red.values[0]).toEqual(red.values[0].map((_, at) => redAt(200 + (at % 100), 200 + Math.floor(at / 100))));
    // This file's directory is at its end; then each row of two tiles is one request.
    expect(blockRequests()).toHaveLength(3);
    expect(server.sent).toBeLessThan(statSync(join(folder, "B04.tif")).size / 3);
    const again = await fetchRed();
    expect(blockRequests()).toHaveLength(4);
    expect(readFileSync(again.outputs[0]).equals(readFileSync(outputs[0]))).toBe(true);
  });

  test.each([
    ["S2B_13TDE_20230813_0_L2A", { "earthsearch:boa_offset_applied": true }, 0],
    ["S2B_13TDE_20230813_0_L2A", { "s2:processing_baseline": "03.01" }, 0],
    ["S2B_T13TDE_20230813T100753_L2A", {}, -0.1],
  ])("scales %s with %j by an offset of %d", async (id, properties, offset) => {
    server.serve([{ ...scene(properties), id }]);
    const { value, outputs } = await fetchRed();
    const red = await readRaster(outputs[0]);
    expect(red.bands[0]).toMatchObject({ scale: 0.0001, offset });
    const calibrated = await bench.bands("calibrate_scene", { scene_path: value[0], bands: ["red"] });
    expect(calibrated[0][0]).toBeCloseTo(redAt(200, 200) * 0.0001 + offset, 6);
  });

  test("leaves raw, with a warning, a scene whose offset Earth Search may have removed", async () => {
    const { outputs, warnings } = await fetchRed();
    expect((await readRaster(outputs[0])).bands[0]).toMatchObject({ scale: 1, offset: 0 });
    expect(warnings).toEqual([expect.stringMatching(/B04.tif: .* holds raw numbers/)]);
  });

  test("reads results as other programs save them, and names what it cannot read", async () => {
    server.serve([{ ...scene(), id: "plain", properties: { datetime: "2023-08-13T10:07:53Z" } }]);
    const text = readFileSync((await find()).results, "utf8");
    const fetchAs = (content) => {
      writeFileSync(join(bench.data, "saved.json"), content);
      return bench.toolbox.call("fetch_scenes", { results_path: "saved.json", bands: ["red"] });
    };
    const numbersAsText = JSON.stringify(JSON.parse(text), (_, value) =>
      typeof value === "number" ? `${value}` : value,
    );
    const fromPython = text.replace('"scale":', '"nodata":NaN,"scale":');
    for (const content of [Buffer.from(`\ufeff${text}\r\n`, "utf16le"), numbersAsText, fromPython]) {
      const { grid, bands } = await readRaster((await fetchAs(content)).outputs[0]);
      expect([grid.width < SIDE / 8, bands[0].scale, bands[0].offset]).toEqual([true, 0.0001, -0.1]);
    }
    for (const [content, message] of [
      ["", /is empty/],
      [text.replace(/}$/, ",}"), /not valid JSON at position/],
      [text.replace(/"area":\[[^,]+/, '"area":[null'), /not four numbers/],
      [text.replace('"href"', '"link"'), /item 1 has no valid assets.red.href/],
    ])
      expect((await fetchAs(content)).error.message).toMatch(message);
  });

  test("takes the area from a raster or a vector file", async () => {
    await bench.put("site.tif", [1, 1, 1, 1], {
      width: 2,
      place: { crs: CRS, geotransform: [LEFT + 5, 15, 0, TOP - 5, 0, -15] },
    });
    writeFileSync(
      join(bench.data, "site.geojson"),
      JSON.stringify({ type: "MultiPoint", coordinates: [bbox.slice(0, 2), bbox.slice(2)] }),
    );
    for (const [area_path, width] of [
      ["site.tif", 4],
      ["site.geojson", 100],
    ])
      expect((await readRaster((await fetchRed({ area_path })).outputs[0])).grid.width).toBe(width);
  });

  test("a dropped connection is retried; if it lasts, nothing is written and what arrived is kept", async () => {
    const isLowerRow = ({ range }) => range.startsWith(`bytes=${16 + 4 * 256 * 256 * 2}-`);
    server.drops = isLowerRow;
    const failed = await fetchRed({ output_path: "scenes" });
    expect(failed.error).toMatchObject({
      code: "remote_error",
      message: expect.stringMatching(/B04.tif failed 4 times.*repeat the call/),
    });
    expect(existsSync(join(bench.toolbox.workspace.out, "scenes"))).toBe(false);
    let drops = 1;
    server.drops = (request) => isLowerRow(request) && drops-- > 0;
    server.requests.length = 0;
    const { outputs } = await fetchRed({ output_path: "scenes" });
    expect(blockRequests().slice(1).map(isLowerRow)).toEqual([true, true]);
    expect((await readRaster(outputs[0])).values[0].at(-1)).toBe(redAt(299, 299));
  });

  test("signs when it reads, renews a refused token, and shows no signature", async () => {
    configure({ tokenUrl: `${server.url}/token`, hosts: [server.url] });
    server.signed = true;
    server.intercept = () => {
      if (blockRequests().length === 1 && server.tokens === 1) server.tokens++;
    };
    const outcome = await fetchRed();
    expect(outcome.ok).toBe(true);
    expect(server.requests.filter(({ path }) => path === "/token/127/scenes")).toHaveLength(2);
    server.intercept = ({ range, body }, response) => range && response.writeHead(403).end(JSON.stringify(body));
    const refused = await fetchRed();
    expect(refused.error.message).toMatch(/answered 403/);
    const kept = [bench.toolbox.workspace.out, process.env.EARTH_AGENT_CACHE].flatMap((root) =>
      readdirSync(root, { recursive: true }).map((name) => join(root, name)),
    );
    const texts = kept.map((path) => path + (statSync(path).isFile() ? readFileSync(path, "latin1") : ""));
    expect([JSON.stringify([outcome, refused]), ...texts].some((text) => text.includes("SECRET"))).toBe(false);
  });

  test.each([
    [{ max_megabytes: 0.1 }, "too_large", /would download 0.5\d MB/],
    [{ bands: ["thermal"] }, "missing_band", /It has red, scl/],
    [{ scenes: ["S2B"] }, "not_found", /S2B_13TDE/],
    [{ bbox: [10, 10, 11, 11] }, "no_data", /outside every scene/],
    [{ bbox: [500000, 4400000, 510000, 4410000] }, "bad_argument", /in degrees/],
  ])("refuses %j", async (args, code, message) => {
    expect((await fetchRed(args)).error).toEqual({ code, message: expect.stringMatching(message) });
  });

  test("an id cannot lead out of the folder", async () => {
    server.serve([{ ...scene(), id: "../../x" }]);
    const { value } = await fetchRed({ output_path: "scenes" });
    expect(value).toEqual([join(bench.toolbox.workspace.out, "scenes", "__.._x")]);
  });

  test("a confined call reaches only configured hosts, by name, asset or redirect", async () => {
    const other = await stacServer(folder);
    try {
      other.serve([scene()]);
      const direct = await bench.toolbox.call("search_catalog", searchArgs({ catalog: other.url }));
      server.intercept = ({ path, range }, response) =>
        range && response.writeHead(302, { location: other.url + path }).end();
      const redirected = await fetchRed();
      server.items = other.items;
      const linked = await fetchRed();
      expect([direct, redirected, linked].map(({ error }) => error?.code)).toEqual(new Array(3).fill("forbidden_path"));
      expect(other.requests).toEqual([]);
      const own = openToolbox({ data: [scratch()], out: scratch(), confined: false, workers: 0 });
      expect((await own.call("search_catalog", searchArgs({ catalog: other.url }))).ok).toBe(true);
      configure({ hosts: [other.url] });
      server.serve([scene()]);
      expect((await fetchRed()).ok).toBe(true);
    } finally {
      other.close();
    }
  });
});

test("an empty search says what was asked, and writes nothing", async () => {
  server.serve([scene({ "eo:cloud_cover": 80 })]);
  const failure = async (args) => (await bench.toolbox.call("search_catalog", searchArgs(args))).error;
  expect(await failure({ max_cloud: 10, start: "2023-08" })).toEqual({
    code: "no_data",
    message: expect.stringMatching(
      /no scene of sentinel-2-l2a in .* from 2023-08 with at most 10% cloud. 1 scene had more/,
    ),
  });
  expect((await failure({ collection: "sentinel2-l2a" })).message).toMatch(/no collection .* nearest: sentinel-2-l2a/);
  expect(readdirSync(bench.toolbox.workspace.out)).toEqual([]);
});

describeShared("real catalogues' items", () => {
  const sample = (name) => readJson(SHARED, "samples", name);

  test.each(["GET", "POST"])("pages by %s links", async (method) => {
    const { features } = sample("stac-earth-search/item-collection.json");
    server.serve(features);
    server.method = method;
    const args = { collection: "sentinel-2-c1-l2a", start: "2024", end: "2024-02", max_cloud: 60 };
    const { scenes, megabytes } = await find(args);
    const clear = features.filter(({ properties }) => properties["eo:cloud_cover"] <= 60);
    const inOrder = clear.toSorted((a, b) => a.properties.datetime.localeCompare(b.properties.datetime));
    expect(scenes.map(({ id }) => id)).toEqual(inOrder.map(({ id }) => id));
    const pages = server.requests.filter(({ path }) => path === "/search");
    expect(pages.map((page) => page.method)).toEqual(new Array(4).fill(method));
    const { datetime, bbox: sent, query } = pages.at(-1).body;
    expect([datetime, String(sent)]).toEqual(["2024-01-01T00:00:00Z/2024-02-29T23:59:59.999Z", String(bbox)]);
    expect(method === "GET" ? JSON.parse(query) : query).toEqual({ "eo:cloud_cover": { lte: 60 } });
    const whole = clear.reduce((sum, { assets }) => sum + assets.red["file:size"], 0) / 1e6;
    expect((await find({ ...args, bbox: undefined })).megabytes.red / whole).toBeCloseTo(1, 1);
    expect(megabytes.red).toBeLessThan(whole / 100);
    const few = await bench.call("search_catalog", searchArgs({ collection: args.collection, limit: 2 }));
    expect([few.value.scenes.length, few.warnings[0]]).toEqual([2, expect.stringMatching(/only the first 2/)]);
  });

  test("a footprint across the antimeridian covers areas on both sides of it", async () => {
    server.serve([sample("stac-earth-search/S2A_OPER_MSI_L2A_TL_2APS_20230603T031757_A041497_T01WCQ.json")]);
    const covers = async (box) => (await find({ collection: "sentinel-s2-l2a", bbox: box })).scenes[0].covers;
    expect([await covers([179.95, 66.61, -179.95, 66.65]), await covers([0, 67, 1, 67.1])]).toEqual([100, 0]);
  });

  test("Planetary Computer's Landsat bands arrive as the product, with their mask", async () => {
    const [item] = sample("stac-planetary-computer/landsat-c2-l2-pc.json");
    const colombia = join(SHARED, "samples", "landsat8-c2l2-colombia");
    for (const [key, band] of Object.entries({ lwir11: "ST_B10", nir08: "SR_B5", qa_pixel: "QA_PIXEL" })) {
      const source = readdirSync(colombia).find((name) => name.endsWith(`${band}.TIF`));
      copyFileSync(join(colombia, source), join(folder, basename(item.assets[key].href)));
    }
    server.serve([item]);
    Object.assign(server, {
      root: sample("stac-planetary-computer/planetary-computer-root.json"),
      method: undefined,
      signed: true,
    });
    configure({ tokenUrl: `${server.url}/token`, hosts: [server.url] });
    const { results } = await find({ collection: "landsat-c2-l2", bbox: undefined });
    const { value } = await bench.call("fetch_scenes", { results_path: results, bands: ["thermal", "nir"] });
    const [kelvin] = await bench.bands("calibrate_scene", { scene_path: value[0], bands: ["thermal"] });
    const clear = kelvin.filter(Number.isFinite);
    expect(clear.reduce((sum, pixel) => sum + pixel) / clear.length).toBeCloseTo(308.35, 2);
  });

  test.each([
    ["sentinel-2-l2a", "red", { scale: 0.0001, offset: -0.1 }],
    ["sentinel-1-rtc", "vv", { scale: 1, offset: 0 }],
  ])("Planetary Computer's %s is recognised and dated", async (collection, band, scaling) => {
    const [item] = sample(`stac-planetary-computer/${collection}-pc.json`);
    const nameOf = (key) => join(folder, basename(item.assets[key].href));
    if (band === "vv") await makeRaster(nameOf("vv"), [[0.25, 0.5]]);
    else for (const key of ["B04", "SCL"]) await makeRaster(nameOf(key), [[4, 4]], { type: "uint16" });
    server.serve([item]);
    const { results } = await find({ collection, bbox: undefined });
    const { outputs } = await bench.call("fetch_scenes", { results_path: results, bands: [band] });
    expect((await readRaster(outputs[0])).bands[0]).toMatchObject(scaling);
    const { labels, notes } = await bench.call("calc_batch_image_mean", { file_list: [outputs[0]] });
    expect([labels[0].date, notes.join()]).toEqual(["2024-04-19", expect.stringMatching(/recognised as Sentinel/)]);
  });
});
