import { range } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import type { Size } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { PATCH } from "../networks/dinov2.ts";
import { type Call, paced } from "./call.ts";
import { DEPTH, openEncoder, withIntercept } from "./encoder.ts";
import type { ExampleAreas } from "./example-areas.ts";
import { fitRidge, times, unit, type Vector } from "./linear.ts";
import { BINARY, type Mask, NO_CLASS, paintEach, readAt } from "./masks.ts";
import { labelIndex, type Model } from "./models.ts";
import { modelFault, Network } from "./network.ts";
import { isBlank, type Picture } from "./picture.ts";
import { groundResolution, planTiles, spread, type Tile, type TilePlan, trainedZoom } from "./tiles.ts";

/** At this zoom a patch is 8 pixels of the picture. */
const DENSE_ZOOM = 1.75;
const DENSE_INPUT = 32 * PATCH;
const DENSE_MARGIN = 2 * PATCH;
const TRAINING_TILES = 24;
const PATCHES_PER_CLASS = 4000;
const RIDGE = 0.1;
const SEGMENTER_MARGIN = 1 / 8;

/** The tiles in which features are compared patch by patch. */
export function denseTiles(size: Size, zoom = DENSE_ZOOM): TilePlan {
  return planTiles(size, zoom, DENSE_INPUT, DENSE_MARGIN);
}

/** The class of the highest score at each pixel. `scores` holds one plane of `cells` for each. */
function bestClasses({ core, region }: Tile, scores: Float32Array, cells: Size): Uint8Array {
  const area = cells.width * cells.height;
  return paintEach(core, (x, y) => {
    let best = 0;
    let most = Number.NEGATIVE_INFINITY;
    for (let offset = 0; offset < scores.length; offset += area) {
      const score = readAt(scores, cells, region, x, y, offset);
      if (score <= most) continue;
      best = offset / area;
      most = score;
    }
    return best;
  });
}

/** For each patch of a tile's core that has labelled pixels: its place in the feature map, and its pixels of each class. */
function labelledPatches({ core, region }: Tile, labels: Uint8Array, classes: number): Map<number, Float32Array> {
  const side = DENSE_INPUT / PATCH;
  const cell = (offset: number): number => Math.floor(((offset + 0.5) * side) / region.width);
  const patches = new Map<number, Float32Array>();
  for (let i = 0; i < labels.length; i++) {
    const label = labels[i] as number;
    if (label === NO_CLASS) continue;
    const patch =
      cell(core.y - region.y + Math.floor(i / core.width)) * side + cell(core.x - region.x + (i % core.width));
    const counts = patches.get(patch) ?? new Float32Array(classes);
    patches.set(patch, counts.fill((counts[label] as number) + 1, label, label + 1));
  }
  return patches;
}

/** A linear classifier of patches, fitted to the example areas. */
export async function classesByExample(
  call: Call,
  model: Model,
  picture: Picture,
  examples: ExampleAreas,
  zoom?: number,
): Promise<Mask> {
  const plan = denseTiles(picture.grid, zoom);
  const classes = examples.labels.length;
  const showing = range(classes).map((): Tile[] => []);
  for (const tile of paced(call, plan.tiles, 0))
    for (const label of new Set(await examples.read(tile.core))) showing[label]?.push(tile);
  const training = new Set(showing.flatMap((tiles) => spread(tiles, Math.ceil(TRAINING_TILES / classes))));

  const encode = await openEncoder(call, model, DEPTH.parts);
  const rowsOf = (patches: readonly Vector[]): Vector[] => patches.map((patch) => withIntercept(unit(patch)));
  const samples = range(classes).map((): { row: Vector; shares: Vector }[] => []);
  for (const tile of paced(call, [...training], DENSE_INPUT ** 2)) {
    const { patches, valid } = await encode(await picture.view(tile.region, plan.input));
    const rows = rowsOf(patches);
    for (const [patch, counts] of labelledPatches(tile, await examples.read(tile.core), classes)) {
      const total = counts.reduce((sum, count) => sum + count);
      const sample = { row: present(rows[patch]), shares: counts.map((count) => count / total) };
      if (valid[patch]) samples[counts.indexOf(Math.max(...counts))]?.push(sample);
    }
  }
  const missing = examples.labels.find((_, label) => samples[label]?.length === 0);
  if (missing !== undefined)
    throw badArgument(
      `No example of ${quote(missing)} covers valid pixels of the image.`,
      "Check where its areas lie, and their CRS, or draw larger ones.",
    );

  // A class weighs as the root of its area: rare ones are not lost, nor inflated as they would be by equal weights.
  const largest = Math.max(...samples.map(({ length }) => length));
  const used = samples.flatMap((all) => {
    const kept = spread(all, PATCHES_PER_CLASS);
    return kept.map((sample) => ({ ...sample, weight: Math.sqrt(all.length * largest) / kept.length }));
  });
  const targets = range(classes).map((label) => Float32Array.from(used, ({ shares }) => present(shares[label])));
  const coefficients = fitRidge(
    used.map(({ row }) => row),
    targets,
    used.map(({ weight }) => weight),
    RIDGE,
  );
  return {
    plan,
    nodata: NO_CLASS,
    async paint(tile) {
      const view = await picture.view(tile.region, plan.input);
      if (isBlank(view)) return paintEach(tile.core, () => NO_CLASS);
      const map = await encode(view);
      const rows = rowsOf(map.patches);
      return bestClasses(tile, Float32Array.from(coefficients.flatMap((weights) => [...times(rows, weights)])), map);
    },
  };
}

/** A trained segmenter's own classes. One with a single plane of scores tells its second label from its first. */
export async function classesByModel(call: Call, model: Model, picture: Picture, zoom?: number): Promise<Mask> {
  if (model.labels.length < 2 || model.labels.length > NO_CLASS)
    throw modelFault(model, `needs from 2 to ${NO_CLASS} labels, the background among them`);
  const network = await Network.open(call, model);
  const wanted = zoom ?? trainedZoom(model, await groundResolution(picture.grid)) ?? 1;
  const plan = planTiles(picture.grid, wanted, model.size, SEGMENTER_MARGIN * model.size);
  return {
    plan,
    nodata: NO_CLASS,
    async paint(tile) {
      const { data, dims } = await network.see(await picture.view(tile.region, plan.input));
      const [, planes, height = 0, width = 0] = dims;
      const binary = planes === 1 && model.labels.length === 2;
      if (dims.length !== 4 || (planes !== model.labels.length && !binary))
        throw modelFault(
          model,
          `gave an output of ${dims.join(" x ")}, but its labels need 1 x ${model.labels.length} x height x width`,
        );
      if (!binary) return bestClasses(tile, data, { width, height });
      const even = model.scores === "logits" ? 0 : 0.5;
      return paintEach(tile.core, (x, y) => Number(readAt(data, { width, height }, tile.region, x, y) > even));
    },
  };
}

/** Where a segmenter sees the class of that name or, without one, any class but its first. */
export async function segmenterMask(call: Call, model: Model, picture: Picture, label?: string): Promise<Mask> {
  const wanted = label === undefined ? undefined : labelIndex(model, label);
  const classes = await classesByModel(call, model, picture);
  const isOn = (value: number): boolean => (wanted === undefined ? value > 0 : value === wanted);
  return {
    plan: classes.plan,
    nodata: BINARY.nodata,
    paint: async (tile) => (await classes.paint(tile)).map((value) => (isOn(value) ? BINARY.on : 0)),
  };
}
