import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { boundsOf, type Point, type Size, type Window } from "../core/grid.ts";
import { otsuOfShares } from "../stats/otsu.ts";
import { type Box, BoxIndex, boxAround, cornersOf } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { PATCH } from "./dinov2.ts";
import { centred, DEPTH, type Encoder, openEncoder, withIntercept } from "./encoder.ts";
import { fitRidge, times, unit, type Vector } from "./linear.ts";
import { BINARY, type Mask, readAt } from "./masks.ts";
import type { Model } from "./models.ts";
import { type Picture, square, squareAround } from "./picture.ts";
import { planTiles } from "./tiles.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const SIDE = 224;
const CONTEXT = 1.6;
const RIDGE = 1;
const PASSES = 2;
const LEAST_EVIDENCE = -0.1;

const CELLS: Size = square(SIDE / PATCH);
const POINT_WINDOWS = [64, 128, 256, 512];
/** Otsu's threshold alone would split a window that lies wholly on the object. */
const ALWAYS_ALIKE = 0.55;
const MASK_TILE = 256;

/** A box, and how much each patch of the square around it looks like what the box holds. */
interface Outline extends Box {
  readonly region: Window;
  readonly likeness: Vector;
}

/** How far a point is from the box's centre, where 1 is a side, and whether it is inside. */
function placeIn({ cx, cy, width, height, angle }: Box, x: number, y: number): { radius: number; inside: boolean } {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const u = (2 * ((x - cx) * cos + (y - cy) * sin)) / width;
  const v = (2 * ((y - cy) * cos - (x - cx) * sin)) / height;
  return { radius: Math.hypot(u, v), inside: Math.abs(u) <= 1 && Math.abs(v) <= 1 };
}

function centreOf(region: Window, cell: number): Point {
  const step = region.width / CELLS.width;
  return [region.x + ((cell % CELLS.width) + 0.5) * step, region.y + (Math.floor(cell / CELLS.width) + 0.5) * step];
}

/** Learns the middle of the box against all outside it, then again from its own verdict on the rest of the box. */
async function outline(encode: Encoder, picture: Picture, box: Box): Promise<Outline> {
  const region = squareAround(box.cx, box.cy, CONTEXT * Math.max(box.width, box.height));
  const rows = centred((await encode(await picture.view(region, square(SIDE)))).patches).map(withIntercept);
  const places = rows.map((_, cell) => placeIn(box, ...centreOf(region, cell)));
  let beliefs = places.map(({ radius, inside }) => (inside ? Math.max(0, 1 - radius ** 2) : -1));
  let likeness: Vector = new Float32Array(rows.length);
  for (const _ of range(PASSES)) {
    const total = (sign: number): number => beliefs.reduce((sum, belief) => sum + Math.max(0, sign * belief), 0);
    // A box thinner than a patch teaches nothing, and keeps its own shape.
    if (total(1) === 0) break;
    const balance = Math.sqrt(total(-1) / total(1));
    const weights = beliefs.map((belief) => Math.min(1, Math.abs(belief)) * (belief > 0 ? balance : 1));
    likeness = times(rows, present(fitRidge(rows, [Float32Array.from(beliefs, Math.sign)], weights, RIDGE)[0]));
    beliefs = places.map(({ radius, inside }, cell) => (inside ? present(likeness[cell]) + 1 - radius : -1));
  }
  return { ...box, region, likeness };
}

/** The box of the patches that resemble the one under a point and join it, in the least window that holds them. */
async function boxAt(encode: Encoder, picture: Picture, [x, y]: Point): Promise<Box> {
  const { width } = CELLS;
  const seed = (width / 2) * (width + 1);
  for (const side of POINT_WINDOWS) {
    const step = side / width;
    const region = squareAround(x - step / 2, y - step / 2, side);
    const patches = (await encode(await picture.view(region, square(SIDE)))).patches.map(unit);
    const likeness = times(patches, present(patches[seed]));
    const least = Math.min(ALWAYS_ALIKE, otsuOfShares([likeness]));
    const cells = new Set([seed]);
    let spills = false;
    for (const cell of cells) {
      const onRim = [cell % width, Math.floor(cell / width)].some((at) => at === 0 || at === width - 1);
      spills ||= onRim;
      for (const next of onRim ? [] : [cell - 1, cell + 1, cell - width, cell + width])
        if (present(likeness[next]) >= least) cells.add(next);
    }
    if (spills && side !== POINT_WINDOWS.at(-1)) continue;
    const box = boxAround([...cells].map((cell) => centreOf(region, cell)));
    return { ...box, width: box.width + step, height: box.height + step };
  }
  throw new Error("the last window always gives a box");
}

/** Sets the pixels of a window that lie in a box and that `accepts`. */
function fillBox(
  values: Uint8Array,
  core: Window,
  box: Box,
  accepts: (x: number, y: number, radius: number) => boolean,
): void {
  const [left, top, right, bottom] = boundsOf(cornersOf(box));
  for (let y = Math.max(core.y, Math.floor(top)); y < Math.min(core.y + core.height, bottom); y++) {
    for (let x = Math.max(core.x, Math.floor(left)); x < Math.min(core.x + core.width, right); x++) {
      const { radius, inside } = placeIn(box, x + 0.5, y + 0.5);
      if (inside && accepts(x, y, radius)) values[(y - core.y) * core.width + x - core.x] = BINARY.on;
    }
  }
}

function under<T extends Box>(boxes: readonly T[]): (core: Window) => T[] {
  const index = new BoxIndex<T>();
  for (const box of boxes) index.add(box);
  return ({ x, y, width, height }) => index.near({ cx: x + width / 2, cy: y + height / 2, width, height, angle: 0 });
}

/** The objects in some boxes and under some points. */
export async function objectMask(
  call: Call,
  model: Model,
  picture: Picture,
  prompts: readonly (Box | Point)[],
): Promise<Mask> {
  const encode = await openEncoder(call, model, DEPTH.texture);
  const outlines: Outline[] = [];
  for (const prompt of paced(call, prompts, SIDE ** 2))
    outlines.push(await outline(encode, picture, "cx" in prompt ? prompt : await boxAt(encode, picture, prompt)));
  const near = under(outlines);
  return {
    plan: planTiles(picture.grid, 1, MASK_TILE, 0),
    nodata: BINARY.nodata,
    paint({ core }) {
      const values = new Uint8Array(core.width * core.height);
      for (const found of near(core))
        fillBox(
          values,
          core,
          found,
          (x, y, radius) => readAt(found.likeness, CELLS, found.region, x, y) + 1 - radius > LEAST_EVIDENCE,
        );
      return values;
    },
  };
}

/** What a mask of objects holds within some boxes. */
export function withinBoxes(mask: Mask, boxes: readonly Box[]): Mask {
  const near = under(boxes);
  return {
    ...mask,
    async paint(tile) {
      const { core } = tile;
      const values = new Uint8Array(core.width * core.height);
      const all = near(core).length > 0 ? await mask.paint(tile) : values;
      for (const box of near(core))
        fillBox(values, core, box, (x, y) => all[(y - core.y) * core.width + x - core.x] === BINARY.on);
      return values;
    },
  };
}
