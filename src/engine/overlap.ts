import { range } from "../core/collections.ts";
import { coveringWindow, type Point, type Size, type Window } from "../core/grid.ts";
import { EDGE_SLACK, type ReadSource } from "./resample.ts";

// Resampling by exact areas. A target pixel is a quadrilateral on the source, so neighbours share out every source pixel.

export const OVERLAP_METHODS = ["sum", "mode", "fraction"] as const;
export type OverlapMethod = (typeof OVERLAP_METHODS)[number];

export const isByOverlap = (method: string): method is OverlapMethod =>
  OVERLAP_METHODS.includes(method as OverlapMethod);

/** Where a window's pixels lie on the source. */
export interface Outlines {
  /** Columns and rows of their corners, of which there is one more each way. */
  readonly us: Float64Array;
  readonly vs: Float64Array;
  /** For a source in degrees: the columns in a turn of the globe. */
  readonly turn?: number;
  /** Whether a pixel, with this mean of its corners and this width, is torn apart by the source's seam. */
  isTorn(column: number, row: number, middle: number, width: number): boolean;
}

/** Takes the valid source values under one pixel, each with the share of it that is covered. */
interface Tally {
  add(value: number, area: number): void;
  /** NaN if nothing was added. It starts the next pixel. */
  finish(): number;
}

function weighing(isShare: boolean): Tally {
  let [sum, covered] = [0, 0];
  return {
    add(value, area) {
      sum += area * (isShare ? Number(value !== 0) : value);
      covered += area;
    },
    finish() {
      const result = covered > 0 ? sum / (isShare ? covered : 1) : Number.NaN;
      sum = covered = 0;
      return result;
    },
  };
}

/** Areas within this share of the largest tie with it. */
const TIE = 1e-6;

function voting(): Tally {
  const areas = new Map<number, number>();
  let [last, run] = [Number.NaN, 0];
  const endRun = (): void => {
    if (run > 0) areas.set(last, (areas.get(last) ?? 0) + run);
    run = 0;
  };
  return {
    add(value, area) {
      if (value !== last) endRun();
      last = value;
      run += area;
    },
    finish() {
      if (areas.size === 0) {
        const only = run > 0 ? last : Number.NaN;
        run = 0;
        return only;
      }
      endRun();
      let [most, winner] = [0, Number.POSITIVE_INFINITY];
      for (const area of areas.values()) most = Math.max(most, area);
      for (const [value, area] of areas) if (area >= most * (1 - TIE)) winner = Math.min(winner, value);
      areas.clear();
      return winner;
    },
  };
}

/** One target pixel at a time, on the source. */
class Quadrilateral {
  private readonly us = new Float64Array(4);
  private readonly vs = new Float64Array(4);
  /** For each column of a row, how much more of it is covered than of the one before. */
  private readonly steps: Float64Array;
  private area = 0;
  left = 0;
  top = 0;
  right = 0;
  bottom = 0;

  constructor(
    private readonly outlines: Outlines,
    private readonly stride: number,
    private readonly source: Size,
  ) {
    this.steps = new Float64Array(source.width + 2);
  }

  /** False where the pixel, moved by some turns of the globe, misses the source. */
  moveTo(column: number, row: number, turns: number): boolean {
    const { us, vs, stride, outlines, source } = this;
    const { turn = 0 } = outlines;
    const first = row * stride + column;
    for (let corner = 0; corner < 4; corner++) {
      const at = first + (corner === 1 || corner === 2 ? 1 : 0) + (corner > 1 ? stride : 0);
      const u = outlines.us[at] as number;
      us[corner] = turn ? u + turn * (turns - Math.round((u - (outlines.us[first] as number)) / turn)) : u;
      vs[corner] = outlines.vs[at] as number;
    }
    const { 0: u0 = 0, 1: u1 = 0, 2: u2 = 0, 3: u3 = 0 } = us;
    const { 0: v0 = 0, 1: v1 = 0, 2: v2 = 0, 3: v3 = 0 } = vs;
    this.left = Math.min(u0, u1, u2, u3);
    this.right = Math.max(u0, u1, u2, u3);
    this.top = Math.min(v0, v1, v2, v3);
    this.bottom = Math.max(v0, v1, v2, v3);
    this.area = ((u2 - u0) * (v3 - v1) - (u3 - u1) * (v2 - v0)) / 2;
    if (!(this.right > 0 && this.bottom > 0 && this.left < source.width && this.top < source.height)) return false;
    return !outlines.isTorn(column, row, (u0 + u1 + u2 + u3) / 4, this.right - this.left);
  }

  /** Adds what it covers of some pixels of the source. */
  tally(values: Float64Array, held: Window, tally: Tally): void {
    const { steps } = this;
    const from = Math.max(held.x, Math.floor(this.left));
    const to = Math.min(held.x + held.width, Math.ceil(this.right));
    const end = Math.min(held.y + held.height, Math.ceil(this.bottom));
    // Rounding leaves slivers of the pixels beyond an edge that both grids share.
    const sliver = EDGE_SLACK * Math.min(1, Math.abs(this.area));
    for (let row = Math.max(held.y, Math.floor(this.top)); row < end; row++) {
      for (let edge = 0; edge < 4; edge++) this.cross(edge, row, from, to);
      const start = (row - held.y) * held.width - held.x;
      for (let column = from, covered = 0; column < to; column++) {
        covered += steps[column] as number;
        steps[column] = 0;
        const value = values[start + column] as number;
        if (covered > sliver && !Number.isNaN(value)) tally.add(value, covered);
      }
      steps[to] = 0;
    }
  }

  /** An edge's height within a row covers, or uncovers, all that lies to its right. */
  private cross(edge: number, row: number, from: number, to: number): void {
    const { us, vs, steps } = this;
    const u = us[edge] as number;
    const v = vs[edge] as number;
    const endV = vs[(edge + 1) & 3] as number;
    const enters = Math.min(row + 1, Math.max(row, v));
    const leaves = Math.min(row + 1, Math.max(row, endV));
    if (enters === leaves) return;
    const lean = ((us[(edge + 1) & 3] as number) - u) / (endV - v);
    const left = u + Math.min((enters - v) * lean, (leaves - v) * lean);
    const right = u + Math.max((enters - v) * lean, (leaves - v) * lean);
    const height = (enters - leaves) * Math.sign(this.area);
    for (let at = left; at < to; ) {
      const column = Math.max(from - 1, Math.floor(at));
      const next = Math.min(right, column + 1);
      const part = right > left ? (height * (next - at)) / (right - left) : height;
      const beyond = column < from ? 0 : column + 1 - (at + next) / 2;
      if (column >= from) steps[column] = (steps[column] as number) + part * beyond;
      steps[column + 1] = (steps[column + 1] as number) + part * (1 - beyond);
      if (next === right) return;
      at = next;
    }
  }
}

export function halves({ x, y, width, height }: Window): Window[] {
  const [across, down] = width > height ? [width >> 1, 0] : [0, height >> 1];
  return [
    { x, y, width: across || width, height: down || height },
    { x: x + across, y: y + down, width: width - across, height: height - down },
  ];
}

export const MOST_SOURCE_PIXELS = 1 << 21;

/** A value for each pixel of a window of some size. */
export async function byOverlap(
  read: ReadSource,
  method: OverlapMethod,
  outlines: Outlines,
  source: Size,
  size: Size,
): Promise<Float64Array> {
  const output = new Float64Array(size.width * size.height).fill(Number.NaN);
  const pixel = new Quadrilateral(outlines, size.width + 1, source);
  const tally = method === "mode" ? voting() : weighing(method === "fraction");
  const mostTurns = outlines.turn ? 1 : 0;
  const visit = (part: Window, take: () => void, finish?: (at: number) => void): void => {
    for (let row = part.y; row < part.y + part.height; row++) {
      for (let column = part.x; column < part.x + part.width; column++) {
        for (let turns = -mostTurns; turns <= mostTurns; turns++) if (pixel.moveTo(column, row, turns)) take();
        finish?.(row * size.width + column);
      }
    }
  };
  const coverOf = (part: Window): Window | undefined => {
    const least: [number, number] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    const most: [number, number] = [0, 0];
    visit(part, () => {
      least[0] = Math.min(least[0], pixel.left);
      least[1] = Math.min(least[1], pixel.top);
      most[0] = Math.max(most[0], pixel.right);
      most[1] = Math.max(most[1], pixel.bottom);
    });
    return most[0] > 0 ? coveringWindow([least, most] satisfies Point[], source) : undefined;
  };
  const store = (at: number): void => {
    output[at] = tally.finish();
  };
  const parts: Window[] = [{ ...size, x: 0, y: 0 }];
  for (let part = parts.pop(); part; part = parts.pop()) {
    const cover = coverOf(part);
    if (!cover) continue;
    // Only a single pixel that covers too much is read in several strips.
    const rows = Math.ceil(MOST_SOURCE_PIXELS / cover.width);
    const strips = Math.ceil(cover.height / rows);
    if (strips > 1 && part.width * part.height > 1) parts.push(...halves(part));
    else
      for (const strip of range(strips)) {
        const held = { ...cover, y: cover.y + strip * rows, height: Math.min(rows, cover.height - strip * rows) };
        const values = await read(held);
        visit(part, () => pixel.tally(values, held, tally), strip === strips - 1 ? store : undefined);
      }
  }
  return output;
}
