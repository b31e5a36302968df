import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { readRaster } from "../support/files.ts";
import { daysFrom } from "../support/many-files.ts";
import { connect, stdioTransport } from "../support/mcp.ts";
import { boxes, CLEAR, CLOUD, shifted, writeLandsat } from "../support/scenes.ts";
import { expectClose, workbench } from "../support/tools.ts";

/** Two pixels side by side, so of one area. */
const DEGREES = { geotransform: [10, 1, 0, 51, 0, -1], crs: { epsg: 4326 } };

/** The 15th of each month of 2020 and 2021. The western pixel is 280 + month, plus 2 in 2021; the eastern is 10 more. */
async function twoYears(place = DEGREES) {
  const bench = workbench();
  for (const year of [2020, 2021]) {
    for (let month = 1; month <= 12; month++) {
      const west = 280 + month + 2 * (year - 2020);
      const date = `${year}-${String(month).padStart(2, "0")}-15`;
      await bench.put(`lst_${date}.tif`, [west, west + 10], { place, bands: [{ unit: "K" }] });
      await bench.put(`pr_${date}.tif`, [month, 13 - month], { place, bands: [{ unit: "mm" }] });
    }
  }
  writeFileSync(join(bench.data, "zones.geojson"), boxes({ West: [10, 50, 11, 51], "=East": [11, 50, 12, 51] }));
  return { ...bench, query: (expression, more) => bench.call("query", { expression, ...more }) };
}

describe("two years of two variables", () => {
  let bench: Awaited<ReturnType<typeof twoYears>>;
  beforeAll(async () => {
    bench = await twoYears();
  });

  test.each([
    ["lst.mean(space).mean(time)", 292.5, "K"],
    ['LST.during("2020-07").max(space).to("°C")', 23.85, "°C"],
    ['lst.during("summer 2021").mean(space).mean(time)', 294, "K"],
    ['lst.during("winter 2021").min(space)', [292, 283, 284], "K"],
    ['lst.during("july").mean(space).diff().to("°F")', 3.6, "°F"],
    ['lst.during("2020-11", "2021-01").mean(space).count(time)', 3, "1"],
    ["pr.sum(year).mean(space)", [78, 78], "mm"],
    ['lst.at(11.5, 50.5).during("2020").median(time)', 296.5, "K"],
    ['lst.during("2020").within(box(10, 50, 11, 51)).percentile(time, 25).mean(space)', 283.75, "K"],
    ['lst.within(zones("zones.geojson", "name"), "West").mean(space).max(time)', 294, "K"],
    [
      'z = zones("zones.geojson", "name"); lst.mean(z).max(time).max(zone) - lst.within(z, "West").mean(space).max(time)',
      10,
      "K",
    ],
    [
      "b = box(10, 50, 11, 51); x = lst.within(b); b = box(11, 50, 12, 51); (lst.within(b).mean(space) - x.mean(space)).mean(time)",
      10,
      "K",
    ],
    ['lst.during("2020").mean(time).mean(zones("zones.geojson", "name"))', [286.5, 296.5], "K"],
    ['lst.where(pr > 11).during("2020").mean(space).mean(time)', 291.5, "K"],
    ["((lst > 300).share(space) > 0).sum(time)", 6, "1"],
    ['lst.mean(space).anomaly().during("2021-03")', 1, "K"],
    ['lst.during("2020").corr(pr.during("2020"), time).min(space)', -1, "1"],
    ['lst.during("january").mean(space).trend()', (2 * 365.25) / 366, "K per year"],
    ['(lst.during("2021-05") - lst.during("2020-01")).mean(space)', 6, "K"],
    ["sin(pi / 6) + atan2(1, 1) * 4 / pi", 1.5, "1"],
  ])("%s", async (expression, value, unit) => {
    const outcome = await bench.query(expression);
    expectClose(outcome.value, value, 1e-9);
    expect([outcome.unit ?? "1", outcome.warnings, outcome.outputs]).toEqual([unit, [], []]);
  });

  test("a found time or zone comes with its label, and a later query can use a result", async () => {
    expect((await bench.query("lst.mean(space).mean(season).argmax(time)")).value.label).toBe("winter 2022");
    const table = await bench.query('lst.mean(zones("zones.geojson", "name")).mean(year)');
    expect(table.value[3]).toEqual({ date: "2021", zone: "=East", value: 298.5 });
    expect((await bench.query(`$${table.id}.min(time).argmin(zone)`)).value).toEqual({ label: "West", value: 286.5 });
  });

  test("a period that the data covers in part is kept, and the result says so", async () =>
    expect((await bench.query("lst.mean(space).mean(season)")).notes.join()).toMatch(/part.*winter 2020/));

  test.each([
    ["lts.mean(space)", /nearest: lst.*position 1:.*\n {2}\^{3}$/s],
    ["lst.maen(space)", /nearest: \.mean.*\^/s],
    ["lst.mean(spaec)", /space/],
    ['lst.mean(zones("zones.geojson", "nmae"))', /name/],
    ["lst.mean(space", /position 15/],
    ["lst + pr", /K.*mm/],
    ["(lst > 30).share(space)", /in K.*to\("°C"\)/],
    ["lst.share(space)", /condition/],
    ["lst.mean(space).mean(space)", /space/],
    ['lst.during("2019")', /2020-01-15 to 2021-12-15/],
    ['lst.during("2020-02-30")', /not a date/],
    ["ndvi.mean(space)", /no NDVI.*It holds lst, pr/],
    [`${"(".repeat(300)}1${")".repeat(300)}`, /limit/],
    ["1+".repeat(6000), /limit/],
  ])("explains what is wrong with %s", async (expression, message) =>
    expect((await bench.toolbox.call("query", { expression })).error.message).toMatch(message),
  );

  test("numbers are saved as CSV whose text stays text, and a raster as GeoTIFF", async () => {
    const table = await bench.query('lst.during("2020-01").mean(zones("zones.geojson", "name"))', {
      output_path: "t.csv",
    });
    expect(readFileSync(table.outputs[0], "utf8")).toMatch(/2020-01-15,West,281,K,1\r?\n2020-01-15,'=East,291/);
    const { outputs } = await bench.query('lst.during("2020").median(time)', { output_path: "m.tif" });
    expect(await readRaster(outputs[0])).toMatchObject({ values: [[286.5, 296.5]], bands: [{ unit: "K" }] });
  });

  test("the command prints the value, and --explain the files and passes", async () => {
    const run = (...more) => cli(["query", 'lst.during("2020-01").mean(space)', "--data", bench.data, ...more]);
    expect((await run()).stdout).toMatch(/^286\b/);
    const { stdout } = await run("--explain");
    expect(stdout).toMatch(/mean over space.*lst_2020-01-15\.tif/s);
    expect(stdout).not.toContain("2020-02");
  });

  test("an MCP client can ask", async () => {
    const client = await connect(stdioTransport(["--data", bench.data, "--out", bench.out]));
    const { structuredContent } = await client.callTool({
      name: "query",
      arguments: { expression: "pr.max(space).max(time)" },
    });
    await client.close();
    expect(structuredContent).toMatchObject({ value: 12, unit: "mm" });
  });

  test("info lists the variables with their dates, units and footprints", async () =>
    expect((await cli(["info", bench.data])).stdout).toContain(
      "lst (K), pr (mm): 24 dates, 2020-01-15 to 2021-12-15; box(10, 50, 12, 51)",
    ));
});

test("explaining reads no pixel", async () => {
  const { put, call, toolbox } = workbench();
  const path = await put("ndvi_2020-01-01.tif", Array.from({ length: 4096 }, Math.random), {
    width: 64,
    compressed: true,
  });
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 500));
  const expression = "ndvi.mean(space)";
  expect((await call("query", { expression, explain: true })).value.files).toEqual(["ndvi_2020-01-01.tif"]);
  expect((await toolbox.call("query", { expression })).error.code).toBe("corrupt_file");
});

test("seasons follow the hemisphere", async () => {
  const { query } = await twoYears({ ...DEGREES, geotransform: [10, 1, 0, -30, 0, -1] });
  expect((await query('lst.during("winter 2020").min(space).mean(time)')).value).toBe(287);
});

test("cloud is left out unless it is asked for, and nothing is written on the way", async () => {
  const { data, out, call } = workbench();
  await writeLandsat(data, "2021-07-01", { ST_B10: [300, 310, 230], QA_PIXEL: [CLEAR, CLEAR, CLOUD] });
  const clear = await call("query", { expression: "lst.mean(space)" });
  expect(clear).toMatchObject({ value: expect.closeTo(305, 2), warnings: [], label: { share: 2 / 3 } });
  expect((await call("query", { expression: "lst.unmasked().mean(space)" })).value).toBeCloseTo(280, 2);
  expect(readdirSync(out)).toEqual([]);
});

test("a composite covers the union of the selected dates, and each date is reduced on its own grid", async () => {
  const { put, call, bands } = workbench();
  await put("ndvi_2020-06-01.tif", [0.25, 0.5]);
  await put("ndvi_2020-07-01.tif", [0.75, 1], { place: shifted(1) });
  await put("ndvi_2021-07-01.tif", [0.125], { place: shifted(9) });
  expect(await bands("query", { expression: 'ndvi.during("2020").max(time)' })).toEqual([[0.25, 0.75, 1]]);
  expect(await bands("temporal_composite", { stack: "*.tif", end: "2020", statistic: "max" })).toEqual([
    [0.25, 0.75, 1],
  ]);
  expect((await call("query", { expression: "ndvi.mean(space)" })).value).toEqual([0.375, 0.875, 0.125]);
});

test("a name that fits several sets of files lists each in a form that can be pasted", async () => {
  const { put, call, toolbox } = workbench();
  await put("Aral_ndvi_2020-06-01.tif", [0.25]);
  await put("Chad_ndvi_2020-06-01.tif", [0.5], { place: shifted(900) });
  const { message } = (await toolbox.call("query", { expression: "ndvi.mean(space)" })).error;
  const ways = message.match(/ndvi\.of\("\w+"\)/g);
  const values = [];
  for (const way of ways) values.push((await call("query", { expression: `${way}.mean(space)` })).value);
  expect(values).toEqual([0.25, 0.5]);
});

describe("exports without metadata", () => {
  const asked = async (files, expression) => {
    const { put, call } = workbench();
    for (const [name, [values, options]] of Object.entries(files)) await put(name, values, options);
    return call("query", { expression });
  };
  const described = (...names) => ({ type: "uint16", bands: names.map((description) => ({ description })) });

  test.each([
    ["radar power becomes dB", { "S1_2019-09-17_VV.tif": [[0.01, 0.1]] }, "vv.mean(space)", -15],
    [
      "a median of Landsat numbers is scaled",
      { "L8_SR_B4_2020-07-01.tif": [[10000.5]] },
      "red.mean(space)",
      0.07501375,
    ],
    [
      "MODIS's fill is no NDVI",
      { "NDVI_2020-01-01.tif": [[6000, -3000, -9999], { type: "int16" }] },
      "ndvi.mean(space)",
      0.6,
    ],
    [
      "a Sentinel-2 stack is read by its descriptions",
      { "S2_2021-06-01.tif": [[[500], [4500]], described("B4", "B8")] },
      "ndvi.mean(space)",
      0.8,
    ],
    [
      "a harmonised export has no offset",
      { "S2_SR_HARMONIZED_2023-06-01_B04.tif": [[1500], { type: "uint16" }] },
      "red.mean(space)",
      0.15,
    ],
    ["any band goes by its description", { "drone.tif": [[[5], [7]], described("B4", "B8")] }, "b8.max(space)", 7],
  ])("%s", async (_, files, expression, value) => {
    // An optical scene that comes without its quality band may hold cloud.
    const warnings = /^(L8|S2)_/.test(Object.keys(files)[0]) ? [expect.stringContaining("has no quality band")] : [];
    expect(await asked(files, expression)).toMatchObject({ value: expect.closeTo(value, 6), warnings });
  });

  test("a sum says where dates are missing, for all pixels or for some", async () => {
    const months = (valuesOf) =>
      Object.fromEntries(
        daysFrom("2019-01-15", 36, 30.44).flatMap((day, at) =>
          valuesOf(at) ? [[`pr_${day.slice(0, 7)}.tif`, [valuesOf(at)]]] : [],
        ),
      );
    const warningsOf = async (valuesOf) => (await asked(months(valuesOf), "pr.sum(year).mean(space)")).warnings;
    expect(await warningsOf(() => [100, 100])).toEqual([]);
    expect(await warningsOf((at) => at !== 12 && [100, 100])).toEqual([
      expect.stringMatching(/2020 lacks.*2019-12 and 2020-02/),
    ]);
    expect(await warningsOf((at) => at !== 11 && [100, 100])).toEqual([expect.stringMatching(/2019 lacks/)]);
    expect(await warningsOf((at) => [100, at % 2 ? 100 : Number.NaN])).toEqual([
      expect.stringMatching(/fewer valid dates/),
    ]);
  });
});
