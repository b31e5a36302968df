import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { makeRaster, ROOT, scratch } from "../support/files.ts";

const data = scratch();
const noise = (length) => Array.from({ length }, (_, index) => (index * 7919) % 251);

beforeAll(async () => {
  await makeRaster(join(data, "a.tif"), [[0.2, 0.4, -1]], { nodata: -1 });
  await makeRaster(join(data, "wide.tif"), [[1, 2, 3, 4]]);
  const whole = readFileSync(
    await makeRaster(join(data, "big.tif"), [noise(300 * 300)], { width: 300, type: "uint8", compressed: true }),
  );
  writeFileSync(join(data, "truncated.tif"), whole.subarray(0, whole.length / 2));
  writeFileSync(join(data, "scrambled.tif"), Buffer.from(whole).fill(0xff, 20, 60));
  writeFileSync(join(data, "empty.tif"), "");
  writeFileSync(join(data, "text.tif"), "<html>Not found</html>");
});

test("a tool takes flags or JSON", async () => {
  const byFlags = await cli([
    "tool",
    "calculate_threshold_ratio",
    "--image-paths",
    "a.tif",
    "wide.tif",
    "--threshold",
    "-0.5",
    "--mode=above",
    "--data",
    data,
  ]);
  expect([byFlags.code, byFlags.stdout]).toEqual([0, "100 %\n"]);
  const byJson = await cli(["tool", "mean", "--args", '{"x": [1, null, 2]}', "--json"]);
  expect(byJson.json()).toEqual({ ok: true, id: "r1", value: 1.5, outputs: [], warnings: [] });
});

test("a batch goes on after failures, one outcome a line, however the file was saved", async () => {
  const lines = [
    '{"tool":"mean","args":{"x":[2,NaN,4]}}',
    "not json",
    "",
    '{"tool":"nope"}',
    '{"tool":"division","args":{"a":0,"b":"$r1"},"profile":"earthbench"}',
    '{"tool":"multiply","args":{"a":"$r1","b":2}}',
  ];
  const file = join(scratch(), "calls.jsonl");
  writeFileSync(file, Buffer.from(`\ufeff${lines.join("\r\n")}\r\n`, "utf16le"));
  const { code, stdout } = await cli(["tool", "--batch", file]);
  const outcomes = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(outcomes.map(({ value, error }) => (error ? error.code : value))).toEqual([
    3,
    "bad_argument",
    "unknown_tool",
    null,
    6,
  ]);
  expect(outcomes[1].error.message).toContain("Line 2");
  expect(code).toBe(1);
});

test("tools lists a kit, and info describes a raster and a folder", async () => {
  expect((await cli(["tools", "--kit", "index", "--json"])).json()).toHaveLength(12);
  expect((await cli(["info", join(data, "a.tif"), "--stats", "--json"])).json()).toMatchObject({
    width: 3,
    crs: { epsg: 32633 },
    bands: [{ dtype: "float32", nodata: -1, valid: 2, mean: expect.closeTo(0.3, 6) }],
  });
  expect((await cli(["info", data])).stdout).toMatch(/wide\.tif: 1 file[\s\S]*Unreadable: empty\.tif/);
});

describe("bad input gives one clear message and writes nothing", () => {
  test.each([
    ["b.tif", /no file "b\.tif".*nearest: a\.tif/],
    ["truncated.tif", /truncated\.tif is damaged or truncated.*again/],
    ["scrambled.tif", /scrambled\.tif is damaged.*could not be decoded/],
    ["empty.tif", /empty\.tif is empty/],
    ["text.tif", /text\.tif is not a raster/],
    ["wide.tif", /big\.tif is 300 x 300.*wide\.tif is 4 x 1.*align_raster/],
  ])("%s", async (red, message) => {
    const { code, stdout, stderr, cwd } = await cli([
      "tool",
      "calculate_batch_ndvi",
      "--input_nir_paths",
      "big.tif",
      "--input_red_paths",
      red,
      "--data",
      data,
    ]);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(message);
    expect(stderr.trim().split("\n")).toHaveLength(1);
    const out = join(cwd, "earth-agent-out");
    expect(existsSync(out) ? readdirSync(out) : []).toEqual([]);
  });

  test.each([
    [["tool", "calc_batch_image_maen"], 1, /no tool named.*calc_batch_image_mean/],
    [["tool", "mean", "--y", "1"], 1, /no parameter "y".*mean\(x: number\[\]\)/],
    [["tool", "mean", "--x", "one"], 1, /x\[0\] of mean is "one"/],
    [["tool", "mean", "--args", "{x: 1}"], 2, /not a JSON object/],
    [["tools", "--kit", "nope"], 2, /no kit named/],
    [["ask", "Q", "--data", "nowhere"], 1, /data folder nowhere does not exist/],
    [["ask"], 2, /question is empty/],
    [["info", "--workers", "many"], 2, /whole number/],
  ])("%j", async (args, status, message) => {
    const { code, stderr } = await cli(args);
    expect(code).toBe(status);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});

test("an input is never overwritten", async () => {
  const before = readFileSync(join(data, "a.tif"));
  const args = ["--input_band_path", "a.tif", "--output_path", join(data, "a.tif"), "--data", data, "--json"];
  expect((await cli(["tool", "radiometric_correction_sr", ...args])).json().error.code).toBe("forbidden_path");
  expect(readFileSync(join(data, "a.tif"))).toEqual(before);
});

test.skipIf(process.platform === "win32")("a file's name cannot drive the terminal", async () => {
  const folder = scratch();
  await makeRaster(join(folder, "x\x1b]0;title\x07\x1b[2J.tif"), [[1]]);
  const { stdout } = await cli(["info", folder]);
  expect(stdout).toContain("1 file");
  expect(stdout).not.toContain("\x1b");
});

test.each([
  ["core/a.ts", 'import { b } from "../engine/b.ts";', "core may not use engine"],
  ["data/a.ts", 'import type { B } from "../query/b.ts";', "data may not use query"],
  ["render/a.ts", 'type B = typeof import("../query/b.ts");', "render may not use query"],
  ["kits/time/a.ts", 'import type { B } from "../zones/b.ts";', "the kit time may not use zones"],
  ["kits/paper/index/a.ts", 'import { b } from "../analysis/b.ts";', "the kit paper/index may not use paper/analysis"],
  ["kits/time/a.ts", 'import { b } from "../paper/common/b.ts";', "the kit time may not use paper/common"],
  ["toolbox/declare/a.ts", 'import type { B } from "../call/b.ts";', "a declaration may not use call"],
])("the import check refuses %s with %s", (name, text, reason) => {
  const src = scratch();
  mkdirSync(dirname(join(src, name)), { recursive: true });
  writeFileSync(join(src, name), text);
  const { status, stderr } = spawnSync(process.execPath, [join(ROOT, "scripts", "check-imports.js"), src], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
});
