import { range } from "../core/collections.ts";
import { boundsOf, type Point } from "../core/grid.ts";
import { longitudeNear } from "../core/projection.ts";
import type { Ring, Shape } from "./types.ts";

// Rings of longitudes and latitudes, on a globe that has an antimeridian and two poles.

/** In degrees. Over less, a parallel is as good as straight on any grid that it does not span many pixels of. */
const LONGEST_EDGE = 1;
/** An edge that would go this far round the globe was meant to go the other way. */
const LONGEST_WAY = 270;
/** A box that is this tall and spans nearly all longitudes is the world. */
const WORLD_HEIGHT = 100;

/** The same path, with vertices along its long edges. */
export function densified(path: Ring): Ring {
  const stepsTo = (index: number): number => {
    const [from = path[0], to] = [path[index - 1], path[index]] as [Point | undefined, Point];
    const span = Math.max(Math.abs(to[0] - (from as Point)[0]), Math.abs(to[1] - (from as Point)[1]));
    return span > LONGEST_EDGE && span <= 720 ? Math.ceil((2 * span) / LONGEST_EDGE) : 1;
  };
  if (path.every((_, index) => stepsTo(index) === 1)) return path;
  return path.flatMap((to, index) => {
    const [from = to, steps] = [path[index - 1], stepsTo(index)];
    const at = (step: number, axis: 0 | 1): number => from[axis] + ((to[axis] - from[axis]) * step) / steps;
    return [...range(steps - 1).map((step): Point => [at(step + 1, 0), at(step + 1, 1)]), to];
  });
}

/** A ring whose longitudes run on, and end a whole turn from their start, goes round a pole. */
export function closedOverPole(ring: Ring): Ring {
  const [first, last] = [ring[0], ring.at(-1)];
  const end = first && last && longitudeNear(first[0], last[0]);
  if (!first || end === undefined || !(Math.abs(end - first[0]) > 180)) return ring;
  const [, south, , north] = boundsOf(ring);
  const pole = south + north < 0 ? -90 : 90;
  return [...ring, [end, first[1]], [end, pole], [first[0], pole]];
}

function jumps(from: number, to: number): boolean {
  const [span, farthest] = [Math.abs(to - from), Math.max(Math.abs(from), Math.abs(to))];
  // An edge that starts on the antimeridian is as a rule the side of a wide box.
  return span < 360 && (farthest < 180 ? span > LONGEST_WAY : farthest === 180 && span > 350);
}

function jumpsAntimeridian(path: Ring): boolean {
  if (!path.some((place, index) => jumps((path[index - 1] ?? place)[0], place[0]))) return false;
  const [, south, , north] = boundsOf(path);
  return north - south < WORLD_HEIGHT;
}

/** Undefined unless the shape was drawn across 180° without being split there. Then its longitudes run on. */
export function runOnAcrossAntimeridian({ polygons, paths }: Shape): Shape | undefined {
  if (!polygons.some(([outline = []]) => jumpsAntimeridian(outline)) && !paths.some(jumpsAntimeridian))
    return undefined;
  const runOn = (path: Ring, near = path[0]?.[0] ?? 0): Ring => {
    let last = near;
    return path.map(([x, y]) => {
      last = longitudeNear(x, last);
      return [last, y];
    });
  };
  return {
    polygons: polygons.map(([outline = [], ...holes]) =>
      jumpsAntimeridian(outline)
        ? [outline, ...holes].map((ring) => closedOverPole(runOn(ring, outline[0]?.[0])))
        : [outline, ...holes],
    ),
    paths: paths.map((path) => (jumpsAntimeridian(path) ? runOn(path) : path)),
  };
}
