import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { overlap } from "../../src/vision/boxes.ts";
import { dot, fitRidge } from "../../src/vision/linear.ts";
import { makeRaster, readJson, readRaster, scratch } from "../support/files.ts";
import { COLOUR_NETWORKS, COLOUR_TOKENIZER, describeWithRuntime, visionBox, within } from "../support/vision.ts";

const [RED, GREEN, BLUE, DARK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [20, 20, 20],
];
const own = (task, file, more) => ({ task, file, size: 64, ...more });

const withOwnModels = (bindings = {}) =>
  visionBox({
    files: {
      "classifier.onnx": COLOUR_NETWORKS.classifier(),
      "segmenter.onnx": COLOUR_NETWORKS.segmenter(),
      "yolo.onnx": COLOUR_NETWORKS.yolo(64),
      "rotated.onnx": COLOUR_NETWORKS.yolo(64, Math.PI / 2),
      "clip.onnx": COLOUR_NETWORKS.clip(),
      "owl.onnx": COLOUR_NETWORKS.owl(64),
      "tokenizer.json": COLOUR_TOKENIZER,
    },
    models: {
      scenes: own("classifier", "classifier.onnx", { labels: ["desert", "forest", "pond"] }),
      cover: own("segmenter", "segmenter.onnx", { labels: ["ground", "building", "water"] }),
      yolo: own("detector", "yolo.onnx", { labels: ["ship", "storage-tank", "plane"] }),
      coarse: own("detector", "yolo.onnx", { labels: ["ship", "storage-tank", "plane"], resolution: 120 }),
      rotated: own("detector", "rotated.onnx", { labels: ["ship", "storage-tank", "plane"], rotated: true }),
      mislabelled: own("detector", "yolo.onnx", { labels: ["ship"] }),
      broken: own("detector", "tokenizer.json", { labels: ["ship"] }),
      clip: own("text-classifier", "clip.onnx"),
      owl: own("text-detector", "owl.onnx"),
    },
    bindings: Object.fromEntries(Object.entries(bindings).map(([tool, model]) => [tool, { model }])),
  });

const SHIPS = [
  [10, 20, 30, 30],
  [130, 10, 160, 40],
  [250, 100, 262, 112],
];
const TANK = [90, 90, 110, 110];
const GDAL_CORNERS = [15.03150264, 39.72016953, 15.03850322, 39.72016742];
const harbour = (x, y) => (SHIPS.some((ship) => within(ship, x, y)) ? RED : within(TANK, x, y) ? GREEN : DARK);
const byLeft = (boxes) => boxes.toSorted((a, b) => a[0] - b[0]);

describeWithRuntime("a user's own models", () => {
  test("an object is found once, and whole, wherever the seams fall and however many tiles it spans", async () => {
    const { value, image } = withOwnModels();
    const span = fc.tuple(fc.integer({ min: 0, max: 90 }), fc.integer({ min: 3, max: 110 }));
    const property = fc.asyncProperty(span, span, async ([x, width], [y, height]) => {
      const box = [x, y, x + width, y + height];
      const image_path = await image("a.tif", 208, 208, (column, row) => (within(box, column, row) ? RED : DARK));
      expect((await value("detect_objects", { image_path, model: "yolo" })).boxes).toEqual([box]);
    });
    await fc.assert(property, { seed: 6, numRuns: 12 });
  });

  test("detections come in pixels, in the image's CRS and as GeoJSON, with an overlay", async () => {
    const { value, image } = withOwnModels();
    const image_path = await image("a.tif", 280, 130, harbour);
    const found = await value("detect_objects", { image_path, label: "Storage tanks", model: "yolo" });
    expect(found).toMatchObject({ count: 1, model: "yolo", boxes: [TANK], labels: ["storage-tank"], scores: [0.8] });
    expect(found.map_boxes).toEqual([[502700, 4396700, 503300, 4397300]]);
    const [ring] = readJson(found.geojson_path).features[0].geometry.coordinates;
    // The south-west corner, then the south-east one, as GDAL transforms them.
    expect(ring.slice(0, 2).flat()).toEqual(GDAL_CORNERS.map((degrees) => expect.closeTo(degrees, 6)));
    const { data, info } = await sharp(found.overlay_path).removeAlpha().raw().toBuffer({ resolveWithObject: true });
    const at = 3 * (Math.round((100 * 1024) / 280) * info.width + Math.floor((90 * 1024) / 280));
    expect([...data.subarray(at, at + 3)]).toEqual([0xe6, 0x9f, 0x00]);
  });

  test("a count's range holds the objects near the least score, and a wide one is a warning", async () => {
    const { call, image } = withOwnModels({ detect_objects: "yolo" });
    const image_path = await image("a.tif", 280, 130, harbour);
    // Three ships score 0.9, and the tank 0.8.
    const clear = await call("count_objects", { image_path });
    expect(clear).toMatchObject({ value: { count: 4, range: [4, 4] }, warnings: [] });
    expect(byLeft(clear.parts.boxes.value)).toEqual(byLeft([...SHIPS, TANK]));
    const close = await call("count_objects", { image_path, min_score: 0.85 });
    expect(close.value).toMatchObject({ count: 3, range: [0, 4] });
    expect(close.warnings).toEqual([expect.stringMatching(/count of 3 is unstable.*0 to 4/)]);
  });

  test("a rotated detector gives corners", async () => {
    const { value, image } = withOwnModels();
    const image_path = await image("a.tif", 64, 64, harbour);
    const found = await value("detect_objects", { image_path, model: "rotated" });
    expect(found).toMatchObject({ corners: [[25, 15, 25, 35, 15, 35, 15, 15]], boxes: [[15, 15, 25, 35]] });
  });

  test("an image is resampled to the resolution that the model was trained on", async () => {
    const { value, image } = withOwnModels();
    // At a quarter of the size both squares fall in one tile, where this network joins them.
    const squares = (x, y) => (within([16, 16, 48, 48], x, y) || within([192, 16, 224, 48], x, y) ? RED : DARK);
    const image_path = await image("a.tif", 240, 240, squares);
    expect((await value("count_objects", { image_path, model: "yolo" })).count).toBe(2);
    const [box] = (await value("detect_objects", { image_path, model: "coarse" })).boxes;
    expect(box.map((side) => Math.round(side / 16))).toEqual([1, 1, 14, 3]);
  });

  test("16-bit values are stretched, bands are chosen, and nodata stays nodata", async () => {
    const { call, value, image } = withOwnModels({ segment_classes: "cover" });
    const colour = (x, y) =>
      y < 10 ? [0, 0, 0, 0] : [7, ...[RED, GREEN, BLUE][Math.floor(x / 50)].map((level) => 900 + 8 * level)];
    const image_path = await image("a.tif", 150, 70, colour, { type: "uint16", nodata: 0 });
    const found = await value("segment_classes", { image_path, bands: [2, 3, 4] });
    const [mask, source] = [await readRaster(found.mask_path), await readRaster(image_path)];
    expect(mask.values[0]).toEqual(mask.values[0].map((_, i) => (i < 1500 ? 255 : Math.floor((i % 150) / 50))));
    expect([mask.grid.geotransform, mask.grid.crs.epsg, mask.bands[0].nodata]).toEqual([
      source.grid.geotransform,
      32633,
      255,
    ]);
    expect(found.classes[1]).toMatchObject({ label: "building", value: 1, pixels: 3000, share: 1 / 3 });
    expect((await call("segment_classes", { image_path })).warnings[0]).toMatch(/took bands 1, 2 and 3.* of 4/);
    const png = await value("segment_classes", { image_path, bands: [2, 3, 4], output_path: "mask.png" });
    expect(await readRaster(png.mask_path)).toMatchObject({ format: "PNG", values: mask.values });
    expect((await call("segment_classes", { image_path, output_path: "mask.nc" })).error.message).toMatch(
      /never a .nc/,
    );
  });

  test.each([
    ["the westernmost ship", SHIPS[0]],
    ["Largest ship in the image", SHIPS[1]],
    ["the ship in the south-east corner", SHIPS[2]],
    ["the second ship from the left", SHIPS[1]],
    ["the top ship on the left", SHIPS[0]],
    ["The smallest ship on the westernmost side.", SHIPS[0]],
    ["the largest ship in the south", SHIPS[2]],
    ["the storage tank", TANK],
  ])("locates %s", async (phrase, box) => {
    const { value, image } = withOwnModels({ detect_objects: "yolo" });
    expect((await value("locate_object", { image_path: await image("a.tif", 280, 130, harbour), phrase })).box).toEqual(
      box,
    );
  });

  test("compass words follow the georeferencing, not the picture", async () => {
    const { value, image } = withOwnModels({ detect_objects: "yolo" });
    const place = { geotransform: [500000, 30, 0, 4400000, 0, 30], crs: { epsg: 32633 } };
    const image_path = await image("a.tif", 280, 130, harbour, { place });
    expect((await value("locate_object", { image_path, phrase: "northernmost ship" })).box).toEqual(SHIPS[2]);
  });

  test("text models take labels and free text", async () => {
    const { call, value, image } = withOwnModels({ classify_scene: "clip", detect_objects: "owl" });
    const image_paths = [await image("g.tif", 20, 20, () => GREEN), await image("b.tif", 20, 20, () => BLUE)];
    const outcome = await call("classify_scene", { image_paths, labels: ["BlueWater", "red_soil", "green field"] });
    expect(outcome.value.map((scene) => scene.predicted_class)).toEqual(["green field", "BlueWater"]);
    expect(outcome.warnings[0]).toMatch(/clip .*has not been measured/);
    const image_path = await image("a.tif", 280, 130, harbour);
    expect(byLeft((await value("detect_objects", { image_path, label: "red boat" })).boxes)).toEqual(SHIPS);
    expect(await value("RemoteSAM", { input_image_path: image_path, text_prompt: "the green thing" })).toEqual(TANK);
  });

  test("a classifier's confidence is not inflated by naming only some of its classes", async () => {
    const { value, image } = withOwnModels({ classify_scene: "scenes" });
    const image_paths = await image("a.tif", 20, 20, () => BLUE);
    const [all] = await value("classify_scene", { image_paths });
    expect(all).toMatchObject({ predicted_class: "pond", confidence: expect.closeTo(1 / (1 + 2 * Math.exp(-5)), 3) });
    expect((await value("classify_scene", { image_paths, labels: ["desert", "forest"] }))[0].confidence).toBeLessThan(
      0.01,
    );
  });

  test("the paper's names give the paper's outputs, and name the model", async () => {
    const detectors = { SM3Det: "yolo", Strip_R_CNN: "yolo", RemoteSAM: "yolo", InstructSAM: "yolo" };
    const { call, value, image } = withOwnModels({
      ...detectors,
      MSCN: "clip",
      RemoteCLIP: "clip",
      SAM2: "cover",
      ChangeOS: "cover",
    });
    const input_image_path = await image("a.tif", 280, 130, harbour);
    const prompted = (name, text_prompt) => value(name, { input_image_path, text_prompt });
    expect(await prompted("SM3Det", "storage tank")).toEqual([TANK]);
    expect(byLeft(await prompted("Strip_R_CNN", "ship"))).toEqual(SHIPS);
    expect(await prompted("RemoteSAM", "the smallest ship")).toEqual(SHIPS[2]);
    expect(await call("InstructSAM", { input_image_path, text_prompt: "ships" })).toMatchObject({
      value: 3,
      notes: ["InstructSAM was answered by the model yolo."],
    });
    expect((await value("MSCN", { input_image_path })).top5_predictions[0]).toEqual(["Airport", 0.0333]);
    expect((await value("RemoteCLIP", { input_image_path })).top5_predictions[1]).toEqual({
      rank: 2,
      class: "Beach",
      probability: 0.0526,
    });

    const on = async (path) => (await readRaster(await path)).values[0].filter((level) => level === 255).length;
    expect(await on(value("SAM2", { input_image_path, bbox: [80, 80, 100, 120], output_path: "m.tif" }))).toBe(200);
    const pre_image_path = await image("b.tif", 280, 130, (x, y) => (within([90, 90, 95, 110], x, y) ? GREEN : BLUE));
    expect(await on(value("ChangeOS", { pre_image_path, post_image_path: input_image_path }))).toBe(300);
    expect(await on(value("ChangeOS", { pre_image_path, post_image_path: pre_image_path }))).toBe(100);
  });

  test.each([
    ["count_objects", { model: "yolo", label: "car" }, "no_model", /does not know "car".*ship, storage-tank, plane/],
    ["count_objects", { model: "mislabelled" }, "model_error", /1 x 7 x 3, but its labels need 1 x 5/],
    ["count_objects", { model: "broken" }, "model_error", /broken could not be loaded/],
    ["count_objects", { model: "cover" }, "no_model", /cover is a segmenter model/],
    ["locate_object", { model: "yolo", phrase: "the plane" }, "no_data", /found 0 candidates/],
    ["count_objects", { model: "yolo", image_path: "empty.tif" }, "no_data", /no valid pixel/],
    ["segment_classes", { model: "cover", image_path: "empty.tif" }, "no_data", /no valid pixel/],
  ])("%s with %j is an error, never a result", async (name, args, code, message) => {
    const { call, image, out } = withOwnModels();
    await image("a.tif", 64, 64, harbour);
    await image("empty.tif", 64, 64, () => [0, 0, 0], { nodata: 0 });
    expect((await call(name, { image_path: "a.tif", ...args })).error).toEqual({
      code,
      message: expect.stringMatching(message),
    });
    expect(readdirSync(out)).toEqual([]);
  });

  test("a binding to the wrong kind of model is an error, not a reason to use another", async () => {
    const { call, image } = withOwnModels({ SM3Det: "cover", detect_objects: "yolo" });
    const outcome = await call("SM3Det", {
      input_image_path: await image("a.tif", 64, 64, harbour),
      text_prompt: "ship",
    });
    expect(outcome.error.message).toMatch(/cover is a segmenter model/);
  });

  test("weights that cannot be had are an error that says what to do", async () => {
    const models = { "owlv2-base": { task: "text-detector", repo: "someone/absent", file: "model.onnx" } };
    const { call, image } = visionBox({ models });
    const { error } = await call("InstructSAM", {
      input_image_path: await image("a.tif", 64, 64, harbour),
      text_prompt: "ship",
    });
    expect(error).toEqual({
      code: "no_model",
      message: expect.stringMatching(/someone\/absent.*save it as.*example_boxes/),
    });
  });

  test("a cancelled call leaves no file", async () => {
    const { call, image, out } = withOwnModels();
    const controller = new AbortController();
    const args = { image_path: await image("a.tif", 280, 130, harbour), model: "cover" };
    const outcome = await call("segment_classes", args, {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect([outcome.error.code, readdirSync(out)]).toEqual(["cancelled", []]);
  });
});

describe("without any model", () => {
  const box = [[1, 1, 9, 9]];
  test.each([
    ["count_objects", { label: "ship" }, "no_model", /earth-agent setup vision/],
    ["segment_objects", { boxes: box }, "no_model", /earth-agent setup vision/],
    ["segment_classes", {}, "no_model", /or bind a segmenter to segment_classes/],
    ["ChangeOS", { pre_image_path: "a.tif", post_image_path: "a.tif" }, "no_model", /earth-agent setup vision/],
    ["count_objects", { label: "cars" }, "no_data", /pixels of 30 m, too coarse to show "cars".*1.2 m or less/],
    ["count_objects", { label: "cars", gsd: 0.3 }, "no_model", /earth-agent setup vision/],
    ["segment_classes", { labels: ["tennis courts"] }, "no_data", /too coarse/],
    ["segment_classes", { labels: ["lakes", "River"] }, "bad_argument", /cannot tell "lakes" from "River".*"water"/],
    ["segment_classes", { labels: ["other"] }, "bad_argument", /name nothing/],
    ["segment_classes", { labels: ["water"], examples_path: "a.tif" }, "bad_argument", /Give one of them/],
    ["Strip_R_CNN", { text_prompt: "Car carrierA" }, "bad_argument", /cannot tell from others/],
    ["detect_change", { pre_image_path: "a.tif", post_image_path: "a.tif" }, "bad_argument", /same image/],
    ["detect_change", { pre_image_path: "a.tif", post_image_path: "small.tif" }, "grid_mismatch", /64 x 64.*8 x 8/],
    ["count_objects", {}, "bad_argument", /Nothing says what to look for/],
    ["count_objects", { example_boxes: [[9, 9, 1, 1]] }, "bad_argument", /not a box/],
    ["count_objects", { example_boxes: [[0, 0, 9, 9, 9, 0, 0, 9]] }, "bad_argument", /not a box/],
    ["count_objects", { example_boxes: [[500030, 4399000, 500090, 4399900]] }, "bad_argument", /not map coordinates/],
    ["count_objects", { label: "ship", model: "../x.onnx" }, "no_model", /There is no model/],
    ["segment_objects", { points: [[1, 2, 3]] }, "bad_argument", /not a point/],
    ["segment_objects", { boxes: box, bands: [1, 2, 9] }, "missing_band", /band 9/],
    ["segment_objects", { boxes: box, image_path: "palette.png" }, "unsupported_format", /palette/],
    ["locate_object", { phrase: "the ship next to the bridge" }, "bad_argument", /"next to"/],
    ["locate_object", { phrase: "the second ship" }, "bad_argument", /one order/],
    ["classify_scene", { image_paths: "a.tif" }, "bad_argument", /labels or examples_path/],
  ])("%s with %j says what is wrong", async (name, args, code, message) => {
    const { call, image, data } = visionBox();
    vi.stubEnv("EARTH_AGENT_CACHE", scratch());
    await image("a.tif", 64, 64, harbour);
    await image("small.tif", 8, 8, harbour);
    await sharp({ create: { width: 16, height: 16, channels: 3, background: "red" } })
      .png({ palette: true })
      .toFile(join(data, "palette.png"));
    const { error } = await call(
      name,
      "pre_image_path" in args || "image_paths" in args ? args : { image_path: "a.tif", ...args },
    );
    expect(error).toEqual({ code, message: expect.stringMatching(message) });
  });

  test("examples outside the data folders are not read, even through a link", async () => {
    const { call, image, data } = visionBox();
    const [image_paths, outside] = [await image("a.tif", 8, 8, harbour), scratch()];
    mkdirSync(join(data, "examples"));
    for (const name of ["one", "two"]) {
      await makeRaster(join(outside, name, "a.tif"), [[1, 2]]);
      symlinkSync(join(outside, name), join(data, "examples", name), "junction");
    }
    expect((await call("classify_scene", { image_paths, examples_path: outside })).error.code).toBe("forbidden_path");
    expect((await call("classify_scene", { image_paths, examples_path: "examples" })).error.message).toMatch(
      /fewer than two/,
    );
  });

  test.each([
    ["{", /not valid JSON/],
    ['{"version": 2}', /version/],
    ['{"version": 1, "models": {"m": {"task": "detector", "file": "m.onnx"}}}', /models\.m\.labels/],
    ['{"version": 1, "bindings": {"SM3det": {"model": "m"}}}', /SM3det/],
    [Buffer.from('\ufeff{"version": 1,\r\n"bindings": {"count_objects": {"model": "ü"}}}', "utf16le"), /no model "ü"/],
  ])("the models file %s is checked", async (content, message) => {
    const { call, image, folder } = visionBox();
    writeFileSync(join(folder, "models.json"), content);
    const { error } = await call("count_objects", { image_path: await image("a.tif", 8, 8, harbour), label: "ship" });
    expect(error.message).toMatch(message);
  });
});

test("the overlap of two boxes does not change when both are turned about one point", () => {
  const length = fc.integer({ min: 1, max: 40 });
  const box = fc.record({ cx: length, cy: length, width: length, height: length });
  const property = fc.property(box, box, fc.integer({ min: 0, max: 359 }), (a, b, degrees) => {
    const along = (centre, side) =>
      Math.max(0, Math.min(a[side], b[side], (a[side] + b[side]) / 2 - Math.abs(a[centre] - b[centre])));
    const shared = along("cx", "width") * along("cy", "height");
    const angle = (degrees * Math.PI) / 180;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const turned = ({ cx, cy, ...size }) => ({ ...size, angle, cx: cx * cos - cy * sin, cy: cx * sin + cy * cos });
    expect(overlap(turned(a), turned(b))).toBeCloseTo(shared / (a.width * a.height + b.width * b.height - shared), 9);
  });
  fc.assert(property, { seed: 6 });
});

test("a ridge fit has no slope left in its loss, with more rows than columns or fewer", () => {
  const values = (length) => fc.array(fc.integer({ min: -5, max: 5 }), { minLength: length, maxLength: length });
  const property = fc.property(fc.array(values(7), { minLength: 1, maxLength: 10 }), (table) => {
    const rows = table.map((row) => Float32Array.from(row.slice(2)));
    const [targets, weights] = [Float32Array.from(table, (row) => row[0]), table.map((row) => Math.abs(row[1]))];
    const [fitted] = fitRidge(rows, [targets], weights, 2);
    for (const [j, coefficient] of fitted.entries()) {
      const slope = rows.reduce(
        (sum, row, i) => sum + weights[i] * row[j] * (dot(row, fitted) - targets[i]),
        2 * coefficient,
      );
      expect(slope).toBeCloseTo(0, 2);
    }
  });
  fc.assert(property, { seed: 6 });
});
