import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { followPlan } from "../../src/run/follow-plan.ts";
import { fillRecipe } from "../../src/run/recipe.ts";
import { loadRecipe } from "../../src/run/recipe-file.ts";
import { Run } from "../../src/run/run.ts";
import { pixelBox, pixelPoint, writeFeatures } from "../support/features.ts";
import { scratch } from "../support/files.ts";
import { randomNumbers, workbench } from "../support/tools.ts";

/** The answer of a recipe that comes with the package, with its tables' spacing evened out. */
async function answer(name, data, slots) {
  const run = new Run({ question: name, model: "none" }, { data: [data], out: scratch(), workers: 0 });
  const plan = fillRecipe(loadRecipe(name), slots);
  const result = await run.complete(async () => ({ reason: "answered", answer: await followPlan(run, plan) }));
  return result.answer?.replace(/ +/g, " ") ?? result.error.message;
}

const landsat = (date, band) => `${date}/LC08_L2SP_190032_${date}_20220101_02_T1_${band}.TIF`;
const [CLEAR, CLOUD, UINT16] = [21824, 22280, { type: "uint16" }];

/** Two zones, each two pixels wide. */
function writeDistricts(data) {
  const zones = ["Park", "Centre"].map((name, at) => [pixelBox(2 * at, 0, 2 * at + 2, 1), { name }]);
  writeFeatures(data, "districts.geojson", zones);
}

test("heat-island ranks districts against their common mean, without the cloud", async () => {
  const { put, data } = workbench();
  await put(
    landsat("20210701", "ST_B10"),
    [300, 300, 309, 250].map((kelvin) => Math.round((kelvin - 149) / 0.00341802)),
    UINT16,
  );
  await put(landsat("20210701", "QA_PIXEL"), [CLEAR, CLEAR, CLEAR, CLOUD], UINT16);
  writeDistricts(data);
  expect(await answer("heat-island", data, { scene: "20210701", zones: "districts.geojson" })).toMatch(
    /average 303.00 K.*\n Centre 6.00\d 1 1\n Park -3.00\d 2 0\n/s,
  );
  await put(landsat("20210717", "ST_B10"), [45000, 45000, 45000, 45000], UINT16);
  await put(landsat("20210717", "QA_PIXEL"), [CLEAR, CLEAR, CLEAR, CLEAR], UINT16);
  // Two scenes must not pass for the first.
  expect(await answer("heat-island", data, { scene: "2021*", zones: "districts.geojson" })).toMatch(
    /constants.mean. of band_math is \[/,
  );
});

test("burn-severity classes a simulated fire", async () => {
  const { put, data } = workbench();
  for (const [date, ratios] of Object.entries({ 20210701: [0.5, 0.5, 0.5, 0.5], 20210802: [0.5, 0.3, -0.3, -0.3] })) {
    const stored = (sign) => ratios.map((nbr) => Math.round((0.2 * (1 + sign * nbr) + 0.2) / 0.0000275));
    await put(landsat(date, "SR_B5"), stored(1), UINT16);
    await put(landsat(date, "SR_B7"), stored(-1), UINT16);
    await put(landsat(date, "QA_PIXEL"), [CLEAR, CLEAR, CLEAR, CLEAR], UINT16);
  }
  expect(await answer("burn-severity", data, { before: "20210701", after: "20210802" })).toMatch(
    /\n 0 1 0.000901 25.00\n 1 1 0.000901 25.00\n 4 2 0.00180 50.00\n/,
  );
});

test("drought-trend finds the one pixel that dries under its seasons", async () => {
  const { put, data } = workbench();
  for (let year = 0; year < 6; year++) {
    for (const month of [1, 7])
      await put(`ndvi_${2010 + year}-0${month}-15.tif`, [0.3 + month / 20 - year / 50, month / 10]);
  }
  expect(await answer("drought-trend", data, { stack: "*.tif" })).toMatch(/percent\n -1 1 \S+ 50.00\n 0 1 \S+ 50.00\n/);
});

test("flood-extent finds water under speckle in an image of power, and refuses a dry one", async () => {
  const { put, data } = workbench();
  const random = randomNumbers(11);
  const speckled = (power) => (-power * Math.log(random() * random() * random() * random())) / 4;
  const image = (wetRows) => Array.from({ length: 1600 }, (_, at) => speckled(at < 40 * wetRows ? 0.003 : 0.15));
  await put("wet.tif", image(10), { width: 40 });
  await put("dry.tif", image(0), { width: 40 });
  const [, pixels] = /\n 1 (\d+) /.exec(await answer("flood-extent", data, { radar: "wet.tif" }));
  // Speckle can flip a pixel on the shore, where the sieve cannot mend it.
  expect(Math.abs(pixels - 400)).toBeLessThan(3);
  expect(await answer("flood-extent", data, { radar: "dry.tif" })).toMatch(/doubtful.*two clear groups/);
});

test("land-cover maps named classes, and area-estimate corrects their areas", async () => {
  const { put, data } = workbench();
  await put("nir.tif", [0.02, 0.03, 0.02, 0.03, 0.4, 0.5, 0.4, 0.5, 0.4, 0.5]);
  writeFeatures(data, "training.geojson", [
    [pixelBox(0, 0, 4, 1), { class: "water" }],
    [pixelBox(6, 0, 10, 1), { class: "forest" }],
  ]);
  const mapped = await answer("land-cover", data, { bands: "nir", training: "training.geojson" });
  expect(mapped).toMatch(/\n 1 forest 6 .*\n 2 water 4 /);
  const truths = { 0: "water", 1: "water", 4: "water", 5: "forest", 6: "forest" };
  writeFeatures(
    data,
    "checked.geojson",
    Object.entries(truths).map(([column, reference]) => [pixelPoint(+column, 0), { reference }]),
  );
  copyFileSync(/Map: (.*)/.exec(mapped)[1], join(data, "map.tif"));
  // A third of the six forest pixels are water, with a standard error of a third.
  expect(await answer("area-estimate", data, { map: "map.tif", reference: "checked.geojson" })).toMatch(
    /accuracy is 0.800 ± 0.392.*\n 2 water 0.00360 0.00540 0.00353 /s,
  );
});

const described = (dates) => ({ bands: dates.map((date) => ({ description: date.toISOString().slice(0, 10) })) });

test("crop-seasons follows a season across New Year", async () => {
  const { put, data } = workbench();
  const days = Array.from({ length: 46 }, (_, at) => 189 + 8 * at);
  const green = days.map((day) => [0.2 + 0.6 * Math.exp(-(((day - 373) / 40) ** 2) / 2)]);
  await put("ndvi.tif", green, described(days.map((day) => new Date(Date.UTC(2020, 0, day)))));
  const text = await answer("crop-seasons", data, { start_month: 7 });
  expect(text).toMatch(/Start:\n 2020 32[56].*\nPeak:\n 2020 373.*\nEnd:\n 2020 420.*\nMaps:\n 2020 .*tif/);
});

test("drought finds the half of an area whose rain failed", async () => {
  const { put, data } = workbench();
  const months = Array.from({ length: 372 }, (_, at) => new Date(Date.UTC(1990, at)));
  const rain = months.map((_, at) => (at >= 360 ? [10, 100] : [0, 0].fill(80 + 10 * (Math.floor(at / 12) % 5))));
  await put("pr.tif", rain, described(months));
  expect(await answer("drought", data, { period: "2020" })).toMatch(
    /3-month SPI is -1 or lower:\n 2020-01 50.0%\n.*2020-12 50.0%/s,
  );
});

test("flood-exposure counts each person once under a finer mask", async () => {
  const { put, data } = workbench();
  const place = { geotransform: [500000, 120, 0, 4400000, 0, -60], crs: { epsg: 32633 } };
  await put("census.tif", [80, 800], { place });
  await put("water.tif", [1, 1, 0, 0, 0, 0, 0, 9, 1, 0, 0, 0, 0, 0, 0, 1], { width: 8, type: "uint8", nodata: 9 });
  expect(await answer("flood-exposure", data, { flood: "water.tif", people: "census.tif" })).toMatch(
    /About 130 of the 780 people/,
  );
});
