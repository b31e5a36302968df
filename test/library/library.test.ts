import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../dist/index.js";
import { makeRaster, readRaster, scratch } from "../support/files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const { ask, defineTool, EarthAgentError, openToolbox, param, query } = library;

const frost = defineTool({
  name: "frost",
  summary: "Where it froze.",
  params: {
    image_path: param.raster("In K."),
    limit: param.number("In K.", { default: 273.15 }),
    output_path: param.output("Mask.", { suffix: "frost" }),
  },
  async run({ image_path, limit, output_path }, context) {
    if (limit < 0) throw new EarthAgentError("bad_argument", "limit is negative.", "Give it in K.");
    const job = { inputs: { t: context.band(image_path) }, formula: "t < limit", constants: { limit } };
    await context.write(output_path, job);
    const [{ sum, count }] = await context.summarize(job);
    return sum / count;
  },
});
const kits = [{ name: "mine", summary: "My tools.", tools: [frost] }];

async function winter() {
  const data = scratch();
  await makeRaster(join(data, "t_2020-01-01.tif"), [[260, 270, 280, Number.NaN]]);
  await makeRaster(join(data, "t_2020-03-01.tif"), [[270, 280, 280, 290]]);
  return data;
}

test("the built package exports these names and no others", () => {
  expect(Object.keys(library).sort()).toEqual([
    "EarthAgentError",
    "ask",
    "defineTool",
    "openToolbox",
    "param",
    "query",
    "replay",
  ]);
});

test("a user's tool gets patterns, masking and its own errors", async () => {
  const toolbox = openToolbox({ data: [await winter()], out: scratch(), kits });
  const { value, outputs } = await toolbox.call("frost", { image_path: "t_*" });
  expect(value).toEqual([2 / 3, 1 / 4]);
  expect((await readRaster(outputs[0])).values).toEqual([[1, 1, 0, Number.NaN]]);
  expect((await toolbox.call("frost", { image_path: "t_*", limit: -1 })).error).toEqual({
    code: "bad_argument",
    message: "limit is negative. Give it in K.",
  });
  expect(toolbox.tools().at(-1)).toMatchObject({
    name: "frost",
    kit: "mine",
    inputSchema: { required: ["image_path"] },
  });
  await toolbox.close();
});

test("a model can call a user's tool", async () => {
  const model = await scriptedModel([call("frost", { image_path: "t_2020-03-01.tif" }), repeatResult]);
  const { answer } = await ask("How much froze?", {
    model: "compatible:m",
    baseUrl: model.url,
    data: [await winter()],
    out: scratch(),
    kits,
  });
  expect(answer).toContain("0.25");
});

test("query gives a value with its sentence, and throws what went wrong", async () => {
  const options = { data: await winter(), out: scratch() };
  expect(await query('files("t_*").max(space)', options)).toMatchObject({
    value: [280, 290],
    sentence: expect.stringMatching(/t_/),
  });
  await expect(query('files("t_*").men(space)', options)).rejects.toMatchObject({
    code: "bad_formula",
    message: expect.stringMatching(/mean/),
  });
});

test.for([
  [{ data: 3 }, /option data cannot be 3. Give a folder or a list of folders/],
  [{ workers: -1 }, /option workers cannot be -1/],
  [{ profile: "paper" }, /Give standard or earthbench/],
  [{ kits: [frost] }, /option kits/],
  [{ onEvent: "log" }, /option onEvent cannot be "log". Give a function/],
  ["data", /The options are "data". Give an object/],
])("wrong options are named: %#", async ([options, message]) => {
  expect(() => openToolbox(options)).toThrow(message);
  await expect(ask("Q", options)).rejects.toThrow(message);
});

test("an uncaught error prints a short stack with the names of functions", () => {
  const program = `import { openToolbox } from "${new URL("../../dist/index.js", import.meta.url)}"; openToolbox({ data: ["absent"] });`;
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8" });
  expect(stderr).toMatch(/EarthAgentError: .*absent[\s\S]*at openToolbox/);
  expect(stderr.length).toBeLessThan(2500);
});
