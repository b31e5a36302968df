import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lazy } from "../../src/core/collections.ts";
import { cli } from "../support/cli.ts";
import { describeShared, readRaster, SHARED } from "../support/files.ts";
import { call, scriptedModel } from "../support/model-server.ts";
import { describeWithWeights, visionBox, visionCache, within } from "../support/vision.ts";

const merced = (name) => join(SHARED, "samples", "aerial-ucmerced", `${name}00.tif`);
const scene = (name, number) => join(SHARED, "vision", "whu-rs19", "test", name, `${name}_0${number}.jpg`);
const levir = (part) => join(SHARED, "vision", "levir-cd", part, "test_2_0000_0000.png");
/** Model-labelled, on UC Merced's scene of four aircraft. */
const LARGEST_PLANE = [60, 120, 130, 210];

const cache = lazy(visionCache);
const box = () => visionBox({ cache: cache(), data: [SHARED] });
const pixelsOf = async (path) => (await readRaster(path)).values[0].map((value) => value === 255);
const shared = (a, b) => a.filter((on, i) => on && b[i]).length;
const count = (pixels) => pixels.filter(Boolean).length;

/** Asks through the command line, with a model that makes these calls in turn. It gives the value of each. */
async function run(question, files, calls) {
  const { data } = box();
  for (const [name, path] of Object.entries(files)) cpSync(path, join(data, name));
  const model = await scriptedModel([...calls.map(([tool, args]) => call(tool, args)), { text: "See the steps." }]);
  const flags = ["--data", data, "--model", "compatible:m", "--base-url", model.url, "--json"];
  const { steps } = (await cli(["ask", question, ...flags])).json();
  expect(steps.map(({ outcome }) => outcome.error)).toEqual(calls.map(() => undefined));
  return steps.map(({ outcome }) => outcome.value);
}

describeShared("real images", () => {
  describeWithWeights("a question of each of Earth-Bench's kinds, through the paper's names", () => {
    test("class", async () => {
      const files = { "A.jpg": scene("forest", 6), "B.jpg": scene("port", 6), "C.jpg": scene("parking", 6) };
      const calls = ["MSCN", "RemoteCLIP"].map((tool) => [tool, { input_image_path: "*.jpg" }]);
      for (const classes of await run("Which image shows a port?", files, calls))
        expect(classes.map(({ predicted_class }) => predicted_class === "Port")).toEqual([false, true, false]);
    });

    test("count", async () => {
      const files = { "A.tif": merced("airplane"), "B.tif": merced("harbor") };
      const calls = [["InstructSAM", { input_image_path: "*.tif", text_prompt: "airplanes" }]];
      expect(await run("How many airplanes are in each image?", files, calls)).toEqual([[4, 0]]);
    });

    test("location", async () => {
      const text_prompt = "The largest airplane on the westernmost side.";
      const [, [centre]] = await run("Where is the largest airplane?", { "A.tif": merced("airplane") }, [
        ["RemoteSAM", { input_image_path: "A.tif", text_prompt }],
        ["bboxes2centroids", { bboxes: ["$r1"] }],
      ]);
      expect(Math.hypot(centre[0] - 95, centre[1] - 165)).toBeLessThan(10);
    });

    test("area", async () => {
      const [boxes, , area] = await run("How large is the tennis court?", { "A.tif": merced("tenniscourt") }, [
        ["SM3Det", { input_image_path: "A.tif", text_prompt: "tennis-court" }],
        ["SAM2", { input_image_path: "A.tif", bbox: "$r1", output_path: "mask.tif" }],
        ["calculate_area", { input_image_path: "$r2", gsd: 0.3048 }],
      ]);
      expect(boxes).toHaveLength(1);
      // With its surround, a court is 36.6 by 18.3 m.
      expect(Math.abs(area / (36.6 * 18.3) - 1)).toBeLessThan(0.15);
    });

    test("change", async () => {
      const files = { "before.png": levir("before"), "after.png": levir("after") };
      const [mask, area] = await run("How many pixels of building changed?", files, [
        ["ChangeOS", { pre_image_path: "before.png", post_image_path: "after.png", output_path: "change.tif" }],
        ["calculate_area", { input_image_path: "$r1" }],
      ]);
      const [found, truth] = [await pixelsOf(mask), await pixelsOf(levir("label"))];
      expect(area).toBe(count(found));
      expect((2 * shared(found, truth)) / (area + count(truth))).toBeGreaterThan(0.55);
    });
  });

  describeWithWeights("with no configuration", () => {
    test("moored boats are counted, in rotated boxes, and a car park has none", async () => {
      const { value } = box();
      const found = await value("detect_objects", { image_path: merced("harbor"), label: "ships" });
      // benchmarks/vision/model-labelled-boxes.json has 14.
      expect(Math.abs(found.count - 14)).toBeLessThanOrEqual(3);
      expect(found.corners.filter(Boolean).length).toBeGreaterThan(found.count / 2);
      expect(await value("Strip_R_CNN", { input_image_path: merced("parkinglot"), text_prompt: "L3 ship" })).toEqual(
        [],
      );
    });

    test("a click outlines the aircraft under it, and nothing else", async () => {
      const { mask_path } = await box().value("segment_objects", {
        image_path: merced("airplane"),
        points: [[88, 175]],
      });
      const found = await pixelsOf(mask_path);
      const inside = found.filter((on, i) => on && within(LARGEST_PLANE, i % 256, Math.floor(i / 256))).length;
      expect(inside).toBeGreaterThan(800);
      expect(inside / count(found)).toBeGreaterThan(0.95);
    });

    test("one image given twice gives its buildings", async () => {
      const image = levir("after");
      const found = await pixelsOf(await box().value("ChangeOS", { pre_image_path: image, post_image_path: image }));
      // The labels hold only the new buildings.
      const built = await pixelsOf(levir("label"));
      expect(shared(found, built) / count(built)).toBeGreaterThan(0.7);
      expect(count(found) / found.length).toBeLessThan(0.6);
    });

    test("what no label names is left over", async () => {
      const { classes } = await box().value("segment_classes", {
        image_path: merced("golfcourse"),
        labels: ["grass", "buildings"],
      });
      const shares = Object.fromEntries(classes.map(({ label, share }) => [label, share]));
      expect(shares).toEqual({ grass: expect.closeTo(0.55, 0.6), buildings: 0, other: expect.closeTo(0.45, 0.6) });
    });
  });
});
