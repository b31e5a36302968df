import {
  type Affine,
  affineBetween,
  applyAffine,
  coveringWindow,
  type Point,
  type Size,
  toPixels,
  type Window,
} from "../core/grid.ts";
import { longitudeNear, type Projection, type Transform, transformBetween } from "../core/projection.ts";
import { byOverlap, halves, isByOverlap, MOST_SOURCE_PIXELS, type Outlines, OVERLAP_METHODS } from "./overlap.ts";
import { align, EDGE_SLACK, type ReadSource } from "./resample.ts";

/** These take a value at each pixel's centre. */
export const SAMPLING_METHODS = ["nearest", "bilinear", "average"] as const;
export const WARP_METHODS = [...SAMPLING_METHODS, ...OVERLAP_METHODS] as const;

/** How the pixels of a job's grid find their values in a raster on another grid. */
export interface Warp {
  readonly method: (typeof WARP_METHODS)[number];
  readonly target: Affine;
  readonly source: Affine;
  /** The target's and the source's, unless both are one system and no longitude needs turning. */
  readonly projections?: readonly [Projection, Projection];
  /** The source pixels that one target pixel spans, across and down. */
  readonly span: Point;
}

/** How far, in source pixels, an interpolated position may lie from the exact one. */
const TOLERANCE = 0.002;
const LARGEST_PATCH = 128;

/** Takes positions in the target's pixels to positions in the source's. */
export async function locator(
  { target, source, projections }: Omit<Warp, "method" | "span">,
  size: Size,
): Promise<Transform> {
  const pixelOf = toPixels(source);
  if (!projections) return (pixel) => pixelOf(applyAffine(target, pixel));
  const convert = await transformBetween(...projections);
  const [middle] = applyAffine(source, [size.width / 2, size.height / 2]);
  return (pixel) => {
    const [x, y] = convert(applyAffine(target, pixel));
    return pixelOf([projections[1].geographic ? longitudeNear(x, middle) : x, y]);
  };
}

/** Columns and rows in the source, for each pixel of a window. */
interface Positions {
  readonly us: Float64Array;
  readonly vs: Float64Array;
  readonly stride: number;
}

/** The source position of each pixel's centre. Projections are slow, so patches that hardly bend are interpolated. */
function positions(locate: Transform, window: Window): Positions {
  const [us, vs] = [new Float64Array(window.width * window.height), new Float64Array(window.width * window.height)];
  const fill = (patch: Window): void => {
    const { x, y, width, height } = patch;
    const exact = (s: number, t: number): Point => locate([x + 0.5 + s * (width - 1), y + 0.5 + t * (height - 1)]);
    const a = exact(0, 0);
    const [b, c, d] = width * height === 1 ? [a, a, a] : [exact(1, 0), exact(0, 1), exact(1, 1)];
    const blend = (axis: 0 | 1, s: number, t: number): number =>
      (a[axis] * (1 - s) + b[axis] * s) * (1 - t) + (c[axis] * (1 - s) + d[axis] * s) * t;
    const fits = (s: number, t: number): boolean => {
      const [u, v] = exact(s, t);
      // A small patch that is off the map wherever it was tried is left empty.
      if (Number.isNaN(u)) return width * height <= 64 && [a, b, c, d].every(([corner]) => Number.isNaN(corner));
      return Math.hypot(u - blend(0, s, t), v - blend(1, s, t)) < TOLERANCE;
    };
    const flat = (): boolean => fits(0.5, 0.5) && fits(0.25, 0) && fits(0.75, 1) && fits(0, 0.75) && fits(1, 0.25);
    if (width * height > 1 && (Math.max(width, height) > LARGEST_PATCH || !flat())) {
      for (const half of halves(patch)) fill(half);
      return;
    }
    for (let row = 0; row < height; row++) {
      const t = row / Math.max(1, height - 1);
      const [u, v] = [blend(0, 0, t), blend(1, 0, t)];
      const [du, dv] = [(blend(0, 1, t) - u) / Math.max(1, width - 1), (blend(1, 1, t) - v) / Math.max(1, width - 1)];
      const start = (y + row - window.y) * window.width + x - window.x;
      for (let column = 0; column < width; column++) {
        us[start + column] = u + column * du + EDGE_SLACK;
        vs[start + column] = v + column * dv + EDGE_SLACK;
      }
    }
  };
  fill(window);
  return { us, vs, stride: window.width };
}

/** A pixel this many times as wide as is typical may lie on both sides of the source's seam. */
const SUSPECT_WIDTH = 8;

function outlinesOf(locate: Transform, { span, source, projections }: Warp, window: Window): Outlines {
  // Corners must be true to a share of the smaller of the two pixels.
  const zoom = 1 / Math.min(1, ...span);
  const atCorner: Transform = ([x, y]) => {
    const [u, v] = locate([x - 0.5, y - 0.5]);
    return [u * zoom, v * zoom];
  };
  const { us, vs } = positions(atCorner, { ...window, width: window.width + 1, height: window.height + 1 });
  for (const plane of [us, vs])
    for (let at = 0; at < plane.length; at++) plane[at] = ((plane[at] as number) - EDGE_SLACK) / zoom;
  const turn = projections?.[1].geographic ? 360 / Math.abs(source[1]) : undefined;
  const suspect = projections && !turn ? SUSPECT_WIDTH * span[0] : Number.POSITIVE_INFINITY;
  const isTorn: Outlines["isTorn"] = (column, row, middle, width) =>
    width > suspect && !(Math.abs(locate([window.x + column + 0.5, window.y + row + 0.5])[0] - middle) < width / 8);
  return { us, vs, turn, isTorn };
}

/** As in GDAL, an image that shrinks by less than this is interpolated as if it did not. */
const LEAST_SHRINKING = 1 / 0.95;

type Sampler = (u: number, v: number) => number;

/** Half the width and height of the source area that one value is made from. */
function reachOf({ method, span: [across, down] }: Warp): Point {
  if (method === "nearest") return [0, 0];
  const widened = (span: number): number => (span > LEAST_SHRINKING ? span : 1);
  return method === "average" ? [across / 2, down / 2] : [widened(across), widened(down)];
}

/** As in GDAL, invalid neighbours are left out of the weights, and the triangle widens when the image shrinks. */
function samplerOf(plan: Warp, values: Float64Array, { x, y, width, height }: Window): Sampler {
  const nearest: Sampler = (u, v) => values[(Math.floor(v) - y) * width + Math.floor(u) - x] as number;
  if (plan.method === "nearest") return nearest;
  const [across, down] = reachOf(plan);
  const box = plan.method === "average";
  const weigh = (pixel: number, at: number, reach: number): number =>
    box ? Math.min(pixel + 1, at + reach) - Math.max(pixel, at - reach) : 1 - Math.abs(pixel + 0.5 - at) / reach;
  return (nudgedU, nudgedV) => {
    if (!box && Number.isNaN(nearest(nudgedU, nudgedV))) return Number.NaN;
    const u = nudgedU - EDGE_SLACK;
    const v = nudgedV - EDGE_SLACK;
    let sum = 0;
    let total = 0;
    for (let row = Math.max(y, Math.floor(v - down)); row < Math.min(y + height, v + down); row++) {
      const rowWeight = weigh(row, v, down);
      if (rowWeight < EDGE_SLACK) continue;
      for (let column = Math.max(x, Math.floor(u - across)); column < Math.min(x + width, u + across); column++) {
        const value = values[(row - y) * width + column - x] as number;
        const weight = weigh(column, u, across);
        if (weight < EDGE_SLACK || Number.isNaN(value)) continue;
        sum += rowWeight * weight * value;
        total += rowWeight * weight;
      }
    }
    return sum / total;
  };
}

/** The source pixels that part of a window needs; it may be empty. Positions off the source become NaN. */
function coverOf({ us, vs, stride }: Positions, part: Window, source: Size, [across, down]: Point): Window {
  const { width, height } = source;
  let left = width;
  let top = height;
  let right = -1;
  let bottom = -1;
  for (let row = part.y; row < part.y + part.height; row++) {
    for (let at = row * stride + part.x, end = at + part.width; at < end; at++) {
      const u = us[at] as number;
      const v = vs[at] as number;
      if (!(u >= 0 && v >= 0 && u < width && v < height)) {
        us[at] = Number.NaN;
        continue;
      }
      if (u < left) left = u;
      if (v < top) top = v;
      if (u > right) right = u;
      if (v > bottom) bottom = v;
    }
  }
  if (right < 0) return { x: 0, y: 0, width: 0, height: 0 };
  return coveringWindow(
    [
      [left - across, top - down],
      [Math.floor(right + across) + 1, Math.floor(bottom + down) + 1],
    ],
    source,
  );
}

/** Replaces each column position in part of a window with the value there. */
function sampleInPlace({ us, vs, stride }: Positions, part: Window, sample: Sampler): void {
  for (let row = part.y; row < part.y + part.height; row++) {
    for (let at = row * stride + part.x, end = at + part.width; at < end; at++)
      if (!Number.isNaN(us[at])) us[at] = sample(us[at] as number, vs[at] as number);
  }
}

/**
 * Bilinear values where no more than four pixels count, which is most of the work when the image does not shrink.
 * At the edges and beside invalid pixels, `sample` takes over.
 */
function interpolateInPlace(
  { us, vs, stride }: Positions,
  part: Window,
  values: Float64Array,
  cover: Window,
  sample: Sampler,
): void {
  const { width, height } = cover;
  const left = cover.x + 0.5 + EDGE_SLACK;
  const top = cover.y + 0.5 + EDGE_SLACK;
  for (let row = part.y; row < part.y + part.height; row++) {
    for (let at = row * stride + part.x, end = at + part.width; at < end; at++) {
      const u = (us[at] as number) - left;
      const v = (vs[at] as number) - top;
      if (Number.isNaN(u)) continue;
      let value = Number.NaN;
      const across = u - (u | 0);
      const down = v - (v | 0);
      // A position on a pixel's centre must give its value to the last bit.
      const isBetween = Math.abs(across - 0.5) < 0.5 - EDGE_SLACK && Math.abs(down - 0.5) < 0.5 - EDGE_SLACK;
      if (isBetween && u > 0 && v > 0 && u < width - 1 && v < height - 1) {
        const corner = (v | 0) * width + (u | 0);
        const upper = (values[corner] as number) * (1 - across) + (values[corner + 1] as number) * across;
        const lower =
          (values[corner + width] as number) * (1 - across) + (values[corner + width + 1] as number) * across;
        value = upper * (1 - down) + lower * down;
      }
      us[at] = Number.isNaN(value) ? sample(us[at] as number, vs[at] as number) : value;
    }
  }
}

/** The source's values on a window of the target grid. */
export async function warp(read: ReadSource, plan: Warp, source: Size, window: Window): Promise<Float64Array> {
  const covered = window.width * window.height * plan.span[0] * plan.span[1];
  if (plan.method === "nearest" && !plan.projections && covered <= MOST_SOURCE_PIXELS)
    return align(read, source, affineBetween(plan.target, plan.source), window);
  const locate = await locator(plan, source);
  if (isByOverlap(plan.method)) return byOverlap(read, plan.method, outlinesOf(locate, plan, window), source, window);
  const found = positions(locate, window);
  const parts: Window[] = [{ ...window, x: 0, y: 0 }];
  for (let part = parts.pop(); part; part = parts.pop()) {
    const cover = coverOf(found, part, source, reachOf(plan));
    if (cover.width * cover.height > MOST_SOURCE_PIXELS && part.width * part.height > 1) parts.push(...halves(part));
    else if (cover.width > 0) {
      const values = await read(cover);
      const sample = samplerOf(plan, values, cover);
      if (plan.method === "bilinear" && Math.max(...reachOf(plan)) === 1)
        interpolateInPlace(found, part, values, cover, sample);
      else sampleInPlace(found, part, sample);
    }
  }
  return found.us;
}
