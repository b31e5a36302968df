import { range } from "../core/collections.ts";
import { badArgument, present, throwIfCancelled } from "../core/errors.ts";
import { type Point, wholeWindow } from "../core/grid.ts";
import { PATCH } from "../networks/dinov2.ts";
import { type Box, type Detection, isWithin, pointOf, suppress } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { DEPTH, type FeatureMap, openEncoder } from "./encoder.ts";
import { learnTemplates, SAMPLE_POINTS, type Template } from "./example-templates.ts";
import { times } from "./linear.ts";
import type { Model } from "./models.ts";
import { bilinear, isBlank, type Picture } from "./picture.ts";
import { planTiles, spread, type Tile } from "./tiles.ts";

export interface Examples {
  /** The picture that the boxes were drawn on. */
  readonly picture: Picture;
  readonly boxes: readonly Box[];
}

// Chosen on the development images of docs/vision.md, none of which is scored.
const OBJECT_PATCHES = 4;
const SIZES = [0.8, 1, 1.25];
const SIZE_PENALTY = 0.6;
const SAME_OBJECT = 0.35;
export const MIN_SCORE = 0.6;
const LEAST_CLEAR_SCORE = 0.3;
const CLEAR_SHARE = 0.05;

const LONGEST_PATCHES = 10;
const CORE_PATCHES = 18;
const GROUND_TILES = 9;
const MOST_ZOOM = 8;
const MOST_SIZE_RATIO = 6;
/** Boxes are tried at every half patch. */
const STEP = 0.5;

/** The best box at each place within `margin` patches of the map's edge, where no neighbour's is better. In patches. */
function peaks(map: FeatureMap, templates: readonly Template[], margin: number): (Box & { score: number })[] {
  const count = (map.width - 2 * margin) / STEP + 1;
  const place = (cell: number): Point => [margin + (cell % count) * STEP, margin + Math.floor(cell / count) * STEP];
  const best = new Float32Array(count * count).fill(Number.NEGATIVE_INFINITY);
  const shapes: Box[] = [];
  const scores = new Float32Array(best.length);
  for (const { shape, weights } of templates) {
    const responses = weights.map((weight) => times(map.patches, weight));
    for (const size of SIZES) {
      const box = {
        cx: margin,
        cy: margin,
        width: shape.width * size,
        height: shape.height * size,
        angle: shape.angle,
      };
      scores.fill(0);
      for (const [index, [u, v]] of SAMPLE_POINTS.entries()) {
        const [[x, y], response] = [pointOf(box, u, v), present(responses[index])];
        for (let row = 0, cell = 0; row < count; row++) {
          for (let column = 0; column < count; column++, cell++)
            scores[cell] = (scores[cell] as number) + bilinear(response, map, x + column * STEP, y + row * STEP);
        }
      }
      const discount = 1 - SIZE_PENALTY * Math.abs(Math.log(size));
      for (let cell = 0; cell < best.length; cell++) {
        if (discount * (scores[cell] as number) <= (best[cell] as number)) continue;
        best[cell] = discount * (scores[cell] as number);
        shapes[cell] = box;
      }
    }
  }
  const around = [-count - 1, -count, -count + 1, -1, 1, count - 1, count, count + 1];
  return range(best.length).flatMap((cell) => {
    const [[cx, cy], score] = [place(cell), present(best[cell])];
    const onRim = cell % count === 0 || cell % count === count - 1;
    if (onRim || !around.every((step) => score >= (best[cell + step] ?? Number.POSITIVE_INFINITY))) return [];
    return map.valid[Math.floor(cy) * map.width + Math.floor(cx)] ? { ...present(shapes[cell]), cx, cy, score } : [];
  });
}

/** The same rectangle with its longer side as the width, so that the examples' sample points correspond. */
function lengthwise(box: Box): Box {
  const { width, height, angle } = box;
  return width >= height ? box : { ...box, width: height, height: width, angle: angle + Math.PI / 2 };
}

/**
 * What a clear match scores in this picture, which depends on how alike the objects are: the score near the top of those
 * accepted. The very best are passed over, since they are the examples finding themselves.
 */
function clearScore(ranked: readonly Detection[], examples: number): number {
  for (let rank = examples; ; ) {
    const near = range(3).map((offset) => ranked[rank + offset]?.score ?? 0);
    const clear = Math.max(LEAST_CLEAR_SCORE, near.reduce((sum, score) => sum + score) / near.length);
    const accepted = ranked.filter(({ score }) => score >= MIN_SCORE * clear).length;
    const next = examples + Math.floor(CLEAR_SHARE * accepted);
    if (next <= rank) return clear;
    rank = next;
  }
}

/** Finds what looks like the examples, and is of about their size. */
export async function detectByExample(
  call: Call,
  model: Model,
  picture: Picture,
  examples: Examples,
  { label = "object", minScore }: { label?: string | undefined; minScore: number },
): Promise<Detection[]> {
  const boxes = examples.boxes.some(({ angle }) => angle !== 0) ? examples.boxes.map(lengthwise) : examples.boxes;
  const sides = boxes.map(({ width, height }) => Math.sqrt(width * height));
  if (Math.max(...sides) > MOST_SIZE_RATIO * Math.min(...sides))
    throw badArgument("The example boxes differ too much in size.", "Make one call for each size of object.");
  const typical = sides.reduce((sum, side) => sum + side) / sides.length;
  const longest = Math.max(...boxes.flatMap(({ width, height }) => [width, height]));
  const wanted = Math.min(MOST_ZOOM, (OBJECT_PATCHES * PATCH) / typical, (LONGEST_PATCHES * PATCH) / longest);
  // The margin shows the whole of any object whose centre is in the core.
  const margin = Math.max(3, Math.ceil((0.6 * longest * wanted) / PATCH));
  const { tiles, input, zoom } = planTiles(picture.grid, wanted, (CORE_PATCHES + 2 * margin) * PATCH, margin * PATCH);
  const step = PATCH / zoom;
  const encode = await openEncoder(call, model, DEPTH.parts);
  const look = async ({ region }: Tile): Promise<FeatureMap | undefined> => {
    const view = await picture.view(region, input);
    return isBlank(view) ? undefined : encode(view);
  };

  const ground = new Map<Tile, FeatureMap>();
  // Where the spread of tiles falls on nodata, the others are tried in turn.
  for (const tile of new Set([...spread(tiles, GROUND_TILES), ...tiles])) {
    if (ground.size === GROUND_TILES) break;
    throwIfCancelled(call.signal);
    const map = await look(tile);
    if (map?.valid.includes(true)) ground.set(tile, map);
  }
  if (ground.size === 0) throw picture.noData();
  const templates = await learnTemplates(call, encode, { picture: examples.picture, boxes, zoom }, [
    ...ground.values(),
  ]);

  const found: Detection[] = [];
  for (const tile of paced(call, tiles, input.width ** 2)) {
    const map = ground.get(tile) ?? (await look(tile));
    // Neighbours overlap by a patch, since they may place one peak on either side of their seam.
    for (const peak of map ? peaks(templates.reduce(map), templates.all, margin - 1 - STEP) : []) {
      const [cx, cy] = [tile.region.x + peak.cx * step, tile.region.y + peak.cy * step];
      if (
        peak.score < Math.min(minScore, MIN_SCORE) * LEAST_CLEAR_SCORE ||
        !isWithin(wholeWindow(picture.grid), [cx, cy])
      )
        continue;
      found.push({ ...peak, cx, cy, width: peak.width * step, height: peak.height * step, label });
    }
  }
  const ranked = suppress(found, SAME_OBJECT);
  const clear = clearScore(ranked, examples.picture.raster.path === picture.raster.path ? boxes.length : 0);
  return ranked.flatMap((box) =>
    box.score >= minScore * clear ? { ...box, score: Math.min(1, box.score / clear) } : [],
  );
}
