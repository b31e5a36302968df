import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { examplesFor } from "../../src/agent/planner/examples.ts";
import { openFolder } from "../../src/agent/planner/folder.ts";
import { proposedReading } from "../../src/agent/planner/proposals/propose.ts";
import { questionOf, readQuestion } from "../../src/agent/planner/read.ts";
import { openReader } from "../../src/data/reader.ts";
import { ask } from "../../src/index.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { makeRaster, scratch } from "../support/files.ts";

const DATES = [
  "2020-06-01",
  "2020-06-17",
  "2020-07-03",
  "2020-07-19",
  "2021-06-01",
  "2021-06-17",
  "2021-07-03",
  "2022-07-03",
];
const ZONES = 'zones("wards.geojson", "name")';
const data = scratch();
const opened = {};

/** Two pixels of one degree, each a ward. On date n, NDVI is n/10 and n/10 + 0.1, and LST is 300 + n and 290 + n. */
beforeAll(async () => {
  const place = { geotransform: [10, 1, 0, 51, 0, -1], crs: { epsg: 4326 } };
  for (const [n, date] of DATES.entries()) {
    await makeRaster(join(data, `ndvi_${date}.tif`), [[n / 10, n / 10 + 0.1]], { place });
    await makeRaster(join(data, `lst_${date}.tif`), [[300 + n, 290 + n]], { place });
  }
  const features = ["Ashby", "Brook End"].map((name, at) => {
    const ring = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
      [0, 0],
    ].map(([x, y]) => [10 + at + x, 50 + y]);
    return { type: "Feature", properties: { name }, geometry: { type: "Polygon", coordinates: [ring] } };
  });
  writeFileSync(join(data, "wards.geojson"), JSON.stringify({ type: "FeatureCollection", features }));
  const { workspace, setting } = openToolbox({ data: [data], out: scratch() });
  opened.folder = await openFolder(openReader(workspace, setting.engine));
});

test("a query that is printed as a question reads back as itself", async () => {
  const one = fc.constantFrom;
  const join = (...parts) =>
    fc
      .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
      .map((texts) => texts.join(""));
  const statistic = (axis) =>
    one(...["mean", "median", "min", "max", "std"].map((name) => `.${name}(${axis})`), `.percentile(${axis}, 90)`);
  const variable = one("ndvi", "lst");
  const period = one("", '.during("2020")', '.during("2020-06", "2021-07")', '.during("summer")', '.during("july")');
  const day = one('.during("2020-07-03")', '.during("2021-06-17")');
  const area = one("", `.within(${ZONES}, "Brook End")`, ".within(box(10, 50, 11.2, 51))");
  const series = fc.oneof(join(variable, period, area, statistic("space")), join(variable, period, ".at(10.5, 50.5)"));
  const threshold = join(one(" > ", " < ", " >= ", " <= "), one("0.25", "0.5"));
  const extreme = (axis) => one(`.argmax(${axis})`, `.argmin(${axis})`);
  const query = fc.oneof(
    join(variable, day, area, statistic("space")),
    join(series, statistic("time")),
    join(series, extreme("time")),
    join(series, one(".trend()", '.trend("sen")')),
    join(series, ".diff()", extreme("time")),
    join(
      variable,
      statistic("space"),
      one(".mean(month)", ".max(year)", ".min(month)"),
      fc.oneof(statistic("time"), extreme("time")),
    ),
    join(variable, period, statistic("time"), one(".mean(space)", ".max(space)", ".std(space)")),
    join(variable, day, statistic(ZONES), extreme("zone")),
    join("(ndvi", day, area, threshold, one(").share(space)", ").area(space)")),
    join("(ndvi", period, statistic("space"), threshold, ").sum(time)"),
    day.chain((on) => join(`lst${on}.where(ndvi${on}`, threshold, ")", statistic("space"))),
    day.map((on) => `ndvi${on}.corr(lst${on}, space)`),
    period.map((of) => `ndvi${of}.mean(space).corr(lst${of}.mean(space), time)`),
    fc
      .tuple(variable, statistic("space"), one("-", "/"))
      .map(([x, step, sign]) => `${x}.during("2020-07-03")${step} ${sign} ${x}.during("2021-06-17")${step}`),
    join("lst", day, one(".mean(space)", ".max(space)"), one('.to("°C")', '.to("°F")')),
  );
  const property = fc.asyncProperty(query, async (text) => {
    const { obstacle, readings } = await readQuestion(questionOf(text), opened.folder);
    expect([questionOf(text), obstacle?.message, readings[0]?.inline ?? readings[0]?.query]).toEqual([
      questionOf(text),
      undefined,
      text,
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 150, endOnFailure: true });
});

test("any run of the language's words is read or refused, and never throws", async () => {
  const words =
    "which when how many what share of area pixels ward Ashby date month mean max total std NDVI LST above 0.5 300 K 2020 July from to between and than minus change drop trend correlation each per consecutive hottest water cloud anomaly 10.5 E 50.5 N 平均 哪个 比 , ?".split(
      " ",
    );
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 9 }),
    async (some) => {
      const { obstacle, readings } = await readQuestion(some.join(" "), opened.folder);
      expect(Boolean(obstacle) || readings.length === 1).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150, endOnFailure: true });
});

describe("zones, points and two variables", () => {
  const planned = (question) => ask(question, { model: "none", data: [data], out: scratch() });

  test.each([
    ["Which ward was hottest on 2020-06-17?", 301, "Ashby"],
    ["How much cooler is Brook End than Ashby?", 10],
    ["What was the LST at 50.5 N, 11.5 E on 2020-06-01, in Fahrenheit?", 62.33],
    ["Mean LST of pixels with NDVI above 0.25 on 2020-07-03", 292],
    ["How many wards have a mean LST above 300 K?", 1],
    ["What is the correlation between mean NDVI and mean LST over time?", 1],
    ["Correlation of NDVI and LST on 2021-07-03", -1],
    ["On how many days was more than 40% of the area above 305.5 K?", 2],
    ["What share of the area warmed by more than 3 K from 2020-06-01 to 2021-06-01?", 1],
    ["Count the dates on which over half of the area was above 23.35 °C (LST above 296.5 K)", 1],
    ["When was the vegetated part smallest? Use NDVI above 0.15.", 0, "2020-06-01"],
    ["Mean LST of forest (NDVI > 0.25) on 2020-07-03", 292],
    ["Mean LST between 10 and 11 degrees east on 2020-06-01", 300],
    ["Mean LST between 50 and 51 degrees north on 2020-06-01", 295],
    ["Ashby的平均地表温度是多少摄氏度？", 30.35],
  ])("%s", async (question, expected, found) => {
    const { value, label, error } = await planned(question);
    expect(error).toBeUndefined();
    expect(value).toBeCloseTo(expected, 3);
    expect(label).toBe(found);
  });

  test.each([
    "What is the mean NDVI over the dates with LST above 300 K?",
    "What is the mean LST in 2020 where the NDVI on 2020-07-03 is above 0.25?",
    "Mean NDVI on the first date with LST above 300 K",
    "How many dates per year had a mean LST above 296 K?",
    "What was the mean NDVI on the hottest day?",
  ])("gets no number of a nearby question: %s", async (question) =>
    expect((await readQuestion(question, opened.folder)).obstacle).toBeDefined(),
  );

  test("the examples of a folder all get an answer", async () => {
    const questions = await examplesFor(opened.folder);
    expect(questions).toHaveLength(4);
    for (const { question } of questions) expect((await planned(question)).value).toBeTypeOf("number");
  });
});

describe("a model's proposals are checked", () => {
  const QUESTION = "Tally up the dates of 2020 whose mean LST crept past 296.5 K";
  const RIGHT = '(lst.during("2020").mean(space) > 296.5).sum(time)';

  async function proposing(question, ...replies) {
    const told = [];
    const propose = async ({ turns }) => ({ text: replies[told.push(turns.at(-1)) - 1], usage: {} });
    const reading = await proposedReading(question, opened.folder, propose, { emit() {} });
    return { query: reading?.query, told };
  }

  test.each([
    ["a date", "(lst.mean(space) > 296.5).sum(time)", '"2020"'],
    ["a number", '(lst.during("2020").mean(space) > 296.55).sum(time)', '"296.5"'],
    ["the variable", '(ndvi.during("2020").mean(space) > 296.5).sum(time)', '"lst"'],
  ])("one that leaves out %s is told so, and may try once more", async (_, wrong, missing) => {
    const { query, told } = await proposing(QUESTION, wrong, RIGHT);
    expect([query, told[1]]).toEqual([RIGHT, expect.stringContaining(missing)]);
    expect((await proposing(QUESTION, wrong, wrong, RIGHT)).query).toBeUndefined();
  });

  test.each(["What is the mean LST of the marshes?", "Mean LST, not counting July"])(
    "the model is not asked what a query could not honour: %s",
    async (question) => expect(await proposing(question, "lst.mean(space).mean(time)")).toEqual({ told: [] }),
  );
});
