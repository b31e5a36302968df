import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { range } from "../../../src/core/collections.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { readRaster } from "../../support/files.ts";
import { expectClose, randomNumbers, workbench } from "../../support/tools.ts";

const RANGES = { red: [0.02, 0.3], nir: [0.1, 0.6], day: [290, 320], night: [270, 289], mask: [-1, 3] };
const file_list = ["red.tif", "nir.tif"];
const scene = { red_path: "red.tif", nir_path: "nir.tif" };
const band_conditions = [
  [0, 0.1, "above"],
  [1, 0.4, "below"],
];

const STATISTICS = [
  ...[
    "mean",
    "std",
    "median",
    "min",
    "max",
    "skewness",
    "kurtosis",
    "sum",
    "mean_mean",
    "mean_max",
    "mean_max_min",
  ].map((name) => [`calc_batch_image_${name}`, { file_list }]),
  ["calc_batch_image_mean", { file_list, uint8: true }],
  ["calc_batch_image_hotspot_percentage", { file_list, threshold: 0.2 }],
  ["calc_batch_image_mean_threshold", { file_list, threshold: 0.2 }],
  ["calc_batch_fire_pixels", { file_list, fire_threshold: 0.2 }],
  ["calculate_threshold_ratio", { image_paths: file_list, threshold: 0.2, mode: "below" }],
  ["count_images_exceeding_threshold_ratio", { image_paths: file_list, value_threshold: 0.2, ratio_threshold: 50 }],
  ["average_ratio_exceeding_threshold", { image_paths: file_list, value_threshold: 0.2, mode: "below" }],
  ["count_images_exceeding_mean_multiplier", { image_paths: file_list }],
  ["calc_threshold_value_mean", { path1: "day.tif", path2: "nir.tif" }],
  ["get_percentile_value_from_image", { image_path: file_list, percentile: 37 }],
  ["image_division_mean", { image_path1: "both.tif" }],
  ["calculate_intersection_percentage", { path1: "day.tif", threshold1: 300, path2: "nir.tif", threshold2: 0.2 }],
  ["calculate_multi_band_threshold_ratio", { image_path: "both.tif", band_conditions }],
  ["count_pixels_satisfying_conditions", { image_path: "both.tif", band_conditions }],
  ["calculate_band_mean_by_condition", { image_path: "both.tif", condition_band_index: 1, condition_threshold: 0.3 }],
  ["calculate_area", { input_image_path: "mask.tif", gsd: 2 }],
  ["count_above_threshold", { file_path: "day.tif", threshold: 300 }],
  ["calc_extreme_snow_loss_percentage_from_binary_map", { binary_map_path: "mask.tif" }],
  ["calculate_mean_lst_by_ndvi", { ...scene, lst_path: "day.tif", ndvi_threshold: 0.3 }],
  ["calculate_max_lst_by_ndvi", { ...scene, lst_path: "day.tif", ndvi_threshold: 0.3, mode: "below" }],
  ["analyze_hotspot_direction", { hotspot_map_path: "mask.tif" }],
];

const SPATIAL = [
  ["count_skeleton_contours", { image_path: "mask.tif" }],
  [
    "getis_ord_gi_star",
    {
      image_path: "day.tif",
      weight_matrix: [
        [1, 2, 0, 1, 3],
        [0, 1, 1, 1, 2],
        [4, 0, 1, 2, 1],
      ],
    },
  ],
  ["compute_tvdi", { ndvi_path: "nir.tif", lst_path: "day.tif" }],
  ["calculate_tif_average", { file_list, uint8: true }],
  ["calculate_tif_difference", { image_a_path: "red.tif", image_b_path: "nir.tif", uint8: true }],
  ["identify_fire_prone_areas", { file_path: "day.tif" }],
  ["grayscale_to_colormap", { image_path: "day.tif", save_name: "colour.png" }],
  ["threshold_segmentation", { input_image_path: "day.tif", threshold: 300 }],
  ["ATI", { day_temp_path: "day.tif", night_temp_path: "night.tif", albedo_path: "red.tif" }],
  ["lst_single_channel", { bt_path: "day.tif", ...scene }],
];

const side = fc.oneof(fc.constant(1), fc.integer({ min: 2, max: 40 }));
const shapes = fc.record({ width: side, height: side, seed: fc.integer() });

/** Writes the scene inside a frame of invalid pixels of every kind. */
async function putScene({ put }, { width, height, seed }, frame = 0) {
  const random = randomNumbers(seed);
  const [across, down] = [width + 2 * frame, height + 2 * frame];
  const bands = {};
  for (const [name, [low, high]] of Object.entries(RANGES)) {
    bands[name] = range(across * down).map((pixel) => {
      const [x, y] = [(pixel % across) - frame, Math.floor(pixel / across) - frame];
      if (x < 0 || y < 0 || x >= width || y >= height) return [Number.NaN, -9999, Infinity, -Infinity][pixel % 4];
      if (x + y > 0 && random() < 0.03) return -9999;
      const value = low + (high - low) * random();
      return name === "mask" ? Number(value > -0.5) : value;
    });
  }
  for (const [name, values] of Object.entries({ ...bands, both: [bands.red, bands.nir] }))
    await put(`${name}.tif`, values, { width: across, nodata: -9999 });
}

async function resultOf({ call }, tool, args) {
  const { value, outputs } = await call(tool, args);
  return outputs.length > 0 ? (await readRaster(outputs[0])).values : value;
}

const engines = [
  new Engine({ workers: 0, windowSide: 16 }),
  new Engine({ workers: 2, inlinePixels: 0, windowSide: 16 }),
];
afterAll(() => Promise.all(engines.map((engine) => engine.close())));

test.each(["standard", "earthbench"])("%s results depend on neither window size nor worker count", async (profile) => {
  const property = fc.asyncProperty(shapes, async (shape) => {
    const whole = workbench({ profile });
    await putScene(whole, shape);
    const [cut, parallel] = engines.map((engine) => workbench({ data: whole.data, profile, engine }));
    for (const [tool, args] of [...STATISTICS, ...SPATIAL]) {
      const result = await resultOf(cut, tool, args);
      expectClose(await resultOf(parallel, tool, args), result, 0, tool);
      expectClose(
        result,
        await resultOf(whole, tool, args),
        SPATIAL.some(([name]) => name === tool) ? 2e-7 : 1e-9,
        tool,
      );
    }
  });
  const examples = [
    [1, 37],
    [37, 1],
    [33, 17],
  ].map(([width, height]) => [{ width, height, seed: 7 }]);
  await fc.assert(property, { seed: 3, numRuns: 5, examples, endOnFailure: true });
});

test("adding invalid pixels changes no standard statistic", async () => {
  const property = fc.asyncProperty(shapes, fc.integer({ min: 1, max: 9 }), async (shape, frame) => {
    const [bare, framed] = [workbench(), workbench()];
    await putScene(bare, shape);
    await putScene(framed, shape, frame);
    for (const [tool, args] of STATISTICS) {
      const [want, got] = [await bare.call(tool, args), await framed.call(tool, args)];
      expectClose(got.value, want.value, 1e-9, tool);
      expect(got.pixels.valid, tool).toBe(want.pixels.valid);
      expect(got.pixels.total, tool).toBeGreaterThan(want.pixels.total);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 5, endOnFailure: true });
});
