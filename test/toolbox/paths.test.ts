import { mkdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { ask } from "../../src/agent/ask.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { replay } from "../../src/run/replay.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { connect, stdioTransport } from "../support/mcp.ts";

const root = join(scratch(), "我的 项目 [1] (a) {b,c} #2 100%");
const data = join(root, "数据");
const FOLDERS = ["my data", "影像 一", "scenes [12]", "scenes (old)", "x{1,2}"];
const LONG_NAME = `${"植".repeat(82)}.TIF`;
const toolbox = (out = join(root, "结果 [x]")) => openToolbox({ data: [data], out, workers: 0 });
const meanOf = async (file_list, box = toolbox()) => {
  const { value, error } = await box.call("calc_batch_image_mean", { file_list });
  return value ?? error.message;
};

beforeAll(async () => {
  for (const folder of FOLDERS) {
    await makeRaster(join(data, folder, "NDVI (copy) [v1]_2020-06-01.TIF"), [[0.25]]);
    await makeRaster(join(data, folder, "NDVI (copy) [v1]_2020-07-01.TIFF"), [[0.75]]);
  }
  // What those names would match if their brackets were read as a pattern's.
  for (const decoy of ["scenes 1/a.tif", "scenes old/a.tif", "x1/a.tif", "band 1.tif", "band 2.tif"])
    await makeRaster(join(data, decoy), [[9]]);
  for (const name of ["band [12].tif", "cafe\u0301.tif", LONG_NAME]) await makeRaster(join(data, name), [[4]]);
});

test.each(FOLDERS)("the folder %s, by name and in patterns, with either separator", async (folder) => {
  const endings = ["", "/", "/*", "/*.{tif,tiff}", "/NDVI (copy)*", "/*[v1]_*", "/*_2020-0[67]-*"];
  for (const name of [folder, `./${folder}`, `${data}/${folder}`].flatMap((start) => endings.map((end) => start + end)))
    for (const spelling of [name, name.replaceAll("/", "\\")])
      expect(await meanOf(spelling), spelling).toEqual([0.25, 0.75]);
});

test.each([
  ["band [12].tif", [4]],
  ["band [12]*", [4]],
  ["band [1-2]*", [9, 9]],
  ["*(old)/*", [0.25, 0.75]],
  ["caf\u00e9.tif", [4]],
  ["caf\u00e9*", [4]],
  ["*(old)/*v*1*_*-*-*", [0.25, 0.75]],
  [`${"*?".repeat(20)}x*`, expect.stringMatching(/takes too long to match/)],
  ["(copy)*", expect.stringMatching(/^No file matches/)],
])("%s", async (name, values) => expect(await meanOf(name)).toEqual(values));

test("outputs take such names, and a default name fits the file system", async () => {
  const out = join(root, "输出");
  const box = toolbox(out);
  const write = async (input_frp_paths, output_paths?) =>
    (await box.call("calculate_batch_frp", { input_frp_paths, output_paths })).outputs.map((path) =>
      relative(out, path),
    );
  expect(await write("band 1.tif", "火 [1]\\a (b).TIF")).toEqual([join("火 [1]", "a (b).TIF")]);
  expect(await meanOf("火 [1]\\*", box)).toEqual(await meanOf("$r1", box));
  expect(await write("my data", "v1.2\\fire")).toEqual(
    ["06", "07"].map((month) => join("v1.2", `fire_2020-${month}-01`)),
  );
  expect(await write(LONG_NAME)).toEqual([expect.stringMatching(/^植+_\w+\.tif$/)]);
});

test.each(["scenes [12]", "scenes (old)"])("a question about %s is answered and replays", async (folder) => {
  const own = join(root, "问题", folder);
  mkdirSync(own, { recursive: true });
  await makeRaster(join(own, folder, "NDVI (copy) [v1]_2020-06-01.TIF"), [[0.25]]);
  await makeRaster(join(own, folder, "NDVI (copy) [v1]_2020-07-01.TIF"), [[0.75]]);
  const out = join(root, "运行 (1)");
  const { answer, run } = await ask("What is the mean NDVI?", { data: [own], out, model: "none" });
  expect(answer).toMatch(/is 0\.500/);
  expect((await replay(run, { out })).identical).toBe(true);
});

test("an MCP client reads such an output by its address", async () => {
  const client = await connect(stdioTransport(["--data", data, "--out", join(root, "out #1")]));
  const { structuredContent } = await client.reply("export_table", {
    rows: [{ a: 1 }],
    output_path: "表 [1].CSV",
  });
  const { contents } = await client.readResource({ uri: pathToFileURL(structuredContent.value).href });
  await client.close();
  expect(basename(structuredContent.value)).toBe("表 [1].CSV");
  expect(`\ufeff${contents[0].text}`).toBe(readFileSync(structuredContent.value, "utf8"));
});
