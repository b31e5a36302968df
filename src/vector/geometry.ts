import type { Bounds, Point } from "../core/grid.ts";
import type { Polygon, Ring, Shape } from "./types.ts";

export function verticesOf({ polygons, paths }: Shape): Point[] {
  // Several times as fast as flat().
  const vertices: Point[] = [];
  for (const rings of [...polygons, paths]) for (const ring of rings) for (const vertex of ring) vertices.push(vertex);
  return vertices;
}

export function mapRings({ polygons, paths }: Shape, map: (ring: Ring) => Ring): Shape {
  return { polygons: polygons.map((polygon) => polygon.map(map)), paths: paths.map(map) };
}

export function mergeShapes(shapes: readonly Shape[]): Shape {
  return { polygons: shapes.flatMap(({ polygons }) => polygons), paths: shapes.flatMap(({ paths }) => paths) };
}

export function closed(ring: Ring): Ring {
  const [first, last] = [ring[0], ring.at(-1)];
  return !first || (first[0] === last?.[0] && first[1] === last[1]) ? ring : [...ring, first];
}

function forEachEdge(ring: Ring, visit: (from: Point, to: Point) => void): void {
  for (let i = 0; i < ring.length; i++) visit(ring[i] as Point, ring[(i + 1) % ring.length] as Point);
}

/** Positive for a ring that runs anticlockwise when y points up. */
export function signedArea(ring: Ring): number {
  const [x, y] = ring[0] ?? [0, 0];
  let twice = 0;
  forEachEdge(ring, (a, b) => {
    twice += (a[0] - x) * (b[1] - y) - (b[0] - x) * (a[1] - y);
  });
  return twice / 2;
}

export function oriented(ring: Ring, anticlockwise: boolean): Ring {
  return signedArea(ring) > 0 === anticlockwise ? ring : [...ring].reverse();
}

/** By the even-odd rule. A point on an edge that two polygons share lies in exactly one. */
export function contains(polygon: Polygon, [x, y]: Point): boolean {
  let inside = false;
  for (const ring of polygon) {
    forEachEdge(ring, (from, to) => {
      const [a, b] = from[1] < to[1] ? [from, to] : [to, from];
      if (a[1] <= y && y < b[1] && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) inside = !inside;
    });
  }
  return inside;
}

/** The centre of a shape's area, or failing that the mean of its vertices. NaN for an empty one. */
export function centroid(shape: Shape): Point {
  const vertices = verticesOf(shape);
  const [x0, y0] = vertices[0] ?? [0, 0];
  let [x, y, weight] = [0, 0, 0];
  for (const polygon of shape.polygons) {
    for (const [index, ring] of polygon.entries()) {
      forEachEdge(oriented(ring, index === 0), (a, b) => {
        const cross = (a[0] - x0) * (b[1] - y0) - (b[0] - x0) * (a[1] - y0);
        x += cross * (a[0] + b[0] - 2 * x0);
        y += cross * (a[1] + b[1] - 2 * y0);
        weight += 3 * cross;
      });
    }
  }
  if (weight > 0) return [x0 + x / weight, y0 + y / weight];
  const mean = (axis: 0 | 1): number => vertices.reduce((sum, vertex) => sum + vertex[axis], 0) / vertices.length;
  return [mean(0), mean(1)];
}

/** The part of a ring inside a box (Sutherland and Hodgman, 1974). */
export function clipRing(ring: Ring, box: Bounds): Ring {
  return box.reduce((rest: Ring, limit, side) => {
    const beyond = (point: Point): number => ((point[side % 2] as number) - limit) * (side < 2 ? -1 : 1);
    if (rest.every((point) => beyond(point) <= 0)) return rest;
    const kept: Point[] = [];
    forEachEdge(rest, (a, b) => {
      const [p, q] = [beyond(a), beyond(b)];
      if (p <= 0) kept.push(a);
      if (p * q < 0) kept.push([a[0] + ((b[0] - a[0]) * p) / (p - q), a[1] + ((b[1] - a[1]) * p) / (p - q)]);
    });
    return kept;
  }, ring);
}
