import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
import { makeRaster, scratch } from "../support/files.ts";

let data = "";
const open = () => openToolbox({ data: [data], out: scratch() });

beforeAll(async () => {
  data = join(scratch(), "site");
  const files = {
    "top.tif": [1, 3],
    "red.tif": [0.1, 0.1],
    "nir.tif": [0.3, 0.3],
    "2020/lst.tif": [10, 20],
    "2020/twin.tif": [1, 1],
    "2021/twin.tif": [2, 2],
  };
  for (const [name, values] of Object.entries(files)) await makeRaster(join(data, name), [values]);
});

test.each([
  ["calculate_batch_image_mean", { file_list: ["top.tif"] }, [2], /as calc_batch_image_mean/],
  ["functions.Mean", { x: [1, 3] }, 2, /as mean/],
  ["calc_batch_image_mean", { imagePaths: "top.tif" }, [2], /imagePaths as file_list/],
  ["mean", { arguments: { x: [1, 3] } }, 2, /out of arguments/],
  ["mean", { x: [1, 3], verbose: true }, 2, /Left out verbose/],
  ["mean", { x: ["1", "3"] }, 2, /Read x/],
  ["mean", "{x: [1, 3,],}", 2, /Mended the JSON/],
  ["mean", "```json\n{'x': [1, None, 3]}\n```", 2, /Mended the JSON/],
  ["calculate_threshold_ratio", { image_paths: "top.tif", threshold: 0, above: false }, 0, /as mode below/],
  ["calc_batch_image_mean", { file_list: ["benchmark/data/top.tif"] }, [2], /another folder prefix/],
  ["calc_batch_image_mean", { file_list: ["lst.tif"] }, [15], /another folder prefix/],
  ["calc_batch_image_mean", { file_list: "site/2021/*.tif" }, [2], /another folder prefix/],
])("%s %j has one reading, and the repair is noted", async (tool, args, value, note) => {
  const outcome = await open().call(tool, args);
  expect(outcome).toMatchObject({ ok: true, value });
  expect(outcome.notes.join("\n")).toMatch(note);
});

test.each([
  ["a file with a similar name", "calc_batch_image_mean", { file_list: ["tops.tif"] }, /nearest: top.tif/],
  ["a file of another year", "calc_batch_image_mean", { file_list: ["2021/lst.tif"] }, /nearest: 2020\/lst.tif/],
  ["a year that is not there", "calc_batch_image_mean", { file_list: ["2019/top.tif"] }, /no file/],
  ["a name that two files have", "calc_batch_image_mean", { file_list: ["twin.tif"] }, /2020\/twin.tif, 2021\/twin/],
  ["operands in an unknown order", "calculate_division", { a: 6, b: 3 }, /division\(a.*first argument is the divisor/],
  ["a batch of a tool that pools", "calculate_batch_threshold_ratio", {}, /nearest:.*calculate_threshold_ratio/],
  ["another band", "calculate_batch_ndwi", { green_paths: "red.tif", swir_paths: "nir.tif" }, /input_nir_paths/],
  ["an option that the tool lacks", "mean", { x: [1], weights: [2] }, /Call it as mean\(x/],
  ["a list cut short", "mean", '{"x": [1, 2, 3', /not whole JSON/],
  ["a list with an ellipsis", "mean", '{"x": [1, 2, ..., 9]}', /not whole JSON/],
  ["a space in a number", "mean", '{"x": [1 000, 2]}', /not whole JSON/],
])("%s is not guessed at", async (_, tool, args, message) => {
  expect((await open().call(tool, args)).error.message).toMatch(message);
});

test("an output is found under a wrong prefix, but a data file never stands in for one that failed", async () => {
  const toolbox = open();
  const index = (nir, output) => toolbox.call("calc_ndvi", { nir_file: nir, red_file: "red.tif", output_path: output });
  const mean = (name) => toolbox.call("calc_batch_image_mean", { file_list: [name] });
  await index("nir.tif", "q1/ndvi.tif");
  expect((await mean("tmp/results/q1/ndvi.tif")).value[0]).toBeCloseTo(0.5);
  await index("absent.tif", "q1/top.tif");
  expect((await mean("q1/top.tif")).error.message).toMatch(/was to write it failed/);
});

test("a pattern finds each output once", async () => {
  const toolbox = open();
  for (const output_path of ["v1.tif", "q1/v2.tif"])
    await toolbox.call("calculate_ndvi", { nir_path: "nir.tif", red_path: "red.tif", output_path });
  for (const pattern of ["v*.tif", "q1/*.tif", "out/q1/*.tif"])
    expect((await toolbox.call("find_files", { pattern })).value).toHaveLength(1);
});

test("JSON that is cut anywhere is never accepted", async () => {
  const toolbox = open();
  const cut = fc.asyncProperty(fc.array(fc.integer(), { minLength: 1 }), fc.nat(), async (x, at) => {
    const text = JSON.stringify({ x });
    expect((await toolbox.call("mean", text.slice(0, at % text.length))).ok).toBe(false);
  });
  await fc.assert(cut, { seed: 4 });
});
