import { join } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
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

  test("names every tool within 4,000 tokens, beside a full summary of the data", async () => {
    const [request] = (await askScript([{ text: "A" }], { data: [await crowded()] })).requests;
    expect(tokensOf(request)).toBeLessThanOrEqual(4000);
    for (const { name } of TOOLS) expect(request.body.messages[0].content).toContain(name);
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
    expect(requests[1].tools).toContain(wanted);
  });

  test("holds every schema with allTools", async () => {
    const [request] = (await askScript([{ text: "A" }], { allTools: true })).requests;
    expect(request.tools).toEqual(TOOLS.map(({ name }) => name));
  });
});

test("schemas are loaded by name, kit or words at any step, and an unloaded tool runs too", async () => {
  const { requests, steps } = await askScript([
    call("division", { a: 2, b: 6 }),
    call("load_tools", { names: ["mean", "index", "celsius", "zzzz"] }),
    { text: "A" },
  ]);
  expect(requests[0].tools).not.toContain("division");
  expect(requests[1].results[0]).toMatch(/^\$r1 = 3\n.*first argument is the divisor/);
  expect(requests[2].tools).toEqual(
    expect.arrayContaining(["division", "mean", "calculate_batch_evi", "kelvin_to_celsius"]),
  );
  expect(requests[2].results[1]).toContain('Nothing matches "zzzz"');
  expect(steps).toHaveLength(1);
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
  ])("%s", async (text, expected) => expect(await traced(text)).toEqual(expected));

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
