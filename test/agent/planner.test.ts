import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { openFolder } from "../../src/agent/planner/folder.ts";
import { readQuestion } from "../../src/agent/planner/read.ts";
import { openReader } from "../../src/data/reader.ts";
import { ask } from "../../src/index.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { cli } from "../support/cli.ts";
import { describeShared, makeRaster, readJson, SHARED, scratch } from "../support/files.ts";

const planned = (question, data) => ask(question, { model: "none", data: [data], out: scratch() });

async function expectAnswer(question, data, ...parts) {
  const { answer, error } = await planned(question, data);
  expect(error).toBeUndefined();
  for (const part of parts) expect(answer).toContain(part);
}

async function expectRefusal(question, data, reason = "") {
  const { answer, error } = await planned(question, data);
  expect(answer).toBeNull();
  expect(error.code).toBe("no_answer");
  expect(error.message.split("\n")[0]).toContain(reason);
}

/** The 15th of each month of 2020 and 2021: NDVI is month/20, plus 0.1 in 2021, and ±0.04 across two pixels. */
async function monthlyNdvi(options = {}) {
  const data = scratch();
  for (const year of [2020, 2021]) {
    for (let month = 1; month <= 12; month++) {
      const mean = month / 20 + (year - 2020) / 10;
      await makeRaster(
        join(data, `ndvi_${year}-${String(month).padStart(2, "0")}-15.tif`),
        [[mean - 0.04, mean + 0.04, Number.NaN]],
        options,
      );
    }
  }
  return data;
}

describe("a monthly series", () => {
  const folders = {};
  const obstacleTo = async (question) => (await readQuestion(question, folders.opened)).obstacle?.message;
  beforeAll(async () => {
    folders.north = await monthlyNdvi();
    const { workspace, setting } = openToolbox({ data: [folders.north], out: scratch() });
    folders.opened = await openFolder(openReader(workspace, setting.engine));
    folders.south = await monthlyNdvi({
      place: { geotransform: [500000, 30, 0, 7000000, 0, -30], crs: { epsg: 32733 } },
    });
  });

  test.each([
    ["What is the mean NDVI?", 0.375],
    ["average ndvi in 2021", 0.425],
    ["What is the mean?", 0.375],
    ["Which date was greenest?", 0.7, "2021-12-15"],
    ["Mean NDVI over 2020", 0.325],
    ["What was the NDVI in July 2020?", 0.35],
    ["mean NDVI on 15 March 2021", 0.25],
    ["mean NDVI on March 15, 2021", 0.25],
    ["mean NDVI on 20210315", 0.25],
    ["mean NDVI on 2021_074", 0.25],
    ["mean NDVI in May", 0.3],
    ["mean NDVI from June to August 2020", 0.35],
    ["mean NDVI between 2020-11-01 and 2021-01-31", 1.3 / 3],
    ["mean NDVI in the fall of 2020", 0.5],
    ["mean NDVI in winter 2021", 0.95 / 3],
    ["mean NDVI in winter 2020/21", 0.95 / 3],
    ["mean NDVI before 2021", 0.325],
    ["mean NDVI since October 2021", 0.65],
    ["mean NDVI 20200715-20200915", 0.4],
    ["mean NDVI from November to February 2021", 0.375],
    ["What is the maximum NDVI?", 0.74, "2021-12-15"],
    ["standard deviation of NDVI on 2020-01-15", 0.04],
    ["When was NDVI lowest?", 0.05, "2020-01-15"],
    ["Which date in 2020 had the highest median NDVI, and what was its value?", 0.6, "2020-12-15"],
    ["Which date has the highest pixel value of NDVI?", 0.74, "2021-12-15"],
    ["Which of these images has the lowest mean NDVI? What is the value?", 0.05, "2020-01-15"],
    ["Compute the mean NDVI for each date and find the highest", 0.7, "2021-12-15"],
    ["Compute NDVI and give its mean", 0.375],
    ["Average NDVI in 2021, over every image?", 0.425],
    ["What is the mean NDVI minimum in 2021?", 0.15, "2021-01-15"],
    ["Which month had the highest NDVI?", 0.7, "2021-12"],
    ["When was the greenest summer?", 0.45, "summer 2021"],
    ["Is NDVI increasing?", 0.2243],
    ["Did NDVI increase or decrease?", 0.2243],
    ["What is the trend of NDVI in 2020?", 0.599],
    ["How did mean NDVI change from 2020 to 2021?", 0.1],
    ["By how much did NDVI drop from December 2020 to January 2021?", 0.45],
    ["How did NDVI change from December to January 2021?", -0.45],
    ["How did NDVI change from autumn to spring 2021?", -0.2],
    ["How did the median NDVI change from 2020-01-15 to 2020-07-15?", 0.3],
    ["Difference in NDVI between June and February 2021", 0.2],
    ["Compare NDVI in summer and autumn", -0.15],
    ["Compare July NDVI in 2020 and 2021", -0.1],
    ["How much higher was NDVI in summer 2021 than in summer 2020?", 0.1],
    ["Was 2020 greener than 2021?", -0.1],
    ["What is the percentage change in NDVI between 2020 and 2021?", 30.769],
    ["When did NDVI drop the most?", -0.45, "2021-01-15"],
    ["What is the median absolute change in mean NDVI between consecutive dates?", 0.05],
    ["What share of the area has NDVI above 0.35 on 2020-07-15?", 0.5],
    ["percentage of pixels with NDVI<0.2 in January", 1],
    ["What share of the area stays above 0.15 NDVI throughout 2021?", 0.5],
    ["On how many dates was the mean NDVI above 0.58?", 4],
    ["What share of images have NDVI above 0.58?", 4 / 24],
    ["mean NDVI where NDVI is above 0.35 in July 2020", 0.39],
    ["For each pixel take the maximum NDVI of 2020, then average over the area", 0.6],
    ["What is the range of the mean NDVI in 2020?", 0.55],
    ["2021年的平均NDVI比2020年高多少？", 0.1],
    ["2020年哪个月的植被指数最高？", 0.6, "2020-12"],
    ["有多少期影像的平均NDVI超过0.58？", 4],
    ["I'm drafting a talk on drought. What was the avarage NDVI in 2021?", 0.425],
    ['ndvi.during("2021").mean(space).max(time)', 0.7],
  ])("%s", async (question, expected, found) => {
    const { value, label, error } = await planned(question, folders.north);
    expect(error).toBeUndefined();
    expect(value).toBeCloseTo(expected, 3);
    expect(label).toBe(found);
  });

  test.each([
    ["What is the mean NDVI?", "The mean NDVI is 0.375 (24 dates", "Query: ndvi.mean(space).mean(time)"],
    ["Give the dates of the highest and lowest mean NDVI", "on 2021-12-15", "on 2020-01-15"],
    ["Show the NDVI time series for 2020", "2020-02-15  0.100", "2020-12-15  0.600"],
    ["Compare NDVI in summer and autumn", "in summer is 0.150 lower than in autumn", "95% interval"],
    ["What is the trend of NDVI?", "0.224 per year", "95% interval", "seasonal cycle"],
    ["What share of the area has NDVI above 0.35 on 2020-07-15?", "is 50.0%"],
    ["What is in this folder?", "ndvi_*.tif: 24 files"],
    ["List the NDVI files", "ndvi_*.tif: 24 files"],
  ])("in words: %s", (question, ...parts) => expectAnswer(question, folders.north, ...parts));

  test("seasons follow the hemisphere", () =>
    expectAnswer("mean NDVI in winter 2020", folders.south, "is 0.350", "southern"));

  test.each([
    ["What is the mean NDVI of the forest?", '"forest"'],
    ["What is the mean NDVI of the land?", "which pixels"],
    ["What is the mean NDVI of Kestrel Bay?", "No file, variable or zone"],
    ["What is the mean NDVI, not counting July?", '"not"'],
    ["Which district is greenest?", "no vector file"],
    ["Where is NDVI highest?", "asks for a place"],
    ["What is the second highest mean NDVI?", '"second"'],
    ["Why did NDVI fall?", "a cause"],
    ["What will NDVI be in 2030?", "a forecast"],
    ["mean NDVI last year", "Name the year"],
    ["mean NDVI over the year", "Name the year"],
    ["mean and maximum NDVI", "several things"],
    ["mean NDVI in June and August", "several things"],
    ["What is the trend of NDVI and when was it highest?", "several things"],
    ["mean NDVI and EVI", "one variable"],
    ["average maximum NDVI", "more than one meaning"],
    ["What is the standard deviation of NDVI over time?", "more than one meaning"],
    ["What is the minimum of the NDVI series?", "more than one meaning"],
    ["What is the largest change in NDVI from 2020-07-15 to 2021-07-15?", "more than one meaning"],
    ["What share of the area has NDVI above 0.5 on all dates?", "more than one meaning"],
    ["mean NDVI in 2019", "2020-01-15 to 2021-12-15"],
    ["mean NDVI on 2020-07-16", "2020-07-16"],
    ["mean NDVI on 05/06/2020", "the day or the month first"],
    ["mean NDVI in Celsius", "°C"],
    ["cloud-free mean NDVI", "QA_PIXEL"],
    ["mean surface temperature", "no surface temperature"],
    ["What is the mean NDVI on cloudy pixels?", "Cloud"],
    ["What is the median NDVI trend?", "each pixel's trend"],
    ["When was the mean of the maximum NDVI?", '"mean"'],
    ["What share of the area has NDVI !> 0.5?", '"!"'],
    ["What is the spatial trend of NDVI?", '"spatial"'],
    ["Is the NDVI valid in July?", "not for a statistic"],
    ["Did NDVI peak in July?", "yes or no"],
    ["What unit is NDVI in?", "about the variable"],
    ["How do I calculate NDVI?", "an explanation"],
    ["mean NDVI to July 2020", '"to"'],
    ["mean NDVI in 2020/2021", "which of the two"],
    ["mean NDVI in summer 2020/21", "within one year"],
    ["mean NDVI in 2020 from November to February", "New Year"],
    ["Compare NDVI in July 2020 and August", "has no year"],
    ["We only farm the low ground. What is the mean NDVI?", "meaning"],
    ["森林的平均NDVI是多少？", '"森林"'],
  ])("refuses: %s", async (question, reason) => expect(await obstacleTo(question)).toContain(reason));

  test("a threshold in stored numbers is refused", () =>
    expectRefusal("What share of the area has NDVI above 5000?", folders.north, "outside the range"));

  test("each reading of an ambiguous question can be picked", async () => {
    const { readings, value } = await planned("median NDVI", folders.north);
    expect([value, readings.length]).toEqual([undefined, 3]);
    for (const { query } of readings) expect((await planned(query, folders.north)).value).toBeCloseTo(0.375, 3);
  });

  test("one unknown word anywhere makes it refuse", async () => {
    const words = "What is the difference in mean NDVI between summer 2020 and autumn 2020".split(" ");
    const inserted = fc.tuple(
      fc.nat(words.length),
      fc.constantFrom("urban", "anomaly", "not", "or", "squared", "except", "10"),
    );
    const property = fc.asyncProperty(inserted, async ([at, word]) => {
      expect(await obstacleTo(words.toSpliced(at, 0, word).join(" "))).toBeDefined();
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("a refusal prints no number, lists what it can do and exits 1", async () => {
    const { code, stdout, stderr } = await cli(["ask", "Count the ships", "--data", folders.north]);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/No model is used[\s\S]*"ships"[\s\S]*--model/);
  });
});

describe("data that could mislead", () => {
  async function folderOf(files) {
    const data = scratch();
    for (const [name, [bands, options]] of Object.entries(files)) await makeRaster(join(data, name), bands, options);
    return data;
  }

  test("temperatures convert only where their unit is known", async () => {
    const data = await folderOf({ "lst_2020-07-01.tif": [[[300, 310]]] });
    await expectAnswer("mean LST in Celsius", data, "31.85 °C", "(2020-07-01)");
    await expectAnswer("share of the area with LST above 30 °C", data, "50.0%");
    await expectAnswer("share of the area with LST above 300 in Celsius", data, "0.0%", "300 °C");
    await expectRefusal("share of the area with LST above 30", data, "in K");
  });

  test("Fahrenheit is not taken for Celsius", async () => {
    const data = await folderOf({ "lst.tif": [[[77]], { bands: [{ unit: "degF" }] }] });
    await expectAnswer("mean LST", data, "77.00 °F");
    await expectAnswer("mean LST in Celsius", data, "25.00 °C");
  });

  test("a scale that was judged from the values is stated", async () =>
    expectAnswer(
      "mean NDVI",
      await folderOf({ "ndvi.tif": [[[7000]], { type: "int16" }] }),
      "is 0.700",
      "divided by 10000",
    ));

  test("zeros among kelvins are not averaged in", async () =>
    expectRefusal("mean LST", await folderOf({ "lst_2020-07-01.tif": [[[0, 300, 300, 300]]] }), "fill value"));

  test("a word of the name picks among rival sets", async () => {
    const data = await folderOf({ "lst_day_2020-07-01.tif": [[[310]]], "lst_night_2020-07-01.tif": [[[290]]] });
    await expectRefusal("mean LST", data, "Several sets");
    await expectRefusal("What is the mean?", await folderOf({ "a.tif": [[[1]]] }), "no variable");
    await expectAnswer("mean nighttime LST", data, "290.00 K");
  });

  test.each([
    ["raw integers", { "ndvi_2020-07-01.tif": [[[70]], { type: "int16" }] }, "not NDVI"],
    [
      "raw bands",
      { "red_2020.tif": [[[9000]], { type: "uint16" }], "nir_2020.tif": [[[20000]], { type: "uint16" }] },
      "raw integers",
    ],
    ["something made from the variable", { "ndvi_anomaly_2020-07-01.tif": [[[0.1]]] }, "holds no NDVI"],
    ["dates as bands", { "ndvi.tif": [[[0.1], [0.9]]] }, "2 bands"],
    ["no valid pixel", { "ndvi_2020-07-01.tif": [[[Number.NaN]]] }, "No valid pixel"],
    [
      "two places",
      {
        "ndvi_2020-07-01.tif": [[[0.5]]],
        "ndvi_2020-08-01.tif": [[[0.5]], { place: { geotransform: [0, 30, 0, 0, 0, -30], crs: { epsg: 32633 } } }],
      },
      "different places",
    ],
  ])("%s", async (_, files, reason) => expectRefusal("mean NDVI", await folderOf(files), reason));

  test("a share counts only the dates that have a valid pixel", async () => {
    const data = await folderOf({
      "ndvi_2020-06-01.tif": [[[Number.NaN, Number.NaN]]],
      "ndvi_2020-07-01.tif": [[[0.1, 0.9]]],
      "ndvi_2020-08-01.tif": [[[0.9, 0.9]]],
    });
    await expectAnswer("share of the area with NDVI above 0.5", data, "75.0%", "2 dates, 2020-07-01 to 2020-08-01");
  });

  test("a damaged date is not passed over", async () => {
    const data = await monthlyNdvi();
    writeFileSync(join(data, "ndvi_2020-07-15.tif"), "");
    await expectRefusal("mean NDVI", data, "ndvi_2020-07-15.tif is empty");
  });

  test("a share is one of the area, not of the pixels", async () => {
    const place = { geotransform: [0, 30, 0, 60, 0, -30], crs: { epsg: 4326 } };
    const data = await folderOf({ "ndvi.tif": [[[0.1, 0.9]], { width: 1, place }] });
    // On a sphere, sin 30° of sin 60°: 57.7%.
    await expectAnswer("share of the area with NDVI above 0.5", data, "57.6%");
  });
});

test("the first run recovers the simulated truth of the paper's example", async () => {
  const done = await cli(["demo", "--json"]);
  const { summer, autumn } = readJson(done.cwd, "earth-agent-out", "synthetic-year", "truth.json");
  const { answer, steps } = done.json();
  expect(steps.map(({ tool }) => tool)).toEqual(["query"]);
  expect(answer).toMatch(/single-channel.*atmosphere/s);
  // The method's emissivity classes differ from the simulated surface's by up to 0.016, or about 1 K.
  expect(Math.abs(steps.at(-1).outcome.value - (summer - autumn))).toBeLessThan(0.5);
  expect(answer).toContain(`${steps.at(-1).outcome.value.toFixed(2)} K higher than in autumn`);
  expect(answer).toContain("No model was used");
});

describeShared("real files, with no model", () => {
  const [modis, landsat, austria, amazon] = [
    "modis-ndvi-2016",
    "landsat8-c2l2-colombia",
    "sentinel2-l2a-austria",
    "landsat5-l1-amazon",
  ].map((name) => join(SHARED, "samples", name));

  test.each([
    ["On which date was the mean NDVI highest?", modis, "0.748, on 2016-07-27"],
    ["What is the date of highest mean NDVI?", modis, "0.748, on 2016-07-27"],
    ["What is the mean NDVI over the year's dates?", modis, "is 0.595"],
    ["What share of the area is above NDVI 0.5 on 2016-07-27?", modis, "90.6%"],
    ["What percentage of the area had NDVI above 0.5 on 2016-07-27?", modis, "90.6%"],
    ["What is the cloud-free surface temperature?", landsat, "308.35 K"],
    ["What is the mean land surface temperature of the scene, excluding clouds?", landsat, "308.35 K"],
    ["mean surface temperature with cloud left in", landsat, "268.63 K"],
    ["What is the mean cloud-free NDVI?", landsat, "is 0.774"],
    ["How did NDVI change from 2023-08-13 to 2023-08-18?", austria, "is 0.079"],
    ["What is the mean NDVI?", amazon, "is 0.571"],
  ])("%s", (question, data, part) => expectAnswer(question, data, part));

  test("flags are not averaged", () => expectRefusal("mean QA_PIXEL", landsat, "not amounts"));

  test("an answer names only the files it used, and the mask", async () => {
    const { answer } = await planned("mean NDVI on 2023-08-18", austria);
    expect(answer).toMatch(/cloud-free NDVI.*SCL/s);
    expect(answer).not.toContain("20230813");
  });

  test("a Level-2 thermal band is not retrieved again", () =>
    expectRefusal("mean LST by the single-channel method", landsat, "no brightness temperature"));

  test("without the product's name, the tools warn of mixed units and the planner settles each file by its values", async () => {
    const data = scratch();
    for (const name of readdirSync(modis)) cpSync(join(modis, name), join(data, name.replace("MOD13A1_", "")));
    const { warnings } = (
      await cli(["tool", "calc_batch_image_mean", "--file_list", "*.tif", "--data", data, "--json"])
    ).json();
    expect(warnings.join()).toMatch(/Mixed units.*NDVI_2016_337\.tif/);
    await expectAnswer("When was the mean NDVI highest?", data, "0.748, on 2016-07-27", "divided by 10000");
  });
});
