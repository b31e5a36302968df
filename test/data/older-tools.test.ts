// The tools that take paths give the right number on awkward data, or say why theirs is not.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lettering } from "../support/figures.ts";
import { readRaster } from "../support/files.ts";
import { boxes, CLEAR, CLOUD, shifted, writeLandsat } from "../support/scenes.ts";
import { expectClose, workbench } from "../support/tools.ts";

test("a mean over unequal pixels is weighted, or warns that it is not", async () => {
  const { put, call, data } = workbench();
  const place = { geotransform: [0, 30, 0, 90, 0, -30], crs: { epsg: 4326 } };
  await put("sst_2020-01-01.tif", [0, 10, 30], { width: 1, place });
  writeFileSync(join(data, "all.geojson"), boxes({ all: [0, 0, 30, 90] }));
  const means = async (weights) => [
    (await call("time_series", { stack: "sst_*.tif", weights })).value[0],
    (await call("zonal_statistics", { raster_path: "sst_2020-01-01.tif", zones_path: "all.geojson", weights })).value[0]
      .mean,
  ];
  // On a sphere the three bands hold 0.134, 0.366 and 0.5 of the area.
  expectClose(await means(), [18.66, 18.66], 0.003);
  expectClose(await means("none"), [40 / 3, 40 / 3], 1e-12);
  expect(await call("calc_batch_image_mean", { file_list: "sst_*.tif" })).toMatchObject({
    value: [40 / 3],
    cautions: ["unequal_pixels"],
  });
});

test("reading a cloudy band says how much is cloud and how to remove it; masking draws no warning", async () => {
  const { data, call } = workbench();
  await writeLandsat(data, "2021-07-01", { ST_B10: [300, 310, 305, 230], QA_PIXEL: [CLEAR, CLEAR, CLEAR, CLOUD] });
  const { warnings, cautions } = await call("calc_batch_image_mean", { file_list: "*/*ST_B10.TIF" });
  expect([cautions, warnings.join()]).toEqual([["cloud"], expect.stringMatching(/Cloud.*25%.*query/)]);
  const masked = await call("time_series", { stack: "*/*ST_B10.TIF", mask: true });
  expect(masked).toMatchObject({ value: [expect.closeTo(305, 2)], warnings: [], labels: [{ share: 0.75 }] });
  const applied = await call("apply_cloud_mask", { sr_band_path: "*/*ST_B10.TIF", qa_pixel_path: "*/*QA_PIXEL.TIF" });
  expect(applied.warnings).toEqual([]);
});

test("the single-channel method says that it leaves the atmosphere in", async () => {
  const { put, call } = workbench();
  const [bt_path, red_path, nir_path] = [
    await put("bt.tif", [300]),
    await put("red.tif", [0.1]),
    await put("nir.tif", [0.4]),
  ];
  expect((await call("lst_single_channel", { bt_path, red_path, nir_path })).notes.join()).toMatch(/atmosphere/);
});

test("a composite warns where its pixels rest on very different dates", async () => {
  const { put, call } = workbench();
  for (const month of ["01", "02", "03"]) await put(`ndvi_2020-${month}-01.tif`, [0.2, 0.2]);
  for (const month of ["07", "08", "09"]) await put(`ndvi_2020-${month}-01.tif`, [0.8, 0.8], { place: shifted(2) });
  expect((await call("temporal_composite", { stack: "*.tif", statistic: "mean" })).cautions).toContain("uneven_dates");
  expect((await call("temporal_composite", { stack: "ndvi_20*.tif", end: "2020-03" })).warnings.join()).toBe("");
});

test("sets pair by time of day, and day 31 is not band 31", async () => {
  const { put, call } = workbench();
  const times = ["2023_01_30_0050", "2023_01_31_0050", "2023_01_31_1250"];
  for (const [at, time] of times.entries()) {
    await put(`${time}_BT_31.tif`, [300 + 10 * at]);
    await put(`${time}_BT_32.tif`, [299 + 9 * at]);
  }
  const { outputs } = await call("band_math", { expression: "a - b", inputs: { a: "*_BT_31.tif", b: "*_BT_32.tif" } });
  const rasters = await Promise.all(outputs.map(readRaster));
  expect(rasters.map(({ values }) => values[0][0])).toEqual([1, 2, 3]);
  const daily = await call("temporal_composite", { stack: "*_BT_31.tif", period: "day", statistic: "mean" });
  expect((await readRaster(daily.outputs[1])).values).toEqual([[315]]);
});

test("a series for each zone, with percentiles, is drawn as a line for each", async () => {
  const { put, call, data } = workbench();
  const place = { geotransform: [0, 1, 0, 1, 0, -1], crs: { epsg: 4326 } };
  await put("v_2020-01-01.tif", [1, 2, 9, 10, 20, 90], { place });
  await put("v_2020-02-01.tif", [2, 3, 9, 20, 30, 90], { place });
  writeFileSync(join(data, "z.geojson"), boxes({ Low: [0, 0, 3, 1], High: [3, 0, 6, 1] }));
  const zones = { stack: "v_*.tif", zones_path: "z.geojson", group_by: "name" };
  const medians = await call("time_series", { ...zones, statistic: "median" });
  expect(medians.value.map(({ zone, value }) => `${zone} ${value}`)).toEqual(["Low 2", "High 20", "Low 3", "High 30"]);
  expect((await call("time_series", { ...zones, zone: "Low", statistic: "percentile", percentile: 75 })).value).toEqual(
    [5.5, 6],
  );
  const { outputs } = await call("draw_chart", { table: `$${medians.id}`, output_path: "c.svg" });
  expect(lettering(readFileSync(outputs[0], "utf8"))).toEqual(expect.arrayContaining(["Low", "High"]));
});

test("an anomaly of 16-day composites is from the same day of the year", async () => {
  const { put, call } = workbench();
  // The season greens fast, so two composites of one month differ by more than the years do.
  for (const [year, shift] of [
    [2019, 0.0625],
    [2020, -0.0625],
  ])
    for (const [day, ndvi] of [
      ["097", 0.25],
      ["113", 0.75],
      ["129", 0.75],
    ])
      await put(`ndvi_${year}_${day}.tif`, [ndvi + shift]);
  expect((await call("query", { expression: 'ndvi.mean(space).anomaly().during("2020")' })).value).toEqual([
    -0.0625, -0.0625, -0.0625,
  ]);
  const { value } = await call("temporal_anomaly", { stack: "ndvi_*.tif" });
  expect((await readRaster(value[4])).values).toEqual([[-0.0625]]);
});
