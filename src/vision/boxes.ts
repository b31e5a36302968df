import { badArgument, present } from "../core/errors.ts";
import { boundsOf, type Point, type Size, type Window } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { signedArea } from "../vector/geometry.ts";

/** A rectangle about its centre, turned clockwise by `angle` radians. */
export interface Box extends Size {
  readonly cx: number;
  readonly cy: number;
  readonly angle: number;
}

export interface Detection extends Box {
  readonly label: string;
  readonly score: number;
}

/** The point at `u` widths and `v` heights from the centre. */
export function pointOf({ cx, cy, width, height, angle }: Box, u: number, v: number): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [cx + u * width * cos - v * height * sin, cy + u * width * sin + v * height * cos];
}

export function cornersOf(box: Box): Point[] {
  return [pointOf(box, -0.5, -0.5), pointOf(box, 0.5, -0.5), pointOf(box, 0.5, 0.5), pointOf(box, -0.5, 0.5)];
}

/** The smallest box at `angle` that holds the points. */
export function boxAround(points: readonly Point[], angle = 0): Box {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const [left, top, right, bottom] = boundsOf(points.map(([x, y]) => [x * cos + y * sin, y * cos - x * sin]));
  const [u, v] = [(left + right) / 2, (top + bottom) / 2];
  return { cx: u * cos - v * sin, cy: u * sin + v * cos, width: right - left, height: bottom - top, angle };
}

export function uprightOf(box: Box): Box {
  return boxAround(cornersOf(box));
}

export function isWithin({ x, y, width, height }: Window, [px, py]: Point, slack = 0): boolean {
  return px >= x - slack && px < x + width + slack && py >= y - slack && py < y + height + slack;
}

/** A box this close to an edge, as a share of the tile, may go on beyond it. */
const EDGE = 0.01;

/** Whether a box reaches an edge of its tile that is not an edge of the picture. */
export function isCut(box: Box, { x, y, width: side }: Window, picture: Size): boolean {
  const [left, top, right, bottom] = boundsOf(cornersOf(box));
  const near = EDGE * side;
  const along = (low: number, high: number, start: number, length: number): boolean =>
    (start > 0 && low < start + near) || (start + side < length - 0.5 && high > start + side - near);
  return along(left, right, x, picture.width) || along(top, bottom, y, picture.height);
}

/** A box as a call gives it: four numbers for an upright one, or its four corners in turn for a rotated one. */
export function readBox(numbers: readonly number[], image: Size): Box {
  const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = numbers;
  const upright = numbers.length === 4;
  const points = numbers.flatMap((x, i): Point[] => (i % 2 ? [] : [[x, numbers[i + 1] ?? 0]]));
  const box = boxAround(points, upright ? 0 : Math.atan2(y1 - y0, x1 - x0));
  const inOrder = upright ? x1 > x0 && y1 > y0 : numbers.length === 8 && areaOf(points) > (box.width * box.height) / 2;
  if (!inOrder || Math.min(box.width, box.height) < 1) {
    const fix = "Give [x_min, y_min, x_max, y_max] in pixels, or the x and y of four corners in turn.";
    throw badArgument(`${quote(numbers)} is not a box of at least one pixel.`, fix);
  }
  requireInside([box.cx, box.cy], image, `The box ${quote(numbers)}`);
  return box;
}

export function requireInside(point: Point, { width, height }: Size, what: string): void {
  if (isWithin({ x: 0, y: 0, width, height }, point)) return;
  const problem = `${what} lies outside the image, which is ${width} x ${height}.`;
  throw badArgument(problem, "Give pixels from the top-left corner, not map coordinates.");
}

export function areaOf(ring: readonly Point[]): number {
  return Math.abs(signedArea(ring));
}

/** The part of a polygon inside a convex one whose corners run clockwise on the screen (Sutherland and Hodgman). */
export function clipped(polygon: readonly Point[], convex: readonly Point[]): readonly Point[] {
  return convex.reduce((ring, [ax, ay], edge) => {
    const [bx, by] = present(convex[(edge + 1) % convex.length]);
    const depth = ([x, y]: Point): number => (bx - ax) * (y - ay) - (by - ay) * (x - ax);
    return ring.flatMap((p, i): Point[] => {
      const q = present(ring[(i + 1) % ring.length]);
      const t = depth(p) / (depth(p) - depth(q));
      const crossing: Point[] =
        depth(p) < 0 !== depth(q) < 0 ? [[p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])]] : [];
      return depth(p) < 0 ? crossing : [p, ...crossing];
    });
  }, polygon);
}

const reach = ({ width, height }: Box): number => Math.hypot(width, height) / 2;

export function sharedArea(a: Box, b: Box): number {
  if (Math.hypot(a.cx - b.cx, a.cy - b.cy) >= reach(a) + reach(b)) return 0;
  return areaOf(clipped(cornersOf(a), cornersOf(b)));
}

/** Intersection over union. */
export function overlap(a: Box, b: Box): number {
  const shared = sharedArea(a, b);
  return shared / (a.width * a.height + b.width * b.height - shared);
}

const CELL = 128;

/** Finds the boxes near a box without a pass over all of them. */
export class BoxIndex<T extends Box> {
  private readonly cells = new Map<string, T[]>();

  private cellsUnder(box: Box): T[][] {
    const [left, top, right, bottom] = boundsOf(cornersOf(box));
    const found: T[][] = [];
    for (let row = Math.floor(top / CELL); row * CELL <= bottom; row++) {
      for (let column = Math.floor(left / CELL); column * CELL <= right; column++) {
        const cell = this.cells.get(`${column},${row}`) ?? [];
        this.cells.set(`${column},${row}`, cell);
        found.push(cell);
      }
    }
    return found;
  }

  add(box: T): void {
    for (const cell of this.cellsUnder(box)) cell.push(box);
  }

  near(box: Box): T[] {
    return [...new Set(this.cellsUnder(box).flat())];
  }
}

function sifted<T extends Detection>(detections: readonly T[], yields: (box: T, better: readonly T[]) => boolean): T[] {
  const kept = new BoxIndex<T>();
  return detections
    .toSorted((a, b) => b.score - a.score)
    .filter((box) => {
      if (yields(box, kept.near(box))) return false;
      kept.add(box);
      return true;
    });
}

/** Best first, without any that overlaps a better one of its class by more than `most`. */
export function suppress<T extends Detection>(detections: readonly T[], most: number): T[] {
  return sifted(detections, (box, better) =>
    better.some((other) => other.label === box.label && overlap(box, other) > most),
  );
}

/** Best first, without any that better ones together cover by half. Seen from above, objects do not lie on each other. */
export function uncrossed<T extends Detection>(detections: readonly T[]): T[] {
  return sifted(
    detections,
    (box, better) => 2 * better.reduce((sum, other) => sum + sharedArea(box, other), 0) >= box.width * box.height,
  );
}
