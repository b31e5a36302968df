import { EarthAgentError, present } from "../core/errors.ts";
import { describeGrid, type Point, sameGrid, sameSize } from "../core/grid.ts";
import { PATCH } from "../networks/dinov2.ts";
import { otsuOfShares } from "../stats/otsu.ts";
import { isWithin } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { denseTiles, segmenterMask } from "./classes.ts";
import { DEPTH, openEncoder } from "./encoder.ts";
import { guidedByEdges } from "./guided-filter.ts";
import { dot, unit, type Vector } from "./linear.ts";
import { BINARY, type Mask, paintEach, readAt } from "./masks.ts";
import type { Model } from "./models.ts";
import { isBlank, type Picture, square } from "./picture.ts";
import type { Tile } from "./tiles.ts";

// These best told change from light, season and misalignment in the simulated pairs of docs/vision.md.
const DEPTHS = [DEPTH.grain, DEPTH.texture];
const LEAST_DISTANCE = 0.225;
/** The mask is drawn with this many pixels along a patch: those of the picture, at the default zoom. */
const PATCH_DETAIL = 8;

/** The mean over the depths of the cosine distance. */
function distanceOf(a: Vector, b: Vector): number {
  const length = a.length / DEPTHS.length;
  const at = (vector: Vector, i: number): Vector => unit(vector.subarray(i * length, (i + 1) * length));
  return 1 - DEPTHS.reduce((sum, _, i) => sum + dot(at(a, i), at(b, i)), 0) / DEPTHS.length;
}

export async function requireAligned(
  { grid: a, raster: first }: Picture,
  { grid: b, raster: second }: Picture,
): Promise<void> {
  if (a.geotransform && b.geotransform ? await sameGrid(a, b) : sameSize(a, b)) return;
  const problem = `${first.path} is ${describeGrid(a)}, but ${second.path} is ${describeGrid(b)}.`;
  throw new EarthAgentError("grid_mismatch", problem, "Resample one onto the other's grid first.");
}

/**
 * Where the two pictures' features are far apart. Unless one is given, the threshold is Otsu's, which rises with the
 * difference in season, but never so low that it would split a pair in which nothing changed.
 */
export async function featureChange(
  call: Call,
  model: Model,
  before: Picture,
  after: Picture,
  options: { zoom?: number | undefined; threshold?: number | undefined },
): Promise<Mask & { readonly threshold: number }> {
  const plan = denseTiles(before.grid, options.zoom);
  const cells = square(plan.input.width / PATCH);
  const encode = await openEncoder(call, model, ...DEPTHS);
  const distances = new Map<Tile, Float32Array>();
  const compared: Float32Array[] = [];
  for (const tile of paced(call, plan.tiles, 2 * plan.input.width ** 2)) {
    const views = [await before.view(tile.region, plan.input), await after.view(tile.region, plan.input)] as const;
    if (views.some(isBlank)) continue;
    const [a, b] = [await encode(views[0]), await encode(views[1])];
    const own = Float32Array.from(a.patches, (patch, i) => distanceOf(patch, present(b.patches[i])));
    const step = tile.region.width / cells.width;
    const centre = (i: number): Point => [
      tile.region.x + ((i % a.width) + 0.5) * step,
      tile.region.y + (Math.floor(i / a.width) + 0.5) * step,
    ];
    distances.set(tile, own);
    compared.push(own.filter((_, i) => a.valid[i] && b.valid[i] && isWithin(tile.core, centre(i))));
  }
  const threshold = options.threshold ?? Math.max(LEAST_DISTANCE, otsuOfShares(compared));
  const share = (least: number): number =>
    compared.reduce((sum, part) => sum + part.filter((distance) => distance > least).length, 0);
  if (options.threshold === undefined && share(LEAST_DISTANCE) > share(-1) / 2) {
    const text = `most of the scene differs, so the mask holds only the strongest change. A threshold of ${LEAST_DISTANCE} gives all of it.`;
    call.findings.warn(text, { file: after.raster.path });
  }
  return {
    plan,
    threshold,
    nodata: BINARY.nodata,
    async paint(tile) {
      const own = distances.get(tile);
      if (!own) return paintEach(tile.core, () => 0);
      const detail = square(cells.width * PATCH_DETAIL);
      const sharp = guidedByEdges(own, cells, [
        await before.view(tile.region, detail),
        await after.view(tile.region, detail),
      ]);
      return paintEach(tile.core, (x, y) => (readAt(sharp, detail, tile.region, x, y) > threshold ? BINARY.on : 0));
    },
  };
}

/** Where a segmenter sees a class in one picture and not in the other. */
export async function classChange(
  call: Call,
  model: Model,
  before: Picture,
  after: Picture,
  label?: string,
): Promise<Mask> {
  const [a, b] = [await segmenterMask(call, model, before, label), await segmenterMask(call, model, after, label)];
  return {
    ...a,
    async paint(tile) {
      const [earlier, later] = [await a.paint(tile), await b.paint(tile)];
      return earlier.map((value, i) => (value === later[i] ? 0 : BINARY.on));
    },
  };
}
