import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../../src/core/collections.ts";
import { expectClose, randomNumbers, workbench } from "../../support/tools.ts";

test("STL of exactly two periods finds no outliers in its own rounding", async () => {
  const { call } = workbench();
  const x = range(24).map(randomNumbers(9));
  const trend = async (robust) => (await call("stl_decompose", { x, period: 12, robust })).value.trend;
  expectClose(await trend(true), await trend(false), 1e-9);
});

test("robust STL leaves a spike in the residual", async () => {
  const x = range(96).map((month) => 0.1 * month + Math.sin((month * Math.PI) / 6) + (month === 40 ? 9 : 0));
  const { value } = await workbench().call("stl_decompose", { x, period: 12 });
  expectClose(
    value.resid,
    range(96).map((month) => (month === 40 ? 9 : 0)),
    1e-2,
  );
});

test.each([
  ["skewness", { x: [1, 2, null, 7, 3], bias: false }],
  ["kurtosis", { x: [1, 2, null, 7, 3, 9], bias: false }],
  ["kurtosis", { x: [2, null, 2] }],
  ["sens_slope", { x: [1, null, 4, 5] }],
  ["autocorrelation_function", { x: [1, null, 4, 5] }],
  ["detect_seasonality_acf", { values: [...range(30), null] }],
])("with a missing value, on which the original crashes, earthbench gives the standard %s", async (tool, args) => {
  const { value } = await workbench({ profile: "earthbench" }).call(tool, args);
  expect(value).toEqual((await workbench().call(tool, args)).value);
});

test("change points are the best of all segmentations", async () => {
  const { call } = workbench();
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const squares = (part) => sum(part.map((value) => (value - sum(part) / part.length) ** 2));
  const costs = {
    l2: squares,
    l1: (part) => Math.min(...part.map((centre) => sum(part.map((value) => Math.abs(value - centre))))),
    normal: (part) => part.length * Math.log(squares(part) / part.length + 1e-6),
  };
  const signals = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 2, maxLength: 12 });
  const property = fc.asyncProperty(
    signals,
    fc.constantFrom(...Object.keys(costs)),
    fc.integer({ min: 1, max: 3 }),
    async (signal, model, jump) => {
      const cost = (start, end) =>
        end - start < 2 || start % jump ? Infinity : costs[model](signal.slice(start, end)) + 3;
      const best = (end) => (end === 0 ? 0 : Math.min(...range(end).map((start) => best(start) + cost(start, end))));
      const { value: ends } = await call("detect_change_points", { signal, model, jump, penalty: 3 });
      expectClose(sum(ends.map((end, index) => cost(ends[index - 1] ?? 0, end))), best(signal.length), 1e-9);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["detect_change_points", { signal: range(5001) }],
  ["stl_decompose", { x: range(10_000), period: 4000 }],
  ["autocorrelation_function", { x: range(40_000), nlags: 39_000 }],
  ["sens_slope", { x: range(10_001) }],
  ["centroid_distance_extremes", { centroids: range(10_001).map((x) => [x, 0]) }],
])("%s refuses work beyond its limit", async (tool, args) => {
  expect((await workbench().toolbox.call(tool, args)).error.code).toBe("too_large");
});
