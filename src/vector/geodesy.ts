import type { Point } from "../core/grid.ts";
import { areaFromEquator, inSpace } from "../core/ground.ts";
import type { Transform } from "../core/projection.ts";
import { signedArea } from "./geometry.ts";
import type { Polygon, Ring } from "./types.ts";

// Lengths and areas of shapes on the ellipsoid.

/** The straight line between two longitudes and latitudes, in metres. */
export function chordBetween(from: Point, to: Point): number {
  const [a, b] = [inSpace(from), inSpace(to)];
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** A path in longitude and latitude, with a vertex at least about every so many metres. Its edges are straight as given. */
export function inShortSteps(path: Ring, toLonLat: Transform, metres: number): Point[] {
  const places: Point[] = [];
  for (const [index, to] of path.entries()) {
    const [from, start, end] = [path[index - 1], places.at(-1), toLonLat(to)];
    if (from && start) {
      const at = (share: number): Point =>
        toLonLat([from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])]);
      // The ends of an edge right round the globe meet.
      const isWide = Math.abs(end[0] - start[0]) > 90;
      const length = isWide ? 2 * chordBetween(start, at(0.5)) : chordBetween(start, end);
      const steps = Math.ceil(length / metres);
      for (let step = 1; step < steps; step++) places.push(at(step / steps));
    }
    places.push(end);
  }
  return places;
}

/** In m², of a polygon of longitudes and latitudes whose edges are short. */
export function areaOnGlobe(polygon: Polygon): number {
  const [outline = 0, ...holes] = polygon.map((ring) =>
    Math.abs(signedArea(ring.map(([longitude, latitude]) => [longitude, areaFromEquator(latitude)]))),
  );
  return holes.reduce((area, hole) => area - hole, outline);
}
