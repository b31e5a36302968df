import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
import { PAPER_KITS } from "../../src/kits/paper/as-released.ts";
import { openRaster } from "../../src/raster/open.ts";
import { replay } from "../../src/run/replay.ts";
import { numbersIn, roundsTo } from "../../src/run/written-numbers.ts";
import { askScript } from "../support/ask.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { daysFrom, folderOf } from "../support/many-files.ts";
import { call, repeatResult } from "../support/model-server.ts";

const TOOLS = openToolbox().registry.list();
const tokensOf = ({ body }) => countTokens(JSON.stringify([body.messages, body.tools]));

describe("the first request", () => {
  const crowded = () =>
    folderOf(Array.from({ length: 90 }, (_, n) => `${TOOLS[n % 40].name}/LC08_B${n}_2020-01-01.tif`));

  test("names every tool within 4,000 tokens, and beside a full summary of the data all but the paper's", async () => {
    const newer = TOOLS.filter(({ kit }) => !PAPER_KITS.includes(kit));
    for (const [options, tools] of [
      [{}, TOOLS],
      [{ data: [await crowded()] }, newer],
    ]) {
      const [request] = (await askScript([{ text: "A" }], options)).requests;
      expect(tokensOf(request)).toBeLessThanOrEqual(4000);
      for (const { name } of tools) expect(`${request.body.messages[0].content} ${request.tools}`).toContain(name);
    }
  });

  test.each([
    [3, 30],
    [5, 400],
    [600, 1],
  ])("stays within it with %i more kits of %i tools, which can be found", async (count, size) => {
    const kits = Array.from({ length: count }, (_, kit) => ({
      name: `more${kit}`,
      summary: TOOLS[kit % 50].summary,
      tools: Array.from({ length: size }, (_, n) => ({ ...TOOLS[n % 50], name: `${TOOLS[n % 50].name}_k${kit}_${n}` })),
    }));
    const wanted = kits.at(-1).tools[0].name;
    const script = [call("load_tools", { names: [`more${count - 1}`] }), { text: "A" }];
    const { requests } = await askScript(script, { kits, data: [await crowded()] });
    expect(tokensOf(requests[0])).toBeLessThanOrEqual(4000);
    expect(requests[1].results[0]).toContain(`${wanted}(`);
  });

  test("declares query, with examples, and is never changed by a later turn", async () => {
    const script = [
      call("query", { expression: "lst.mean(space).argmax(time)" }),
      call("load_tools", { names: ["zones"] }),
    ];
    const { requests } = await askScript([...script, { text: "A" }]);
    expect(requests[0].tools[0]).toBe("query");
    expect(requests[0].body.messages[0].content).toContain("ndvi.mean(space).argmax(time)");
    expect(requests[1].results[0]).toContain('{"label":"2020-07-01","value":311.25}');
    expect(requests[2].body.tools).toEqual(requests[0].body.tools);
    expect(requests[2].body.messages.slice(0, 4)).toEqual(requests[1].body.messages);
  });

  test("under earthbench has no query, and its tools say what they then do", async () => {
    const script = [
      call("load_tools", { names: ["lst_multi_channel", "zonal_statistics", "query"] }),
      call("query", { expression: "1" }),
    ];
    const { requests, steps } = await askScript([...script, { text: "A" }], { profile: "earthbench" });
    expect(JSON.stringify(requests[0].body)).not.toMatch(/\bquery\b/);
    expect(JSON.stringify(requests[0].body.tools)).toContain("all its bands pooled");
    expect(requests[1].results[0]).toMatch(/1\.022·T₃₁.*emissivity: Ignored.*zonal_statistics.*fill values included/s);
    expect([requests[2].results[1], steps]).toEqual([expect.stringContaining("not offered"), []]);
  });
});

test("tools are read about by name, kit or words, and run through call_tool or directly", async () => {
  const { requests, steps } = await askScript([
    call("division", { a: 2, b: 6 }),
    call("load_tools", { names: ["mean", "index", "celsius", "zzzz"] }),
    call("call_tool", { name: "mean", arguments: '{"x": ["$r1", 5]}' }),
    call("call_tool", { tool: "mean" }),
    { text: "A" },
  ]);
  const [divided, loaded, mean, malformed] = requests.at(-1).results;
  expect(divided).toMatch(/^\$r1 = 3\n.*first argument is the divisor/);
  for (const text of ["mean(x: ", "calculate_batch_evi(", "kelvin_to_celsius(", 'Nothing matches "zzzz"'])
    expect(loaded).toContain(text);
  expect([mean, malformed]).toEqual(["$r2 = 4", expect.stringContaining("not given a tool")]);
  expect(steps.map(({ tool }) => tool)).toEqual(["division", "mean"]);
});

describe("a result", () => {
  const series = async (count) => [
    await folderOf(
      daysFrom("2020-01-01", count, 1).map((date) => `v_${date}.tif`),
      (name) => Date.parse(name.slice(2, 12)) / 864e8,
    ),
  ];
  const means = call("query", { expression: "v.mean(space)" });

  test("is shown whole where it is short, with the numbers that a query named", async () => {
    const difference = call("query", { expression: "a = $r1.max(time); b = $r1.min(time); a - b" });
    const { requests } = await askScript([means, difference, { text: "A" }], { data: await series(60) });
    expect(requests[1].results[0].match(/2020-0\d-\d\d: 18\.\d+/g)).toHaveLength(60);
    expect(requests[2].results[1]).toMatch(/\$r2\.a = 18\.321.*\n\$r2\.b = 18\.262/);
  });

  test("has the numbers that a query only named", async () => {
    const several = call("query", {
      expression: "t = lst.mean(space); most = t.max(time); t.min(time)",
      output_path: "t.csv",
    });
    const { requests } = await askScript([several, { text: "A" }]);
    expect(requests[1].results[0]).toContain("Saved: t.csv");
    expect(requests[1].results[0]).toMatch(/^\$r1 = 301.25.*\$r1.t = \[2020-06-01: 301.25, .*\$r1.most = 311.25/s);
  });

  test("has each item's interval beside it, and an interval's ends count as evidence", async () => {
    const data = await series(60);
    const months = call("query", { expression: "a = v.mean(space); (a * a).mean(month) - a.mean(month)" });
    const quoting = ({ results }) => ({ text: /interval (\S+) to/.exec(results[0])[1] });
    const { requests, evidence } = await askScript([months, quoting], { data });
    expect(requests[1].results[0].match(/^\[\d\] 2020-0\d: [\d.]+ \(95% interval/gm)).toHaveLength(2);
    expect(evidence).toMatchObject([{ source: "result", step: "r1" }]);
  });

  test("can be paged through to its end, and what was paged counts as evidence", async () => {
    const text = "On day 200 it was 18.461.";
    const paging = ({ results }) => {
      const from = results.length === 1 ? 0 : /from=(\d+)/.exec(results.at(-1))?.[1];
      return from === undefined ? { text } : call("show_result", { result: "$r1", from });
    };
    const data = await series(300);
    const { requests, steps, evidence } = await askScript([means, paging], { data });
    const [first, ...pages] = requests.at(-1).results;
    expect(first).toContain("show_result pages through");
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.join("\n").match(/(?<=^\[\d+\] )[\d-]+/gm)).toEqual(daysFrom("2020-01-01", 300, 1));
    expect([steps.length, evidence.at(-1)]).toEqual([1, { text: "18.461", source: "result", step: "r1" }]);
    expect((await askScript([means, { text }], { data })).evidence.at(-1).source).toBe("none");
  });
});

test("a seasonal comparison over 670 files takes five short calls, and results stay short", async () => {
  const names = daysFrom("2019-01-01", 670, 1).map((date) => `New York_${date}_LST.tif`);
  const data = await folderOf(names, (name) => (/-0[678]-/.test(name) ? 305 : /-(12|01|02)-/.test(name) ? 275 : 290));
  const { answer, steps, requests } = await askScript(
    [
      ...["summer", "winter"].map((season) => call("find_files", { pattern: "*_LST.tif", season })),
      ...["$r1", "$r2"].map((file_list) => call("calc_batch_image_mean_mean", { file_list })),
      call("difference", { a: "$r3", b: "$r4" }),
      repeatResult,
    ],
    { data: [data] },
  );
  expect(answer).toBe("$r5 = 30");
  expect(JSON.stringify(steps.map(({ args }) => args)).length).toBeLessThan(1500);
  expect(requests.at(-1).results.join().length).toBeLessThan(1500);
});

describe("view_image", () => {
  const script = [call("view_image", { image_path: "lst_2020-06-01.tif" }), { text: "A" }];

  test("shows a picture to a model that can see, and replays", async () => {
    const { requests, run } = await askScript(script, { vision: true });
    expect(requests[0].body.messages[0].content).toContain("view_image");
    expect(requests[1].results[0]).toContain("viridis");
    const [, base64] = requests[1].body.messages.at(-1).content[1].image_url.url.split("data:image/png;base64,");
    expect(await sharp(Buffer.from(base64, "base64")).metadata()).toMatchObject({ width: 256, height: 128 });
    expect((await replay(run, { out: scratch() })).identical).toBe(true);
  });

  test("shows only the first few of many", async () => {
    const data = [await folderOf(daysFrom("2020-01-01", 6, 1).map((date) => `${date}.tif`))];
    const { requests } = await askScript([call("view_image", { image_path: "*.tif" }), { text: "A" }], {
      vision: true,
      data,
    });
    expect(requests[1].body.messages.at(-1).content.filter(({ type }) => type === "image_url")).toHaveLength(4);
    expect(requests[1].results[0]).toContain("only the first 4");
  });

  test("is hidden from one that cannot", async () => {
    const { requests } = await askScript(script, { allTools: true });
    expect(JSON.stringify(requests[0].body)).not.toContain("view_image");
    expect(requests[1].results[0]).toContain("cannot be shown");
  });
});

describe("evidence", () => {
  async function traced(text, question = "What share is above 0.5?") {
    const data = scratch();
    await makeRaster(join(data, "v_2020-06-01.tif"), [[0.125, 0.625, 0.75]]);
    await makeRaster(join(data, "v_2020-07-01.tif"), [[12345.5, 12345.5, 12345.5]]);
    const calls = [
      { tool: "calc_batch_image_max", args: { file_list: "*.tif" } },
      { tool: "calculate_threshold_ratio", args: { image_paths: "*06-01.tif", threshold: 0.5 } },
      { tool: "percentage_change", args: { a: 80, b: 70.5 } },
      { tool: "mean", args: { x: [42.5] } },
    ];
    const { evidence } = await askScript([{ calls }, { text }], { data: [data], question });
    return evidence.map((each) => `${each.text} ${each.step ?? ""}${each.source === "result" ? "" : each.source}`);
  }

  test.each([
    ["66.7% lie above 0.5, a share of 0.67.", ["66.7% r2", "0.5 question", "0.67 r2"]],
    ["The peak is 0.75, or 75%, not 0.76 or 7.5.", ["0.75 r1", "75% r1", "0.76 none", "7.5 none"]],
    ["It fell by 11.9% (−11.88%), and did not rise by +11.9%.", ["11.9% r3", "−11.88% r3", "+11.9% none"]],
    ["12,345.5, about 12,000 or 1.23e4, but not 13,000.", ["12,345.5 r1", "12,000 r1", "1.23e4 r1", "13,000 none"]],
    ["Der Anteil ist 66,7 %, das Maximum 12.345,5.", ["66,7 % r2", "12.345,5 r1"]],
    ["2020年6月1日的比例为66.67%，最大值约1.2万，不是58%。", ["66.67% r2", "1.2万 r1", "58% none"]],
    ["1. On 1 June 2020 (2020-06-01, v_2020-06-01.tif, B10, $r2) over 30 m pixels.", ["30 data"]],
    ["The mean is 42.5.", ["42.5 r4argument"]],
    ["Landsat 5, 7 and 8, Landsat\u202f8/9, landsat-8, Sentinel‑2 and bands 4 and 5 gave 0.75.", ["0.75 r1"]],
    ["El 9 de marzo de 2019 y el 13. März 2020: 12.345 ha.", ["12.345 r1"]],
    ["With Landsat 8, 66.7% did.", ["66.7% r2"]],
  ])("%s", async (text, expected) => expect(await traced(text)).toEqual(expected));

  test("follows a change of unit, and tells a zone's name and value from another step's", async () => {
    const data = scratch();
    await makeRaster(join(data, "lst_2020-06-01.tif"), [[300.5, 310.25]]);
    const {
      geotransform: [x, , , y],
    } = (await openRaster(join(data, "lst_2020-06-01.tif"))).grid;
    const features = [7, 12].map((id, at) => {
      const ring = [
        [0, 0],
        [30, 0],
        [30, -30],
        [0, -30],
        [0, 0],
      ].map(([dx, dy]) => [x + 30 * at + dx, y + dy]);
      return { type: "Feature", properties: { id }, geometry: { type: "Polygon", coordinates: [ring] } };
    });
    const crs = { type: "name", properties: { name: "EPSG:32633" } };
    writeFileSync(join(data, "z.geojson"), JSON.stringify({ type: "FeatureCollection", crs, features }));
    const calls = [
      ...['lst.mean(zones("z.geojson", "id"))', "(lst > 305).area(space)"].map((expression) => ({
        tool: "query",
        args: { expression },
      })),
      ...[
        [11, 12.8],
        [310, 310.6],
      ].map((x) => ({ tool: "mean", args: { x } })),
    ];
    const text =
      "Above 305 K: zone 12 had 310.3 K, or 37.1 °C (98.8 °F), not 310.25 °C. Zone 3 had 28 °C. It covers 0.09 ha, not 0.0009 ha.";
    const { evidence } = await askScript([{ calls }, { text }], { data: [data] });
    expect(evidence[0]).toEqual({ text: "305", source: "setting", step: "r2" });
    expect(
      evidence
        .slice(1)
        .map(({ text, step, source }) => `${text} ${step ?? source}`)
        .join("; "),
    ).toBe("12 r1; 310.3 r1; 37.1 r1; 98.8 r1; 310.25 none; 3 none; 28 none; 0.09 r2; 0.0009 none");
  });

  test("a number rounded to any precision is traced to its value, and one a step off is not", () => {
    const rounding = fc.property(
      fc.double({ min: -900, max: 900, noNaN: true }),
      fc.integer({ min: 1, max: 6 }),
      (value, places) => {
        const [written] = numbersIn(`It is ${value.toFixed(places)} K.`);
        expect([roundsTo(written, value), roundsTo(written, value + 1.1 * 10 ** -places)]).toEqual([true, false]);
      },
    );
    fc.assert(rounding, { seed: 4 });
  });
});
