import type { Path64, Paths64, PolyPath64 } from "clipper2-ts";
import { booleanOpWithPolyTree, ClipType, EndType, FillRule, inflatePaths, JoinType, PolyTree64 } from "clipper2-ts";
import { range } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { boundsOf, type Point } from "../core/grid.ts";
import { MEAN_RADIUS } from "../core/ground.ts";
import { longitudeNear, projectionOf, type Transform, transformBetween } from "../core/projection.ts";
import { chordBetween, inShortSteps } from "./geodesy.ts";
import { closed, oriented } from "./geometry.ts";
import { closedOverPole } from "./globe.ts";
import type { Polygon, Ring, Shape } from "./types.ts";

// No one map is true to scale everywhere. So each stretch of a line is widened on a map centred on it, and the
// pieces are united in longitude and latitude.

/** In metres from a map's centre. Its scale is true to 0.01% there. */
const STRETCH = 150_000;
/** The share of the distance by which an outline may stray. */
const TOLERANCE = 5e-4;
/** The library works on integers: so many to a degree, and to a metre. */
const [PER_DEGREE, PER_METRE] = [1e8, 1e3];

const scaled = (ring: Ring, factor: number): Path64 =>
  ring.map(([x, y]) => ({ x: Math.round(x * factor), y: Math.round(y * factor) }));
const unscaled = (path: Path64, factor: number): Ring => path.map(({ x, y }): Point => [x / factor, y / factor]);

/** Longitudes that run on across the antimeridian, from near a given one. */
function runningOn(path: Ring, near: number): Ring {
  let last = near;
  return path.map(([x, y]) => {
    last = longitudeNear(x, last);
    return [last, y];
  });
}

/** Each shares its last vertex with the next. */
function stretchesOf(path: Ring): Ring[] {
  const starts = [0];
  for (let at = 1; at < path.length - 1; at++)
    if (chordBetween(present(path[present(starts.at(-1))]), present(path[at])) > STRETCH) starts.push(at);
  return starts.map((start, at) => path.slice(start, (starts[at + 1] ?? path.length) + 1));
}

async function widened(stretch: Ring, distance: number, stride: number): Promise<Ring[]> {
  const [longitude, latitude] = present(stretch[0]);
  const definition = `+proj=aeqd +lon_0=${longitudeNear(longitude, 0)} +lat_0=${latitude} +datum=WGS84 +units=m`;
  const [local, globe] = [{ definition, geographic: false, meridian: longitude }, await projectionOf(LON_LAT, "")];
  const [there, back] = [await transformBetween(globe, local), await transformBetween(local, globe)];
  const line = scaled([[0, 0], ...stretch.slice(1).map(there)], PER_METRE);
  const reach = distance * PER_METRE;
  return inflatePaths([line], reach, JoinType.Round, EndType.Round, 2, TOLERANCE * reach).map((path) => {
    const ring = closed(unscaled(path, PER_METRE));
    return closedOverPole(runningOn(inShortSteps(ring, back, stride), longitude));
  });
}

const WORLD = scaled(
  [
    [-180, -90],
    [180, -90],
    [180, 90],
    [-180, 90],
  ],
  PER_DEGREE,
);

/** The union of rings whose outlines run anticlockwise and holes clockwise, cut at the antimeridian. */
function united(rings: readonly Ring[]): Polygon[] {
  const [west, , east] = boundsOf(rings.flat());
  const [first, last] = [Math.floor((west + 180) / 360), Math.floor((east + 180) / 360)];
  const paths: Paths64 = range(Math.max(0, last - first + 1)).flatMap((turn) =>
    rings.map((ring) =>
      scaled(
        ring.map(([x, y]) => [x - 360 * (first + turn), y]),
        PER_DEGREE,
      ),
    ),
  );
  const tree = new PolyTree64();
  booleanOpWithPolyTree(ClipType.Intersection, paths, [WORLD], tree, FillRule.Positive);
  const childrenOf = (node: PolyPath64): PolyPath64[] => range(node.count).map((at) => node.child(at));
  const polygonsUnder = (node: PolyPath64): Polygon[] =>
    childrenOf(node).flatMap((outline) => [
      [outline, ...childrenOf(outline)].map(({ poly }) => unscaled(poly ?? [], PER_DEGREE)),
      ...childrenOf(outline).flatMap(polygonsUnder),
    ]);
  return polygonsUnder(tree);
}

const wound = (polygon: Polygon): Ring[] => polygon.map((ring, at) => oriented(ring, at === 0));

export function dissolved(polygons: readonly Polygon[]): Polygon[] {
  return united(polygons.flatMap(wound));
}

/** All that lies within some metres of a shape, in longitude and latitude. */
export async function buffered({ polygons, paths }: Shape, toLonLat: Transform, distance: number): Promise<Polygon[]> {
  // A straight line in degrees bends on the ground, the more so far from the equator.
  const strideAlong = (path: Ring): number => {
    const bend = Math.min(100, Math.max(1, Math.abs(Math.tan((toLonLat(present(path[0]))[1] * Math.PI) / 180))));
    return Math.sqrt((8 * MEAN_RADIUS * TOLERANCE * distance) / bend);
  };
  const traced = (path: Ring): Ring => {
    const places = inShortSteps(path, toLonLat, strideAlong(path));
    return runningOn(places, present(places[0])[0]);
  };
  const outlines = polygons.map((polygon) => polygon.map((ring) => traced(closed(ring))));
  const rings = outlines.flatMap((polygon) => wound(polygon.map(closedOverPole)));
  const strides = [...polygons.flat(), ...paths].map(strideAlong);
  for (const [at, path] of [...outlines.flat(), ...paths.map(traced)].entries())
    for (const stretch of stretchesOf(path))
      for (const ring of await widened(stretch, distance, present(strides[at]))) rings.push(ring);
  return united(rings);
}
