import { describe, expect, test } from "vitest";
import { expectClose, randomNumbers, workbench } from "../../support/tools.ts";

const day = (days) => new Date(Date.UTC(2020, 0, days)).toISOString().slice(0, 10);
const month = (at) => `${2000 + Math.floor(at / 12)}-${String((at % 12) + 1).padStart(2, "0")}-01`;
const list = (length, item) => Array.from({ length }, (_, at) => item(at));

const { put, call, bands, toolbox } = workbench();
const refusal = async (tool, args) => (await toolbox.call(tool, args)).error?.message;
const ask = (expression) => call("query", { expression });
/** One file, whose bands are dates. */
async function stack(name, dates, pixels) {
  await put(
    `${name}.tif`,
    dates.map((_, at) => pixels(at)),
    { bands: dates.map((description) => ({ description })) },
  );
  return [`${name}.tif`];
}

describe("seasons", async () => {
  const bell = (at) => 0.2 + 0.6 * Math.exp(-(((1 + 8 * at - 180) / 40) ** 2) / 2);
  const green = await stack(
    "green",
    list(46, (at) => day(1 + 8 * at)),
    (at) => [at % 5 === 2 ? Number.NaN : bell(at), 0.5],
  );

  test("a bell's season runs between its half heights, by the tool and by a query of a pixel or of a mean", async () => {
    const found = await bands("phenology", { stack: green });
    expectClose([found[0][0], found[2][0], found[0][1]], [180 - 47.1, 180 + 47.1, Number.NaN], 0.006);
    expectClose((await ask('green.phenology("start").max(space).mean(time)')).value, found[0][0], 1e-6);
    expectClose(
      (await ask('green.where(green != 0.5).mean(space).phenology("end").mean(time)')).value,
      found[2][0],
      1e-6,
    );
  });

  test.each(["whittaker", "savitzky_golay"])("%s leaves a line as it is, and fills its gaps", async (method) => {
    const line = await stack(
      method,
      list(9, (at) => day(1 + 10 * at)),
      (at) => [at === 4 ? Number.NaN : at],
    );
    expectClose(
      await bands("smooth_stack", { stack: line, method }),
      list(9, (at) => at),
      1e-6,
    );
  });

  test("says what a series lacks", async () => {
    const uneven = await stack("uneven", [1, 2, 3, 4, 5, 60, 61].map(day), (at) => [at]);
    expect((await call("smooth_stack", { stack: uneven, method: "savitzky_golay" })).warnings.join()).toMatch(
      /not evenly/,
    );
    expect(await refusal("smooth_stack", { stack: uneven, method: "harmonic" })).toMatch(/at least 10 dates/);
    expect(await refusal("smooth_stack", { stack: green, method: "savitzky_golay", window: 4 })).toMatch(/odd/);
    expect(await refusal("smooth_stack", { stack: ["green.where(green > 9)"] })).toMatch(/No pixel has a result/);
    expect(await refusal("smooth_stack", { stack: ["green.mean(space)"] })).toMatch(/gives numbers/);
    expect(await refusal("phenology", { stack: green, year: 2019 })).toMatch(/These do: 2020/);
    expect(await refusal("pixel_breaks", { stack: green })).toMatch(/under two years/);
  });
});

describe("drought", async () => {
  const random = randomNumbers(2);
  const rain = await stack("rain", list(144, month), () => [100 * random()]);

  test("a query's index is the tool's, and a short baseline draws a warning", async () => {
    const { value, warnings } = await ask('rain.spi(6).during("2011-05").mean(space).mean(time)');
    expectClose(
      await bands("drought_index", { stack: rain, index: "SPI", months: 6, start: "2011-05", end: "2011-05" }),
      value,
      1e-6,
    );
    expect(warnings.join()).toMatch(/under 30/);
  });

  test("refuses too few years, anomalies and daily rain", async () => {
    const spi = (args) => refusal("drought_index", { stack: rain, index: "SPI", ...args });
    expect(await spi({ baseline_start: "2005" })).toMatch(/baseline of 10 years/);
    expect(await spi({ stack: ["rain - 50"] })).toMatch(/not anomalies/);
    expect(
      await spi({
        stack: await stack(
          "daily",
          list(40, (at) => day(at + 1)),
          () => [1],
        ),
      }),
    ).toMatch(/monthly totals/);
  });
});

describe("correlate", () => {
  test("cuts dated series to their common dates, and gives a constant only its count", async () => {
    await stack("early", list(6, month), (at) => [at ** 2]);
    await stack(
      "late",
      list(6, (at) => month(at + 2)),
      (at) => [1 + 2 * (at + 2) ** 2],
    );
    const { value } = await call("correlate", { a: "early.mean(space)", b: "late.mean(space)" });
    expectClose([value.r, value.slope, value.intercept, value.n], [1, 2, 1, 4], 1e-9);
    const [a, b] = [await ask("early.mean(space)"), await ask("late.mean(space)")];
    expect((await call("correlate", { a: `$${a.id}`, b: `$${b.id}` })).value).toEqual(value);
    expect((await call("correlate", { a: [1, 2, 3], b: [4, 4, 4] })).value).toMatchObject({ r: null, p: null, n: 3 });
    expect(await refusal("correlate", { a: [1, 2, 3], b: [1, 2] })).toMatch(/3 items, but b has 2/);
  });

  test("takes two images of one grid only", async () => {
    await put("one.tif", [1, 2, 3, Number.NaN]);
    await put("two.tif", [6, 4, 2, 0]);
    await put("three.tif", [6, 4, 2]);
    expect((await call("correlate", { a: "one.tif", b: "two.tif" })).value).toMatchObject({ r: -1, slope: -2, n: 3 });
    expect(await refusal("correlate", { a: "one.tif", b: "three.tif" })).toMatch(/align_raster/);
  });
});

test("trends and differences come with intervals, in the result's unit", async () => {
  const random = randomNumbers(4);
  await stack("level", list(48, month), (at) => [at / 12 + random(), random()]);
  const series = 'x = level.mean(space).as("m"); ';
  const {
    value,
    intervals: [trend],
  } = await ask(`${series}x.trend()`);
  expect(trend.dates).toEqual([48]);
  expectClose((trend.low + trend.high) / 2, value, 1e-9);
  const change = '(x.during("2002", "2003").mean(time) - x.during("2000").mean(time))';
  const [[metres], [centimetres]] = [
    (await ask(series + change)).intervals,
    (await ask(`${series}${change}.to("cm")`)).intervals,
  ];
  expect(metres.dates).toEqual([24, 12]);
  expectClose([centimetres.low, centimetres.high], [100 * metres.low, 100 * metres.high], 1e-9);
  const [slope, , low, high] = await bands("pixel_trend", { stack: ["level"], interval: true });
  expect([low[0] < 1, high[0] > 1, low[1] < slope[1], high[1] > slope[1]]).toEqual([true, true, true, true]);
});

test("a yearly cycle does not widen a difference, and a year within its baseline is compared with the rest", async () => {
  const random = randomNumbers(6);
  await stack("cycle", list(72, month), (at) => [10 * Math.sin((at * Math.PI) / 6) + random()]);
  const against = async (baseline) =>
    (await ask(`x = cycle.mean(space); x.during("2005").mean(time) - x.during(${baseline}).mean(time)`)).intervals[0];
  const [year, rest, all] = [await against('"2001"'), await against('"2000", "2004"'), await against('"2000", "2005"')];
  expect([year, rest].map(({ low, high }) => high - low < 1)).toEqual([true, true]);
  expectClose([all.low, all.high, all.dates], [(5 * rest.low) / 6, (5 * rest.high) / 6, 12, 72], 1e-9);
});

test("a series' change points and parts keep its dates", async () => {
  await stack("step", list(36, month), (at) => [(at < 20 ? 0 : 50) + (at % 12)]);
  const { id } = await ask("step.mean(space)");
  const changes = await call("detect_change_points", { signal: `$${id}`, model: "l2", penalty: 1000 });
  expect(changes.labels[0].date).toMatch(/^2001-09/);
  const parts = await call("stl_decompose", { x: `$${id}`, period: 12 });
  expect(parts.labels.map(({ date }) => date.slice(0, 7))).toEqual(list(36, (at) => month(at).slice(0, 7)));
});
