import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Engine } from "../../../src/engine/engine.ts";
import { allocate, estimateAccuracy } from "../../../src/stats/classes/survey.ts";
import { pixelBox, pixelPoint, writeFeatures } from "../../support/features.ts";
import { readJson } from "../../support/files.ts";
import { randomNumbers, workbench } from "../../support/tools.ts";

const SIDE = 40;
/** Water on the left, and forest on the right. */
const TRUTH = Array.from({ length: SIDE ** 2 }, (_, at) => (at % SIDE < 10 ? 2 : 1));

async function landscape(options) {
  const bench = workbench(options);
  const random = randomNumbers(5);
  const band = (forest, water) => TRUTH.map((code) => (code === 1 ? forest : water) + 0.02 * random());
  await bench.put("red.tif", band(0.03, 0.04), { width: SIDE });
  await bench.put("nir.tif", band(0.4, 0.02).with(0, Number.NaN), { width: SIDE });
  const features = (name, rows) => writeFeatures(bench.data, name, rows);
  features("training.geojson", [
    [pixelBox(0, 0, 6, 6), { class: "water ", code: 20 }],
    [pixelBox(20, 20, 26, 26), { class: "forest", code: 300 }],
  ]);
  const refusal = async (tool, args) => (await bench.toolbox.call(tool, args)).error?.message;
  return { ...bench, features, refusal };
}

const TRAIN = { bands: ["red.tif", "nir.tif"], training_path: "training.geojson", field: "class" };

describe("classify_pixels", async () => {
  const { call, bands, features, refusal, put, out, data } = await landscape();

  test.each(["random_forest", "maximum_likelihood"])("%s keeps names, and can be saved and applied", async (method) => {
    const save_path = `${method}.json`;
    const map = await call("classify_pixels", { ...TRAIN, method, save_path });
    expect(map.warnings).toEqual([]);
    const { value } = await call("class_areas", { raster_path: map.value });
    expect(value.map(({ name, pixels }) => [name, pixels])).toEqual([
      ["forest", 1200],
      ["water", 399],
    ]);
    const again = await call("classify_pixels", { bands: TRAIN.bands, classifier_path: save_path });
    expect((await call("class_areas", { raster_path: again.value })).value).toEqual(value);
  });

  test("a classifier of the first format still opens, and a damaged one is refused", async () => {
    const saved = {
      format: "earth-agent classifier",
      version: 1,
      bands: [{ name: "nir", min: 0, max: 0.5 }],
      classes: [
        { code: 1, name: "forest" },
        { code: 2, name: "water" },
      ],
      rule: { forest: { roots: [0], tests: [0, -1, -1], limits: [0.2, 0, 0], next: [1, 1, 0] } },
    };
    const args = (name, document) => {
      writeFileSync(join(data, name), JSON.stringify(document));
      return { bands: ["nir.tif"], classifier_path: name };
    };
    expect(await bands("classify_pixels", args("first.json", saved))).toEqual([TRUTH.with(0, 255)]);
    const looping = { ...saved, rule: { forest: { ...saved.rule.forest, next: [0, 1, 0] } } };
    expect(await refusal("classify_pixels", args("loop.json", looping))).toMatch(/damaged/);
    expect(await refusal("classify_pixels", args("new.json", { ...saved, version: 2 }))).toMatch(/later release/);
    expect(await refusal("classify_pixels", { ...args("a.json", saved), bands: TRAIN.bands })).toMatch(/1 band, not 2/);
    await put("scaled.tif", [400, 4000]);
    const { warnings } = await call("classify_pixels", { bands: ["scaled.tif"], classifier_path: "first.json" });
    expect(warnings.join()).toMatch(/Check its scale/);
  });

  test("whole numbers are kept, with the names beside them", async () => {
    const { value } = await call("classify_pixels", { ...TRAIN, field: "code" });
    expect((await call("class_areas", { raster_path: value })).value).toMatchObject([
      { class: 20, name: "water" },
      { class: 300, name: "forest" },
    ]);
  });

  test("the result does not rest on how the work is cut, and a query gives the same", async () => {
    const cut = await landscape({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    for (const { call: own } of [cut, { call }])
      await own("classify_pixels", { ...TRAIN, bands: ["red.tif"], trees: 7, save_path: "same.json" });
    expect(readFileSync(join(cut.out, "same.json"), "utf8")).toBe(readFileSync(join(out, "same.json"), "utf8"));
    const expression = '(red.classify(zones("training.geojson", "class"), nir) == "Water").sum(space)';
    expect((await call("query", { expression })).value).toBe(399);
  });

  test("refuses one class, a singular one and measurements, and warns of a class that is lost", async () => {
    const train = (name, rows, more) => ({ ...TRAIN, training_path: features(name, rows), ...more });
    const [a, b] = [
      [pixelBox(0, 0, 6, 6), { class: "a" }],
      [pixelBox(20, 20, 22, 21), { class: "b" }],
    ];
    expect(await refusal("classify_pixels", train("one.json", [a]))).toMatch(/only "a"/);
    expect(await refusal("classify_pixels", train("few.json", [a, b], { method: "maximum_likelihood" }))).toMatch(
      /"b" is singular/,
    );
    expect(await refusal("classify_pixels", train("depth.json", [[a[0], { class: 1.5 }]]))).toMatch(/measurements/);
    expect(await refusal("classify_pixels", { ...TRAIN, field: undefined })).toMatch(/class or code/);
    const lost = train("lost.json", [a, b, [pixelBox(90, 90, 95, 95), { class: "c" }], [a[0], {}]]);
    expect((await call("classify_pixels", lost)).warnings.join()).toMatch(/1 of 4 features have no class.*under "c"/);
  });
});

test("cluster_pixels numbers clusters by their first band, and needs enough distinct values", async () => {
  const { bands, put, refusal } = await landscape();
  const [map] = await bands("cluster_pixels", { bands: ["nir", "nir * 2"], k: 2 });
  expect(map).toEqual(TRUTH.map((code) => 3 - code).with(0, 255));
  await put("two.tif", [1, 1, 5, 5]);
  expect(await refusal("cluster_pixels", { bands: ["two.tif"], k: 3 })).toMatch(/2 distinct values/);
});

test("rasterize lets later features win, and draws a mask without a field", async () => {
  const { bands, put, features, refusal } = await landscape();
  await put("row.tif", [0, 0, 0, 0]);
  const rows = [
    [pixelBox(0, 0, 2, 1), { depth: 1.5 }],
    [pixelBox(1, 0, 3.2, 1), { depth: 2 }],
  ];
  const args = { features_path: features("f.json", rows), reference_path: "row.tif" };
  expect(await bands("rasterize", { ...args, field: "depth" })).toEqual([[1.5, 2, 2, Number.NaN]]);
  const parcels = Array.from({ length: 1001 }, (_, at) => [pixelPoint(at, 0), { id: 2 ** 24 + at }]);
  const [ids] = await bands("rasterize", { ...args, features_path: features("ids.json", parcels), field: "id" });
  expect(ids.map((id) => id - 2 ** 24)).toEqual([0, 1, 2, 3]);
  expect(await bands("rasterize", args)).toEqual([[1, 1, 1, 0]]);
  expect(await bands("rasterize", { ...args, all_touched: true })).toEqual([[1, 1, 1, 1]]);
  expect(await refusal("rasterize", { ...args, field: "height" })).toMatch(/Use one of: depth/);
});

describe("a sample and its assessment", async () => {
  const { call, features, refusal } = await landscape();
  const { value: map_path } = await call("classify_pixels", { ...TRAIN, bands: ["nir.tif"], trees: 5 });

  test("the points of a total are all given out, and no class gets more than it has", () => {
    const counts = fc.array(fc.integer({ min: 1, max: 1e9 }), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(counts, fc.nat(60), fc.double({ min: 0, max: 1, noNaN: true }), (pixels, each, share) => {
        const [least, most] = [allocate(pixels, each), pixels].map((list) => list.reduce((a, b) => a + b));
        const total = Math.round(least + share * (most - least));
        const points = allocate(pixels, each, total);
        expect(points.reduce((a, b) => a + b)).toBe(total);
        expect(points.every((count, at) => count <= pixels[at] && count >= Math.min(each, pixels[at]))).toBe(true);
      }),
      { seed: 1 },
    );
  });

  test("Olofsson's example gives 21,158 ± 6,158 ha of deforestation", () => {
    const matrix = [
      [66, 0, 1, 2],
      [0, 55, 0, 1],
      [5, 8, 153, 9],
      [4, 12, 11, 313],
    ];
    const { classes } = estimateAccuracy(matrix, [18_000, 13_500, 288_000, 580_500]);
    expect(classes[0].area.map(Math.round)).toEqual([21_158, 6158]);
  });

  test("points are distinct and lie in their classes", async () => {
    const { value } = await call("stratified_sample", { map_path, per_class: 500 });
    expect(value.strata.map(({ points }) => points)).toEqual([500, 399]);
    expect(new Set(readJson(value.path).features.map(({ geometry }) => String(geometry.coordinates))).size).toBe(899);
    const checked = await call("assess_accuracy", { map_path, reference_path: value.path, field: "class_name" });
    expect(checked.value.matrix).toEqual([
      [500, 0],
      [0, 399],
    ]);
    expect(checked.warnings.join()).toMatch(/no width/);
    expect(await refusal("stratified_sample", { map_path, total: 99 })).toMatch(/from 100 to 1599/);
    expect(await refusal("stratified_sample", { map_path: "red.tif" })).toMatch(/not classes/);
  });

  test("skips what is off the map, and says what it cannot assess", async () => {
    const assess = (name, rows) => ({
      map_path,
      field: "is",
      reference_path: features(
        name,
        rows.map(([where, is]) => [where, { is }]),
      ),
    });
    const sound = [
      [pixelPoint(1, 1), "Water"],
      [pixelPoint(1, 1), "forest"],
      [pixelPoint(30, 1), "forest"],
      [pixelPoint(30, 2), "forest"],
    ];
    const { value, warnings } = await call(
      "assess_accuracy",
      assess("a.json", [...sound, [pixelPoint(0, 0), "water"], [pixelPoint(99, 0), "water"]]),
    );
    expect(value).toMatchObject({
      n: 4,
      skipped: 2,
      matrix: [
        [2, 1],
        [0, 1],
      ],
    });
    expect(warnings.join()).toMatch(/2 of 6 points/);
    expect(await refusal("assess_accuracy", assess("b.json", sound.slice(1)))).toMatch(/Under two points.*"water"/);
    expect(await refusal("assess_accuracy", assess("c.json", [[pixelPoint(1, 1), "watter"]]))).toMatch(
      /nearest: water/,
    );
    const polygons = await call("assess_accuracy", assess("d.json", [[pixelBox(8, 5, 12, 7), "water"]]));
    expect(polygons.value.classes[0]).toMatchObject({ name: "forest", area_km2: 0, producers_accuracy: null });
    expect(polygons.warnings.join()).toMatch(/too narrow/);
  });
});
