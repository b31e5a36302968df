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
} from "./scene.ts";
import { highestDate, numberOptions, type Task } from "./task.ts";

const MODIS_LST: Encoding = { type: "uint16", scale: 0.02, fill: 0 };
const KELVIN = { step: 1.5, digits: 2, unit: " K" };

/** Red and near-infrared reflectance that have this NDVI. */
function storeVegetation(scene: Scene, date: string, ndvi: Field): { red: string; nir: string } {
  const red = ndvi.map((value) => 0.19 - 0.18 * value);
  const nir = perPixel([red, ndvi], (reflectance, value) => (reflectance * (1 + value)) / (1 - value));
  return { red: scene.store(`${date}_red`, red), nir: scene.store(`${date}_nir`, nir) };
}

/** Transpiring leaves are cooler than bare ground. */
function landTemperature(scene: Scene, ndvi: Field, bare: number): Field {
  const today = bare + scene.random.normal(0, 2);
  return perPixel([ndvi, scene.field(-1.5, 1.5)], (value, local) => today - 14 * value + local);
}

const singleChannel: Task = {
  kind: "single_channel_lst",
  sizes: [1, 3, 8, 20, 45],
  draw(scene, size, key) {
    const [dates, bare, ndvi] = [scene.dates(size, 16), scene.random.uniform(290, 320), scene.field(0.05, 0.8)];
    // Bare soil, full cover, and a mixture by the square of scaled NDVI; then Planck's law at 10.9 µm.
    const emissivity = ndvi.map((v) => (v < 0.2 ? 0.97 : v > 0.5 ? 0.99 : 0.986 + 0.004 * ((v - 0.2) / 0.3) ** 2));
    const k = 14387.7 / 10.9;
    const passes = dates.map((date) => {
      const lst = covered(landTemperature(scene, ndvi, bare), scene.clouds());
      const brightness = perPixel([lst, emissivity], (t, e) => k / Math.log1p(Math.expm1(k / t) / e));
      return { lst, bt: scene.store(`${date}_BT10`, brightness), ...storeVegetation(scene, date, ndvi) };
    });
    const [bt_path, red_path, nir_path] = [
      passes.map(({ bt }) => bt),
      passes.map(({ red }) => red),
      passes.map(({ nir }) => nir),
    ];
    const file_list = scene.write(
      "lst_single_channel",
      { bt_path, red_path, nir_path },
      "output_path",
      dates.map((date) => `lst_${date}`),
    );
    const truth = scene.call(
      "calc_batch_image_mean_mean",
      { file_list },
      average(passes.map(({ lst }) => average(lst))),
    );
    return {
      auto: `From thermal brightness temperature and red and near-infrared reflectance ${period(dates)}, what is the mean land surface temperature, each date counting equally?`,
      instruct: `Retrieve land surface temperature by the single-channel method from the BT10, red and near-infrared images ${period(dates)}. Take the mean of each result, then the mean of those means. What is it?`,
      options: numberOptions(truth, key, KELVIN),
    };
  },
};

const hotDays: Task = {
  kind: "hot_days",
  sizes: [12, 20, 45, 90, 320],
  draw(scene, size, key) {
    const { random } = scene;
    const [dates, threshold, share] = [scene.dates(size, 1), random.integer(300, 312), 10 * random.integer(2, 5)];
    const climate = threshold + random.uniform(-4, 2);
    const days = dates.map((date) => {
      const middle = climate + random.normal(0, 4);
      const lst = covered(clearOf(scene.field(middle - 6, middle + 6), threshold, 0.05), scene.clouds());
      return { hot: percentAbove(lst, threshold), path: scene.store(`MOD11A1_${date}_LST_Day`, lst, MODIS_LST) };
    });
    const truth = scene.call(
      "count_images_exceeding_threshold_ratio",
      { image_paths: days.map(({ path }) => path), value_threshold: threshold, ratio_threshold: share, mode: "above" },
      days.filter(({ hot }) => hot > share).length,
    );
    const onTheEdge = days.some(({ hot }) => Math.abs(hot - share) < 1e-6);
    return {
      auto: `On how many days ${period(dates)} was more than ${share}% of the cloud-free land hotter than ${threshold} K, according to MODIS daytime surface temperature?`,
      instruct: `For each MODIS daytime surface temperature image ${period(dates)}, find the percentage of valid pixels above ${threshold} K. Count the images where it exceeds ${share}%. How many are there?`,
      options: onTheEdge
        ? undefined
        : numberOptions(truth, key, { step: Math.max(2, Math.round(size / 15)), digits: 0, least: 0, most: size }),
    };
  },
};

const vegetatedTemperature: Task = {
  kind: "lst_by_ndvi",
  sizes: [1, 2, 6, 15, 40],
  draw(scene, size, key) {
    const { random } = scene;
    const [dates, bare, threshold] = [scene.dates(size, 8), random.uniform(292, 322), random.integer(3, 6) / 10];
    const mode = random.uniform() < 0.5 ? "above" : "below";
    const passes = dates.map((date) => {
      const ndvi = clearOf(scene.field(0.05, 0.85), threshold, 0.002);
      const lst = covered(landTemperature(scene, ndvi, bare), scene.clouds());
      const chosen = perPixel([ndvi, lst], (v, t) => (v > threshold === (mode === "above") ? t : Number.NaN));
      return { chosen, lst: scene.store(`${date}_LST`, lst), ...storeVegetation(scene, date, ndvi) };
    });
    const [red_paths, nir_paths, lst_paths] = [
      passes.map(({ red }) => red),
      passes.map(({ nir }) => nir),
      passes.map(({ lst }) => lst),
    ];
    const truth = scene.call(
      "calculate_mean_lst_by_ndvi",
      { red_paths, nir_paths, lst_paths, ndvi_threshold: threshold, mode },
      average(passes.flatMap(({ chosen }) => chosen)),
    );
    return {
      auto: `What was the mean surface temperature of the land whose NDVI was ${mode} ${threshold} ${period(dates)}, with the pixels of all dates pooled?`,
      instruct: `Compute NDVI from the red and near-infrared images ${period(dates)}, select the pixels where it is ${mode} ${threshold}, and take the mean of their LST over all dates together. What is it?`,
      options: numberOptions(truth, key, KELVIN),
    };
  },
};

const thermalInertia: Task = {
  kind: "thermal_inertia",
  sizes: [1, 2, 5, 12, 30],
  draw(scene, size, key) {
    const [dates, swing, albedo] = [scene.dates(size, 8), scene.random.uniform(8, 18), scene.field(0.1, 0.35)];
    const passes = dates.map((date) => {
      const [night, warming] = [scene.field(278, 286), covered(scene.field(swing, swing + 8), scene.clouds())];
      return {
        inertia: perPixel([albedo, warming], (a, range) => (1 - a) / range),
        day: scene.store(
          `${date}_LST_day`,
          perPixel([night, warming], (t, range) => t + range),
        ),
        night: scene.store(`${date}_LST_night`, night),
        albedo: scene.store(`${date}_albedo`, albedo),
      };
    });
    const input = {
      day_temp_path: passes.map(({ day }) => day),
      night_temp_path: passes.map(({ night }) => night),
      albedo_path: passes.map((pass) => pass.albedo),
    };
    const file_list = scene.write(
      "ATI",
      input,
      "output_path",
      dates.map((date) => `ati_${date}`),
    );
    const truth = scene.call(
      "calc_batch_image_mean_mean",
      { file_list },
      average(passes.map(({ inertia }) => average(inertia))),
    );
    return {
      auto: `From day and night surface temperature and albedo ${period(dates)}, what is the mean apparent thermal inertia, each date counting equally?`,
      instruct: `Compute apparent thermal inertia (ATI) from the day temperature, night temperature and albedo ${period(dates)}. Take the mean of each result, then the mean of those means. What is it?`,
      options: numberOptions(truth, key, { step: 0.006, digits: 4, unit: " per K", least: 0 }),
    };
  },
};

const waterVapour: Task = {
  kind: "wettest_atmosphere",
  sizes: [6, 8, 12, 20, 36],
  draw(scene, size, key) {
    const [dates, ground] = [scene.dates(size, 3), scene.field(0.2, 0.4)];
    const passes = dates.map((date) => {
      const column = scene.random.uniform(0.6, 4.5);
      const vapour = covered(scene.field(0.8 * column, 1.2 * column), scene.clouds());
      // The ground's reflectance rises with wavelength; vapour absorbs by the square root of its amount.
      const band = (name: string, microns: number, strength: number): string => {
        const through = (w: number): number => (strength ? Math.exp(0.02 - strength * Math.sqrt(w)) : 1);
        return scene.store(
          `${date}_sur_refl_${name}`,
          perPixel([ground, vapour], (r, w) => (r + 0.1 * (microns - 0.865)) * through(w)),
        );
      };
      const bands = {
        b02: band("b02", 0.865, 0),
        b05: band("b05", 1.24, 0),
        b17: band("b17", 0.905, 0.25),
        b18: band("b18", 0.936, 0.9),
        b19: band("b19", 0.94, 0.651),
      };
      return { mean: average(vapour), bands };
    });
    const input = (["b02", "b05", "b17", "b18", "b19"] as const).map((name) => [
      `sur_refl_${name}_path`,
      passes.map(({ bands }) => bands[name]),
    ]);
    const files = scene.write(
      "band_ratio",
      Object.fromEntries(input),
      "output_path",
      dates.map((date) => `pwv_${date}`),
    );
    return {
      auto: `From near-infrared reflectance in bands 2, 5, 17, 18 and 19 ${period(dates)}, on which date did the atmosphere hold the most water vapour on average?`,
      instruct: `Retrieve precipitable water vapour by the band-ratio method from bands 2, 5, 17, 18 and 19 ${period(dates)}. Take the mean of each result and find the largest. Which date is it?`,
      options: highestDate(scene, { dates, files, means: passes.map(({ mean }) => mean) }, key),
    };
  },
};

/** Open water, first-year ice and multi-year ice as the F17 radiometer sees them in the north, in K. */
const TIE_POINTS = {
  "19H": [113.4, 232, 196],
  "19V": [184.9, 248.4, 220.7],
  "37V": [207.1, 242.3, 188.5],
  "37H": [140, 232, 175],
} as const;

const seaIce: Task = {
  kind: "sea_ice",
  sizes: [1, 1, 2, 3, 4],
  draw(scene, size, key) {
    const [dates, least, land] = [scene.dates(size, 10), scene.random.uniform(0.3, 0.65), scene.clouds()];
    const passes = dates.map((date) => {
      const [ice, old] = [covered(scene.field(least, least + 0.3), land), scene.field(0, 0.5)];
      const channels = Object.entries(TIE_POINTS).map(([name, [water, young, aged]]) => {
        const mixture = perPixel([ice, old], (c, share) => (1 - c) * water + c * ((1 - share) * young + share * aged));
        return [name, scene.store(`${date}_${name}`, mixture)];
      });
      const path = scene.writeOne(
        "nasa_team_sea_ice_concentration",
        { bt_paths: Object.fromEntries(channels) },
        `ice_${date}`,
      );
      return { mean: average(ice), path };
    });
    const truth = scene.call(
      "calc_batch_image_mean_mean",
      { file_list: passes.map(({ path }) => path) },
      average(passes.map(({ mean }) => mean)),
    );
    return {
      auto: `From Arctic 19 and 37 GHz brightness temperatures of the F17 radiometer ${period(dates)}, what is the mean sea ice concentration, as a fraction?`,
      instruct: `Apply the NASA Team algorithm to the Arctic F17 19V, 19H, 37V and 37H images of each date ${period(dates)}. Take the mean of each result, then the mean of those means. What is the ice concentration, as a fraction?`,
      options: numberOptions(truth, key, { step: 0.06, digits: 3, least: 0, most: 1 }),
    };
  },
};

export const SPECTRUM_TASKS = [singleChannel, hotDays, vegetatedTemperature, thermalInertia, waterVapour, seaIce];
