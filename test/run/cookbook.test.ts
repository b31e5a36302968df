import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { followPlan } from "../../src/run/follow-plan.ts";
import { fillRecipe } from "../../src/run/recipe.ts";
import { loadRecipe } from "../../src/run/recipe-file.ts";
import { Run } from "../../src/run/run.ts";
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
  const features = ["Park", "Centre"].map((name, index) => {
    const [west, east] = [500000 + 60 * index, 500060 + 60 * index];
    const coordinates = [
      [
        [west, 4399970],
        [east, 4399970],
        [east, 4400000],
        [west, 4400000],
      ],
    ];
    return { type: "Feature", properties: { name }, geometry: { type: "Polygon", coordinates } };
  });
  const crs = { type: "name", properties: { name: "EPSG:32633" } };
  writeFileSync(join(data, "districts.geojson"), JSON.stringify({ type: "FeatureCollection", crs, features }));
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
