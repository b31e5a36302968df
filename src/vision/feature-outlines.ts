import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Point, Size, Window } from "../core/grid.ts";
import { PATCH } from "../networks/dinov2.ts";
import { otsuOfShares } from "../stats/otsu.ts";
import { type Box, boxAround } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { centred, DEPTH, type Encoder, openEncoder, withIntercept } from "./encoder.ts";
import { fitRidge, times, unit, type Vector } from "./linear.ts";
import { readAt } from "./masks.ts";
import type { Model } from "./models.ts";
import { type Outline, placeIn } from "./object-masks.ts";
import { type Picture, square, squareAround } from "./picture.ts";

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
  return { ...box, holds: (x, y, radius) => readAt(likeness, CELLS, region, x, y) + 1 - radius > LEAST_EVIDENCE };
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

/** Outlines from DINOv2's features alone: rougher than SAM's, and far quicker for a few objects. */
export async function featureOutlines(
  call: Call,
  model: Model,
  picture: Picture,
  prompts: readonly (Box | Point)[],
  zoom?: number,
): Promise<Outline[]> {
  if (zoom) call.findings.note("Each object sets its own zoom, so the one given was not used.");
  const encode = await openEncoder(call, model, DEPTH.texture);
  const outlines: Outline[] = [];
  for (const prompt of paced(call, prompts, SIDE ** 2))
    outlines.push(await outline(encode, picture, "cx" in prompt ? prompt : await boxAt(encode, picture, prompt)));
  return outlines;
}
