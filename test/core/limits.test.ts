import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { encode } from "fast-png";
import { zipSync } from "fflate";
import sharp from "sharp";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../../src/core/collections.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { ROOT } from "../support/files.ts";
import { workbench } from "../support/tools.ts";
import { geoPackageOf, shapefileOf, tiffOf } from "../support/written-by-hand.ts";

const bench = workbench();
const put = (name, content) => {
  writeFileSync(join(bench.data, name), content);
  return name;
};
beforeAll(() => bench.put("a.tif", [1, 2]));

test("docs/limits.md states every limit, and no other", () => {
  const rows = readFileSync(join(ROOT, "docs", "limits.md"), "utf8").matchAll(/^\| `(\w+)` +\| ([\d,]+) /gm);
  expect(Object.fromEntries([...rows].map(([, name, limit]) => [name, Number(limit.replaceAll(",", ""))]))).toEqual(
    LIMITS,
  );
});

const ones = (length) => Array(length).fill(1);
const formula = (expression) => ["band_math", { expression, inputs: { a: "a.tif" } }];
const nested = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
const raster = (options) => ["calc_batch_image_mean", { file_list: put("huge.tif", tiffOf(options)) }];
const zones = (name, content) => ["zonal_statistics", { raster_path: "a.tif", zones_path: put(name, content) }];

function sparse(name, bytes) {
  truncateSync(join(bench.data, put(name, "")), bytes);
  return name;
}

/** A small archive whose directory says that it holds `bytes`. */
function zipStating(bytes) {
  const zip = Buffer.from(zipSync({ "a.shp": new Uint8Array(200) }, { level: 0 }));
  zip.writeUInt32LE(bytes, zip.indexOf("PK\x01\x02") + 24);
  return zip;
}

describe("just past a limit comes a refusal that states it", () => {
  test.each([
    ["rasterSide", (over) => raster({ width: over, height: 1 })],
    ["blockBytes", () => raster({ width: 40_000, height: 40_000, tile: 40_000, compression: 8 })],
    ["rasterBlocks", (over) => raster({ width: 16 * 4000, height: 16 * Math.ceil(over / 4000), tile: 16 })],
    ["outputPixels", () => ["reproject_raster", { raster_path: "a.tif", resolution: 0.0002 }]],
    ["formulaLength", (over) => formula("a".padEnd(over))],
    ["formulaDepth", (over) => formula(`${"(".repeat(over)}a${")".repeat(over)}`)],
    ["formulaChain", (over) => formula(`a${"-a".repeat(over)}`)],
    ["bandsInFormula", (over) => formula(Array(over).fill("a").join())],
    ["listLength", (over) => ["kelvin_to_celsius", { kelvin: ones(over) }]],
    ["listLength", (over) => ["mean", { x: ones(over).join() }]],
    ["listLength", () => ["sens_slope", { x: range(1500), include_slopes: true }]],
    [
      "valuesInCall",
      (over) => [
        "get_list_object_via_indexes",
        { input_list: [1, ones(10_000)], indexes: ones(Math.ceil(over / 10_000)) },
      ],
    ],
    ["valueDepth", () => ["mean", { x: JSON.parse(nested(50_000)) }]],
    ["valueDepth", (over) => ["mean", { x: nested(over) }]],
    ["pathLength", (over) => ["calc_batch_image_mean", { file_list: "*".repeat(over) }]],
    ["pairwiseValues", (over) => ["mann_kendall_test", { x: range(over) }]],
    ["segmentedValues", (over) => ["detect_change_points", { signal: range(over) }]],
    ["laggedProducts", () => ["autocorrelation_function", { x: range(40_000), nlags: 39_000 }]],
    ["valuesTimesPeriod", () => ["stl_decompose", { x: range(10_001), period: 1000 }]],
    ["weightMatrixSide", (over) => ["getis_ord_gi_star", { image_path: "a.tif", weight_matrix: [ones(over + 1)] }]],
    ["chartValues", (over) => ["draw_chart", { values: range(over) }]],
    ["wholeFileBytes", (over) => ["read_table", { table_path: sparse("huge.csv", over) }]],
    ["wholeFileBytes", (over) => ["fetch_scenes", { results_path: sparse("huge.json", over), bands: ["red"] }]],
    ["wholeFileBytes", (over) => zones("huge.zip", zipStating(over))],
    [
      "vertices",
      (over) => zones("huge.geojson", `{"type":"LineString","coordinates":[${"[0,0],".repeat(over)}[0,0]]}`),
    ],
    ["tableCells", (over) => ["read_table", { table_path: put("long.csv", `a,b\n${"1,2\n".repeat(over / 2)}`) }]],
    [
      "tableCells",
      () => [
        "read_table",
        { table_path: put("wide.csv", `${range(5000).map((n) => `c${n}`)}\n${"1,2\n".repeat(1001)}`) },
      ],
    ],
  ])("%s", async (name, callOver) => {
    const { error } = await bench.toolbox.call(...callOver(LIMITS[name] + 1));
    expect(error).toEqual({
      code: "too_large",
      message: expect.stringContaining(`limit is ${LIMITS[name].toLocaleString("en")}.`),
    });
  });
});

test("references cannot multiply a list past the limit", async () => {
  const { id } = await bench.call("get_list_object_via_indexes", { input_list: [1, ones(10_000)], indexes: [1] });
  expect((await bench.toolbox.call("mean", { x: Array(50_000).fill(`$${id}[0]`) })).error.code).toBe("too_large");
});

test("at the limits, a formula is computed", async () => {
  const brackets = LIMITS.formulaDepth - 1;
  expect(await bench.bands(...formula(`${"(".repeat(brackets)}a${")".repeat(brackets)}`))).toEqual([[1, 2]]);
  expect(await bench.bands(...formula(`a${"-a".repeat(LIMITS.formulaChain)}`))).toEqual([[-1023, -2046]]);
});

test("a count or a block that is larger than its file says is damage, not an allocation", async () => {
  const square = [
    [0, 0],
    [0, 1],
    [1, 1],
    [0, 0],
  ];
  const calls = [
    () => zones("lying.shp", shapefileOf(square, 2 ** 31 - 1)),
    async () => zones("lying.gpkg", await geoPackageOf(square, 2 ** 31 - 1)),
    () => raster({ width: 16, height: 16, compression: 8, block: deflateSync(Buffer.alloc(20e6), { level: 1 }) }),
  ];
  for (const make of calls) expect((await bench.toolbox.call(...(await make()))).error?.code).toBe("corrupt_file");
});

test("a picture whose data is longer, shorter or other than its header says is damage, not pixels", async () => {
  const tall = Buffer.from(encode({ width: 4, height: 64, channels: 1, data: new Uint8Array(256).fill(7) }));
  const withHeight = (height) => Buffer.concat([tall.subarray(0, 23), Buffer.of(height), tall.subarray(24)]);
  const flipped = Buffer.from(tall);
  flipped[tall.length - 17] ^= 1; // The last byte of zlib's checksum.
  const wide = await sharp(Buffer.alloc(32 * 16), { raw: { width: 32, height: 16, channels: 1 } })
    .jpeg()
    .toBuffer();
  const meanOf = (content) => bench.toolbox.call("calc_batch_image_mean", { file_list: put("picture", content) });
  const inTiff = (width) => tiffOf({ width, height: 16, compression: 7, block: wide });
  expect([(await meanOf(withHeight(64))).value, (await meanOf(inTiff(32))).value]).toEqual([[7], [0]]);
  for (const content of [withHeight(1), withHeight(65), flipped, inTiff(16)])
    expect((await meanOf(content)).error?.code).toBe("corrupt_file");
});
