import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { describeShared, readRaster, SHARED } from "../support/files.ts";
import { call, scriptedModel } from "../support/model-server.ts";
import { DINOV2, describeWithWeights, visionBox, within } from "../support/vision.ts";

const MODEL = "facebook/dinov2-small";
const SCENES = join(SHARED, "vision", "whu-rs19");

const grain = (x, y) => Math.abs(Math.sin(Math.floor(x / 3) * 12.9898 + Math.floor(y / 3) * 78.233) * 43758.5453) % 1;
const grass = (x, y) => [50, 90, 40].map((level) => level + 50 * grain(x, y));
const roof = (x) => (x % 8 < 4 ? [220, 215, 205] : [170, 160, 160]);
const around = ([x, y], radius) => [x - radius, y - radius, x + radius, y + radius];
const tanks = (centres) => (x, y) =>
  centres.some(([cx, cy]) => Math.hypot(x + 0.5 - cx, y + 0.5 - cy) < 28) ? [235, 235, 230] : grass(x, y);

/** The intersection over union of a mask's pixels of one value and those where `expected` holds. */
async function agreement(path, value, expected) {
  const { values, grid } = await readRaster(path);
  const votes = values[0].map((own, i) => (own === value) + expected(i % grid.width, Math.floor(i / grid.width)));
  return votes.filter((count) => count === 2).length / votes.filter(Boolean).length;
}

describeWithWeights("DINOv2", () => {
  test("objects are found from examples, once each on a seam and where four tiles meet", async () => {
    const { value, image } = visionBox();
    // At this size of object, the seams are at 256.
    const centres = [
      [60, 60],
      [70, 400],
      [400, 70],
      [256, 256],
      [256, 120],
      [120, 255],
      [390, 390],
    ];
    const image_path = await image("a.tif", 480, 480, tanks(centres));
    const found = await value("detect_objects", {
      image_path,
      example_boxes: centres.slice(0, 2).map((centre) => around(centre, 28)),
    });
    expect(found).toMatchObject({ count: 7, model: MODEL });
    for (const centre of centres)
      expect(
        found.boxes.filter((box) => within(around(centre, 8), (box[0] + box[2]) / 2, (box[1] + box[3]) / 2)),
      ).toHaveLength(1);
  });

  test("examples from one image count none in an image without such objects", async () => {
    const { value, image } = visionBox();
    const example_image_path = await image("a.tif", 200, 200, tanks([[100, 100]]));
    const image_path = [
      await image("b.tif", 250, 250, grass),
      await image(
        "c.tif",
        250,
        250,
        tanks([
          [60, 70],
          [180, 170],
        ]),
      ),
    ];
    const found = await value("count_objects", {
      image_path,
      example_image_path,
      example_boxes: [around([100, 100], 28)],
    });
    expect(found.map(({ count }) => count)).toEqual([0, 2]);
  });

  test("rotated examples find objects at other angles", async () => {
    const { value, image } = visionBox();
    const bars = [
      [70, 70, 0.4],
      [200, 90, 1.2],
      [120, 200, 2.3],
    ];
    const onBar =
      (x, y) =>
      ([cx, cy, angle]) => {
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        return Math.abs((x - cx) * cos + (y - cy) * sin) < 45 && Math.abs((y - cy) * cos - (x - cx) * sin) < 17;
      };
    const image_path = await image("a.tif", 256, 256, (x, y) =>
      bars.some(onBar(x, y)) ? [235, 235, 230] : grass(x, y),
    );
    const [cos, sin] = [Math.cos(0.4), Math.sin(0.4)];
    const example = [
      [-45, -17],
      [45, -17],
      [45, 17],
      [-45, 17],
    ].flatMap(([u, v]) => [70 + u * cos - v * sin, 70 + u * sin + v * cos]);
    const { corners } = await value("detect_objects", { image_path, example_boxes: [example] });
    const angles = corners.map(([x0, y0, x1, y1]) => (Math.atan2(y1 - y0, x1 - x0) + Math.PI) % Math.PI).sort();
    expect(angles).toEqual(bars.map(([, , angle]) => expect.closeTo(angle, 0.3)));
  });

  test("a mask follows the object, not its box, and crosses the mask's tiles", async () => {
    const { value, image } = visionBox({ bindings: { segment_objects: { model: "dinov2-small" } } });
    const isRoof = (x, y) => within([200, 60, 320, 180], x, y) && !within([260, 60, 320, 110], x, y);
    const image_path = await image("a.tif", 400, 240, (x, y) => (isRoof(x, y) ? roof(x) : grass(x, y)));
    // Filling the box would score 0.79.
    const path = await value("SAM2", { input_image_path: image_path, bbox: [200, 60, 320, 180] });
    expect(await agreement(path, 255, isRoof)).toBeGreaterThan(0.85);
    const { mask_path } = await value("segment_objects", { image_path, points: [[240, 140]] });
    expect(await agreement(mask_path, 255, isRoof)).toBeGreaterThan(0.7);
  });

  test("classes are learnt from polygons in longitude and latitude, or from a mask", async () => {
    const { call: callTool, value, image, data } = visionBox();
    const isRoof = (x, y) => within([20, 20, 100, 100], x, y) || within([180, 110, 280, 200], x, y);
    const image_path = await image("a.tif", 300, 220, (x, y) => (isRoof(x, y) ? roof(x) : grass(x, y)));
    const { default: proj4 } = await import("proj4");
    const place = ([x, y]) => proj4("EPSG:32633", "WGS84", [500000 + 30 * x, 4400000 - 30 * y]);
    const area = (name, [left, top, right, bottom]) => ({
      type: "Feature",
      properties: { class: name },
      geometry: {
        type: "Polygon",
        coordinates: [
          [
            [left, top],
            [right, top],
            [right, bottom],
            [left, bottom],
          ].map(place),
        ],
      },
    });
    const save = (...features) =>
      writeFileSync(join(data, "areas.geojson"), JSON.stringify({ type: "FeatureCollection", features }));
    save(area("grass", [0, 0, 150, 120]), area("roof", [20, 20, 100, 100]));
    const found = await value("segment_classes", { image_path, examples_path: "areas.geojson" });
    expect(found.classes.map(({ label }) => label)).toEqual(["grass", "roof"]);
    expect(await agreement(found.mask_path, 1, isRoof)).toBeGreaterThan(0.85);

    const examples_path = await image("known.tif", 300, 220, (x, y) => [x < 150 && y < 120 ? 3 + isRoof(x, y) : 0], {
      nodata: 0,
    });
    expect((await value("segment_classes", { image_path, examples_path })).classes[1]).toEqual({
      ...found.classes[1],
      label: "4",
    });

    save(area("grass", [0, 0, 150, 120]), area("roof", [900, 900, 950, 950]));
    const { error } = await callTool("segment_classes", { image_path, examples_path: "areas.geojson" });
    expect(error.message).toMatch(/No example of "roof"/);
  });

  test("a new roof is change, and other light is not", async () => {
    const { call: callTool, value, image } = visionBox({ bindings: { ChangeOS: { model: "dinov2-small" } } });
    const [old, built] = [
      [20, 20, 90, 80],
      [120, 110, 200, 190],
    ];
    const scene = (roofs, light) => (x, y) =>
      (roofs.some((box) => within(box, x, y)) ? roof(x) : grass(x, y)).map(light);
    const autumn = (level, band) => 0.6 * level + [60, 25, 20][band];
    const pre_image_path = await image(
      "a.tif",
      224,
      224,
      scene([old], (level) => level),
    );
    const same = await value("detect_change", {
      pre_image_path,
      post_image_path: await image("b.tif", 224, 224, scene([old], autumn)),
    });
    expect(same).toMatchObject({ pixels: 0, model: MODEL });
    const outcome = await callTool("ChangeOS", {
      pre_image_path,
      post_image_path: await image("c.tif", 224, 224, scene([old, built], autumn)),
    });
    expect(await agreement(outcome.value, 255, (x, y) => within(built, x, y))).toBeGreaterThan(0.7);
    expect(outcome.warnings[0]).toMatch(/change of any kind/);
  });

  test("a change mask follows the new object's edge, between patches and beside nodata", async () => {
    const { value, image } = visionBox();
    const isBuilt = (x, y) => Math.abs(x - 100) + Math.abs(y - 90) < 45;
    const later = (x, y) => (x >= 190 ? [0, 0, 0] : isBuilt(x, y) ? roof(x) : grass(x, y));
    const { mask_path } = await value("detect_change", {
      pre_image_path: await image("a.tif", 224, 224, grass),
      post_image_path: await image("b.tif", 224, 224, later, { nodata: 0 }),
    });
    expect(await agreement(mask_path, 255, isBuilt)).toBeGreaterThan(0.9);
  });

  test("weights that are cut short are named", async () => {
    const files = { "cut.safetensors": readFileSync(DINOV2).subarray(0, 1e6) };
    const { call: callTool, image } = visionBox({
      files,
      models: { cut: { task: "features", file: "cut.safetensors" } },
    });
    const args = { image_path: await image("a.tif", 32, 32, grass), boxes: [[4, 4, 20, 20]], model: "cut" };
    expect((await callTool("segment_objects", args)).error.message).toMatch(/cut\.safetensors is cut short/);
  });

  describeShared("on real scenes", () => {
    test("ask counts the images that show a pond", async () => {
      const { data } = visionBox();
      for (const [name, count] of Object.entries({ pond: 3, forest: 2, parking: 2 })) {
        for (const n of [1, 2, 3])
          cpSync(join(SCENES, "examples", name, `${name}_0${n}.jpg`), join(data, "examples", name, `${n}.jpg`));
        for (let n = 0; n < count; n++)
          cpSync(join(SCENES, "test", name, `${name}_0${6 + n}.jpg`), join(data, `${n}${name.length}.jpg`));
      }
      const model = await scriptedModel([
        call("classify_scene", { image_paths: "*.jpg", examples_path: "examples" }),
        ({ results }) => ({ text: /Images of each class:.*pond (\d+)/.exec(results.at(-1))[1] }),
      ]);
      const flags = ["--data", data, "--model", "compatible:m", "--base-url", model.url, "--json"];
      const { answer, steps } = (await cli(["ask", "How many of these images show a pond?", ...flags])).json();
      expect(answer).toBe("3");
      const { value, labels } = steps[0].outcome;
      const ponds = labels.filter((_, i) => value[i].predicted_class === "pond");
      expect(ponds.map(({ file }) => file.slice(-6))).toEqual(["04.jpg", "14.jpg", "24.jpg"]);
    });
  });
});
