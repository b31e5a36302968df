import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, vi } from "vitest";
import { cacheFolder } from "../../src/core/cache.ts";
import { hubPath } from "../../src/core/hub.ts";
import { isSetUp } from "../../src/core/optional.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { Graph } from "../../src/networks/graph.ts";
import { Models } from "../../src/vision/models.ts";
import { makeRaster, scratch } from "./files.ts";

const CACHE = cacheFolder();
const WEIGHTS = ["features", "text-classifier", "text-detector", "outliner"].map((task) =>
  hubPath(new Models().choose(undefined, [], [task], "run")),
);
export const [DINOV2] = WEIGHTS;

function describeIf(present, lack) {
  return (name, body) => {
    // Inference slows many times over on a busy machine.
    if (present) return describe(name, { timeout: 300_000 }, body);
    if (process.env.EARTH_AGENT_REQUIRE_VISION) throw new Error(`${name}: ${lack}`);
    console.warn(`Skipped "${name}": ${lack}; "source .ci/setup/vision.sh" fetches it.`);
    return describe(name, (test) => test.skip(lack, () => {}));
  };
}

export const describeWithRuntime = describeIf(isSetUp("vision"), "ONNX Runtime is not set up");
export const describeWithWeights = (name, body) =>
  describeIf(isSetUp("vision") && WEIGHTS.every(existsSync), "the vision models are not in the cache")(name, body);

/** A cache with the machine's weights and runtime, and no features. */
export function visionCache() {
  const cache = scratch();
  for (const name of ["hub", "runtimes"]) symlinkSync(join(CACHE, name), join(cache, name), "junction");
  return cache;
}

/** A confined toolbox on a new data folder, with its own models file and cache of features. No hub is asked for anything. */
export function visionBox({ files = {}, data: more = [], cache = visionCache(), ...settings } = {}) {
  const [config, data, out] = [scratch(), scratch(), scratch()];
  vi.stubEnv("EARTH_AGENT_CACHE", cache);
  const folder = join(config, "earth-agent");
  mkdirSync(folder);
  writeFileSync(join(folder, "models.json"), JSON.stringify({ version: 1, ...settings }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  vi.stubEnv("XDG_CONFIG_HOME", config);
  vi.stubEnv("EARTH_AGENT_CONFIG", "");
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const toolbox = openToolbox({ data: [data, ...more], out });
  const call = (name, args, options) => toolbox.call(name, args, options);
  const value = async (name, args) => {
    const outcome = await call(name, args);
    expect(outcome.error).toBeUndefined();
    return outcome.value;
  };
  const image = (name, width, height, colourAt, options) => {
    const colours = Array.from({ length: width * height }, (_, i) => colourAt(i % width, Math.floor(i / width)));
    const bands = colours[0].map((_, band) => colours.map((colour) => colour[band]));
    return makeRaster(join(data, name), bands, { width, type: "uint8", ...options });
  };
  return { folder, data, out, cache, call, value, image };
}

export const within = ([left, top, right, bottom], x, y) => x >= left && x < right && y >= top && y < bottom;

function built(build) {
  const graph = new Graph();
  build(graph, (...values) => graph.constant(Float32Array.from(values)));
  return graph.encode();
}

/** For each of red, green and blue, the box around its bright pixels, as 1 x 4 x 3, and its brightness, as 1 x 1 x 3. */
function colourBoxes(graph, floats, pixels, side) {
  const bright = graph.node("Cast", [graph.node("Greater", [pixels, floats(0.75)])], { to: 1 });
  const most = (x) =>
    graph.node("Reshape", [graph.node("ReduceMax", [x, graph.integers(2, 3)]), graph.integers(1, 1, 3)]);
  const ramp = Float32Array.from({ length: side }, (_, i) => i + 1);
  const spans = [[side], [side, 1]].map((dims) => {
    const [end, fromEnd] = [ramp, ramp.toReversed()].map((steps) =>
      most(graph.node("Mul", [bright, graph.constant(steps, dims)])),
    );
    const start = graph.node("Sub", [floats(side), fromEnd]);
    return [graph.node("Mean", [start, end]), graph.node("Sub", [end, start])];
  });
  return [graph.node("Concat", [spans[0][0], spans[1][0], spans[0][1], spans[1][1]], { axis: 1 }), most(bright)];
}

/** For each phrase, 1 in the place of the colour that it names: phrases x 3. */
function namedColours(graph) {
  const table = graph.constant(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1), [4, 3]);
  const ids = graph.node("Mul", [
    graph.input("input_ids", 2, "BigInt64Array"),
    graph.input("attention_mask", 2, "BigInt64Array"),
  ]);
  return graph.node("ReduceSum", [graph.node("Gather", [table, ids]), graph.integers(1)], { keepdims: 0 });
}

const meanColour = (graph, name) => graph.node("Flatten", [graph.node("GlobalAveragePool", [graph.input(name, 4)])]);

/** Small networks with the inputs and outputs of real ones. They know three classes: red, green and blue. */
export const COLOUR_NETWORKS = {
  classifier: () => built((graph, floats) => graph.output("y", graph.node("Mul", [meanColour(graph, "x"), floats(5)]))),
  segmenter: () => built((graph) => graph.output("y", graph.input("x", 4))),
  yolo: (side, angle) =>
    built((graph, floats) => {
      const [boxes, scores] = colourBoxes(graph, floats, graph.input("images", 4), side);
      const classes = graph.node("Mul", [
        scores,
        graph.constant(Float32Array.of(0.9, 0, 0, 0, 0.8, 0, 0, 0, 0.7), [3, 3]),
      ]);
      const angles = angle ? [graph.constant(Float32Array.of(angle, angle, angle), [1, 1, 3])] : [];
      graph.output("output0", graph.node("Concat", [boxes, classes, ...angles], { axis: 1 }));
    }),
  clip: () =>
    built((graph) => {
      const logits = graph.node("Gemm", [meanColour(graph, "pixel_values"), namedColours(graph)], { transB: 1 });
      graph.output("logits_per_image", logits);
    }),
  owl: (side) =>
    built((graph, floats) => {
      const [boxes, scores] = colourBoxes(graph, floats, graph.input("pixel_values", 4), side);
      const swapped = (x) => graph.node("Transpose", [x], { perm: [0, 2, 1] });
      const matches = swapped(graph.node("Mul", [scores, namedColours(graph)]));
      graph.output("pred_boxes", swapped(graph.node("Div", [boxes, floats(side)])));
      graph.output("logits", graph.node("Sub", [graph.node("Mul", [matches, floats(8)]), floats(6)]));
    }),
};

export const COLOUR_TOKENIZER = JSON.stringify({
  added_tokens: [],
  normalizer: { type: "Lowercase" },
  pre_tokenizer: { type: "Whitespace" },
  post_processor: null,
  decoder: null,
  model: {
    type: "WordPiece",
    unk_token: "?",
    continuing_subword_prefix: "##",
    vocab: { "?": 0, red: 1, green: 2, blue: 3 },
  },
});
