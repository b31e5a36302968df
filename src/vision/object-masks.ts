import { least } from "d3-array";
import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { boundsOf, type Point, type Size, type Window } from "../core/grid.ts";
import { type Box, BoxIndex, boxAround, cornersOf } from "./boxes.ts";
import { BINARY, type Mask } from "./masks.ts";
import { planTiles } from "./tiles.ts";

const MASK_TILE = 256;
/** The angles that are tried within a right angle. */
const TURNS = 45;

/** A box, and which of the pixels in it are the object's. */
export interface Outline extends Box {
  holds(x: number, y: number, radius: number): boolean;
}

/** How far a point is from the box's centre, where 1 is a side, and whether it is inside. */
export function placeIn(
  { cx, cy, width, height, angle }: Box,
  x: number,
  y: number,
): { radius: number; inside: boolean } {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const u = (2 * ((x - cx) * cos + (y - cy) * sin)) / width;
  const v = (2 * ((y - cy) * cos - (x - cx) * sin)) / height;
  return { radius: Math.hypot(u, v), inside: Math.abs(u) <= 1 && Math.abs(v) <= 1 };
}

/** Sets the pixels of a window that an outline holds. */
function fill(values: Uint8Array, core: Window, box: Outline): void {
  const [left, top, right, bottom] = boundsOf(cornersOf(box));
  for (let y = Math.max(core.y, Math.floor(top)); y < Math.min(core.y + core.height, bottom); y++) {
    for (let x = Math.max(core.x, Math.floor(left)); x < Math.min(core.x + core.width, right); x++) {
      const { radius, inside } = placeIn(box, x + 0.5, y + 0.5);
      if (inside && box.holds(x, y, radius)) values[(y - core.y) * core.width + x - core.x] = BINARY.on;
    }
  }
}

function drawn(outline: Outline): { window: Window; values: Uint8Array } {
  const [x = 0, y = 0, right = 0, bottom = 0] = boundsOf(cornersOf(outline)).map(Math.floor);
  const window = { x, y, width: right + 1 - x, height: bottom + 1 - y };
  const values = new Uint8Array(window.width * window.height);
  fill(values, window, outline);
  return { window, values };
}

export function isEmpty(outline: Outline): boolean {
  return !outline.holds(outline.cx, outline.cy, 0) && !drawn(outline).values.includes(BINARY.on);
}

/** The smallest box, at any angle, around an outline's pixels, and the share of it that they fill. */
export function fittedBox(outline: Outline): (Box & { readonly filled: number }) | undefined {
  const { window, values } = drawn(outline);
  const { x, y } = window;
  const ends = range(window.height).flatMap((row) => {
    const line = values.subarray(row * window.width, (row + 1) * window.width);
    const columns = line.includes(BINARY.on) ? [line.indexOf(BINARY.on), line.lastIndexOf(BINARY.on) + 1] : [];
    return columns.map((column): Point => [x + column, y + row + 0.5]);
  });
  if (ends.length < 4) return undefined;
  const boxes = range(TURNS).map((turn) => boxAround(ends, ((turn + 0.5) * Math.PI) / 2 / TURNS));
  const box = present(least(boxes, ({ width, height }) => width * height));
  return { ...box, filled: values.filter(Boolean).length / (box.width * box.height) };
}

function under<T extends Box>(boxes: readonly T[]): (core: Window) => T[] {
  const index = new BoxIndex<T>();
  for (const box of boxes) index.add(box);
  return ({ x, y, width, height }) => index.near({ cx: x + width / 2, cy: y + height / 2, width, height, angle: 0 });
}

export function maskOfOutlines(size: Size, outlines: readonly Outline[]): Mask {
  const near = under(outlines);
  return {
    plan: planTiles(size, 1, MASK_TILE, 0),
    nodata: BINARY.nodata,
    paint({ core }) {
      const values = new Uint8Array(core.width * core.height);
      for (const outline of near(core)) fill(values, core, outline);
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
        fill(values, core, { ...box, holds: (x, y) => all[(y - core.y) * core.width + x - core.x] === BINARY.on });
      return values;
    },
  };
}
