import { entryOf } from "../../core/collections.ts";
import type { Affine, Window } from "../../core/grid.ts";
import { applyAffine } from "../../core/grid.ts";
import { inSpace, type Vector } from "../../core/ground.ts";
import { type Projection, transformBetween } from "../../core/projection.ts";

/** How a grid's pixel centres are put on the ellipsoid. */
export interface Placing {
  readonly geotransform: Affine;
  /** The grid's, and that of longitude and latitude. */
  readonly projections: readonly [Projection, Projection];
  /** Projections are slow, so only every so many pixels is exact, and straight lines join those. */
  readonly step: number;
}

/** Calls `take` with the place in space of each pixel of a window that is `wanted`. */
export async function forEachPlace(
  { geotransform, projections, step }: Placing,
  window: Window,
  wanted: (at: number) => boolean,
  take: (at: number, x: number, y: number, z: number) => void,
): Promise<void> {
  const toLonLat = await transformBetween(...projections);
  const exact = (column: number, row: number): Vector =>
    inSpace(toLonLat(applyAffine(geotransform, [column + 0.5, row + 0.5])));
  let lower = new Map<number, Vector>();
  for (let top = window.y - (window.y % step); top < window.y + window.height; top += step) {
    const upper = lower;
    lower = new Map();
    for (let left = window.x - (window.x % step); left < window.x + window.width; left += step) {
      const corner = (known: Map<number, Vector>, column: number, row: number): Vector =>
        entryOf(known, column, () => exact(column, row));
      let corners: Vector[] | undefined;
      for (let row = Math.max(top, window.y); row < Math.min(top + step, window.y + window.height); row++) {
        for (let column = Math.max(left, window.x); column < Math.min(left + step, window.x + window.width); column++) {
          const at = (row - window.y) * window.width + column - window.x;
          if (!wanted(at)) continue;
          corners ??= [left, left + step].flatMap((x) => [corner(upper, x, top), corner(lower, x, top + step)]);
          const s = (column - left) / step;
          const t = (row - top) / step;
          const x = blend(corners, 0, s, t);
          // A corner may lie off the map, as beyond a pole.
          if (Number.isNaN(x)) take(at, ...exact(column, row));
          else take(at, x, blend(corners, 1, s, t), blend(corners, 2, s, t));
        }
      }
    }
  }
}

function blend(corners: readonly Vector[], axis: 0 | 1 | 2, s: number, t: number): number {
  const { 0: a, 1: b, 2: c, 3: d } = corners as [Vector, Vector, Vector, Vector];
  return (a[axis] * (1 - t) + b[axis] * t) * (1 - s) + (c[axis] * (1 - t) + d[axis] * t) * s;
}
