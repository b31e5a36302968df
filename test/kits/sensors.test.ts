import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bandsOf, INDICES } from "../../src/sensors/indices.ts";
import { describeShared, ROOT, readRaster, SHARED, scratch } from "../support/files.ts";
import { expectClose, workbench } from "../support/tools.ts";

const LEVEL_2 = "LC08_L2SP_008059_20191201_20200825_02_T1";
const LEVEL_1 = "LC08_L1TP_008059_20191201_20200825_02_T1";
const [CLEAR, CLOUD, SHADOW, SNOW] = [64, 8, 16, 32];
const uint16 = { type: "uint16" };
const valuesOf = async (path) => (await readRaster(path)).values[0];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const validOf = async (path) => (await valuesOf(path)).filter(Number.isFinite);

/** A workbench whose data folder holds integer rasters and text files. */
async function benchWith(files) {
  const bench = workbench();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(join(bench.data, name, ".."), { recursive: true });
    if (typeof content === "string") writeFileSync(join(bench.data, name), content);
    else await bench.put(name, content, uint16);
  }
  return bench;
}

const stacItem = (properties) =>
  JSON.stringify({
    id: "S2B_33TWM_20230813_0_L2A",
    assets: {},
    properties: { datetime: "2023-08-13T10:07:53Z", ...properties },
  });

describe("calibrate_scene", () => {
  test("masks the classes asked for, and writes the bands in order with their date", async () => {
    const { call } = await benchWith({
      [`s/${LEVEL_2}_SR_B4.TIF`]: [10000, 10000, 10000, 10000, 0],
      [`s/${LEVEL_2}_ST_B10.TIF`]: [44000, 44000, 44000, 44000, 0],
      [`s/${LEVEL_2}_QA_PIXEL.TIF`]: [CLEAR, CLOUD, SHADOW, SNOW, CLEAR],
    });
    const { value, labels } = await call("calibrate_scene", { scene_path: "s", bands: ["thermal", "red"] });
    expect(value.map((path) => basename(path))).toEqual(["s_2019-12-01_thermal.tif", "s_2019-12-01_red.tif"]);
    expect(labels.map(({ date, valid }) => [date, valid])).toEqual([
      ["2019-12-01", 2],
      ["2019-12-01", 2],
    ]);
    expectClose(await valuesOf(value[0]), [299.39288, NaN, NaN, 299.39288, NaN], 1e-6);
    const snowless = await call("calibrate_scene", { scene_path: "s", bands: ["red"], mask_classes: ["snow"] });
    expectClose(await valuesOf(snowless.value[0]), [0.075, 0.075, 0.075, NaN, NaN], 1e-6);
    expectClose(await valuesOf(value[1]), [0.075, NaN, NaN, 0.075, NaN], 1e-6);
  });

  test("says when a scene is all cloud, or has no quality band", async () => {
    const { call } = await benchWith({
      [`a/${LEVEL_2}_SR_B4.TIF`]: [10000, 10000],
      [`a/${LEVEL_2}_QA_PIXEL.TIF`]: [CLOUD, CLOUD],
      [`b/${LEVEL_2}_SR_B4.TIF`]: [10000, 10000],
    });
    const cloudy = await call("calibrate_scene", { scene_path: "a", bands: ["red"] });
    expect(cloudy.warnings.join()).toMatch(/has no clear pixel/);
    expect(cloudy.cautions).toContain("no_data");
    expect((await call("calibrate_scene", { scene_path: "b", bands: ["red"] })).warnings.join()).toMatch(/not masked/);
  });

  test("calibrates Landsat 8 without its MTL by its fixed constants, refuses another Level-1, and no other tool takes it for reflectance or kelvin", async () => {
    const { toolbox, call } = await benchWith({ [`${LEVEL_1}_B4.TIF`]: [9000], [`${LEVEL_1}_B5.TIF`]: [20000] });
    expect((await call("calibrate_scene", { scene_path: ".", bands: ["red"] })).warnings.join()).toMatch(
      /MTL.*constants/,
    );
    const older = await benchWith({ "LT05_L1TP_224063_19880814_20200917_02_T1_B3.TIF": [90] });
    const missing = await older.toolbox.call("calibrate_scene", { scene_path: ".", bands: ["red"] });
    expect(missing.error.message).toMatch(/MTL file of LT05_L1TP.* is missing/);
    const ndvi = await toolbox.call("calculate_batch_ndvi", { input_nir_paths: "*B5.TIF", input_red_paths: "*B4.TIF" });
    expect(ndvi.error).toMatchObject({ code: "wrong_quantity", message: expect.stringMatching(/calibrate_scene/) });
    expect(await call("calc_batch_image_mean", { file_list: "*B4.TIF" })).toMatchObject({
      unit: "DN",
      cautions: ["raw_numbers"],
    });
  });

  const safe = (baseline) =>
    `S2A_MSIL2A_20190101T100000_${baseline}_R122_T33TWM_20230101T000000.SAFE/GRANULE/g/IMG_DATA/R10m`;
  const mtd = `<PRODUCT_URI>S2A_MSIL1C_20190101T100000_x.SAFE</PRODUCT_URI><RADIO_ADD_OFFSET band_id="0">-1000</RADIO_ADD_OFFSET>`;
  const item = (more) => ({ "s/item.json": stacItem({ "s2:processing_baseline": "05.09", ...more }) });
  test.each([
    ["an old date of a new baseline", `s/${safe("N0500")}/T33TWM_20190101T100000_B04_10m.tif`, {}, 0.15],
    ["an old baseline", `s/${safe("N0211")}/T33TWM_20190101T100000_B04_10m.tif`, {}, 0.25],
    ["an MTD file", "s/B04.tif", { "s/MTD_MSIL1C.xml": mtd }, 0.15],
    ["a STAC item", "s/B04.tif", item({}), 0.15],
    [
      "ESA's file beside Earth Search's",
      "s/B04.tif",
      {
        "s/MTD_MSIL1C.xml": mtd,
        ...item({ "earthsearch:boa_offset_applied": true, "s2:product_uri": "S2A_MSIL1C_20190101T100000_x" }),
      },
      0.25,
    ],
    ["pixels that Earth Search corrected", "s/B04.tif", item({ "earthsearch:boa_offset_applied": true }), 0.25],
  ])("finds Sentinel-2's offset and date for %s, as every tool does", async (_, band, others, wanted) => {
    const { call, bands } = await benchWith({ [band]: [2500, 0], ...others });
    expectClose(await bands("calibrate_scene", { scene_path: "s", bands: ["red"] }), [wanted, NaN], 1e-6);
    const { value, labels } = await call("calc_batch_image_mean", { file_list: [band] });
    expectClose(value, [wanted], 1e-9);
    expect(labels[0].date).toMatch(/^(2019-01-01|2023-08-13)$/);
  });

  test("asks the pixels, and then the caller, where the metadata does not settle the offset", async () => {
    const { toolbox, bands } = await benchWith({
      "s/B04.tif": [300, 2500],
      ...item({ "earthsearch:boa_offset_applied": false }),
      "S2B_33TWM_20230813_0_L2A/B04.tif": [2500, 2500],
    });
    expectClose(await bands("calibrate_scene", { scene_path: "s", bands: ["red"] }), [0.03, 0.25], 1e-6);
    const bright = { scene_path: "S2B_33TWM_20230813_0_L2A", bands: ["red"] };
    expect((await toolbox.call("calibrate_scene", bright)).error.message).toMatch(/sentinel2_offset/);
    expectClose(await bands("calibrate_scene", { ...bright, sentinel2_offset: -1000 }), [0.15, 0.15], 1e-6);
  });

  test("gives Sentinel-1 in dB from dB or power, and refuses amplitude", async () => {
    const { put, bands, toolbox } = workbench();
    await put("S1A_IW_20200101_VV.tif", [0.1, 0.01, 0]);
    await put("S1A_IW_20200101_VH.tif", [-20, -25, 1]);
    await put("S1A_IW_20200101_HH.tif", [120, 300, 80], uint16);
    expectClose(await bands("calibrate_scene", { scene_path: ".", bands: ["vv"] }), [-10, -20, NaN], 1e-6);
    expectClose(await bands("calibrate_scene", { scene_path: ".", bands: ["vh"] }), [-20, -25, 1], 1e-6);
    expect((await toolbox.call("calibrate_scene", { scene_path: ".", bands: ["hh"] })).error.message).toMatch(
      /amplitude/,
    );
  });

  test("reads MODIS by its state flags and fill codes, and product numbers saved as floats", async () => {
    const { bands, call, put } = await benchWith({
      "a/MOD09A1_state_2020_001.tif": [8, 9, 12],
      "MOD15A2H_Lai_500m_2020_001.tif": [30, 250, 254],
    });
    await put("a/MOD09A1_sur_refl_b01_2020_001.tif", [1000, 1000, 1000]);
    expectClose(await bands("calibrate_scene", { scene_path: "a", bands: ["red"] }), [0.1, NaN, NaN], 1e-6);
    expectClose((await call("calc_batch_image_mean", { file_list: "*Lai*" })).value, [3], 1e-9);
  });

  test("reads no metadata through a link that leaves the data folder", async () => {
    const { data, call, toolbox } = await benchWith({ "s/B04.tif": [2500] });
    const outside = join(scratch(), "item.json");
    writeFileSync(outside, stacItem({ "s2:processing_baseline": "05.09" }));
    symlinkSync(outside, join(data, "s/item.json"));
    expect((await call("calc_batch_image_mean", { file_list: "s/B04.tif" })).value).toEqual([2500]);
    expect((await toolbox.call("calibrate_scene", { scene_path: "s", bands: ["red"] })).error.code).toBe("not_found");
  });
});

describe("spectral_index", () => {
  const evaluate = (index, bands) =>
    new Function("sqrt", ...Object.keys(bands), `return ${index.formula.replaceAll("^", "**")}`)(
      Math.sqrt,
      ...Object.values(bands),
    );
  const leaf = { blue: 0.04, green: 0.08, red: 0.05, rededge1: 0.12, rededge2: 0.3, nir: 0.4, swir1: 0.2, swir2: 0.1 };

  test("computes each of at least 30 documented indices from a Sentinel-2 scene", async () => {
    const ids = ["B02", "B03", "B04", "B05", "B06", "B08", "B11", "B12"];
    const files = Object.values(leaf).map((value, at) => [`s/${ids[at]}.tif`, [Math.round(value * 10000) + 1000]]);
    const { bands } = await benchWith({
      ...Object.fromEntries(files),
      "s/item.json": stacItem({ "s2:processing_baseline": "05.09" }),
    });
    const page = readFileSync(join(ROOT, "docs/sensors.md"), "utf8").replace(/ +/g, " ");
    expect(INDICES.length).toBeGreaterThanOrEqual(30);
    for (const index of INDICES) {
      expectClose(
        await bands("spectral_index", { scene_path: "s", index: index.name }),
        [evaluate(index, leaf)],
        1e-6,
        index.name,
      );
      expect(page).toContain(`| ${index.name} | ${index.measures} | \`${index.formula}\` | ${index.source} |`);
    }
  });

  test("calls an index scale-free only if it is", () => {
    const scaleFree = fc.constantFrom(...INDICES.filter((index) => index.scaleFree));
    const property = fc.property(scaleFree, fc.integer({ min: 2, max: 10000 }), (index, factor) => {
      const scaled = Object.fromEntries(bandsOf(index).map((name) => [name, leaf[name] * factor]));
      expectClose(evaluate(index, scaled), evaluate(index, leaf), 1e-9, index.name);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test("takes a ratio of unnamed raw bands with a warning, and refuses an index that needs reflectance", async () => {
    const { call, toolbox } = await benchWith({ "stack.tif": [[20], [60]] });
    const args = { scene_path: "stack.tif", band_numbers: { red: 1, nir: 2 } };
    const { value, cautions } = await call("spectral_index", { ...args, index: "ndvi" });
    expect([await valuesOf(value), cautions]).toEqual([[0.5], expect.arrayContaining(["raw_numbers"])]);
    expect((await toolbox.call("spectral_index", { ...args, index: "SAVI" })).error.code).toBe("wrong_quantity");
  });
});

describeShared("real scenes", () => {
  const samples = join(SHARED, "samples");
  const run = (tool, args) => workbench({ data: samples }).call(tool, args);

  test.each(["txt", "json", "xml"])("Colombia gives 308.35 K and an NDVI of 0.774 from its MTL as %s", async (form) => {
    const scene_path = `landsat8-c2l2-colombia/${LEVEL_2}_MTL.${form}`;
    const thermal = await validOf((await run("calibrate_scene", { scene_path, bands: ["thermal"] })).value[0]);
    expect(mean(thermal)).toBeCloseTo(308.35, 2);
    expect(mean(await validOf((await run("spectral_index", { scene_path, index: "NDVI" })).value))).toBeCloseTo(
      0.7745,
      3,
    );
  });

  const MARBURG = "LC08_L1TP_195025_20130707_20170503_01_T1";
  const marburg = join(samples, "landsat-l1-marburg");
  const itemsOf = (text) => Array.from(text.matchAll(/(\w+) = "?([^"\r\n]+)/g), ([, name, value]) => [name, value]);
  test.each([
    ["txt", (text) => text],
    ["txt", (text) => Buffer.from(`\ufeff${text.replace(/\r?\n/g, "\r\n")}`, "utf16le")],
    ["json", (text) => JSON.stringify({ L1: Object.fromEntries(itemsOf(text)) })],
    [
      "xml",
      (text) =>
        `<L1>${itemsOf(text)
          .map(([name, value]) => `<${name}>${value}</${name}>`)
          .join("\n")}</L1>`,
    ],
  ])("Marburg's band 10 is 302.535 K by its MTL as %s", async (form, convert) => {
    const { data, call } = workbench();
    copyFileSync(join(marburg, `${MARBURG}_B10.TIF`), join(data, `${MARBURG}_B10.TIF`));
    writeFileSync(
      join(data, `${MARBURG}_MTL.${form}`),
      convert(readFileSync(join(marburg, `${MARBURG}_MTL.txt`), "utf8")),
    );
    const { value, quantity } = await call("calibrate_scene", { scene_path: ".", bands: ["thermal"], mask: false });
    expect([mean(await valuesOf(value[0])), quantity]).toEqual([expect.closeTo(302.535, 3), "brightness_temperature"]);
  });

  test("Austria's red reflectance is not shifted negative", async () => {
    const scene_path = "sentinel2-l2a-austria/S2B_33TWM_20230813_0_L2A";
    const { value, labels } = await run("calibrate_scene", { scene_path, bands: "red" });
    const red = await validOf(value[0]);
    expect([red.some((each) => each < 0), red.length, labels[0].date]).toEqual([false, 821499, "2023-08-13"]);
    expect(mean(red)).toBeCloseTo(0.038779, 6);
  });

  test("an MTL from before the collections is calibrated by its radiance ranges", async () => {
    const { value } = await run("calibrate_scene", { scene_path: "landsat5-l1-amazon", bands: "nir, thermal" });
    expectClose([mean(await validOf(value[0])), mean(await validOf(value[1])) / 1000], [0.2203, 0.296655], 5e-5);
  });

  test("a folder of several scenes lists them, and a pattern takes each", async () => {
    const { toolbox } = workbench({ data: samples });
    const { error } = await toolbox.call("calibrate_scene", { scene_path: "landsat-c2l2-australia", bands: ["red"] });
    for (const scene of readdirSync(join(samples, "landsat-c2l2-australia"))) expect(error.message).toContain(scene);
    const { labels } = await run("spectral_index", { scene_path: "landsat-l1-marburg/*MTL.txt", index: "NDVI" });
    expect(labels.map(({ date }) => date)).toEqual(["2001-07-30", "2013-07-07"]);
  });
});
