import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { selectMedian } from "../../src/stats/select.ts";
import { median } from "../../src/stats/trend.ts";
import { describeShared, describeWithPython, ROOT, readRaster, SHARED } from "../support/files.ts";
import { expectClose, randomNumbers, workbench } from "../support/tools.ts";

const SERIES = {
  "2019-01-15": [1, 10],
  "2019-07-15": [5, NaN],
  "2019-12-15": [3, 30],
  "2020-01-15": [2, NaN],
  "2020-07-15": [9, NaN],
};

async function withSeries() {
  const bench = workbench();
  for (const [date, values] of Object.entries(SERIES)) await bench.put(`x_${date}.tif`, values);
  const rasters = async (tool, args) => {
    const { value, labels } = await bench.call(tool, { stack: "x_*.tif", ...args });
    const values = await Promise.all(value.map(async (path) => (await readRaster(path)).values[0]));
    return { values, dates: labels.map(({ date }) => date), paths: value };
  };
  return { ...bench, rasters };
}

test("selection finds the median that sorting does, ties and all", () => {
  const values = fc.array(fc.oneof(fc.integer({ min: -3, max: 3 }), fc.integer()), { maxLength: 200, size: "max" });
  const agrees = (list) => {
    expect(selectMedian(Float64Array.from([...list, 7]), list.length)).toBe(median(list));
  };
  fc.assert(fc.property(values, agrees), { seed: 7, numRuns: 1000 });
});

describe("stacks", () => {
  test("take their dates from names, descriptions, a list or a file, in any order", async () => {
    const { put, call, data } = await withSeries();
    const [dates, bands] = [Object.keys(SERIES).reverse(), Object.values(SERIES).reverse()];
    await put("described.tif", bands, { bands: dates.map((date) => ({ description: `${date}T00:00:00Z` })) });
    await put("plain.tif", bands);
    writeFileSync(
      join(data, "dates.csv"),
      `\ufeffband;date\r\n${dates.map((date, at) => `${at + 1};"${date}"`).join("\r\n")}\r\n`,
    );
    const ways = [
      { stack: "x_*.tif" },
      { stack: "described.tif" },
      ...[dates, dates.join(), "dates.csv"].map((given) => ({ stack: "plain.tif", dates: given })),
    ];
    for (const way of ways) {
      const { value, labels } = await call("time_series", way);
      expect([value, labels.map(({ date }) => date)]).toEqual([[5.5, 5, 16.5, 2, 9], Object.keys(SERIES)]);
    }
  });

  test.each([
    [{}, /No dates were found for plain.tif/],
    [{ dates: ["2019", "2020"] }, /3 images, but there are 2 dates/],
    [{ dates: ["05/06/2019", "05/06/2020", "05/06/2021"] }, /is not a date/],
    [{ dates: ["2019", "2020", "2021"], start: "2022" }, /runs from 2019 to 2021/],
    [{ dates: ["2019-01", "2019-02", "2019-03"], seasonal: true }, /recur in another year/],
  ])("refuse %j", async (args, message) => {
    const { put, toolbox } = workbench();
    await put("plain.tif", [[1], [2], [3]]);
    expect((await toolbox.call("pixel_trend", { stack: "plain.tif", ...args })).error.message).toMatch(message);
  });
});

test("a series of one zone has nulls for its gaps", async () => {
  const { call, data } = await withSeries();
  const square = (name, x) => ({
    type: "Feature",
    properties: { name },
    geometry: {
      type: "Polygon",
      coordinates: [
        [
          [x, 4400000],
          [x + 30, 4400000],
          [x + 30, 4399970],
          [x, 4399970],
          [x, 4400000],
        ],
      ],
    },
  });
  writeFileSync(
    join(data, "z.geojson"),
    JSON.stringify({ type: "FeatureCollection", features: [square("west", 500000), square("east", 500030)] }),
  );
  const area = { stack: "x_*.tif", zones_path: "z.geojson", crs: "EPSG:32633" };
  expect((await call("time_series", { ...area, zone: "east" })).value).toEqual([10, null, 30, null, null]);
  expect((await call("time_series", { ...area, statistic: "sum", end: "2019" })).value).toEqual([11, 5, 33]);
});

test.each([
  [{}, [undefined], [[3, 20]]],
  [{ statistic: "std" }, [undefined], [[10 ** 0.5, 200 ** 0.5]]],
  [
    { period: "year", statistic: "sum" },
    ["2019", "2020"],
    [
      [9, 40],
      [11, NaN],
    ],
  ],
  [
    { period: "season", statistic: "max", start: "2019-06" },
    ["2019-06", "2019-12", "2020-06"],
    [
      [5, NaN],
      [3, 30],
      [9, NaN],
    ],
  ],
  [
    { period: "calendar_month", statistic: "count" },
    [undefined, undefined, undefined],
    [
      [2, 1],
      [2, 0],
      [1, 1],
    ],
  ],
])("the composite %j skips gaps and dates its periods", async (args, dates, values) => {
  const composite = await (await withSeries()).rasters("temporal_composite", args);
  expect(composite.dates).toEqual(dates);
  expectClose(composite.values, values, 1e-6);
});

test("an anomaly is taken from the same time of year, and needs another year", async () => {
  const { rasters, toolbox } = await withSeries();
  const { values, paths } = await rasters("temporal_anomaly", { start: "2020" });
  expectClose(
    values,
    [
      [0.5, NaN],
      [2, NaN],
    ],
    1e-6,
  );
  expect(readdirSync(dirname(paths[0]))).toEqual(["x_anomaly_2020-01-15.tif", "x_anomaly_2020-07-15.tif"]);
  const standardized = await rasters("temporal_anomaly", {
    start: "2020-07",
    period: "all",
    baseline_end: "2019",
    standardized: true,
  });
  expectClose(standardized.values, [[3, NaN]], 1e-6);
  expect((await toolbox.call("temporal_anomaly", { stack: "x_*.tif" })).error.message).toMatch(
    /no other year to compare 2019-12-15/,
  );
});

test("a trend averages images of one date, and needs three dates", async () => {
  const { put, bands } = workbench();
  await put("s.tif", [
    [1, 4, 1],
    [2, 4, NaN],
    [4, 4, NaN],
    [5, 4, 2],
  ]);
  const [slope, p] = await bands("pixel_trend", { stack: "s.tif", dates: ["2001", "2002", "2002", "2003"] });
  expectClose(
    [slope, p],
    [
      [2, 0, NaN],
      [0.29627, 1, NaN],
    ],
    1e-5,
  );
});

test("a date whose images' mean overflows is a gap in a trend", async () => {
  const { put, bands } = workbench();
  const huge = -Number.MAX_VALUE;
  await put(
    "s.tif",
    [0, 0, 1, 1, 2, 2].map((value) => [huge, value]),
    { type: "float64" },
  );
  const [slope] = await bands("pixel_trend", {
    stack: "s.tif",
    dates: ["2001", "2001", "2002", "2002", "2003", "2003"],
  });
  expect(Array.from(slope)).toEqual([NaN, 1]);
});

describeWithPython("pixel_trend against SciPy", (python) => {
  test("on uneven dates with gaps and ties, plain, seasonal and with false-discovery control", async () => {
    const random = randomNumbers(7);
    const twoDigits = (number) => String(number).padStart(2, "0");
    const dates = Array.from(
      { length: 48 },
      (_, at) =>
        `${2001 + Math.floor(at / 12)}-${twoDigits((at % 12) + 1)}-${twoDigits(1 + Math.floor(28 * random()))}`,
    );
    const stack = dates.map((_, at) =>
      Array.from({ length: 20 * 3 }, (_, pixel) =>
        random() < 0.1 ? NaN : Math.round((pixel % 2 ? 5 : 500) * (random() + (((pixel % 9) - 4) * at) / 400)),
      ),
    );
    const { put, bands } = workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    await put("s.tif", stack, { width: 20 });
    const input = JSON.stringify({ dates, bands: stack, rate: 0.05 });
    const wanted = JSON.parse(
      execFileSync(python, [join(ROOT, "test/oracles/trends.py")], { input, encoding: "utf8" }),
    );
    expect(new Set(wanted.plain[2])).toEqual(new Set([0, 1]));
    expectClose(await bands("pixel_trend", { stack: "s.tif", dates, false_discovery_rate: 0.05 }), wanted.plain, 1e-6);
    expectClose(await bands("pixel_trend", { stack: "s.tif", dates, seasonal: true }), wanted.seasonal, 1e-6);
  });
});

describeShared("real stacks", () => {
  test("384 of Mato Grosso's 999 pixels fall, and the mean slope is 0.000290 a year", async () => {
    const { bands } = workbench({ data: join(SHARED, "samples/modis-ndvi-matogrosso") });
    const [slopes] = await bands("pixel_trend", { stack: "ndvi.tif", dates: "timeline" });
    expect([slopes.length, slopes.filter((slope) => slope < 0).length]).toEqual([999, 384]);
    expect(slopes.reduce((sum, slope) => sum + slope) / 999).toBeCloseTo(0.00029, 6);
  });
});
