import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { summarizeData } from "../../src/data/summary.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { describeShared, SHARED, scratch } from "../support/files.ts";
import { daysFrom, folderOf } from "../support/many-files.ts";

const summarize = (data) => summarizeData(openToolbox({ data: [data], out: scratch() }).workspace);

test("a series is told by its pattern, dates, gaps and grid", async () => {
  const dates = daysFrom("2020-01-01", 40, 8).filter((_, index) => index < 10 || index > 12);
  const summary = await summarize(await folderOf(dates.map((date) => `lst_${date}.tif`)));
  expect(summary).toContain(
    "lst_*.tif: 37 files; 2020-01-01 to 2020-11-08, mostly every 8 days, 1 gap (2020-03-13 to 2020-04-14); float32; 2 x 1, EPSG:32633, pixel 30",
  );
});

test.each([
  [67, "670"],
  [1000, "10,000"],
])("%i dates of ten bands, %s files, take under 1,100 tokens and name every band", async (count) => {
  const bands = ["QA_PIXEL", "ST_B10", "ST_EMIS", ...[1, 2, 3, 4, 5, 6, 7].map((band) => `SR_B${band}`)];
  const names = daysFrom("2014-01-01", count, 4).flatMap((date) => {
    const day = date.replaceAll("-", "");
    return bands.map((band) => `LC08_L2SP_014032_${day}_${day}_02_T1_${band}.TIF`);
  });
  const summary = await summarize(await folderOf(names));
  expect(countTokens(summary)).toBeLessThan(1100);
  for (const fact of [...bands, "in K", "2014-01-01"]) expect(summary).toContain(fact);
});

test("names of any kind take under 1,100 tokens", async () => {
  const word = fc.oneof(
    fc.stringMatching(/^[a-z]{3,20}$/),
    fc.stringMatching(/^[A-Z0-9]{3,20}$/),
    fc.uuid(),
    fc.constantFrom("地表温度", "température", "озеро", "2020-05-06"),
  );
  const name = fc.tuple(fc.array(word, { minLength: 1, maxLength: 3 }), fc.constantFrom("/", "_"));
  const names = fc.uniqueArray(
    name.map(([words, joint]) => `${words.join(joint)}.tif`),
    { selector: (text) => text.toLowerCase(), minLength: 5, maxLength: 90, size: "max" },
  );
  const fits = fc.asyncProperty(names, async (all) => {
    expect(countTokens(await summarize(await folderOf(all)))).toBeLessThan(1100);
  });
  await fc.assert(fits, { seed: 4, numRuns: 15 });
});

test("every folder is named, and any folder or file can be asked about, a page at a time", async () => {
  const names = Array.from(
    { length: 400 },
    (_, n) => `site${"abcdefghijklmnopqrst"[n % 20]}/${n % 2 ? "x" : "deep/y"}${n.toString(26)}_band.tif`,
  );
  const data = await folderOf(names);
  writeFileSync(join(data, "stations.csv"), "name;lon;lat\nNord;15,1;45,2\nSüd;15,2;45,1\n");
  writeFileSync(join(data, "notes.txt"), "private words");
  const summary = await summarize(data);
  for (const name of names) expect(summary).toContain(`${name.split("/")[0]}/`);
  expect(summary).toContain('stations.csv: 2 rows; fields name ("Nord", "Süd")');
  const toolbox = openToolbox({ data: [data], out: scratch() });
  const look = async (args) => (await toolbox.call("summarize_data", args)).value.text;
  let text = await look({ folder: "." });
  for (let from = 0; /from=\d+\.$/.test(text); text += `\n${await look({ folder: ".", from })}`)
    from = Number(/(\d+)\.$/.exec(text)[1]);
  expect(text.split("\n")).toEqual(expect.arrayContaining(names));
  expect(await look({ folder: "siteb" })).not.toContain("sitec");
  expect(await look({ folder: names[1] })).toContain("band 1");
  expect(await look({ folder: "notes.txt" })).not.toContain("private");
});

test("a short series has its dates spelled out, and a name is shown where a pattern hides a time of day", async () => {
  const names = ["01_0900", "01_1130", "04_0910", "09_1200"].map((time) => `lst_2022-07-${time}.tif`);
  const summary = await summarize(await folderOf(names, () => 300));
  for (const fact of ["on 2022-07-01, 2022-07-04, 2022-07-09", `such as ${names[0]}`]) expect(summary).toContain(fact);
});

test("archives and each layer of a vector file are looked into", async () => {
  const data = await folderOf(["lst_2020-01-01.tif"], () => 300);
  const layer = (name) => {
    const features = [{ type: "Feature", properties: { name }, geometry: { type: "Point", coordinates: [15, 45] } }];
    return Buffer.from(JSON.stringify({ type: "FeatureCollection", features }));
  };
  const raster = readFileSync(join(data, "lst_2020-01-01.tif"));
  writeFileSync(join(data, "scene.zip"), zipSync({ "lst_2021-01-01.tif": raster, "about.json": Buffer.from("{}") }));
  writeFileSync(join(data, "places.zip"), zipSync({ "wells.geojson": layer("W"), "farms.geojson": layer("F") }));
  const summary = await summarize(data);
  for (const fact of ["scene.zip/lst_2021", 'layer="wells": 1 point; fields name ("W")', 'layer="farms"'])
    expect(summary).toContain(fact);
  const toolbox = openToolbox({ data: [data], out: scratch() });
  expect((await toolbox.call("summarize_data", { folder: "scene.zip" })).value.text).toContain("scene.zip/about.json");
  expect((await toolbox.call("summarize_data", { folder: "places.zip" })).value.text).toContain('name ("F")');
});

describeShared("summaries of real folders", () => {
  test.each([
    ["netcdf", ["variables pr, tas", "sst", "12 dates, 1999-01"]],
    ["sentinel1-flood-spain", ["Sentinel-1, 2 bands of float32, named VV, VH"]],
    ["spacenet-buildings", ['building ("yes"', "empty fields"]],
    ["landsat7-olinda-zones", ["olinda1.shp: 470 polygons", 'NM_BAIR ("']],
    ["modis-ndvi-somalia", ["2000-02-18 to 2012-01-17"]],
  ])("%s", async (folder, facts) => {
    const summary = await summarize(join(SHARED, "samples", folder));
    for (const fact of facts) expect(summary).toContain(fact);
    expect(summary).not.toContain("unreadable");
  });

  test("each takes under 1,100 tokens, as do all together", async () => {
    const samples = join(SHARED, "samples");
    const folders = readdirSync(samples, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    for (const name of [".", ...folders.map((folder) => folder.name)])
      expect(countTokens(await summarize(join(samples, name))), name).toBeLessThan(1100);
  });
});
