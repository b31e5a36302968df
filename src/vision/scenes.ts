import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { wholeWindow } from "../core/grid.ts";
import type { Raster } from "../raster/types.ts";
import { type Call, paced } from "./call.ts";
import { DEPTH, type Encoder, openEncoder } from "./encoder.ts";
import { remembered } from "./feature-cache.ts";
import { dot, fitRidge, meanVector, softmax, times, unit, type Vector } from "./linear.ts";
import { openMatcher } from "./matcher.ts";
import { isSafetensors, labelIndex, type Model } from "./models.ts";
import { modelFault, Network } from "./network.ts";
import { isBlank, Picture, square, turned, type View } from "./picture.ts";
import { scenePhrases } from "./scene-words.ts";
import { asWords, phraseInputs } from "./text.ts";

/** The classes with their probabilities, best first. */
export type Ranking = [label: string, probability: number][];
export type Classifier = (picture: Picture) => Promise<Ranking>;

export interface ExampleScene {
  readonly label: string;
  readonly raster: Raster;
}

// These four come from leave-one-out trials among example images; docs/vision.md has the method.
const SCENE_SIDE = 224;
const RIDGE = 0.1;
const SHARPNESS = 20;
const LEAST_LIKENESS = 0.45;

const CLIP_TOKENS = 32;

function ranked(labels: readonly string[], probabilities: readonly number[]): Ranking {
  return labels.map((label, i): Ranking[0] => [label, present(probabilities[i])]).sort((a, b) => b[1] - a[1]);
}

async function wholeView(picture: Picture, side: number): Promise<View> {
  const view = await picture.view(wholeWindow(picture.grid), square(side));
  if (isBlank(view)) throw picture.noData();
  return view;
}

/** The class token beside the mean patch, averaged over two turns, since an overhead view has no up. */
async function embed(encode: Encoder, picture: Picture): Promise<Vector> {
  const view = await wholeView(picture, SCENE_SIDE);
  const maps = [await encode(view), await encode(turned(view, SCENE_SIDE, Math.PI / 2))];
  const parts = [maps.map(({ summary }) => summary), maps.flatMap(({ patches }) => patches)];
  return unit(Float32Array.from(parts.flatMap((part) => [...unit(meanVector(part))])));
}

/** Kept by the file rather than by its pixels, so that a known image is not even decoded. */
async function embedded(encode: Encoder, picture: Picture): Promise<Vector> {
  const [kept] = await remembered([encode.key, "scene", picture.key], async () => {
    const data = await embed(encode, picture);
    return [{ data, dims: [data.length] }];
  });
  return present(kept).data;
}

/** A linear classifier on the network's features, fitted to the examples. */
export async function exampleClassifier(
  call: Call,
  model: Model,
  examples: readonly ExampleScene[],
  bands?: readonly number[],
): Promise<Classifier> {
  const encode = await openEncoder(call, model, DEPTH.scene);
  const rows: Vector[] = [];
  for (const { raster } of paced(call, examples, 2 * SCENE_SIDE ** 2))
    rows.push(await embedded(encode, await Picture.open(call, raster, bands)));
  const labels = unique(examples.map(({ label }) => label));
  const targets = labels.map((label) => Float32Array.from(examples, (example) => Number(example.label === label)));
  // Each class counts alike, however many examples it has.
  const sizes = targets.map((target) => dot(target, target));
  const weights = examples.map(({ label }) => examples.length / labels.length / present(sizes[labels.indexOf(label)]));
  const coefficients = fitRidge(rows, targets, weights, RIDGE);
  return async (picture) => {
    const embedding = await embedded(encode, picture);
    if (rows.every((row) => dot(row, embedding) < LEAST_LIKENESS))
      call.findings.warn("resembles none of the examples, so its class may be missing.", { file: picture.raster.path });
    return ranked(labels, softmax(times(coefficients, embedding).map((score) => SHARPNESS * score)));
  };
}

/** A text model chooses among `labels`; a trained classifier among its own classes, or those of them that are named. */
export async function labelClassifier(call: Call, model: Model, labels: readonly string[]): Promise<Classifier> {
  if (model.task === "text-classifier" && isSafetensors(model)) {
    const matcher = await openMatcher(call, model);
    const names = await matcher.embed(labels.map(scenePhrases));
    return async (picture) => {
      const [embedding] = await matcher.see(await wholeView(picture, model.size));
      return ranked(labels, softmax(times(names, present(embedding).data)));
    };
  }
  const network = await Network.open(call, model);
  if (model.task === "text-classifier") {
    const phrases = labels.map((label) => `an aerial photograph of ${asWords(label)}`);
    const inputs = await phraseInputs(call, model, phrases, CLIP_TOKENS);
    return async (picture) => {
      const pixels = network.pixelsOf(await wholeView(picture, model.size));
      const [logits] = await network.run({ ...inputs, pixels }, ["logits_per_image"]);
      return ranked(labels, softmax(present(logits).data));
    };
  }
  const indexes = labels.map((label) => labelIndex(model, label));
  return async (picture) => {
    const { data } = await network.see(await wholeView(picture, model.size));
    if (data.length !== model.labels.length)
      throw modelFault(model, `gave ${data.length} scores for its ${model.labels.length} labels`);
    const all = model.scores === "logits" ? softmax(data) : [...data];
    // They are not scaled up to sum to 1: a scene of none of the named classes then has a low confidence.
    const named = indexes.map((index) => present(all[index]));
    return ranked(labels, named);
  };
}
