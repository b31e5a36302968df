import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { range } from "../../src/core/collections.ts";
import { datingsAmong } from "../../src/sensors/date-sets.ts";
import { clockInName, dateInName } from "../../src/sensors/dates.ts";
import { randomNumbers, workbench } from "../support/tools.ts";

function datesOf(names: string[]) {
  const together = datingsAmong(names.map((name) => `${name}.tif`));
  return names.map((name) => (together.get(`${name}.tif`) ?? { date: dateInName(`${name}.tif`) }).date);
}

test.each([
  ["HLS.S30.T33TWK.2021190T095031.v2.0.B04", "2021-07-09", "09:50:31"],
  ["ECO2LSTE.001_SDS_LST_doy2020123193012_aid0001", "2020-05-02", "19:30:12"],
  ["3B-HHR.MS.MRG.3IMERG.20200301-S013000-E015959.0090.V07B", "2020-03-01", "01:30"],
  ["shade_2023-03-30T14.30.00.000", "2023-03-30", "14:30"],
  ["SETSM_s2s041_WV01_20170815_1020010063B7D900_10200100655F1A00_2m_lsf_seg1_dem", "2017-08-15", undefined],
  ["chirps-v2.0.2020.03", "2020-03", undefined],
  ["NDVI_2018_30m", "2018", undefined],
  ["rain_2020_03_dk2", "2020-03-11", undefined],
  ["rain_2020_dekad08", "2020-03-11", undefined],
  ["rain_2020_03_pentad4", "2020-03-16", undefined],
  ["rain_05-06-2016", undefined, undefined],
])("%s alone is of %s at %s", (name, date, clock) => {
  expect([dateInName(`${name}.tif`), clockInName(`${name}.tif`)]).toEqual([date, clock]);
});

test.each([
  [
    ["p_200511", "p_200601"],
    ["2005-11", "2006-01"],
  ],
  [
    ["rain_2020_1", "rain_2020_11"],
    ["2020-01", "2020-11"],
  ],
  [
    ["ndvi_2020_1", "ndvi_2020_17", "ndvi_2020_353"],
    ["2020-01-01", "2020-01-17", "2020-12-18"],
  ],
  [
    ["lst_05-06-2016", "lst_21-06-2016"],
    ["2016-06-05", "2016-06-21"],
  ],
  [
    ["lst_06-05-2016", "lst_06-21-2016"],
    ["2016-06-05", "2016-06-21"],
  ],
  [
    ["lst_05062016", "lst_21062016"],
    ["2016-06-05", "2016-06-21"],
  ],
  [
    ["chirps-v2.0.2020.03.1", "chirps-v2.0.2020.03.3"],
    ["2020-03-01", "2020-03-21"],
  ],
  [
    ["chirps-v2.0.2020.03.2", "chirps-v2.0.2020.03.6"],
    ["2020-03-06", "2020-03-26"],
  ],
  [
    ["chirps-v2.0.2020.03.02", "chirps-v2.0.2020.03.06"],
    ["2020-03-02", "2020-03-06"],
  ],
  // Either order, weeks, and quarters or tiles.
  [
    ["lst_05-06-2016", "lst_07-08-2016"],
    [undefined, undefined],
  ],
  [
    ["rain_2020_01", "rain_2020_52"],
    [undefined, undefined],
  ],
  [
    ["rain_2020_1", "rain_2020_4"],
    [undefined, undefined],
  ],
])("%j together are of %j", (names, dates) => {
  expect(datesOf(names)).toEqual(dates);
});

test("a series in any common spelling is dated rightly or not at all", () => {
  const random = randomNumbers(14);
  const pad = (number, width = 2) => String(number).padStart(width, "0");
  const daily = [
    (y, m, d) => `${y}-${pad(m)}-${pad(d)}`,
    (y, m, d) => `${y}_${m}_${d}`,
    (y, m, d) => `${y}${pad(m)}${pad(d)}`,
    (y, m, d) => `${pad(d)}.${pad(m)}.${y}`,
    (y, m, d) => `${pad(m)}-${pad(d)}-${y}`,
    (y, m, d) => `${d}_${m}_${y}`,
    (y, m, d) => `${pad(d)}${pad(m)}${y}`,
    (y, m, d) => `${y}${pad((Date.UTC(y, m - 1, d) - Date.UTC(y, 0, 0)) / 864e5, 3)}`,
  ];
  const pick = (items) => items[Math.floor(random() * items.length)];
  let dated = 0;
  for (const _ of range(400)) {
    const [spell, step, first] = [pick(daily), pick([1, 5, 8, 16, 30]), 4000 + Math.floor(random() * 15000)];
    const days = range(pick([2, 3, 6, 24])).map((at) => new Date((first + at * step) * 864e5));
    const [before, after] = [pick(["", "ndvi_", "site2_lst_"]), pick(["", "_30m", "_v2"])];
    const names = days.map(
      (day) => before + spell(day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()) + after,
    );
    const dates = datesOf(names);
    if (dates.some(Boolean)) expect(dates, names.join()).toEqual(days.map((day) => day.toISOString().slice(0, 10)));
    if (dates.every(Boolean)) dated++;
  }
  expect(dated).toBeGreaterThan(360);
});

const datesOfStack = async ({ call }, stack) => (await call("time_series", { stack })).labels.map(({ date }) => date);

test("folders date the files of one name in them, and a project's folder dates nothing", async () => {
  const bench = workbench();
  for (const folder of ["2020/03/05", "2020/04/01", "thesis_2024"]) await bench.put(`${folder}/ndvi.tif`, [0.5]);
  expect(await datesOfStack(bench, "2020/*/*/ndvi.tif")).toEqual(["2020-03-05", "2020-04-01"]);
  expect((await bench.toolbox.call("time_series", { stack: "thesis_2024/ndvi.tif" })).error.message).toMatch(
    /No dates/,
  );
});

test("metadata dates a file by when it was taken, never by when it was written", async () => {
  const bench = workbench();
  await bench.put("a.tif", [1], { metadata: { "system:time_start": "1593561600000" } });
  await bench.put("b.tif", [1], { metadata: { ACQUISITION_DATE: "2020-06-01" } });
  await bench.put("c.tif", [1], { metadata: { TIFFTAG_DATETIME: "2024:01:02 10:00:00" } });
  expect(await datesOfStack(bench, "[ab].tif")).toEqual(["2020-06-01", "2020-07-01"]);
  expect((await bench.toolbox.call("time_series", { stack: "c.tif" })).error.message).toMatch(/No dates/);
});

test("terra's times are read without leading zeros, and with its thirteenth month", async () => {
  const bench = workbench();
  await bench.put("stack.tif", [[1], [2], [3]]);
  const time = ["2022-12-31", "2022-13-1", "2023-1-2"];
  writeFileSync(join(bench.data, "stack.tif.aux.json"), JSON.stringify({ time, timestep: "days" }));
  expect(await datesOfStack(bench, "stack.tif")).toEqual(["2022-12-31", "2023-01-01", "2023-01-02"]);
});

test("bands that are described day first are dated together", async () => {
  const bench = workbench();
  const bands = ["09-05-2021", "25-05-2021"].map((description) => ({ description }));
  await bench.put("evi.tif", [[0.25], [0.5]], { bands });
  expect(await datesOfStack(bench, "evi.tif")).toEqual(["2021-05-09", "2021-05-25"]);
});

test("three dekads are a whole month, and two are not", async () => {
  const { put, call } = workbench();
  for (const part of ["02.1", "02.2", "02.3", "03.1", "03.2", "03.3"]) await put(`chirps-v2.0.2020.${part}.tif`, [10]);
  const sums = (subject) => call("query", { expression: `${subject}.mean(space).sum(month)` });
  expect(await sums("precipitation")).toMatchObject({ value: [30, 30], warnings: [] });
  expect((await sums('precipitation.during("2020-02", "2020-03-20")')).warnings.join()).toMatch(/only part of 2020-03/);
});
