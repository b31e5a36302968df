import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Point, Size } from "../core/grid.ts";
import { PATCH } from "../networks/dinov2.ts";
import { scatter } from "../networks/scatter.ts";
import { type Box, pointOf } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { centred, type Encoder, type FeatureMap } from "./encoder.ts";
import {
  addScaled,
  dot,
  meanVector,
  principalAxes,
  repeatableRandom,
  scaled,
  solve,
  times,
  unit,
  type Vector,
} from "./linear.ts";
import { type Picture, square, squareAround, turned } from "./picture.ts";
import { spread } from "./tiles.ts";

/** Scores a box in a feature map: about 1 for the example that it was made from, and 0 for ordinary ground. */
export interface Template {
  /** In patches. */
  readonly shape: Size & { readonly angle: number };
  /** One vector for each of the sample points. */
  readonly weights: readonly Vector[];
}

export interface Templates {
  readonly all: readonly Template[];
  /** Brings a map's features into the space of the weights. */
  reduce(map: FeatureMap): FeatureMap;
}

// Chosen on the development images of docs/vision.md, none of which is scored.
const GRID = 4;
const EXTENT = 1.1;
const DIMENSIONS = 64;
const SHARED_PART = 0.75;
const WHITENING = 0.25;
const RIDGE = 10;
const TURNED_WEIGHT = 0.9;

const NEAR_MISSES = 720;
const GROUND_BOXES = 1500;
const AXIS_SAMPLES = 3000;
const LEAST_VIEW_PATCHES = 12;
const ROTATED_TURNS = 16;

/** Where a box is sampled, in widths and heights from its centre. */
export const SAMPLE_POINTS = range(GRID * GRID).map((i): Point => {
  const along = (cell: number): number => ((cell + 0.5) / GRID - 0.5) * EXTENT;
  return [along(i % GRID), along(Math.floor(i / GRID))];
});

interface Pose {
  readonly map: FeatureMap;
  readonly box: Box;
  readonly original: boolean;
}

/** An upright box stays exact only under mirrors and quarter turns; a rotated one under any turn. */
async function posesOf(
  encode: Encoder,
  picture: Picture,
  example: Box,
  zoom: number,
  rotated: boolean,
): Promise<Pose[]> {
  const [width, height] = [(example.width * zoom) / PATCH, (example.height * zoom) / PATCH];
  const patches = Math.max(LEAST_VIEW_PATCHES, 2 * Math.ceil(0.75 * Math.max(width, height)));
  const wide = 1.5 * patches * PATCH;
  const view = await picture.view(squareAround(example.cx, example.cy, wide / zoom), square(wide));
  const poses: Pose[] = [];
  for (const turn of range(rotated ? ROTATED_TURNS : 8)) {
    const angle = (2 * Math.PI * turn) / (rotated ? ROTATED_TURNS : 4);
    const map = await encode(turned(view, patches * PATCH, angle, !rotated && turn >= 4));
    const sides = !rotated && turn % 2 ? { width: height, height: width } : { width, height };
    const box = { cx: patches / 2, cy: patches / 2, ...sides, angle: rotated ? example.angle + angle : 0 };
    poses.push({ map, box, original: turn === 0 });
  }
  return poses;
}

/** The features at a box's sample points, end to end. */
function describe({ width, height, patches }: FeatureMap, box: Box): Vector {
  const descriptor = new Float32Array(SAMPLE_POINTS.length * DIMENSIONS);
  for (const [index, [u, v]] of SAMPLE_POINTS.entries()) {
    const [x, y] = pointOf(box, u, v);
    const [column, row] = [Math.min(width - 1, Math.max(0, x - 0.5)), Math.min(height - 1, Math.max(0, y - 0.5))];
    const part = descriptor.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS);
    for (const j of new Set([Math.floor(row), Math.ceil(row)])) {
      for (const i of new Set([Math.floor(column), Math.ceil(column)]))
        addScaled(part, present(patches[j * width + i]), (1 - Math.abs(i - column)) * (1 - Math.abs(j - row)));
    }
  }
  return descriptor;
}

/**
 * Linear discriminants (Hariharan et al. 2012) between each pose of each example and what it must be told from: the
 * `ground` of the picture, and boxes that nearly fit an example.
 */
export async function learnTemplates(
  call: Call,
  encode: Encoder,
  { picture, boxes, zoom }: { picture: Picture; boxes: readonly Box[]; zoom: number },
  ground: readonly FeatureMap[],
): Promise<Templates> {
  const random = repeatableRandom();
  const places = ground.flatMap((map, tile) => map.valid.flatMap((valid, patch) => (valid ? { tile, patch } : [])));
  const sample = spread(places, AXIS_SAMPLES).map(({ tile, patch }) => present(ground[tile]?.patches[patch]));
  const mean = meanVector(sample);
  const covariance = (await scatter(centred(sample, mean))).map((row) => scaled(row, 1 / sample.length));
  const axes = principalAxes(covariance, DIMENSIONS, random).map(({ axis, variance }) =>
    scaled(axis, (variance + 1e-6) ** -WHITENING),
  );
  const reduce = (map: FeatureMap): FeatureMap => ({
    ...map,
    patches: centred(map.patches, mean).map((patch) => unit(times(axes, patch))),
  });

  const rotated = boxes.some(({ angle }) => angle !== 0);
  const poses: Pose[] = [];
  for (const box of paced(call, boxes, 8 * (LEAST_VIEW_PATCHES * PATCH) ** 2)) {
    for (const pose of await posesOf(encode, picture, box, zoom, rotated))
      poses.push({ ...pose, map: reduce(pose.map) });
  }
  const normal = (): number => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const nearMisses = range(NEAR_MISSES).map((i) => {
    const { map, box } = present(poses[i % poses.length]);
    const [cx, cy] = pointOf(box, 0.25 * normal(), 0.25 * normal());
    const growth = Math.exp(0.2 * normal());
    const moved = { ...box, cx, cy, width: box.width * growth, height: box.height * growth };
    return scaled(describe(map, moved), NEAR_MISSES ** -0.5);
  });
  const maps = ground.map(reduce);
  const elsewhere = range(GROUND_BOXES).map((i) => {
    const { tile, patch } = present(places[Math.floor(random() * places.length)]);
    const map = present(maps[tile]);
    const [cx, cy] = [(patch % map.width) + random(), Math.floor(patch / map.width) + random()];
    return scaled(describe(map, { ...present(poses[i % poses.length]).box, cx, cy }), GROUND_BOXES ** -0.5);
  });

  const descriptors = poses.map(({ map, box }) => describe(map, box));
  const shared = meanVector(descriptors);
  const targets = descriptors.map((own) => addScaled(scaled(own, 1 - SHARED_PART), shared, SHARED_PART));
  const solutions = solve(await scatter([...nearMisses, ...elsewhere]), RIDGE / DIMENSIONS, targets);
  const all = poses.map(({ box, original }, index): Template => {
    const solution = present(solutions[index]);
    const whole = scaled(solution, (original ? 1 : TURNED_WEIGHT) / dot(solution, present(descriptors[index])));
    return { shape: box, weights: SAMPLE_POINTS.map((_, i) => whole.subarray(i * DIMENSIONS, (i + 1) * DIMENSIONS)) };
  });
  return { all, reduce };
}
