import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { bandField } from "../../src/data/fields/field.ts";
import { Engine } from "../../src/engine/engine.ts";
import { openRaster } from "../../src/raster/open.ts";
import { Pyramids } from "../../src/render/pyramid.ts";
import { cli } from "../support/cli.ts";
import { describeShared, makeRaster, SHARED, scratch } from "../support/files.ts";
import { call, scriptedModel } from "../support/model-server.ts";
import { workbench } from "../support/tools.ts";
import { serve } from "../support/web.ts";

const counting = (length) => Array.from({ length }, (_, index) => index);
const LANDSAT = "LC08_L2SP_190028_20240715_20240722_02_T1_ST_B10.TIF";
/** Columns 1 and 2 of rows 1 and 2 have their centres in it: of a 4 x 4 count, 5, 6, 9 and 10. */
const MIDDLE = [500020, 4399900, 500100, 4399980];

test("every tile of every level holds the file's own pixels", async () => {
  const [width, height] = [2101, 300];
  const path = await makeRaster(join(scratch(), "count.tif"), [counting(width * height)], { width, nodata: 0 });
  const [raster, pyramids] = [await openRaster(path), new Pyramids(new Engine({ workers: 0 }))];
  for (const [level, x, y] of [
    [0, 0, 0],
    [0, 8, 1],
    [1, 4, 0],
    [2, 2, 0],
    [4, 0, 0],
  ]) {
    const [plane] = (await pyramids.tile({ key: "", fields: [bandField(raster, 0)] }, level, [x, y])).planes;
    const wrong = counting(plane.length).filter((cell) => {
      const [column, row] = [256 * x + (cell % 256), 256 * y + (cell >> 8)];
      const isEmpty = column << level >= width || row << level >= height || (level === 0 && column + row === 0);
      if (isEmpty) return !Number.isNaN(plane[cell]);
      return (
        Number.isNaN(plane[cell]) || (plane[cell] % width) >> level !== column || (plane[cell] / width) >> level !== row
      );
    });
    expect(wrong, `level ${level}`).toEqual([]);
  }
});

test("a picture's far view comes from its file's overviews, and a measurement's from its own pixels", async () => {
  const { put, call: run } = workbench();
  await put(
    "stripes.tif",
    counting(4100 * 4).map((cell) => 10 * (cell % 2)),
    { width: 4100 },
  );
  const { outputs } = await run("export_cog", { raster_path: "stripes.tif" });
  const [fields, pyramids] = [[bandField(await openRaster(outputs[0]), 0)], new Pyramids(new Engine({ workers: 0 }))];
  const far = async (isPicture) => [
    ...new Set((await pyramids.reduced({ key: `${isPicture}`, fields, isPicture })).planes[0]),
  ];
  expect([await far(true), await far(false)]).toEqual([[5], [0]]);
});

describe("the web server", () => {
  const [data, elsewhere] = [scratch(), scratch()];
  let app: Awaited<ReturnType<typeof serve>>;
  const layersOf = async (name) => (await app.get("contents", { folder: join(data, name) })).layers;
  const middleOf = async (name) => ({ frame: (await layersOf(name))[0].files[0].frame.id, extent: MIDDLE });

  beforeAll(async () => {
    await makeRaster(
      join(data, "scene", LANDSAT),
      [counting(16).map((value) => (value === 10 ? 0 : 40000 + 100 * value))],
      { width: 4, type: "uint16" },
    );
    await makeRaster(join(data, "scene", "far.tif"), [[1]], {
      place: { geotransform: [0, 1, 0, 0, 0, -1], crs: { epsg: 4326 } },
    });
    const scaled = await makeRaster(join(data, "scaled", "count.tif"), [counting(16)], { width: 4, type: "int16" });
    writeFileSync(
      `${scaled}.aux.xml`,
      '<PAMDataset><PAMRasterBand band="1"><Scale>0.5</Scale></PAMRasterBand></PAMDataset>',
    );
    await makeRaster(`${scaled}.msk`, [counting(16).map((value) => Number(value !== 5))], { width: 4, type: "uint8" });
    await makeRaster(join(data, "stack", "bands.tif"), [[7], [8]], {
      bands: [{ description: "2020-03-01" }, { description: "2020-01-01" }],
    });
    for (const [date, unit] of [
      ["2020-01-01", "K"],
      ["2020-02-01", "°C"],
    ])
      await makeRaster(join(data, "stack", `t_${date}.tif`), [[1]], { bands: [{ unit }] });
    mkdirSync(join(data, "photo"));
    await sharp(Buffer.from(counting(24)), { raw: { width: 4, height: 2, channels: 3 } }).toFile(
      join(data, "photo", "a.png"),
    );
    await makeRaster(join(elsewhere, "private.tif"), [[1]]);
    symlinkSync(join(elsewhere, "private.tif"), join(data, "link.tif"));
    app = await serve({ data, flags: ["--max-upload", "1"] });
  });
  afterAll(() => app.stop());

  test("a click gives the calibrated value, no data for the fill, and nothing outside", async () => {
    const [file] = (await layersOf("scene")).find(({ title }) => title === "Surface temperature").files;
    const at = async (point) =>
      (await app.post("probe", { files: [file], bands: [0], frame: file.frame.id, point })).readings[0];
    expect(await at([500059, 4399941])).toMatchObject({ pixel: [1, 1], values: [40500 * 0.00341802 + 149], unit: "K" });
    expect((await at([500075, 4399925])).values).toEqual([null]);
    expect((await at([500120, 4399925])).pixel).toBeUndefined();
  });

  test("bands that are dates make a series, and files of different units share no legend", async () => {
    const [{ files }, ...others] = await layersOf("stack");
    const { readings } = await app.post("probe", {
      files,
      bands: [0],
      frame: files[0].frame.id,
      point: [500001, 4399999],
    });
    expect(readings.map(({ date, values }) => [date, ...values])).toEqual([
      ["2020-01-01", 8],
      ["2020-03-01", 7],
    ]);
    expect(others.map((layer) => layer.files.length)).toEqual([1, 1]);
  });

  test("an image with no georeferencing is shown in its own pixels", async () => {
    const [{ path, frame, extent }] = (await layersOf("photo"))[0].files;
    expect([frame.label, extent]).toEqual(["Not georeferenced", [0, -2, 4, 0]]);
    const { style } = await app.post("style", { files: [], shown: { path } });
    const tile = await fetch(
      `${app.url}api/tiles/0/0/0?${new URLSearchParams({ file: path, style: JSON.stringify(style) })}`,
    );
    const rgba = await sharp(await tile.arrayBuffer())
      .raw()
      .toBuffer();
    expect([...rgba.subarray(4 * 259, 4 * 261)]).toEqual([21, 22, 23, 255, 0, 0, 0, 0]);
  });

  test("an area is a selection in a question's query, which keeps the product's calibration and replays", async () => {
    const body = { question: "What is the mean surface temperature?", withModel: false, folder: join(data, "scene") };
    const { frame } = (await layersOf("scene")).find(({ title }) => title === "Surface temperature").files[0];
    const run = await app.finish("ask", { ...body, area: { frame: frame.id, extent: MIDDLE } });
    expect(run.turns[0].ending.answer).toContain(`${((40000 + 2000 / 3) * 0.00341802 + 149).toFixed(2)} K`);
    expect(run.turns[0].steps[0].args.expression).toContain(run.selection);
    expect((await app.finish(`${run.id}/replay`)).changes).toEqual([]);
    const beside = await app.finish("ask", { ...body, area: { frame: frame.id, extent: [4e5, 4e6, 4.1e5, 4.1e6] } });
    expect(beside.turns[0].ending.answer).toBeNull();
  });

  test("an area limits a tool, with declared scales and masks, however the file is named", async () => {
    const scope = { folder: join(data, "scaled"), area: await middleOf("scaled"), tool: "calc_batch_image_mean" };
    const outcomeFor = async (file) =>
      (await app.finish("call", { ...scope, args: { file_list: [file] } })).turns[0].steps.at(-1).outcome;
    for (const name of ["count.tif", "*.tif", join(data, "scaled", "count.tif")])
      expect((await outcomeFor(name)).value[0]).toBeCloseTo((6 + 9 + 10) / 3 / 2, 12);
  });

  test("results of one name stay apart, a name means the latest, and a run that uses them replays alone", async () => {
    const folder = join(data, "chain");
    await makeRaster(join(folder, "x.tif"), [[1, 2, 3, 4]]);
    const query = (expression, output_path) =>
      app.finish("call", { folder, tool: "query", args: { expression, output_path } });
    const answerOf = ({ turns }) => turns[0].steps.at(-1).outcome.value;
    const first = await query('files("x.tif") * 10', "y.tif");
    await query("y + 1", "y.tif");
    await query("nonsense(");
    await query('files("y.tif") * 100', "x.tif");
    const last = await query('(files("x.tif") + $r1 + y + $r3).sum(space)');
    expect(answerOf(last)).toBe(10 + 100 + 104 + 10400);
    expect((await app.get("results", { folder })).map(({ id }) => id)).toEqual(["r4", "r3", "r2", "r1"]);
    rmSync(join(app.out, first.id), { recursive: true });
    expect((await app.finish(`${last.id}/replay`)).verdict.isReproduced).toBe(true);
    expect((await query("$r1.sum(space)")).status).toBe("unanswered");
  });

  test("a question can name a result, with a model or without", async () => {
    const folder = join(data, "asked");
    await makeRaster(join(folder, "x.tif"), [[1, 2, 3, 6]]);
    await app.finish("call", { folder, tool: "query", args: { expression: "x * 10", output_path: "depth.tif" } });
    const { turns } = await app.finish("ask", { folder, question: "What is the mean depth?", withModel: false });
    expect(turns[0].ending.value).toBe(30);
    await app.finish("call", { folder, tool: "query", args: { expression: "x / 8", output_path: "x_ndvi.tif" } });
    const green = await app.finish("ask", { folder, question: "What is the mean NDVI?", withModel: false });
    expect(green.turns[0].ending.value).toBe(3 / 8);

    const model = await scriptedModel([call("query", { expression: "$r1.max(space)" }), { text: "Done." }]);
    const own = await serve({ data, out: app.out, flags: ["--model", "compatible:m", "--base-url", model.url] });
    onTestFinished(() => own.stop());
    const run = await own.finish("ask", { folder, question: "How great is the depth?", withModel: true });
    expect(run.turns[0].steps.at(-1).outcome.value).toBe(60);
    expect(JSON.stringify(model.requests[0].body)).toContain("depth.tif");
  });

  test("an area limits a query in place of a stack, and an image that has no place", async () => {
    const folder = join(data, "dated");
    for (const month of [1, 2])
      await makeRaster(join(folder, `ndvi_2020-0${month}-01.tif`), [counting(16).map((cell) => (month * cell) / 100)], {
        width: 4,
      });
    const scope = { folder, area: await middleOf("dated") };
    const series = await app.finish("call", { ...scope, tool: "time_series", args: { stack: "ndvi * 2" } });
    expect(series.turns[0].steps.at(-1).table.rows.map(({ value }) => value)).toEqual([
      expect.closeTo(0.15, 6),
      expect.closeTo(0.3, 6),
    ]);

    const [{ frame }] = (await layersOf("photo"))[0].files;
    const area = { frame: frame.id, extent: [0.8, -2, 3.2, -0.9] };
    const args = { file_list: "a.png" };
    const { turns } = await app.finish("call", {
      folder: join(data, "photo"),
      area,
      tool: "calc_batch_image_mean",
      args,
    });
    expect(turns[0].steps.at(-1).outcome.value).toEqual([(15 + 18) / 2]);
  });

  test("a run of version 0.1 on clipped copies opens with its folder and area, and replays", async () => {
    const [copies, folder, area] = [
      join(app.out, "areas", "0123456789abcdef"),
      join(data, "scaled"),
      await middleOf("scaled"),
    ];
    await makeRaster(join(copies, "count.tif"), [[3, 4.5]]);
    const note = { format: "earth-agent-area", version: 1, folder, area, leftOut: ["far.tif lies outside the area"] };
    writeFileSync(join(copies, ".area.json"), JSON.stringify(note));
    const { id } = await app.finish("call", {
      folder: copies,
      tool: "calc_batch_image_mean",
      args: { file_list: "count.tif" },
    });
    rmSync(join(app.out, id, ".scope.json"));
    expect(await app.get(`runs/${id}`)).toMatchObject({
      folder,
      area,
      leftOut: note.leftOut,
      tool: "calc_batch_image_mean",
    });
    expect(await app.finish(`${id}/replay`)).toMatchObject({ folder, area, changes: [] });
  });

  test("a form counts a file's bands from where its tool does", async () => {
    const firsts = (await app.get("tools")).flatMap(({ name, fields }) =>
      fields.filter(({ control }) => control === "band").map((field) => [`${name} ${field.name}`, field.firstBand]),
    );
    expect(Object.fromEntries(firsts)).toMatchObject({ "image_division_mean band2": 1, "draw_map bands": 1 });
    for (const [name, first] of firsts) expect(first, name).toBe(name.endsWith("band_index") ? 0 : 1);
  });

  test("every example question is answered with no model, and its run downloads whole", async () => {
    const folder = join(data, "scene");
    const examples = await app.get("examples", { folder });
    expect(examples.length).toBeGreaterThan(0);
    for (const question of examples) {
      const { id, status } = await app.finish("ask", { question, folder, withModel: false });
      expect(status, question).toBe("answered");
      const zip = unzipSync(new Uint8Array(await (await fetch(`${app.url}api/runs/${id}/archive`)).arrayBuffer()));
      const report = await app.raw(`/api/runs/${id}/report`);
      expect(report.text).toContain(question);
      expect(report.headers["content-security-policy"]).toMatch(/^sandbox;/);
      expect(Buffer.from(zip[`${id}/report.html`]).toString()).toBe(report.text);
      expect(Buffer.from(zip[`${id}/run.jsonl`])).toEqual(readFileSync(join(app.out, id, "run.jsonl")));
    }
  });

  test("no example compares dates that show different places", async () => {
    const folder = join(data, "apart");
    for (const month of [1, 2]) {
      const place = { geotransform: [20 * month, 1, 0, 0, 0, -1], crs: { epsg: 4326 } };
      await makeRaster(join(folder, `ndvi_2020-0${month}-01.tif`), [[0.5, 0.25]], { place });
    }
    const examples = await app.get("examples", { folder });
    expect(examples.length).toBeGreaterThan(0);
    for (const question of examples)
      expect((await app.finish("ask", { question, folder, withModel: false })).status, question).toBe("answered");
  });

  test("the boxes that a step found are placed on their image", async () => {
    const folder = join(app.out, "run-detections");
    const resolved = { image_path: "count.tif" };
    const outcome = {
      ok: true,
      id: "r1",
      value: { boxes: [[1, 0, 3, 2]], labels: ["tree"] },
      outputs: [],
      warnings: [],
    };
    const events = [
      {
        type: "run_started",
        format: "earth-agent-run",
        version: 1,
        time: "2024-01-01T00:00:00Z",
        question: "Trees?",
        folder,
        data: [join(data, "scaled")],
      },
      { type: "tool_finished", tool: "detect_objects", args: resolved, resolved, outcome, inputs: [] },
    ];
    mkdirSync(folder);
    writeFileSync(join(folder, "run.jsonl"), events.map((event) => JSON.stringify(event)).join("\n"));
    const { layers, overlays } = await app.get("runs/run-detections/contents");
    const { features } = await app.get(`runs/run-detections/boxes/${overlays[0].source.step}`, {
      on: layers[0].files[0].path,
    });
    expect(features[0].properties.about).toEqual({ box: 1, label: "tree" });
    expect(features[0].geometry.geometries[0].coordinates[0].slice(0, 3)).toEqual([
      [500030, 4400000],
      [500090, 4400000],
      [500090, 4399940],
    ]);
  });

  test("a foreign Host, Origin or site is refused", async () => {
    const own = new URL(app.url).origin;
    const status = async (headers) => (await app.raw("/api/setup", { headers })).status;
    expect(await status({ origin: own })).toBe(200);
    const foreign = [
      { host: "other.example" },
      { origin: "http://other.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "sec-fetch-site": "cross-site" },
    ];
    for (const headers of foreign) expect(await status(headers), JSON.stringify(headers)).toBe(403);
    expect((await app.raw("/")).headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  });

  test("a path outside the allowed folders is refused at every door", async () => {
    const [inside, outside] = [join(data, "scaled", "count.tif"), join(elsewhere, "private.tif")];
    const style = JSON.stringify({ bands: [0], ranges: [[0, 1]] });
    const run = await app.finish("call", {
      folder: data,
      tool: "calc_batch_image_mean",
      args: { file_list: [outside] },
    });
    const refusals = [
      run.turns[0].ending.error,
      await app.get("contents", { folder: join(data, "..") }),
      await app.get("tiles/0/0/0", { file: outside, style }),
      await app.get("tiles/0/0/0", { file: join(data, "link.tif"), style }),
      await app.get("shapes", { path: outside, on: inside }),
      await app.get(`runs/${run.id}/file`, { path: inside }),
      await app.get(`runs/${run.id}/file`, { path: "../other" }),
      await app.post("style", { files: [{ path: outside }], shown: { path: inside } }),
      await app.post("probe", { files: [{ path: outside }], bands: [0], frame: "", point: [0, 0] }),
      await app.post("runs/ask", { question: "Mean?", withModel: false, folder: elsewhere }),
      ...(await Promise.all(["image", "file"].map((route) => app.get(route, { path: outside })))),
      ...(await Promise.all(["view", "results", "examples"].map((route) => app.get(route, { folder: elsewhere })))),
      await app.get("variable", { folder: data, name: `files(${JSON.stringify(outside)})` }),
      await app.get("tiles/0/0/0", {
        file: inside,
        style,
        source: JSON.stringify({ parts: [{ path: outside, band: 0 }] }),
      }),
      await app.post("outline", { folder: data, area: { zone: { path: outside, name: "a" } } }),
      await app.post("figure", {
        source: { path: inside },
        style: JSON.parse(style),
        title: "",
        names: [],
        boundaries: [{ path: outside }],
        format: "svg",
      }),
    ];
    expect(refusals.map(({ code }) => code)).toEqual(refusals.map(() => "forbidden_path"));
  });

  test("an upload arrives whole, and one over the limit or with a path in its name is refused", async () => {
    const put = async (name, body, headers) =>
      (await app.raw(`/api/uploads/mine?${new URLSearchParams({ name })}`, { method: "PUT", body, headers })).status;
    const raster = readFileSync(join(data, "scene", LANDSAT));
    expect(await put(LANDSAT, raster)).toBe(200);
    expect(await put(LANDSAT, "other")).toBe(400);
    for (const name of ["../up.tif", "a/../../up.tif", "/up.tif"]) expect(await put(name, raster)).toBe(400);
    expect(await put("stated.tif", "x", { "content-length": 1_000_001, connection: "close" })).toBe(413);
    expect(await put("chunked.tif", Buffer.alloc(1_000_001), { connection: "close" })).toBe(413);
    const folder = join(app.out, "uploads", "mine");
    expect([readdirSync(folder), existsSync(join(folder, "..", "up.tif"))]).toEqual([[LANDSAT], false]);
    expect(readFileSync(join(folder, LANDSAT))).toEqual(raster);
  });

  test("a model is held to the area, follows up only within it, and its key stays on the server", async () => {
    const key = "sk-kept-on-the-server";
    const mean = call("calc_batch_image_mean", { file_list: ["count.tif"] });
    const model = await scriptedModel([
      mean,
      { text: "Done." },
      { text: `The key is ${key}.` },
      mean,
      { text: "Done." },
    ]);
    const own = await serve({
      data,
      flags: ["--model", "compatible:m", "--base-url", model.url],
      env: { EARTH_AGENT_API_KEY: key },
    });
    onTestFinished(() => own.stop());
    const body = { question: "Mean?", withModel: true, folder: join(data, "scaled"), area: await middleOf("scaled") };
    const first = await own.finish("ask", body);
    expect(first.turns[0].steps.at(-1).outcome.value).toEqual([expect.closeTo((6 + 9 + 10) / 3 / 2, 12)]);
    const second = await own.finish("ask", { ...body, question: "And?", follows: first.id });
    expect([second.id, second.turns.map(({ question }) => question)]).toEqual([first.id, ["Mean?", "And?"]]);
    expect(model.requests[2].results).toHaveLength(1);
    const whole = await own.finish("ask", { ...body, area: undefined, follows: first.id });
    expect(whole.id).not.toBe(first.id);
    expect(whole.turns[0].steps[0].outcome.pixels.valid).toBe(15);

    expect((await own.post("runs/ask", { ...body, model: "openai:other" })).message).toMatch(/has no key/);
    expect(model.requests[0].headers.authorization).toContain(key);
    expect(second.turns[1].ending.answer).toBe("The key is [redacted].");
    for (const path of ["/api/setup", "/api/runs", `/api/runs/${first.id}/archive`])
      expect((await own.raw(path)).text).not.toContain(key);
  });

  test("a token is demanded once set, and any address beyond loopback needs one", async () => {
    const token = "a-secret-of-enough-length";
    const own = await serve({ data, env: { EARTH_AGENT_WEB_TOKEN: token } });
    onTestFinished(() => own.stop());
    expect((await own.raw("/?token=wrong")).status).toBe(401);
    const [cookie] = (await own.raw(`/?token=${token}`)).headers["set-cookie"];
    expect(cookie).toContain("HttpOnly");
    expect((await own.raw("/api/setup", { headers: { cookie: cookie.split(";")[0] } })).status).toBe(200);
    expect(await cli(["serve", "--host", "0.0.0.0", "--port", "0"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs a token"),
    });
  });
});

describeShared("the web server on a NetCDF file", () => {
  test("a variable keeps its name within an area", async () => {
    const data = scratch();
    copyFileSync(join(SHARED, "samples", "netcdf", "bcsd_obs_1999.nc"), join(data, "obs.nc"));
    const app = await serve({ data });
    onTestFinished(() => app.stop());
    const { files } = (await app.get("contents", { folder: data })).layers.find(
      ({ origin }) => origin === "obs.nc:tas",
    );
    const { readings } = await app.post("probe", {
      files,
      bands: [0],
      frame: files[0].frame.id,
      point: [-80.05, 35.05],
    });
    const area = { frame: files[0].frame.id, extent: [-80.1, 35.02, -80.02, 35.1] };
    const { turns } = await app.finish("call", {
      folder: data,
      area,
      tool: "time_series",
      args: { stack: "obs.nc:tas" },
    });
    expect(turns[0].steps.at(-1).table.rows.map(({ value, mean }) => value ?? mean)).toEqual(
      readings.map(({ values }) => values[0]),
    );
  });
});

describeShared("the web server on JPEG 2000 files", () => {
  test("a file keeps its name within an area", async () => {
    const data = join(SHARED, "samples", "modis-ndvi-sinop-jp2");
    const app = await serve({ data });
    onTestFinished(() => app.stop());
    const [file] = (await app.get("contents", { folder: data, examples: "later" })).layers[0].files;
    const [west, , , north] = file.extent;
    const area = { frame: file.frame.id, extent: [west + 10, north - 200, west + 200, north - 10] };
    const { readings } = await app.post("probe", {
      files: [file],
      bands: [0],
      frame: area.frame,
      point: [west + 99, north - 99],
    });
    const { turns } = await app.finish("call", {
      folder: data,
      area,
      tool: "calc_batch_image_mean",
      args: { file_list: file.name },
    });
    expect(turns[0].steps.at(-1).outcome.value).toEqual([expect.closeTo(readings[0].values[0], 6)]);
  });
});
