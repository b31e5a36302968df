import { range } from "../../core/collections.ts";
import {
  average,
  clearOf,
  covered,
  type Encoding,
  type Field,
  percentAbove,
  period,
  perPixel,
  type Scene,
  seen,
} from "./scene.ts";
import { highestDate, numberOptions, type Task } from "./task.ts";

const MODIS_NDVI: Encoding = { type: "int16", scale: 0.0001, fill: -3000 };
const MODIS_REFLECTANCE: Encoding = { type: "int16", scale: 0.0001, fill: -28672 };
const LANDSAT_REFLECTANCE: Encoding = { type: "uint16", scale: 0.0000275, offset: -0.2, fill: 0 };
const LANDSAT_QA = { encoding: { type: "uint16", fill: null }, clear: 21824, cloud: 22280 } as const;
const PERCENT = { step: 7, digits: 1, unit: "%", least: 0, most: 100 };

/** Two reflectances that sum to `sum` and have this normalised difference. */
function bandsOf(index: Field, sum: number): [Field, Field] {
  return [index.map((value) => (sum * (1 + value)) / 2), index.map((value) => (sum * (1 - value)) / 2)];
}

/** The size is a number of years. */
const greening: Task = {
  kind: "ndvi_trend",
  sizes: [3, 4, 5, 6, 8],
  draw(scene, size, key) {
    const { random } = scene;
    const [first, drift, base] = [random.integer(2005, 2016), random.uniform(-0.025, 0.025), scene.field(0.35, 0.55)];
    const years = range(size).map((index) => first + index);
    const means = years.map((year) => {
      const images = scene.dates(2 * size - 4, 16, year, 3).map((date) => {
        const shift = drift * (year - first) + random.normal(0, 0.02);
        const ndvi = covered(
          base.map((value) => value + shift),
          scene.clouds(),
        );
        return { mean: average(ndvi), path: scene.store(`MOD13A1_${date}_NDVI`, ndvi, MODIS_NDVI) };
      });
      return scene.call(
        "calc_batch_image_mean_mean",
        { file_list: images.map(({ path }) => path) },
        average(images.map(({ mean }) => mean)),
      );
    });
    const middle = average(years);
    const slope =
      average(means.map((mean, index) => mean * (first + index - middle))) /
      average(years.map((year) => (year - middle) ** 2));
    scene.call("compute_linear_trend", { y: means }, [slope, average(means) - slope * (middle - first)]);
    return {
      auto: `What is the linear trend of the yearly mean MODIS NDVI from ${first} to ${years.at(-1)}?`,
      instruct: `For each year from ${first} to ${years.at(-1)}, take the mean of each MODIS NDVI image and then the mean of those means. Fit a line to the yearly values. What is its slope?`,
      options: numberOptions(slope, key, { step: 0.008, digits: 4, unit: " per year" }),
    };
  },
};

const cloudFreeNdvi: Task = {
  kind: "cloud_masked_ndvi",
  sizes: [1, 2, 5, 10, 23],
  draw(scene, size, key) {
    const [dates, least] = [scene.dates(size, 16), scene.random.uniform(0.15, 0.55)];
    const passes = dates.map((date) => {
      const [ndvi, clouds] = [scene.field(least, least + 0.3), scene.clouds()];
      const [nir, red] = bandsOf(ndvi, 0.45);
      const name = (band: string): string => `LC08_L2SP_${date}_${band}`;
      return {
        mean: average(covered(ndvi, clouds)),
        red: scene.store(name("SR_B4"), covered(red, clouds, 0.66), LANDSAT_REFLECTANCE),
        nir: scene.store(name("SR_B5"), covered(nir, clouds, 0.62), LANDSAT_REFLECTANCE),
        qa: scene.store(
          name("QA_PIXEL"),
          clouds.map((cloud) => LANDSAT_QA[cloud ? "cloud" : "clear"]),
          LANDSAT_QA.encoding,
        ),
      };
    });
    const masked = (band: "red" | "nir"): string[] => {
      const input = { sr_band_path: passes.map((pass) => pass[band]), qa_pixel_path: passes.map(({ qa }) => qa) };
      return scene.write(
        "apply_cloud_mask",
        input,
        "output_path",
        dates.map((date) => `clear_${band}_${date}`),
      );
    };
    const input = { input_nir_paths: masked("nir"), input_red_paths: masked("red") };
    const file_list = scene.write(
      "calculate_batch_ndvi",
      input,
      "output_paths",
      dates.map((date) => `ndvi_${date}`),
    );
    const truth = scene.call("calc_batch_image_mean_mean", { file_list }, average(passes.map(({ mean }) => mean)));
    return {
      auto: `From Landsat 8 surface reflectance ${period(dates)}, what is the mean NDVI of the cloud-free land, each date counting equally?`,
      instruct: `Mask the clouds in Landsat 8 bands SR_B5 and SR_B4 ${period(dates)} with QA_PIXEL, and compute NDVI. Take the mean of each result, then the mean of those means. What is it?`,
      options: numberOptions(truth, key, { step: 0.05, digits: 3, most: 1 }),
    };
  },
};

/** The size is the number of years between the two images. */
const nightLights: Task = {
  kind: "night_light_change",
  sizes: [1, 2, 4, 6, 9],
  draw(scene, size, key) {
    const [first, growth, sea] = [scene.random.integer(2012, 2015), scene.random.uniform(0.65, 1.6), scene.clouds()];
    const before = covered(
      scene.field(0.5, 6).map((value) => value ** 2),
      sea,
    );
    const after = perPixel([before, scene.field(0.8, 1.2)], (light, local) => light * growth * local);
    const file_list = [
      scene.store(`night_lights_${first}`, before),
      scene.store(`night_lights_${first + size}`, after),
    ];
    const sums = [before, after].map((lights) => average(lights) * seen(lights).length);
    const [a = 0, b = 0] = scene.call("calc_batch_image_sum", { file_list }, sums);
    const truth = scene.call("percentage_change", { a, b }, (100 * (b - a)) / a);
    return {
      auto: `By what percentage did the total night-time light change from ${first} to ${first + size}?`,
      instruct: `Sum the valid pixels of the night-time light images of ${first} and ${first + size}, then compute the percentage change from the first sum to the second. What is it?`,
      options: numberOptions(truth, key, { step: 9, digits: 1, unit: "%" }),
    };
  },
};

const wettestDay: Task = {
  kind: "wettest_day",
  sizes: [7, 14, 30, 120, 700],
  draw(scene, size, key) {
    const [dates, sea] = [scene.dates(size, 1), scene.clouds()];
    const days = dates.map((date) => {
      const millimetres = -6 * Math.log(1 - scene.random.uniform());
      const rain = covered(scene.field(0.2 * millimetres, 1.8 * millimetres), sea);
      return { mean: average(rain), path: scene.store(`rainfall_${date}`, rain) };
    });
    return {
      auto: `Which day ${period(dates)} had the highest mean rainfall over the region?`,
      instruct: `Take the mean of each daily rainfall image ${period(dates)}, and find the largest. Which day is it?`,
      options: highestDate(
        scene,
        { dates, files: days.map(({ path }) => path), means: days.map(({ mean }) => mean) },
        key,
      ),
    };
  },
};

function storeBurnRatio(scene: Scene, date: string, ratio: Field): { nir: string; swir: string } {
  const [nir, swir] = bandsOf(ratio, 0.5);
  return { nir: scene.store(`${date}_nir`, nir), swir: scene.store(`${date}_swir2`, swir) };
}

/** The size is the number of weeks between the two images. */
const burnedShare: Task = {
  kind: "burned_share",
  sizes: [2, 3, 4, 6, 8],
  draw(scene, size, key) {
    const [first = "", second = ""] = scene.dates(2, 7 * size, undefined, 6);
    const [before, worst] = [scene.field(0.4, 0.7), scene.random.uniform(0.5, 1)];
    const drop = covered(clearOf(scene.field(-0.1, worst), 0.27, 0.002), scene.clouds());
    const images = [
      storeBurnRatio(scene, first, before),
      storeBurnRatio(
        scene,
        second,
        perPixel([before, drop], (a, b) => a - b),
      ),
    ];
    const input = { input_nir_paths: images.map(({ nir }) => nir), input_swir_paths: images.map(({ swir }) => swir) };
    const [img1_path = "", img2_path = ""] = scene.write("calculate_batch_nbr", input, "output_paths", [
      `nbr_${first}`,
      `nbr_${second}`,
    ]);
    const image_paths = [scene.writeOne("subtract", { img1_path, img2_path }, "dnbr")];
    const truth = scene.call(
      "calculate_threshold_ratio",
      { image_paths, threshold: 0.27, mode: "above" },
      percentAbove(drop, 0.27),
    );
    return {
      auto: `A fire burned between ${first} and ${second}. On what share of the land seen on both dates did the normalised burn ratio fall by more than 0.27?`,
      instruct: `Compute NBR from the near-infrared and short-wave infrared images of ${first} and ${second}. Subtract the later from the earlier, and find the percentage of valid pixels above 0.27. What is it?`,
      options: numberOptions(truth, key, PERCENT),
    };
  },
};

const snowCover: Task = {
  kind: "snow_cover",
  sizes: [1, 3, 8, 25, 60],
  draw(scene, size, key) {
    const [dates, least] = [scene.dates(size, 1), scene.random.uniform(-0.4, 0.15)];
    const passes = dates.map((date) => {
      const ndsi = covered(clearOf(scene.field(least, 0.9), 0.4, 0.002), scene.clouds());
      const [green, swir] = bandsOf(ndsi, 0.8);
      const store = (band: string, values: Field): string =>
        scene.store(`MOD09GA_${date}_sur_refl_${band}`, values, MODIS_REFLECTANCE);
      return { share: percentAbove(ndsi, 0.4), green: store("b04", green), swir: store("b06", swir) };
    });
    const input = { green_file_list: passes.map(({ green }) => green), swir_file_list: passes.map(({ swir }) => swir) };
    const image_paths = scene.write(
      "calculate_batch_ndsi",
      input,
      "output_path_list",
      dates.map((date) => `ndsi_${date}`),
    );
    const truth = scene.call(
      "calculate_threshold_ratio",
      { image_paths, threshold: 0.4, mode: "above" },
      average(passes.map(({ share }) => share)),
    );
    return {
      auto: `From MODIS surface reflectance ${period(dates)}, what share of the cloud-free land was under snow (NDSI above 0.4) on the average day?`,
      instruct: `Compute NDSI from MODIS bands 4 (green) and 6 (short-wave infrared) ${period(dates)}. Find the percentage of valid pixels above 0.4 on each date, and take the mean. What is it?`,
      options: numberOptions(truth, key, PERCENT),
    };
  },
};

export const PRODUCT_TASKS = [greening, cloudFreeNdvi, nightLights, wettestDay, burnedShare, snowCover];
