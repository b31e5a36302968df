import { quickselect } from "d3-array";
import { sharedFloats, sharedIntegers } from "../core/shared-memory.ts";

/** Points and straight segments in space, in a tree of boxes that every worker reads. */
export interface Segments {
  /** x, y and z of each vertex. */
  readonly vertices: Float64Array;
  /** In the tree's order. Each is twice a vertex's number, plus 1 if it runs on to the next vertex. */
  readonly items: Int32Array;
  /** The least and the greatest x, y and z under each node. Node n has the children 2n and 2n + 1. */
  readonly boxes: Float64Array;
}

const LEAF = 8;

/** `vertices` must be in shared memory. */
export function indexSegments(vertices: Float64Array, items: Int32Array): Segments {
  const boxes = new Float64Array(12 * 2 ** Math.ceil(Math.log2(Math.max(1, items.length / LEAF))));
  const build = (node: number, from: number, to: number): void => {
    let [longest, reach] = [0, -1];
    for (let axis = 0; axis < 3; axis++) {
      let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
      for (let at = from; at < to; at++) {
        const item = items[at] as number;
        const start = vertices[3 * (item >> 1) + axis] as number;
        const end = vertices[3 * ((item + 1) >> 1) + axis] as number;
        least = Math.min(least, start, end);
        most = Math.max(most, start, end);
      }
      boxes[6 * node + axis] = least;
      boxes[6 * node + 3 + axis] = most;
      if (most - least > reach) [longest, reach] = [axis, most - least];
    }
    if (to - from <= LEAF) return;
    const middle = (from + to) >> 1;
    const place = (item: number): number => vertices[3 * (item >> 1) + longest] as number;
    quickselect(items, middle, from, to - 1, (a, b) => place(a as number) - place(b as number));
    build(2 * node, from, middle);
    build(2 * node + 1, middle, to);
  };
  build(1, 0, items.length);
  return { vertices, items: sharedIntegers(items), boxes: sharedFloats(boxes) };
}

/** Finds the straight distance to the nearest segment. It is quickest where each place is near the one before. */
export class Nearest {
  private x = 0;
  private y = 0;
  private z = 0;
  private item: number;
  private least = 0;

  constructor(private readonly segments: Segments) {
    this.item = segments.items[0] as number;
  }

  distanceFrom(x: number, y: number, z: number): number {
    if (Number.isNaN(x + y + z)) return Number.NaN;
    this.x = x;
    this.y = y;
    this.z = z;
    this.least = Number.POSITIVE_INFINITY;
    this.consider(this.item);
    this.search(1, 0, this.segments.items.length);
    return Math.sqrt(this.least);
  }

  private consider(item: number): void {
    const { vertices } = this.segments;
    const at = 3 * (item >> 1);
    let x = this.x - (vertices[at] as number);
    let y = this.y - (vertices[at + 1] as number);
    let z = this.z - (vertices[at + 2] as number);
    if (item & 1) {
      const dx = (vertices[at + 3] as number) - (vertices[at] as number);
      const dy = (vertices[at + 4] as number) - (vertices[at + 1] as number);
      const dz = (vertices[at + 5] as number) - (vertices[at + 2] as number);
      const along = x * dx + y * dy + z * dz;
      const share = along > 0 ? Math.min(1, along / (dx * dx + dy * dy + dz * dz)) : 0;
      x -= share * dx;
      y -= share * dy;
      z -= share * dz;
    }
    const squared = x * x + y * y + z * z;
    if (squared >= this.least) return;
    this.least = squared;
    this.item = item;
  }

  /** The squared distance to the box of a node. */
  private gapTo(node: number): number {
    const { boxes } = this.segments;
    const at = 6 * node;
    const x = beyond((boxes[at] as number) - this.x) + beyond(this.x - (boxes[at + 3] as number));
    const y = beyond((boxes[at + 1] as number) - this.y) + beyond(this.y - (boxes[at + 4] as number));
    const z = beyond((boxes[at + 2] as number) - this.z) + beyond(this.z - (boxes[at + 5] as number));
    return x * x + y * y + z * z;
  }

  private search(node: number, from: number, to: number): void {
    if (to - from <= LEAF) {
      for (let at = from; at < to; at++) this.consider(this.segments.items[at] as number);
      return;
    }
    const middle = (from + to) >> 1;
    const first = this.gapTo(2 * node);
    const second = this.gapTo(2 * node + 1);
    if (first <= second && first < this.least) this.search(2 * node, from, middle);
    if (second < this.least) this.search(2 * node + 1, middle, to);
    if (first > second && first < this.least) this.search(2 * node, from, middle);
  }
}

/** The greater of a length and 0, without a branch. */
const beyond = (length: number): number => (length + Math.abs(length)) / 2;
