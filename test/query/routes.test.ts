// Every route to a number gives the same one, and nothing beside the question moves it.
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { ask } from "../../src/index.ts";
import { describeShared, SHARED, scratch } from "../support/files.ts";
import { CLEAR, CLOUD, shifted, writeLandsat } from "../support/scenes.ts";
import { expectClose, randomNumbers, workbench } from "../support/tools.ts";

async function meansByRoute(data, scene_path) {
  const { call } = workbench({ data });
  const meanOf = async ({ id }) => (await call("calc_batch_image_mean", { file_list: `$${id}` })).value[0];
  const [red, nir] = (await call("calibrate_scene", { scene_path, bands: ["red", "nir"] })).outputs;
  const asked = async (index) =>
    (await ask(`What is the mean ${index}?`, { model: "none", data: [data], out: scratch() })).steps[0].outcome.value;
  const common = async (index) => [
    (await call("query", { expression: `${index}.mean(space)` })).value,
    await meanOf(await call("spectral_index", { scene_path, index })),
    await asked(index),
  ];
  const paper = await meanOf(await call("calculate_batch_ndvi", { input_nir_paths: nir, input_red_paths: red }));
  return { ndvi: [...(await common("NDVI")), paper], ndwi: await common("NDWI") };
}

function expectAgreement(means, wanted, tolerance) {
  for (const [index, value] of Object.entries(wanted))
    expectClose(
      means[index],
      means[index].map(() => value),
      tolerance,
      index,
    );
}

test("query, spectral_index, the paper's tools and ask agree on a cloudy scene", async () => {
  const data = scratch();
  const bands = {
    SR_B3: [0.1, 0.2, 0.7],
    SR_B4: [0.1, 0.1, 0.7],
    SR_B5: [0.4, 0.3, 0.7],
    QA_PIXEL: [CLEAR, CLEAR, CLOUD],
  };
  expectAgreement(
    await meansByRoute(data, await writeLandsat(data, "2021-07-01", bands)),
    { ndvi: 0.55, ndwi: -0.4 },
    1e-4,
  );
});

describeShared("on a real scene", () => {
  test.each(["landsat8-c2l2-colombia", "landsat5-l1-amazon"])("the routes agree on %s", async (name) => {
    const means = await meansByRoute(join(SHARED, "samples", name), ".");
    expectAgreement(means, { ndvi: means.ndvi[0], ndwi: means.ndwi[0] }, 1e-6);
  });
});

const QUERIES = [
  'ndvi.during("2020").mean(space)',
  'ndvi.during("2020").median(time).std(space)',
  'ndvi.during("2020").percentile(space, 80).max(time)',
  '(ndvi.during("2020").max(time) > 0.5).area(space)',
  'n = ndvi.during("2020"); (n - n.mean(space)).diff().count(space)',
];
const DATES = ["2020-03-01", "2020-06-01", "2020-09-01"];
const [WIDTH, HEIGHT] = [40, 36];

function imagesFrom(seed) {
  const random = randomNumbers(seed);
  return DATES.map(() => Array.from({ length: WIDTH * HEIGHT }, () => (random() < 0.1 ? Number.NaN : random())));
}

async function answers(fill, engine) {
  const bench = workbench({ engine });
  await fill(bench.put);
  const values = [];
  for (const expression of QUERIES) values.push((await bench.call("query", { expression })).value);
  return values;
}

const whole = (images) => async (put) => {
  for (const [at, date] of DATES.entries()) await put(`ndvi_${date}.tif`, images[at], { width: WIDTH });
};
const holds = (...parts) => fc.assert(fc.asyncProperty(fc.nat(), ...parts), { seed: 12, numRuns: 8 });

test("files outside the period change nothing", () =>
  holds(
    fc.integer({ min: -60, max: 60 }),
    fc.constantFrom(10, 30, 250),
    fc.constantFrom(32633, 32634),
    async (seed, offset, size, epsg) => {
      const images = imagesFrom(seed);
      const place = { geotransform: [500000 + 7 * offset, size, 0, 4400000, 0, -size], crs: { epsg } };
      const withStranger = async (put) => {
        await whole(images)(put);
        await put("ndvi_2021-01-01.tif", [0.9, 0.8], { place });
      };
      expect(await answers(withStranger)).toEqual(await answers(whole(images)));
    },
  ));

test("splitting a scene into tiles changes nothing, whether or not they overlap", () =>
  holds(fc.integer({ min: 8, max: 30 }), fc.integer({ min: 0, max: 5 }), async (seed, cut, overlap) => {
    const images = imagesFrom(seed);
    const tiled = async (put) => {
      for (const [at, date] of DATES.entries())
        for (const [tile, [from, to]] of [
          [0, cut + overlap],
          [cut, WIDTH],
        ].entries()) {
          const values = images[at].filter((_, cell) => cell % WIDTH >= from && cell % WIDTH < to);
          await put(`ndvi_${date}_tile${tile}.tif`, values, { width: to - from, place: shifted(from) });
        }
    };
    expectClose(await answers(tiled), await answers(whole(images)), 1e-12);
  }));

const engines = [0, 1, 3].map((workers) => new Engine({ workers, windowSide: 16 }));
afterAll(() => Promise.all(engines.map((engine) => engine.close())));

test("the number of workers changes no digit", () =>
  holds(async (seed) => {
    const results = [];
    for (const engine of engines) results.push(await answers(whole(imagesFrom(seed)), engine));
    expect(results.slice(1)).toEqual([results[0], results[0]]);
  }));
