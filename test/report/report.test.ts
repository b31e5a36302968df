import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom/worker";
import { afterEach, expect, test, vi } from "vitest";
import { ask, replay } from "../../src/index.ts";
import { withReport, writeReport } from "../../src/report/report.ts";
import { askScript, eventsOf, twoMonths } from "../support/ask.ts";
import { cli } from "../support/cli.ts";
import { HOSTILE, lettering, writeZones } from "../support/figures.ts";
import { makeRaster, readRaster, scratch } from "../support/files.ts";
import { call } from "../support/model-server.ts";

afterEach(() => vi.unstubAllEnvs());

function pageAt(path) {
  const html = readFileSync(path, "utf8");
  const { document } = parseHTML(html);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const pictures = all("figure img").map((image) => Buffer.from(image.getAttribute("src").split(",")[1], "base64"));
  return {
    html,
    all,
    pictures,
    text: document.body.textContent,
    figures: () => pictures.map((bytes) => lettering(bytes.toString())),
    /** Each linked number, with the tool of the step that the link leads to. */
    links: all(".answer a").map((link) => [
      link.textContent,
      document.getElementById(link.getAttribute("href").slice(1)).querySelector("h3").textContent,
    ]),
  };
}

const reportOf = async (run) => pageAt(await writeReport(run));
const MEANS = call("calc_batch_image_mean", { file_list: "lst_*.tif" });

test("the library's ask and replay write a report whose numbers lead to their steps", async () => {
  const data = scratch();
  for (const [year, value] of [
    [2016, 2000],
    [2017, 3000],
    [2018, 4000],
    [2020, 6000],
  ])
    await makeRaster(join(data, `MOD13A1_NDVI_${year}_001.tif`), [[value, value]], { type: "int16" });
  const first = await ask("What is the trend of NDVI?", { data: [data], out: scratch(), model: "none" });
  const again = await replay(first.run, { out: scratch() });
  for (const { run, report, answer } of [first, again]) {
    expect(report).toBe(join(run, "report.html"));
    const { all, links, figures, text } = pageAt(report);
    expect(all(".answer")[0].textContent).toBe(answer);
    expect(links).toContainEqual([expect.stringMatching(/^0\.100 per year/), "query"]);
    expect(figures()[0]).toContain("NDVI, 2016-01-01");
    expect(figures()[1]).toContain("Dashed: least-squares trend, +0.1 per year.");
    expect(all(".step")).toHaveLength(first.steps.length);
    expect(all("pre")[0].textContent).toBe(`earth-agent replay ${run}`);
    expect(text).toContain(
      eventsOf(run)
        .find(({ inputs }) => inputs?.length)
        .inputs[0].sha256.slice(0, 12),
    );
  }
});

test("a model's numbers are linked or marked, and the same digits in a date are neither", async () => {
  const text = "On 2020-06-01 it was **301.25 K**, the mean is 306.25 K, and 20 is a guess.";
  const { run } = await askScript([
    MEANS,
    call("mean", { x: "$r1" }),
    call("mann_kendall_test", { x: "$r1" }),
    { text },
  ]);
  const page = await reportOf(run);
  expect(page.links).toEqual([
    ["301.25", "calc_batch_image_mean"],
    ["306.25", "mean"],
  ]);
  expect(page.html).toMatch(/On 2020-06-01 it was <strong>.*and <mark[^>]*>20<\/mark> is/);
  expect(page.text).toContain("No tool produced 20.");
  expect(page.text).toContain("Source: Mann (1945)");
});

test("markup in a question, a file's name, a call or a reply stays text, and nothing is loaded", async () => {
  const [data, name] = [scratch(), process.platform === "win32" ? "a&lt;.tif" : "<img src=x onerror=alert(1)>.tif"];
  await makeRaster(join(data, name), [[1.5, 2.5]]);
  const calls = [
    { tool: "calc_batch_image_mean", args: { file_list: "*.tif" } },
    { tool: "mean", args: { [HOSTILE]: HOSTILE } },
  ];
  const { run } = await askScript([{ text: HOSTILE, calls }, { text: `</div>${HOSTILE}` }], {
    data: [data],
    question: `</title>${HOSTILE}`,
  });
  const { all, html, figures } = await reportOf(run);
  expect(html).not.toMatch(/<script|<img src=x/);
  expect(["h1", ".remark", ".answer", ".inputs td"].map((selector) => all(selector)[0].textContent)).toEqual([
    `</title>${HOSTILE}`,
    HOSTILE,
    `</div>${HOSTILE}`,
    name,
  ]);
  expect(figures().map((text) => text.includes(name))).toEqual([true, true]);
  const addresses = all("[src], [href]").map((node) => node.getAttribute("src") ?? node.getAttribute("href"));
  expect(addresses.filter((address) => !/^(#step-|data:image\/)/.test(address))).toEqual([]);
});

test("a table of zones is mapped and charted, with their names as text", async () => {
  const data = scratch();
  await writeZones(data, [HOSTILE, "hot"]);
  const zonal = call("zonal_statistics", { raster_path: "lst.tif", zones_path: "z.geojson" });
  const { figures, all } = await reportOf((await askScript([zonal, { text: "Done." }], { data: [data] })).run);
  expect(figures()).toEqual([
    expect.arrayContaining([`${HOSTILE}: 290`, "hot: 310"]),
    expect.arrayContaining(["hot", "290", "310"]),
  ]);
  expect(all(".step td")[0].textContent).toBe(HOSTILE);
});

test("the answer to which zone is mapped and charted by zone, though it was of several dates", async () => {
  const data = scratch();
  await writeZones(data, ["cool", "hot", "empty"]);
  for (const year of [2020, 2021]) cpSync(join(data, "lst.tif"), join(data, `heat_${year}-01-01.tif`));
  rmSync(join(data, "lst.tif"));
  const query = 'lst.mean(zones("z.geojson")).mean(time).argmax(zone)';
  const [map, chart] = pageAt((await ask(query, { data: [data], out: scratch(), model: "none" })).report).figures();
  expect(map).toContain("hot: 310");
  expect(chart).toContain("Surface temperature, by zone");
});

test("intervals are drawn and tabled, a legend names the periods, and a replay's report gives its verdict", async () => {
  const data = scratch();
  await writeZones(data, ["a", "b"]);
  const { grid } = await readRaster(join(data, "lst.tif"));
  rmSync(join(data, "lst.tif"));
  const write = (month, value) =>
    makeRaster(join(data, `ndvi_2020-${String(month).padStart(2, "0")}-01.tif`), [[value, value / 2, 0]], {
      place: grid,
    });
  for (let month = 3; month < 9; month++) await write(month, month / 10 + (month % 2) / 50);
  const options = { data: [data], out: scratch(), model: "none" };
  const trends = await ask('ndvi.mean(zones("z.geojson")).trend()', options);
  const { pictures, text } = pageAt(trends.report);
  expect(pictures[1].toString().match(/<line [^>]*marker-start/g)).toHaveLength(2);
  expect(text).toMatch(/95% interval [\d.]+ to [\d.]+, from 6 dates/);
  const seasons = await ask("What is the difference in NDVI between summer and spring?", options);
  expect(pageAt(seasons.report).figures()[1]).toEqual(expect.arrayContaining(["summer", "spring"]));

  const verdict = async () => pageAt((await replay(trends.run, options)).report).all(".verdict")[0].textContent;
  expect(await verdict()).toMatch(/^Reproduced/);
  await write(3, 0.9);
  expect(await verdict()).toMatch(/^Not reproduced:\nInput changed: ndvi_2020-03-01.tif\nResult changed/);
});

test("a key that reached the record does not reach the report", async () => {
  const { run } = await askScript([{ text: "Done." }], { question: "Use sk-very-secret-key" });
  vi.stubEnv("OPENAI_API_KEY", "sk-very-secret-key");
  const { html } = await reportOf(run);
  expect([html.includes("sk-very"), html.includes("Use [redacted]")]).toEqual([false, true]);
});

test("the run's own figures are the key ones, also once its folder has moved", async () => {
  const { run, steps } = await askScript([MEANS, call("draw_chart", { values: "$r1" }), { text: "Done." }]);
  const [moved, chart] = [join(scratch(), "it's here"), readFileSync(steps[1].outcome.value)];
  cpSync(run, moved, { recursive: true });
  rmSync(run, { recursive: true });
  const { pictures, all } = await reportOf(moved);
  expect(pictures).toHaveLength(2);
  expect(pictures[1].equals(chart)).toBe(true);
  if (process.platform !== "win32") expect(all("pre")[0].textContent).toMatch(/ '.*it'\\''s here'$/);
});

test("data that has changed or gone is not mapped, and the chart stays", async () => {
  const data = await twoMonths();
  const { run } = await askScript([MEANS, { text: "Done." }], { data: [data] });
  cpSync(join(data, "lst_2020-07-01.tif"), join(data, "lst_2020-06-01.tif"));
  expect((await reportOf(run)).text).toContain("There is no map: lst_2020-06-01.tif has changed since the run.");
  rmSync(data, { recursive: true });
  const { text, figures } = await reportOf(run);
  expect(text).toContain("There is no map: lst_2020-06-01.tif is no longer there.");
  expect(figures().map(([title]) => title)).toEqual([expect.stringMatching(/by date$/)]);
});

test("a record cannot put a file from outside its folders into the report", async () => {
  const { run, steps } = await askScript([
    call("draw_chart", { values: [1, 2], output_path: "c.svg" }),
    { text: "Done." },
  ]);
  cpSync(steps[0].outcome.value, join(run, "..", "private.svg"));
  expect((await reportOf(run)).pictures).toHaveLength(1);
  const record = join(run, "run.jsonl");
  writeFileSync(record, readFileSync(record, "utf8").replaceAll("c.svg", "../private.svg"));
  expect((await reportOf(run)).pictures).toEqual([]);
});

test("a record cut short anywhere, and a cancelled run, still give a report that says so", async () => {
  const { run } = await askScript([MEANS, { text: "It is 301.25." }]);
  const lines = readFileSync(join(run, "run.jsonl"), "utf8").trimEnd().split("\n");
  for (const [index, line] of lines.slice(1).entries()) {
    writeFileSync(join(run, "run.jsonl"), [...lines.slice(0, index + 1), line.slice(0, 20)].join("\n"));
    const { text } = await reportOf(run);
    expect(text).toContain("The record ends before the run did");
    expect(text.includes("ends before this step did")).toBe(line.includes('"type":"tool_finished"'));
  }
  const controller = new AbortController();
  const onEvent = ({ type }) => type === "tool_finished" && controller.abort();
  const cancelled = await askScript([MEANS], { signal: controller.signal, onEvent });
  const { text } = pageAt((await withReport(cancelled, controller)).report);
  expect(text).toMatch(/The run was cancelled\..*calc_batch_image_mean/s);
});

test("a follow-up leads the report, above the earlier question", async () => {
  const { run } = await askScript([MEANS, { text: "June had 301.25." }], { question: "June?" });
  await askScript([{ text: "July had 311.25." }], { resume: run, question: "July?" });
  const { all, links, pictures } = await reportOf(run);
  expect([all("h1")[0].textContent, all("section h3")[0].textContent]).toEqual(["July?", "June?"]);
  expect(links.map(([number]) => number)).toEqual(["311.25", "301.25"]);
  expect(pictures).toHaveLength(2);
});

test("a report that cannot be written leaves the result as it was", async () => {
  const [result, onWarning] = [await askScript([{ text: "Done." }]), vi.fn()];
  mkdirSync(join(result.run, "report.html"));
  expect(await withReport(result, { onWarning })).toBe(result);
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining("The report could not be written"));
});

test("the command line prints the report's path, and writes it again on request", async () => {
  const { cwd, stderr, code } = await cli(["ask", "Who won?", "--data", await twoMonths()]);
  const report = join(cwd, /Report: (.*)/.exec(stderr)[1]);
  expect([code, pageAt(report).all(".failed b")[0].textContent]).toEqual([1, "There is no answer."]);
  rmSync(report);
  expect((await cli(["report", join(report, ".."), "--json"])).json().report).toMatch(/report\.html$/);
  expect(existsSync(report)).toBe(true);
});
