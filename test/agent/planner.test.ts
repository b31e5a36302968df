import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { ask } from "../../src/index.ts";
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
  beforeAll(async () => {
    folders.north = await monthlyNdvi();
    folders.south = await monthlyNdvi({
      place: { geotransform: [500000, 30, 0, 7000000, 0, -30], crs: { epsg: 32733 } },
    });
  });

  test.each([
    ["What is the mean NDVI?", "is 0.375", "24 dates"],
    ["average ndvi in 2021", "is 0.425"],
    ["What is the mean?", "mean NDVI is 0.375"],
    ["Which date was greenest?", "on 2021-12-15"],
    ["Is NDVI increasing?", "increasing"],
    ["Mean NDVI over 2020", "is 0.325"],
    ["What was the NDVI in July 2020?", "is 0.350", "2020-07-15"],
    ["mean NDVI on 15 March 2021", "is 0.250"],
    ["mean NDVI on March 15, 2021", "is 0.250"],
    ["mean NDVI on 20210315", "is 0.250"],
    ["mean NDVI on 2021_074", "is 0.250"],
    ["mean NDVI in May", "is 0.300", "2 dates"],
    ["mean NDVI from June to August 2020", "is 0.350", "3 dates"],
    ["mean NDVI between 2020-11-01 and 2021-01-31", "is 0.433"],
    ["mean NDVI in the fall of 2020", "is 0.500"],
    ["mean NDVI in winter 2021", "is 0.317", "2020-12 to 2021-02"],
    ["What is the maximum NDVI?", "any one pixel is 0.740", "2021-12-15"],
    ["standard deviation of NDVI on 2020-01-15", "is 0.0400"],
    ["When was NDVI lowest?", "lowest mean NDVI is 0.0500, on 2020-01-15"],
    ["Which date in 2020 had the highest median NDVI, and what was its value?", "0.600, on 2020-12-15"],
    ["Give the dates of the highest and lowest mean NDVI", "on 2021-12-15", "on 2020-01-15"],
    ["Show the NDVI time series for 2020", "2020-02-15  0.100", "2020-12-15  0.600"],
    ["What is the trend of NDVI in 2020?", "0.599 per year", "increasing"],
    ["How did mean NDVI change from 2020 to 2021?", "in 2020 is 0.100 lower than in 2021"],
    ["Difference in NDVI between June and February 2021", "June 2021 is 0.200 higher than in February 2021"],
    ["Compare NDVI in summer and autumn", "0.150 lower than"],
    ["How much higher was NDVI in summer 2021 than in summer 2020?", "0.100 higher than"],
    ["What share of the area has NDVI above 0.35 on 2020-07-15?", "50.0% of the valid area"],
    ["Which date has the highest pixel value of NDVI?", "any one pixel is 0.740"],
    ["Which of these images has the lowest mean NDVI? What is the value?", "0.0500, on 2020-01-15"],
    ["Compute the mean NDVI for each date and find the highest", "2020-02-15  0.100", "0.700, on 2021-12-15"],
    ["Compute NDVI and give its mean", "is 0.375"],
    ["Did NDVI increase or decrease?", "increasing"],
    ["mean NDVI 20200715-20200915", "is 0.400", "3 dates"],
    ["mean NDVI in winter 2020/21", "is 0.317"],
    ["mean NDVI from November to February 2021", "is 0.375", "November 2020 to February 2021"],
    ["How did NDVI change from December to January 2021?", "December 2020 is 0.450 higher"],
    ["How did NDVI change from autumn to spring 2021?", "autumn 2020", "0.200 higher"],
    ["Compare July NDVI in 2020 and 2021", "July 2020 is 0.100 lower than in July 2021"],
    ["Was 2020 greener than 2021?", "0.100 lower"],
    ["How did the median NDVI change from 2020-01-15 to 2020-07-15?", "0.300 lower"],
    ["percentage of pixels with NDVI<0.2 in January", "100.0%"],
  ])("%s", (question, ...parts) => expectAnswer(question, folders.north, ...parts));

  test("seasons follow the hemisphere", () =>
    expectAnswer("mean NDVI in winter 2020", folders.south, "is 0.350", "southern"));

  test.each([
    ["What is the mean NDVI in the northern half?", '"northern"'],
    ["What is the mean NDVI of the forest?", '"forest"'],
    ["What is the mean NDVI, not counting July?", '"not"'],
    ["Where is NDVI highest?", '"where"'],
    ["Which month had the highest NDVI?", '"month"'],
    ["What is the second highest mean NDVI?", '"second"'],
    ["What is the monthly mean NDVI?", '"monthly"'],
    ["Why did NDVI fall?", '"why"'],
    ["What will NDVI be in 2030?", '"will"'],
    ["mean NDVI before 2021", '"before"'],
    ["mean NDVI last year", '"last"'],
    ["How many dates have NDVI above 0.5?", "threshold"],
    ["mean NDVI where NDVI is above 0.5", "threshold"],
    ["What is the area with NDVI above 0.5?", "threshold"],
    ["What is the percentage change in NDVI between 2020 and 2021?", "several things"],
    ["mean and maximum NDVI", "several things"],
    ["average maximum NDVI", "several things"],
    ["mean NDVI in June and August", "several things"],
    ["What is the trend of NDVI and when was it highest?", "several things"],
    ["When was NDVI highest and what is the mean?", ""],
    ["mean NDVI and EVI", "one variable"],
    ["median NDVI", "more than one meaning"],
    ["mean NDVI over the year", "covers 2"],
    ["mean NDVI in 2019", "2020-01-15 to 2021-12-15"],
    ["mean NDVI on 2020-07-16", "2020-07-16"],
    ["mean NDVI on 05/06/2020", "05/06/2020"],
    ["mean NDVI in Celsius", "°C"],
    ["cloud-free mean NDVI", "QA_PIXEL"],
    ["mean surface temperature", "no surface temperature"],
    ["What is the mean NDVI on cloudy pixels?", "cloud"],
    ["What is the largest change in NDVI from 2020-07-15 to 2021-07-15?", "each pixel's change"],
    ["What is the standard deviation of the difference in NDVI between July and May?", "each pixel's change"],
    ["What is the median NDVI trend?", "each pixel's change"],
    ["What is the standard deviation of NDVI over time?", "one for each date"],
    ["What is the minimum of the NDVI series?", "one for each date"],
    ["When was the mean of the maximum NDVI?", "a statistic of a statistic"],
    ["When was the greenest summer?", "single dates"],
    ["What is the maximum annual mean NDVI in 2020?", "single dates"],
    ["What share of images have NDVI above 0.5?", "share of the images"],
    ["What share of the area has NDVI above 0.5 on all dates?", "each pixel"],
    ["What share of the area has NDVI above 0.5 throughout 2021?", "each pixel"],
    ["What share of the area has NDVI above 5000?", "outside the range"],
    ["What share of the area has NDVI !> 0.5?", '"!"'],
    ["What is the spatial trend of NDVI?", "patterns"],
    ["List the NDVI files", "about the files"],
    ["Is there NDVI data in 2020?", "about the files"],
    ["How do I calculate NDVI?", "cannot explain"],
    ["What is the NDVI? What is the maximum?", "several things"],
    ["mean NDVI this summer", "which year"],
    ["mean NDVI to July 2020", '"to"'],
    ["mean NDVI in July 2020-2021", "one period"],
    ["mean NDVI in 2020/2021", "not a date"],
    ["mean NDVI in summer 2020/21", "within one year"],
    ["mean NDVI on 2020-07-15/20", "not a date"],
    ["mean NDVI in 2020 from November to February", "New Year"],
    ["Compare NDVI in July 2020 and August", "has no year"],
    ["mean NDVI of the pixels with clouds", '"clouds"'],
    ["mean NDVI @0", "does not understand"],
    ["Did NDVI peak in July?", "yes or no"],
    ["What does the NDVI mean?", "cannot explain"],
    ["Show NDVI for all dates", "no statistic"],
    ["What percent of the area with NDVI above 0.5 is in summer?", "one period"],
    ["mean NDVI between June and August vs 2020", "several things"],
    ["植被指数的平均值是多少？", "does not understand"],
  ])("refuses: %s", (question, reason) => expectRefusal(question, folders.north, reason));

  test("one unknown word anywhere makes it refuse", async () => {
    const words = "What is the difference in mean NDVI between summer 2020 and autumn 2020".split(" ");
    const inserted = fc.tuple(
      fc.nat(words.length),
      fc.constantFrom("urban", "anomaly", "not", "or", "squared", "except", "10"),
    );
    const property = fc.asyncProperty(inserted, ([at, word]) =>
      expectRefusal(words.toSpliced(at, 0, word).join(" "), folders.north),
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a refusal prints no number, lists what it can do and exits 1", async () => {
    const { code, stdout, stderr } = await cli(["ask", "Count the ships", "--data", folders.north]);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/No model is used[\s\S]*Its trend[\s\S]*--model/);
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
    await expectRefusal("share of the area with LST above 30", data, "has no unit");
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
