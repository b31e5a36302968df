import { groupBy, range } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import type { Window } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { PATCH } from "../networks/dinov2.ts";
import { isWithin } from "./boxes.ts";
import type { Call } from "./call.ts";
import { centred, DEPTH, type FeatureMap, openEncoder } from "./encoder.ts";
import { guidedByEdges } from "./guided-filter.ts";
import { checkSubject, subjectOf } from "./kinds.ts";
import { fitRidge, meanVector, softmax, times, type Vector } from "./linear.ts";
import { BINARY, type Mask, NO_CLASS, paintEach, readAt } from "./masks.ts";
import type { Model, Models } from "./models.ts";
import { type Namer, openNamer } from "./naming.ts";
import { bilinear, isBlank, type Picture, square, turned } from "./picture.ts";
import { groundResolution, planTiles, type Tile, type TilePlan } from "./tiles.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
/** A finer picture is shrunk to this many metres per pixel, since SigLIP needs the surroundings to name a thing. */
const RESOLUTION = 0.5;
/** Each of the four views that SigLIP is shown spans this share of a tile. */
const VIEW_SHARE = 2 / 3;
const RIDGE = 10;

const ZOOM = 1.75;
const MARGIN = 2 * PATCH;
export const CELLS = square(36);
const INPUT = CELLS.width * PATCH;
/** Edges are drawn with this many pixels along a tile. */
export const DETAIL = square(8 * CELLS.width);
export const OTHER = "other";
const ROUGH =
  "A mask made from a name is rough: its area can be far off, a class can be missed altogether, and neighbouring objects merge, so do not count its pieces. Check the overlay.";

/** What a tile shows: for each name, a plane of `CELLS` with the chance that it is right. */
export interface Cover {
  readonly chances: readonly Vector[];
  readonly features: FeatureMap;
}

export interface CoverReader {
  readonly plan: TilePlan;
  /** Undefined where the tile is all nodata. */
  read(picture: Picture, tile: Tile): Promise<Cover | undefined>;
}

export interface Naming {
  readonly models: Models;
  readonly model: Model;
  readonly labels: readonly string[];
  readonly zoom?: number | undefined;
}

/** The mean logits from four overlapping views, each turned another way, since an overhead picture has no up. */
async function logitsOf(name: Namer, input: number, picture: Picture, region: Window): Promise<Vector[]> {
  const side = VIEW_SHARE * region.width;
  const seen = range(CELLS.width ** 2).map((): Vector[] => []);
  for (const turn of range(4)) {
    const [x, y] = [(turn % 2) * (region.width - side), Math.floor(turn / 2) * (region.width - side)];
    const view = await picture.view({ x: region.x + x, y: region.y + y, ...square(side) }, square(input));
    const logits = await name(turned(view, input, (turn * Math.PI) / 2));
    for (const [cell, own] of seen.entries()) {
      const along = (index: number, start: number): number =>
        (((index + 0.5) * region.width) / CELLS.width - start) / side;
      let [u, v] = [along(cell % CELLS.width, x), along(Math.floor(cell / CELLS.width), y)];
      if (!isWithin({ x: 0, y: 0, ...square(1) }, [u, v])) continue;
      for (const _ of range(turn)) [u, v] = [1 - v, u];
      own.push(
        Float32Array.from(logits.planes, (plane) => bilinear(plane, logits, u * logits.width, v * logits.height)),
      );
    }
  }
  return seen.map(meanVector);
}

/** SigLIP's patches are coarse and noisy. What DINOv2's features can predict of their logits follows the objects. */
function smoothed(logits: readonly Vector[], { patches, valid }: FeatureMap): Vector[] {
  const isUsed = (_: unknown, cell: number): boolean => present(valid[cell]) || !valid.includes(true);
  const rows = centred(patches, meanVector(patches.filter(isUsed)));
  const [known, mean] = [logits.filter(isUsed), meanVector(logits.filter(isUsed))];
  const targets = [...mean].map((usual, kind) => Float32Array.from(known, (own) => present(own[kind]) - usual));
  const weights = known.map(() => 1);
  const fitted = fitRidge(rows.filter(isUsed), targets, weights, RIDGE);
  return rows.map((row) => times(fitted, row).map((logit, kind) => logit + present(mean[kind])));
}

/** Names every part of pictures on the grid of `first`. What none of the labels fits is left to their rivals. */
export async function openCover(
  call: Call,
  { models, model, labels, zoom }: Naming,
  first: Picture,
): Promise<CoverReader> {
  const metres = await groundResolution(first.grid);
  const subjects = labels.map(subjectOf);
  for (const same of groupBy(subjects, ({ name }) => name).values()) {
    const problem = `The models cannot tell ${same.map(({ label }) => quote(label)).join(" from ")}.`;
    if (same.length > 1) throw badArgument(problem, `Ask for ${quote(same[0]?.name)}, or give example areas.`);
  }
  for (const subject of subjects) checkSubject(call, subject, first.raster.path, metres);
  call.findings.warn(ROUGH);
  const rivals = present(subjects[0]).rivals.filter((kind) => subjects.every((own) => own.rivals.includes(kind)));
  const name = await openNamer(call, model, [...subjects, ...rivals]);
  const encode = await openEncoder(call, models.assistant("features"), DEPTH.texture);
  // Shrunk to less than a tile, a picture would be seen among its own mirror images.
  const filling = (INPUT - 2 * MARGIN) / Math.max(first.grid.width, first.grid.height);
  const usual = Math.min(ZOOM, Math.max(filling, (ZOOM * (metres ?? RESOLUTION)) / RESOLUTION));
  const plan = planTiles(first.grid, zoom ?? usual, INPUT, MARGIN);
  return {
    plan,
    async read(picture, { region }) {
      const view = await picture.view(region, plan.input);
      if (isBlank(view)) return undefined;
      const features = await encode(view);
      const cells = smoothed(await logitsOf(name, model.size, picture, region), features).map(softmax);
      return { features, chances: labels.map((_, label) => Float32Array.from(cells, (cell) => present(cell[label]))) };
    },
  };
}

/** The classes are the labels, then `OTHER`. */
export async function classesByName(call: Call, naming: Naming, picture: Picture): Promise<Mask> {
  const { plan, read } = await openCover(call, naming, picture);
  return {
    plan,
    nodata: NO_CLASS,
    async paint(tile) {
      const cover = await read(picture, tile);
      if (!cover) return paintEach(tile.core, () => NO_CLASS);
      const view = await picture.view(tile.region, DETAIL);
      const planes = cover.chances.map((plane) => guidedByEdges(plane, CELLS, [view]));
      return paintEach(tile.core, (x, y) => {
        const chances = planes.map((plane) => readAt(plane, DETAIL, tile.region, x, y));
        const all = [...chances, chances.reduce((rest, chance) => rest - chance, 1)];
        return all.indexOf(Math.max(...all));
      });
    },
  };
}

/** Where the one label fits. */
export async function maskByName(call: Call, naming: Naming, picture: Picture): Promise<Mask> {
  const { plan, paint } = await classesByName(call, naming, picture);
  return {
    plan,
    nodata: BINARY.nodata,
    paint: async (tile) => (await paint(tile)).map((value) => (value === 0 ? BINARY.on : 0)),
  };
}
