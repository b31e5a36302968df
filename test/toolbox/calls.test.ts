import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openToolbox } from "../../src/index.ts";
import { dateInName } from "../../src/sensors/dates.ts";
import { makeRaster, readRaster, scratch } from "../support/files.ts";

/** A toolbox on a folder of one-row rasters. A file is its values, or its values and options. */
async function toolboxOn(files, options = {}) {
  const [data, out] = [scratch(), scratch()];
  for (const [name, content] of Object.entries(files)) {
    const [values, format] = Array.isArray(content[0]) ? content : [content];
    await makeRaster(join(data, name), [values], format);
  }
  const toolbox = openToolbox({ data: [data], out, ...options });
  return { data, out, call: (tool, args) => toolbox.call(tool, args) };
}

const names = (paths) => paths.map((path) => basename(path));

test.each([
  ["lst_2016-07-27.tif", "2016-07-27"],
  ["lst_2016_07_27_0530.tif", "2016-07-27"],
  ["sr_b4_20160727.tif", "2016-07-27"],
  ["MOD13A1_NDVI_2016_209.tif", "2016-07-27"],
  ["MOD11A1.A2016209.h09v05.006.2016242093154.tif", "2016-07-27"],
  ["MOD13Q1.061__250m_16_days_NDVI_doy2016209_aid0001.tif", "2016-07-27"],
  ["LC08_L2SP_201011_20160727_20200825_02_T1_SR_B4.TIF", "2016-07-27"],
  ["LT52240631988227CUB02_B1.TIF", "1988-08-14"],
  ["S2A_MSIL2A_20160727T103021_B04.tif", "2016-07-27"],
  ["rain_2016-07.tif", "2016-07"],
  ["cover_2016.tif", "2016"],
  ["dem_2020_100m.tif", undefined],
  ["ndvi_2015_366.tif", undefined],
  ["ndvi_2016-02-30.tif", undefined],
  ["ndvi_05-06-2016.tif", undefined],
  ["tile_541000_4977000.tif", undefined],
  ["ndvi_15Jul2020.tif", "2020-07-15"],
  ["ndvi July 5, 2020.tif", "2020-07-05"],
  ["lst_2020_sept_03.tif", "2020-09-03"],
  ["B4_July_2020.tif", "2020-07"],
  ["ndvi_2020_May_30m.tif", "2020-05"],
  ["ndvi_June_August_2020.tif", "2020"],
  ["marsh_decline_2020.tif", "2020"],
  ["ndvi_2001_2020.tif", undefined],
])("the date in %s is %s", (name, date) => expect(dateInName(name)).toBe(date));

describe("patterns", () => {
  const gapped = {
    "nir_2020-01-01.tif": [0.3],
    "nir_2020-02-01.tif": [0.5],
    "nir_2020-03-01.tif": [0.7],
    "red_20200101.tif": [0.1],
    "red_20200301.tif": [0.1],
    "red_20200401.tif": [0.9],
  };

  test("sets pair by date, and a missing partner is reported rather than shifted", async () => {
    const { call } = await toolboxOn(gapped);
    const index = await call("calculate_batch_ndvi", { input_nir_paths: "nir_*", input_red_paths: "red_*" });
    expect(names(index.value)).toEqual(["2020-01-01_ndvi.tif", "2020-03-01_ndvi.tif"]);
    expect(index.warnings).toEqual([
      expect.stringContaining("input_nir_paths has no file for 2020-04-01"),
      expect.stringContaining("input_red_paths has no file for 2020-02-01"),
    ]);
    const means = await call("calc_batch_image_mean", { file_list: "$r1" });
    expect(means.value).toEqual([expect.closeTo(0.5, 6), expect.closeTo(0.75, 6)]);
    expect(means.labels.map(({ date }) => date)).toEqual(["2020-01-01", "2020-03-01"]);
  });

  test("undated sets pair by the rest of their names", async () => {
    const { call } = await toolboxOn({
      "a_nir.tif": [0.3],
      "b_nir.tif": [0.7],
      "b_red.tif": [0.1],
      "c_red.tif": [0.1],
    });
    const { value, cautions } = await call("calculate_batch_ndvi", {
      input_nir_paths: "*_nir.tif",
      input_red_paths: "*_red.tif",
    });
    expect([names(value), cautions]).toEqual([["b_ndvi.tif"], ["missing_partner"]]);
  });

  test("sets with no date in common are an error", async () => {
    const { call } = await toolboxOn(gapped);
    const { error } = await call("calculate_batch_ndvi", { input_nir_paths: "nir_2020-02*", input_red_paths: "red_*" });
    expect(error.code).toBe("unpaired_lists");
  });

  test("a single-scene tool broadcasts, repeats a fixed layer and fills a name template", async () => {
    const { call } = await toolboxOn({
      "bt_2020-01-01.tif": [280],
      "bt_2020-07-01.tif": [300],
      "red.tif": [0.1],
      "nir.tif": [0.9],
    });
    const { value } = await call("lst_single_channel", {
      bt_path: "bt_*",
      red_path: "red.tif",
      nir_path: "nir.tif",
      output_path: "lst/{date}.tif",
    });
    expect(names(value)).toEqual(["2020-01-01.tif", "2020-07-01.tif"]);
    expect((await readRaster(value[1])).values[0][0]).toBeCloseTo(
      300 / (1 + ((10.9 * 300) / 14387.7) * Math.log(0.99)),
      3,
    );
  });

  test("a default name never replaces an earlier output, and a chosen one does", async () => {
    const { call, out } = await toolboxOn({ "nir.tif": [0.3], "red.tif": [0.1] });
    for (const output_paths of [undefined, undefined, "mine.tif", "mine.tif"]) {
      expect(
        (await call("calculate_batch_ndvi", { input_nir_paths: "nir.tif", input_red_paths: "red.tif", output_paths }))
          .ok,
      ).toBe(true);
    }
    expect(readdirSync(out).sort()).toEqual(["mine.tif", "ndvi.tif", "ndvi_v2.tif"]);
  });

  test("find_files selects by range, months and the place's own seasons", async () => {
    const south = { place: { geotransform: [20, 1, 0, -30, 0, -1], crs: { epsg: 4326 } } };
    const { call } = await toolboxOn({
      "a_2020_015.tif": [[1], south],
      "a_2020_200.tif": [[2], south],
      "a_2021_015.tif": [[3], south],
    });
    const found = async (filter) =>
      (await call("find_files", { pattern: "a_*", ...filter })).labels.map(({ date }) => date);
    expect(await found({ season: "summer" })).toEqual(["2020-01-15", "2021-01-15"]);
    expect(await found({ season: "summer", hemisphere: "north" })).toEqual(["2020-07-18"]);
    expect(await found({ months: [1], end: "2020" })).toEqual(["2020-01-15"]);
    expect(await found({ start: "2020-07", end: "2021-01-15" })).toEqual(["2020-07-18", "2021-01-15"]);
  });
});

describe("references", () => {
  test("an argument takes a result or a part of one, with its labels and unit", async () => {
    const kelvin = { bands: [{ unit: "K" }] };
    const { call } = await toolboxOn({
      "t_2020-01-01.tif": [[280], kelvin],
      "t_2021-01-01.tif": [[290], kelvin],
      "t_2024-01-01.tif": [[285], kelvin],
    });
    await call("calc_batch_image_mean", { file_list: "t_*" });
    expect(await call("max_value_and_index", { x: "$r1" })).toMatchObject({
      value: [290, 1],
      unit: "K",
      label: { date: "2021-01-01" },
    });
    expect(await call("difference", { a: "$r2[0]", b: "$r1[-1]" })).toMatchObject({ value: 5, unit: "K" });
    expect((await call("mean", { x: "$r1[:2]" })).value).toBe(285);
    expect((await call("calc_batch_image_min", { file_list: "$r2.file" })).value).toEqual([290]);
    const line = await call("compute_linear_trend", { y: "$r1", x: "$r1.years" });
    expect([line.value[0], line.unit]).toEqual([expect.closeTo(5 / (26 / 3), 2), "K/year"]);
    expect((await call("sens_slope", { x: "$r1" })).warnings.join()).toContain("not evenly spaced");
  });

  test.each(["$r9", "$r1[5]", "$r1.nothing", "$r1.constructor", "$r2"])("%s is a clear error", async (x) => {
    const { call } = await toolboxOn({});
    await call("max_value_and_index", { x: [1, 2] });
    await call("mean", { x: [] });
    expect((await call("mean", { x })).error.code).toBe("bad_reference");
  });
});

describe("recognised products", () => {
  const SCENE = "LC08_L2SP_008059_20191201_20200825_02_T1";
  const uint16 = (values) => [values, { type: "uint16" }];

  test("a band is scaled once, loses its fill, and keeps its unit through a chain", async () => {
    const { call } = await toolboxOn({
      [`${SCENE}_ST_B10.TIF`]: uint16([0, 44000, 30000]),
      [`${SCENE}_QA_PIXEL.TIF`]: uint16([1, 21824, 22280]),
    });
    await call("apply_cloud_mask", { sr_band_path: "*B10*", qa_pixel_path: "*QA*" });
    await call("radiometric_correction_sr", { input_band_path: "$r1" });
    expect(await call("calc_batch_image_mean", { file_list: "$r2" })).toMatchObject({
      value: [expect.closeTo(299.39288, 3)],
      unit: "K",
      pixels: { valid: 1 },
    });
  });

  test("a band of the wrong quantity is an error", async () => {
    const { call } = await toolboxOn(
      Object.fromEntries(["ST_B10", "SR_B4", "SR_B5"].map((band) => [`${SCENE}_${band}.TIF`, uint16([20000])])),
    );
    const { error } = await call("lst_single_channel", { bt_path: "*B10*", red_path: "*B4*", nir_path: "*B5*" });
    expect(error.code).toBe("wrong_quantity");
  });

  test("a metadata file identifies bands with bare names", async () => {
    const { call, data } = await toolboxOn({ "SR_B4.TIF": uint16([10000]) });
    writeFileSync(join(data, "MTL.txt"), `GROUP = PRODUCT_CONTENTS\r\n  LANDSAT_PRODUCT_ID = "${SCENE}"\r\n`);
    expect(await call("calc_batch_image_mean", { file_list: "SR_B4.TIF" })).toMatchObject({
      value: [expect.closeTo(0.075, 9)],
      labels: [{ date: "2019-12-01" }],
    });
  });

  test.each([
    ["MOD13Q1.A2016209.h18v04.061_250m_16_days_NDVI.tif", "int16", [-3000, 7000], 0.7],
    ["MYD11A1_LST_Day_1km_2016_209.tif", "uint16", [0, 15000], 300],
    ["MOD09GA.061_sur_refl_b01_1_doy2016209.tif", "int16", [-28672, 500], 0.05],
    ["MOD13Q1_250m_16_days_VI_Quality_2016_209.tif", "uint16", [2112], 2112],
    ["MOD13Q1_NDVI_2016_209_mask.tif", "uint8", [0, 1], 0.5],
  ])("%s", async (name, type, values, mean) => {
    const { call } = await toolboxOn({ [name]: [values, { type }] });
    expect((await call("calc_batch_image_mean", { file_list: name })).value).toEqual([mean]);
  });

  test("a stored value that equals the threshold is not above it", async () => {
    const { call } = await toolboxOn({ "MOD13Q1_NDVI.tif": [[3000, 3001], { type: "int16" }] });
    expect((await call("calculate_threshold_ratio", { image_paths: "*.tif", threshold: 0.3 })).value).toBe(50);
  });

  test("the earthbench profile recognises nothing", async () => {
    const { call } = await toolboxOn(
      { "MOD13Q1_NDVI.tif": [[-3000, 7000], { type: "int16" }] },
      { profile: "earthbench" },
    );
    expect((await call("calc_batch_image_mean", { file_list: "*.tif" })).value).toEqual([2000]);
  });
});
