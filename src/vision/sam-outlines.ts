import { median } from "d3-array";
import { groupBy, range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { boundsOf, type Point, type Size, type Window } from "../core/grid.ts";
import type { Tensor } from "../networks/graph.ts";
import { type Box, boxAround, cornersOf, isCut, isWithin } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { meanVector } from "./linear.ts";
import { readAt } from "./masks.ts";
import type { Model } from "./models.ts";
import type { Outline } from "./object-masks.ts";
import { type Picture, square, squareAround } from "./picture.ts";
import { openSam, type Reading, type Sam } from "./sam.ts";
import { groundResolution, regionsOf } from "./tiles.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
/** The side of a typical object, in the network's pixels. */
const OBJECT_SIDE = 128;
const MOST_ZOOM = 4;
/** The metres per pixel at which a point is first looked at. */
const POINT_RESOLUTION = 0.125;

/** A box may take this much of a frame. */
const MOST_FILL = 0.6;
/** A picture that is at most this much larger than a frame is shrunk into one. */
const MOST_SQUEEZE = 1.5;
/** A point is kept this share of a frame from the frame's edge. */
const POINT_ROOM = 0.1;

const best = (readings: readonly Reading[]): Reading => readings.reduce((a, b) => (b.quality > a.quality ? b : a));

/**
 * Chooses the squares that SAM is shown. Encoding one is slow, so they are few, and lie on a fixed grid at powers of
 * two, where a later call finds them in the cache.
 */
class Frames {
  private readonly chosen: Window[] = [];

  constructor(
    private readonly picture: Size,
    private readonly input: number,
  ) {}

  /** A frame at about `zoom` that shows all of the box which is on the picture. */
  around(box: Box, zoom: number): Window {
    const { width, height } = this.picture;
    const fitting = Math.floor(Math.log2((MOST_FILL * this.input) / Math.max(box.width, box.height)));
    const wanted = this.input / 2 ** Math.min(Math.round(Math.log2(zoom)), fitting);
    const longest = Math.max(width, height);
    const side =
      longest <= MOST_SQUEEZE * wanted ? Math.max(longest, Math.min(wanted, this.input / MOST_ZOOM)) : wanted;
    const ends = cornersOf(box).map(
      ([x, y]): Point => [Math.min(width, Math.max(0, x)), Math.min(height, Math.max(0, y))],
    );
    const shows = (frame: Window): boolean => frame.width === side && ends.every((end) => isWithin(frame, end, 0.5));
    const frame =
      this.chosen.find(shows) ?? regionsOf(this.picture, side).findLast(shows) ?? squareAround(box.cx, box.cy, side);
    if (!this.chosen.includes(frame)) this.chosen.push(frame);
    return frame;
  }
}

/** Keeps only the logits under the box, since there may be thousands of outlines. */
function outlineOf(box: Box, { logits, width }: Reading, frame: Window, prior: number): Outline {
  const step = frame.width / width;
  const [left = 0, top = 0, right = 0, bottom = 0] = boundsOf(cornersOf(box)).map((at, i) => {
    const cell = Math.floor((at - (i % 2 ? frame.y : frame.x)) / step) + (i < 2 ? -1 : 2);
    return Math.min(width, Math.max(0, cell));
  });
  const cells = { width: right - left, height: bottom - top };
  const kept = new Float32Array(cells.width * cells.height);
  for (const row of range(cells.height))
    kept.set(logits.subarray((top + row) * width + left, (top + row) * width + right), row * cells.width);
  const region = {
    x: frame.x + left * step,
    y: frame.y + top * step,
    width: cells.width * step,
    height: cells.height * step,
  };
  return { ...box, holds: (x, y, radius) => readAt(kept, cells, region, x, y) + prior * (1 - radius) > 0 };
}

/** The cells that are on and joined to the one under a point, with all others turned off, and their box in the picture. */
function pieceAt(reading: Reading, frame: Window, [x, y]: Point): { piece: Reading; box: Box } {
  const { logits, width } = reading;
  const step = frame.width / width;
  const cells = new Set([Math.floor((y - frame.y) / step) * width + Math.floor((x - frame.x) / step)]);
  for (const cell of cells) {
    const beside = [
      cell - width,
      cell + width,
      cell % width > 0 ? cell - 1 : -1,
      (cell + 1) % width > 0 ? cell + 1 : -1,
    ];
    for (const next of beside) if ((logits[next] ?? 0) > 0) cells.add(next);
  }
  const box = boxAround(
    [...cells].map((cell) => [
      frame.x + ((cell % width) + 0.5) * step,
      frame.y + (Math.floor(cell / width) + 0.5) * step,
    ]),
  );
  return {
    piece: { ...reading, logits: logits.map((logit, cell) => (cells.has(cell) ? logit : -Math.abs(logit))) },
    box: { ...box, width: box.width + 2 * step, height: box.height + 2 * step },
  };
}

interface Sight {
  readonly sam: Sam;
  readonly frame: Window;
  readonly embedding: Tensor;
  /** From the picture's pixels to the network's. */
  place(point: Point): Point;
}

async function fromBox({ sam, frame, embedding, place }: Sight, box: Box, prior: number): Promise<Outline> {
  const [left, top, right, bottom] = boundsOf(cornersOf(box));
  const [clear, ...others] = await sam.read(embedding, [
    ["topLeft", ...place([left, top])],
    ["bottomRight", ...place([right, bottom])],
  ]);
  const logits = meanVector([present(clear).logits, best(others).logits]);
  return outlineOf(box, { ...present(clear), logits }, frame, prior);
}

/** A point may mean a part, an object or its surroundings. What most of the readings hold is the object. */
async function fromPoint({ sam, frame, embedding, place }: Sight, point: Point): Promise<Outline> {
  const [, ...readings] = await sam.read(embedding, [["inside", ...place(point)]]);
  const [first, second, third] = [present(readings[0]), present(readings[1]), present(readings[2])];
  const logits = first.logits.map((a, cell) => {
    const [b, c] = [second.logits[cell] as number, third.logits[cell] as number];
    return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  });
  const { piece, box } = pieceAt({ ...first, logits }, frame, point);
  return outlineOf(box, piece, frame, 0);
}

async function zoomFor({ grid }: Picture, { size }: Model, prompts: readonly (Box | Point)[]): Promise<number> {
  const sides = prompts.flatMap((prompt) => ("cx" in prompt ? Math.sqrt(prompt.width * prompt.height) : []));
  const typical = median(sides);
  if (typical) return Math.min(MOST_ZOOM, OBJECT_SIDE / typical);
  const metres = await groundResolution(grid);
  return Math.min(
    MOST_ZOOM,
    metres ? metres / POINT_RESOLUTION : Math.max(1, size / Math.max(grid.width, grid.height)),
  );
}

/**
 * The object in each box, and under each point. `prior` is logits to add at a box's centre. They fall to none at its
 * sides and below that towards its corners, which suits only objects that are known to be compact.
 */
export async function samOutlines(
  call: Call,
  model: Model,
  picture: Picture,
  prompts: readonly (Box | Point)[],
  givenZoom?: number,
  prior = 0,
): Promise<Outline[]> {
  const sam = await openSam(call, model);
  const frames = new Frames(picture.grid, model.size);
  const outlines: Outline[] = [];
  let waiting = [...prompts.entries()];
  // What is under a point may prove larger than its frame, and is then looked at again from further away.
  for (let zoom = givenZoom ?? (await zoomFor(picture, model, prompts)); waiting.length > 0; zoom /= 2) {
    const room = ([cx, cy]: Point): Box => ({ cx, cy, ...square((2 * POINT_ROOM * model.size) / zoom), angle: 0 });
    const groups = groupBy(waiting, ([, prompt]) => frames.around("cx" in prompt ? prompt : room(prompt), zoom));
    waiting = [];
    for (const [frame, own] of paced(call, [...groups], model.size ** 2)) {
      const embedding = await sam.encode(await picture.view(frame, square(model.size), true));
      const scale = model.size / frame.width;
      const sight: Sight = { sam, frame, embedding, place: ([x, y]) => [(x - frame.x) * scale, (y - frame.y) * scale] };
      for (const [index, prompt] of paced(call, own, 0)) {
        const outline = await ("cx" in prompt ? fromBox(sight, prompt, prior) : fromPoint(sight, prompt));
        if (!("cx" in prompt) && isCut(outline, frame, picture.grid)) waiting.push([index, prompt]);
        outlines[index] = outline;
      }
    }
  }
  return outlines;
}
