import { expect, test } from "vitest";
import { workbench } from "./support/tools.ts";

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
