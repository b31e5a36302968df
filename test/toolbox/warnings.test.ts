import { expect, test } from "vitest";
import { workbench } from "../support/tools.ts";

const uint16 = { type: "uint16" };
const MODIS_DAY = "MOD11A1_LST_Day.tif";

async function cleanScene() {
  const bench = workbench();
  await bench.put("red.tif", [0.1, 0.05, 0.2, -9999], { nodata: -9999 });
  await bench.put("nir.tif", [0.4, 0.5, 0.25, 0.3]);
  await bench.put("bt.tif", [295, 300, 305, 310]);
  await bench.put(MODIS_DAY, [15000, 15250, 15500, 0], uint16);
  await bench.put("MOD11A1_LST_Night.tif", [14500, 14500, 14500, 14500], uint16);
  return bench;
}

const optical = { red_path: "red.tif", nir_path: "nir.tif" };
const dayMinusNight = { img1_path: MODIS_DAY, img2_path: "MOD11A1_LST_Night.tif" };

test.each([
  ["lst_single_channel", { bt_path: "bt.tif", ...optical }, "K", "surface_temperature", 3],
  ["calculate_ndvi", optical, "1", "ndvi", 3],
  ["calc_batch_image_mean", { file_list: MODIS_DAY }, "K", "surface_temperature", 3],
  ["calc_batch_image_std", { file_list: MODIS_DAY }, "K", "temperature_difference", 3],
  ["calc_batch_image_sum", { file_list: MODIS_DAY }, "K", undefined, 3],
  [
    "calculate_mean_lst_by_ndvi",
    { ...optical, lst_path: MODIS_DAY, ndvi_threshold: 0.5 },
    "K",
    "surface_temperature",
    2,
  ],
  ["calculate_tif_average", { file_list: "MOD11A1*.tif" }, "K", "surface_temperature", 4],
  ["subtract", dayMinusNight, "K", "temperature_difference", 3],
  ["calculate_threshold_ratio", { image_paths: MODIS_DAY, threshold: 302 }, "%", undefined, 3],
  ["calculate_area", { input_image_path: "red.tif", gsd: 30 }, "m²", undefined, 3],
])("%s on clean data is quiet, and gives its unit and valid pixels", async (tool, args, unit, quantity, valid) => {
  const outcome = await (await cleanScene()).call(tool, args);
  expect(outcome).toMatchObject({ warnings: [], unit, pixels: { valid, total: 4 } });
  expect([outcome.quantity, outcome.cautions]).toEqual([quantity, undefined]);
});

test.each([
  [-9999, "float32"],
  [-32768, "int16"],
  [65535, "uint16"],
  [-3.4e38, "float32"],
])("the fill value %d draws a warning unless it is declared", async (fill, type) => {
  const { put, call } = workbench();
  const mean = async (name, nodata) =>
    call("calc_batch_image_mean", { file_list: await put(name, [10, 20, fill], { type, nodata }) });
  expect(await mean("bare.tif", null)).toMatchObject({
    cautions: ["undeclared_fill"],
    warnings: [expect.stringContaining("bare.tif")],
  });
  expect(await mean("declared.tif", fill)).toMatchObject({ value: [15], warnings: [] });
});

test("Celsius given for kelvin is implausible, and its rejection is reported", async () => {
  const { put, call } = await cleanScene();
  const outcome = await call("lst_single_channel", { bt_path: await put("celsius.tif", [20, 25, 30, 35]), ...optical });
  expect(outcome).toMatchObject({ cautions: ["implausible", "mostly_rejected"], pixels: { valid: 0 } });
});

test("an implausible result is reported even where the image's mean is plausible", async () => {
  const { put, call } = workbench();
  const file_list = await put(MODIS_DAY, [15000, 15000, 15000, 100], uint16);
  expect((await call("calc_batch_image_mean", { file_list })).warnings).toEqual([]);
  expect(await call("calc_batch_image_min", { file_list })).toMatchObject({ value: [2], cautions: ["implausible"] });
  expect((await call("kelvin_to_celsius", { kelvin: 15000 })).cautions).toEqual(["implausible"]);
});

test("an assumed scaling is reported, and calibrated values are quiet", async () => {
  const { put, call } = await cleanScene();
  const inertia = async (name, values, options) =>
    call("ATI", {
      day_temp_path: MODIS_DAY,
      night_temp_path: "MOD11A1_LST_Night.tif",
      albedo_path: await put(name, values, options),
    });
  expect((await inertia("integers.tif", [100, 200, 300, 400], uint16)).cautions).toEqual(["assumed_scaling"]);
  expect((await inertia("floats.tif", [0.1, 0.2, 0.3, 0.4])).warnings).toEqual([]);
});

test("operands in different units are reported", async () => {
  const { put, call } = await cleanScene();
  const ndvi = await put("MOD13Q1_NDVI.tif", [5000, 5000, 5000, 5000], { type: "int16" });
  const outcome = await call("subtract", { img1_path: MODIS_DAY, img2_path: ndvi });
  expect([outcome.cautions, outcome.unit]).toEqual([["mixed_units"], undefined]);
});

test("a null result comes with a warning", async () => {
  const { put, call } = await cleanScene();
  for (const [tool, args] of [
    ["calculate_mean_lst_by_ndvi", { ...optical, lst_path: "bt.tif", ndvi_threshold: 0.99 }],
    ["calc_batch_image_mean", { file_list: await put("empty.tif", [Number.NaN]) }],
    ["skewness", { x: [1, 1, 1] }],
  ]) {
    const { value, cautions, warnings } = await call(tool, args);
    expect([[value].flat(), cautions, warnings.length], tool).toEqual([[null], ["no_data"], 1]);
  }
});

test("a difference of temperatures is never taken for a temperature", async () => {
  const { call, toolbox } = await cleanScene();
  const { value: swing } = await call("subtract", dayMinusNight);
  const mean = await call("calc_batch_image_mean", { file_list: swing });
  expect(mean).toMatchObject({ value: [15], unit: "K", quantity: "temperature_difference", warnings: [] });
  expect((await call("kelvin_to_celsius", { kelvin: `$${mean.id}` })).warnings).toEqual([
    expect.stringContaining("do not convert"),
  ]);
  expect((await toolbox.call("compute_tvdi", { ndvi_path: "nir.tif", lst_path: swing })).error.code).toBe(
    "wrong_quantity",
  );
  const day = await call("calc_batch_image_mean", { file_list: MODIS_DAY });
  expect(await call("difference", { a: `$${day.id}`, b: 300 })).toMatchObject({
    value: 5,
    quantity: "temperature_difference",
    warnings: [],
  });
});

test("earthbench ignores whatever an added parameter holds", async () => {
  const { data } = await cleanScene();
  const args = { band31_path: "bt.tif", band32_path: "bt.tif" };
  const { bands } = workbench({ data, profile: "earthbench" });
  expect(await bands("lst_multi_channel", { ...args, platform: "none", water_vapor: -1 })).toEqual(
    await bands("lst_multi_channel", args),
  );
});

const LANDSAT = "LC08_L2SP_188028_20200701_20200820_02_T1";

test.each([
  ["MOD11A1_LST_Day_kelvin.tif", [0, 300, 300, 300], {}, "undeclared_fill"],
  [`${LANDSAT}_ST_B10.tif`, [149, 300, 300, 300], {}, "undeclared_fill"],
  ["MOD13Q1_NDVI.tif", [-0.3, 0.5, 0.7], {}, "undeclared_fill"],
  [`${LANDSAT}_SR_B4.tif`, [500, 1000], { type: "int16" }, "implausible"],
])("%s, rescaled by someone else, is doubted", async (name, values, options, caution) => {
  const { put, call } = workbench();
  await put(name, values, options);
  expect((await call("calc_batch_image_mean", { file_list: name })).cautions).toEqual([caution]);
});

test.each(["MOD13Q1_NDVI_classes.tif", `${LANDSAT}_SR_B5_NDVI.tif`])("%s is not scaled as its source", async (name) => {
  const { put, call } = workbench();
  await put(name, [1, 3], { type: "int16" });
  expect((await call("calc_batch_image_mean", { file_list: name })).value).toEqual([2]);
});

test("a threshold in another unit than the pixels is doubted", async () => {
  const { put, call } = await cleanScene();
  await put("MOD13Q1_NDVI.tif", [4000, 6000], { type: "int16" });
  const warned = async (image_paths, threshold) =>
    (await call("calculate_threshold_ratio", { image_paths, threshold })).warnings.join();
  expect(await warned(MODIS_DAY, 30)).toMatch(/threshold is 30, but the values are in K/);
  expect(await warned("MOD13Q1_NDVI.tif", 5000)).toMatch(/NDVI, already scaled/);
  expect(await warned("MOD13Q1_NDVI.tif", 0.9)).toBe("");
  const { cautions } = await call("reclassify", { raster_path: MODIS_DAY, breaks: [10, 20, 30] });
  expect(cautions).toEqual(["mixed_units"]);
});

test.each([
  ["t * 0.02 - 273.15", /already scaled by 0.02/],
  ["hot = t > 30; hot", /threshold for t is 30/],
  ["t - 273.15 > 30", /^$/],
])("the formula %s is checked against its band's scale", async (expression, warning) => {
  const { call } = await cleanScene();
  expect((await call("band_math", { expression, inputs: { t: MODIS_DAY } })).warnings.join()).toMatch(warning);
});

test("series that lack different dates are not paired in silence, and overlapping patterns count a file once", async () => {
  const { put, call } = workbench();
  for (const month of [1, 2, 3]) {
    await put(`day_2020-0${month}-01.tif`, [month]);
    await put(`night_2020-0${month + 1}-01.tif`, [month]);
  }
  await call("calc_batch_image_mean", { file_list: "day_*" });
  await call("calc_batch_image_mean", { file_list: "night_*" });
  expect((await call("difference", { a: "$r1", b: "$r2" })).cautions).toEqual(["wrong_partner"]);
  expect((await call("difference", { a: "$r1[1:]", b: "$r2[:2]" })).warnings).toEqual([]);
  expect((await call("difference", { a: "$r1[1:]", b: "$r1[:2]" })).warnings).toEqual([]);
  expect((await call("calc_batch_image_mean_mean", { file_list: ["day_*", "d*-01-01.tif"] })).value).toBe(2);
});

test("a list of results in two units is doubted, and so are commas that may be decimal", async () => {
  const { call, toolbox } = workbench();
  await call("kelvin_to_celsius", { kelvin: 300 });
  await call("celsius_to_kelvin", { celsius: 20 });
  expect((await call("mean", { x: ["$r1", "$r2"] })).cautions).toContain("mixed_units");
  expect((await toolbox.call("mean", { x: "1,5, 2,5" })).error.code).toBe("bad_argument");
});

test("the first band of a stack does not pass for the whole file", async () => {
  const { put, call } = workbench();
  await put("stack.tif", [[1], [2]]);
  expect((await call("calc_batch_image_mean", { file_list: "stack.tif" })).warnings.join()).toMatch(/2 bands/);
  expect((await call("calc_batch_image_mean", { file_list: "stack.tif", band_index: 0 })).warnings).toEqual([]);
});
