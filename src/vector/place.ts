import { type Crs, describeCrs, LON_LAT } from "../core/crs.ts";
import { badArgument } from "../core/errors.ts";
import { type Bounds, boundsMeet, boundsOf, centre, type Point, samplePlaces, toPixels } from "../core/grid.ts";
import {
  datumDoubt,
  longitudeNear,
  type PlacedGrid,
  projectionOf,
  type Transform,
  transformBetween,
} from "../core/projection.ts";
import { fitsLonLat } from "./geojson.ts";
import { clipRing, mapRings, mergeShapes, oriented, verticesOf } from "./geometry.ts";
import { closedOverPole, densified, runOnAcrossAntimeridian } from "./globe.ts";
import type { Ring, Shape, VectorLayer } from "./types.ts";

export type Warn = (text: string) => void;

/** The file's CRS, or the likely one with a warning. `fallback` is that of the data that it is used with. */
export function crsOfLayer({ path, crs, features }: VectorLayer, fallback: Crs | null, warn: Warn): Crs {
  if (crs) return crs;
  const inDegrees = fitsLonLat(features);
  const assumed = inDegrees ? LON_LAT : fallback;
  if (!assumed || (!inDegrees && assumed.epsg === LON_LAT.epsg)) {
    const problem = `${path} names no coordinate system, and its coordinates are not longitude then latitude.`;
    throw badArgument(problem, "Give its EPSG code as crs, or export it again with one.");
  }
  warn(`names no coordinate system; ${describeCrs(assumed)} was assumed. If that is wrong, give crs.`);
  return assumed;
}

/** Edges shorter than this many pixels stay straight, as do those that bend by less than the other. */
const [SHORT_EDGE, SLIGHT_BEND] = [64, 0.5];
const MOST_SPLITS = 10;

/** Converts a path, adding vertices where a long edge, such as a parallel, bends on the grid. */
function traced(path: Ring, convert: Transform): Point[] {
  const pixels: Point[] = [];
  const between = (a: Point, b: Point, p: Point, q: Point, splits: number): void => {
    const length = Math.sqrt((q[0] - p[0]) ** 2 + (q[1] - p[1]) ** 2);
    if (!(length > SHORT_EDGE) || splits === MOST_SPLITS) return;
    const middle: Point = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    const m = convert(middle);
    const bend = Math.abs((m[0] - p[0]) * (q[1] - p[1]) - (m[1] - p[1]) * (q[0] - p[0])) / length;
    if (!(bend > SLIGHT_BEND)) return;
    between(a, middle, p, m, splits + 1);
    pixels.push(m);
    between(middle, b, m, q, splits + 1);
  };
  for (let index = 0; index < path.length; index++) {
    const place = path[index] as Point;
    const previous = pixels.at(-1);
    const pixel = convert(place);
    if (previous) between(path[index - 1] as Point, place, previous, pixel, 0);
    pixels.push(pixel);
  }
  return pixels;
}

/** Converts a projected path to longitudes that run on, with vertices along edges that span many a `pixel`. */
function tracedInDegrees(path: Ring, convert: Transform, pixel: number): Ring {
  const places: Point[] = [];
  const reach = (a: Point, b: Point, splits: number): void => {
    const [[x, y], previous] = [convert(b), places.at(-1)];
    const end: Point = [longitudeNear(x, previous?.[0] ?? x), y];
    if (previous && splits < MOST_SPLITS && Math.abs(end[0] - previous[0]) > Math.min(1, SHORT_EDGE * pixel)) {
      const middle: Point = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
      reach(a, middle, splits + 1);
      reach(middle, b, splits + 1);
    } else places.push(end);
  };
  for (const [index, place] of path.entries()) reach(path[index - 1] ?? place, place, 0);
  return places;
}

/** A box of longitudes and latitudes well around a projected grid. Far outside it, projections give nonsense. */
function surroundings(grid: PlacedGrid, meridian: number, toLonLat: Transform, toPixel: Transform): Bounds {
  const places = samplePlaces(grid, 8).map(toLonLat);
  if (places.some(([x]) => Number.isNaN(x))) return [meridian - 180, -90, meridian + 180, 90];
  const near = places[0]?.[0] ?? 0;
  const [west, south, east, north] = boundsOf(places.map(([x, y]) => [longitudeNear(x, near), y]));
  const margin = Math.max(3, (north - south) / 4);
  const holds = (pole: number): boolean =>
    boundsMeet(boundsOf([toPixel([meridian, pole])]), [0, 0, grid.width, grid.height]);
  const [low, high] = [Math.max(-90, south - margin), Math.min(90, north + margin)];
  if (east - west <= 150) return [west - margin, low, east + margin, high];
  return [meridian - 180, south < 0 && holds(-90) ? -90 : low, meridian + 180, north > 0 && holds(90) ? 90 : high];
}

const HALVINGS = 24;

/** A place that a projection cannot show, such as one behind a satellite's disc, moves towards `seen` until it can. */
function orNearestShown(convert: Transform, seen: Point): Transform {
  return (place) => {
    let shown = convert(place);
    if (!Number.isNaN(shown[0]) || !Number.isFinite(place[0] + place[1])) return shown;
    let [inside, outside]: [Point, Point] = [[longitudeNear(seen[0], place[0]), seen[1]], place];
    for (let step = 0; step < HALVINGS; step++) {
      const middle: Point = [(inside[0] + outside[0]) / 2, (inside[1] + outside[1]) / 2];
      const pixel = convert(middle);
      if (Number.isNaN(pixel[0])) outside = middle;
      else [inside, shown] = [middle, pixel];
    }
    return shown;
  };
}

/** The parts that meet a box of longitudes, taken a turn east or west where that is what makes them meet it. */
function within(shape: Shape, box: Bounds): Shape {
  const [west, south, east, north] = boundsOf(verticesOf(shape));
  const turns = [0, -360, 360].filter((turn) => boundsMeet([west + turn, south, east + turn, north], box));
  return mergeShapes(
    turns.map((turn) => (turn ? mapRings(shape, (ring) => ring.map(([x, y]) => [x + turn, y])) : shape)),
  );
}

const closedUp = (ring: Ring): Ring => [...ring, ...ring.slice(0, 1)];

/**
 * Gives a function that takes shapes of `crs` to the grid's columns and rows. Parts far from the grid may be dropped.
 * Rings come out clockwise on the map, which decides who gets a pixel whose centre lies exactly on an edge.
 */
export async function placer(
  crs: Crs,
  grid: PlacedGrid,
  names: { readonly vector: string; readonly raster: string },
  warn: Warn,
): Promise<(shape: Shape) => Shape> {
  const t = grid.geotransform;
  const pixelOf = toPixels(t);
  const clockwise = ({ polygons, paths }: Shape): Shape => ({
    polygons: polygons.map((polygon) => polygon.map((ring) => oriented(ring, t[1] * t[5] - t[2] * t[4] < 0))),
    paths,
  });
  const plainly = (shape: Shape): Shape => clockwise(mapRings(shape, (ring) => ring.map(pixelOf)));
  const extent = boundsOf(samplePlaces(grid, 1));
  // Projected coordinates of one system need no library.
  if (crs.epsg && crs.epsg === grid.crs.epsg && extent.some((value) => Math.abs(value) > 720)) return plainly;
  const [from, to] = [await projectionOf(crs, names.vector), await projectionOf(grid.crs, names.raster)];
  const doubt = datumDoubt(from, to);
  if (doubt) warn(doubt);
  const forward = await transformBetween(from, to);
  const asMeant = (shape: Shape): Shape => {
    const across = from.geographic ? runOnAcrossAntimeridian(shape) : undefined;
    if (across)
      warn("has an edge that jumps the antimeridian, and it was taken the short way. Split such shapes at 180°.");
    return across ?? shape;
  };
  if (from.geographic && to.geographic) {
    const shifted = (place: Point): Point => {
      const [x, y] = forward(place);
      return [longitudeNear(x, place[0]), y];
    };
    return (shape) =>
      plainly(
        within(
          mapRings(asMeant(shape), (ring) => ring.map(shifted)),
          extent,
        ),
      );
  }
  if (to.geographic) {
    const inDegrees = (path: Ring): Ring => tracedInDegrees(path, forward, Math.hypot(t[1], t[4]));
    return ({ polygons, paths }) => {
      const rings = polygons.map((polygon) => polygon.map((ring) => closedOverPole(inDegrees(closedUp(ring)))));
      return plainly(within({ polygons: rings, paths: paths.map(inDegrees) }, extent));
    };
  }
  const convert = (place: Point): Point => pixelOf(forward(place));
  const back = await transformBetween(to, from);
  const box = from.geographic ? surroundings(grid, to.meridian, back, convert) : undefined;
  const convertCorner = box ? orNearestShown(convert, back(centre(grid))) : convert;
  const outline = (ring: Ring): Ring =>
    traced(box ? densified(closedUp(clipRing(ring, box))) : closedUp(ring), convertCorner);
  return (shape) => {
    const { polygons, paths } = box ? within(asMeant(shape), box) : shape;
    return clockwise({
      polygons: polygons.map((polygon) => polygon.map(outline)),
      paths: paths.map((path) => traced(box ? densified(path) : path, convert)),
    });
  };
}
