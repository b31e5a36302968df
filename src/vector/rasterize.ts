import { boundsOf, type Window } from "../core/grid.ts";
import { sharedFloats, sharedIntegers } from "../core/shared-memory.ts";
import { verticesOf } from "./geometry.ts";
import type { Ring, Shape } from "./types.ts";

/** Zones in a grid's columns and rows, packed so that every worker reads the same memory. */
export interface PackedZones {
  readonly count: number;
  /** Left, top, right and bottom of each zone. */
  readonly zoneBoxes: Float64Array;
  /** Each of these lists where its items start in the next, and ends with that one's length. */
  readonly zoneParts: Int32Array;
  readonly partRings: Int32Array;
  readonly ringVertices: Int32Array;
  readonly partBoxes: Float64Array;
  /** 1 for a polygon, 0 for a line or a point. */
  readonly partFilled: Int32Array;
  readonly coordinates: Float64Array;
  /** Any pixel that a polygon touches counts, not only those whose centre it covers. */
  readonly allTouched: boolean;
}

/** The shapes must be in pixels, as `placer` gives them. Parts with a vertex that has no place are left out. */
export function packZones(shapes: readonly Shape[], allTouched: boolean): PackedZones {
  const [zoneParts, partRings, ringVertices] = [[0], [0], [0]];
  const [zoneBoxes, partBoxes, partFilled, coordinates]: [number[], number[], number[], number[]] = [[], [], [], []];
  const add = (rings: readonly Ring[], filled: number): void => {
    const vertices = verticesOf({ polygons: [], paths: rings });
    if (vertices.some(({ 0: x, 1: y }) => Number.isNaN(x + y))) return;
    for (const { 0: x, 1: y } of vertices) coordinates.push(x, y);
    for (const ring of rings) ringVertices.push((ringVertices.at(-1) as number) + ring.length);
    partRings.push(ringVertices.length - 1);
    partBoxes.push(...boundsOf(vertices));
    partFilled.push(filled);
  };
  for (const shape of shapes) {
    for (const polygon of shape.polygons) add(polygon, 1);
    for (const path of shape.paths) add([path], 0);
    zoneParts.push(partFilled.length);
    zoneBoxes.push(...boundsOf(verticesOf(shape)));
  }
  return {
    count: shapes.length,
    zoneBoxes: sharedFloats(zoneBoxes),
    zoneParts: sharedIntegers(zoneParts),
    partRings: sharedIntegers(partRings),
    ringVertices: sharedIntegers(ringVertices),
    partBoxes: sharedFloats(partBoxes),
    partFilled: sharedIntegers(partFilled),
    coordinates: sharedFloats(coordinates),
    allTouched,
  };
}

function boxMeets(boxes: Float64Array, index: number, { x, y, width, height }: Window): boolean {
  const at = 4 * index;
  return (
    (boxes[at] as number) <= x + width &&
    (boxes[at + 1] as number) <= y + height &&
    (boxes[at + 2] as number) >= x &&
    (boxes[at + 3] as number) >= y
  );
}

/** The zones whose boxes meet a window. */
export function zonesNear({ count, zoneBoxes }: PackedZones, window: Window): number[] {
  const near: number[] = [];
  for (let zone = 0; zone < count; zone++) if (boxMeets(zoneBoxes, zone, window)) near.push(zone);
  return near;
}

/** An outline this close to a pixel's edge does not touch the pixel beyond it. */
const GRAZE = 1e-4;

/** Collects runs of a window's pixels, as offsets into its rows. */
class Scan {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private crossings: number[] = [];

  constructor(private readonly window: Window) {}

  private offset(row: number, column: number): number {
    const { x, y, width } = this.window;
    return (row - y) * width + Math.min(width, Math.max(0, column - x));
  }

  private add(start: number, end: number): void {
    if (start >= end) return;
    this.starts.push(start);
    this.ends.push(end);
  }

  private run(row: number, from: number, to: number): void {
    if (row >= this.window.y && row < this.window.y + this.window.height)
      this.add(this.offset(row, from), this.offset(row, to));
  }

  /** Notes where an edge crosses each row of pixel centres. */
  cross(x1: number, y1: number, x2: number, y2: number): void {
    if (y1 === y2) {
      // As in GDAL, a southern edge that runs exactly through centres takes them.
      if (x1 > x2 && Number.isInteger(y1 - 0.5)) this.run(y1 - 0.5, Math.floor(x2 + 0.5), Math.floor(x1 + 0.5));
    } else if (y1 > y2) this.cross(x2, y2, x1, y1);
    else {
      const end = Math.min(this.window.y + this.window.height, Math.ceil(y2 - 0.5));
      for (let row = Math.max(this.window.y, Math.ceil(y1 - 0.5)); row < end; row++)
        this.crossings.push(this.offset(row, Math.floor(((row + 0.5 - y1) * (x2 - x1)) / (y2 - y1) + x1 + 0.5)));
    }
  }

  /** Fills between the crossings of one polygon, by the even-odd rule. */
  fill(): void {
    const sorted = new Int32Array(this.crossings).sort();
    for (let i = 0; i < sorted.length; i += 2) this.add(sorted[i] as number, sorted[i + 1] as number);
    this.crossings = [];
  }

  /** Takes each pixel that an edge passes through. With a `graze`, one that follows pixels' edges takes none. */
  touch(x1: number, y1: number, x2: number, y2: number, graze: number): void {
    const [top, bottom] = [Math.min(y1, y2), Math.max(y1, y2)];
    const after = (low: number, high: number): number =>
      graze ? Math.ceil(high - graze) : Math.max(Math.ceil(high), Math.floor(low) + 1);
    const end = Math.min(this.window.y + this.window.height, after(top, bottom));
    const slope = (x2 - x1) / (y2 - y1);
    for (let row = Math.max(this.window.y, Math.floor(top + graze)); row < end; row++) {
      const a = y1 === y2 ? x1 : x1 + (Math.max(top, row) - y1) * slope;
      const b = y1 === y2 ? x2 : x1 + (Math.min(bottom, row + 1) - y1) * slope;
      const [left, right] = [Math.min(a, b), Math.max(a, b)];
      const slack = Math.min(Math.abs(x2 - x1), bottom - top) < 0.01 ? graze : graze * GRAZE;
      this.run(row, Math.floor(left + slack), graze ? Math.ceil(right - slack) : after(left, right));
    }
  }

  /** Pairs of start and end, in order, with overlaps merged. */
  merged(): number[] {
    const [starts, ends] = [new Int32Array(this.starts).sort(), new Int32Array(this.ends).sort()];
    const spans: number[] = [];
    for (let i = 0; i < starts.length; i++) {
      if (i > 0 && (starts[i] as number) < (ends[i - 1] as number)) spans[spans.length - 1] = ends[i] as number;
      else spans.push(starts[i] as number, ends[i] as number);
    }
    return spans;
  }
}

/** A zone's pixels in a window, as pairs of start and end offsets within one row each. No pixel comes twice. */
export function spansOf(zones: PackedZones, zone: number, window: Window): number[] {
  const { zoneParts, partRings, ringVertices, coordinates, allTouched } = zones;
  const scan = new Scan(window);
  for (let part = zoneParts[zone] as number; part < (zoneParts[zone + 1] as number); part++) {
    if (!boxMeets(zones.partBoxes, part, window)) continue;
    const filled = zones.partFilled[part] === 1;
    for (let ring = partRings[part] as number; ring < (partRings[part + 1] as number); ring++) {
      const [first, last] = [2 * (ringVertices[ring] as number), 2 * (ringVertices[ring + 1] as number) - 2];
      for (let to = first, from = filled ? last : first; to <= last; from = to, to += 2) {
        const x1 = coordinates[from] as number;
        const y1 = coordinates[from + 1] as number;
        const x2 = coordinates[to] as number;
        const y2 = coordinates[to + 1] as number;
        if (filled) scan.cross(x1, y1, x2, y2);
        if (allTouched || !filled) scan.touch(x1, y1, x2, y2, filled ? GRAZE : 0);
      }
    }
    scan.fill();
  }
  return scan.merged();
}

/** How many of a window's pixels the zones have in all. */
export function pixelsIn(zones: PackedZones, window: Window): number {
  let pixels = 0;
  // A few rows at a time keep the offsets small.
  for (let y = window.y; y < window.y + window.height; y += 256) {
    const rows = { ...window, y, height: Math.min(256, window.y + window.height - y) };
    for (const zone of zonesNear(zones, rows))
      for (const [index, offset] of spansOf(zones, zone, rows).entries()) pixels += index % 2 ? offset : -offset;
  }
  return pixels;
}
