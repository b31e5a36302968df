// Each frame is a projection of its own to OpenLayers, which is told how to get from any one to any other.

import Projection from "ol/proj/Projection.js";
import { addCoordinateTransforms } from "ol/proj.js";
import { getDistance } from "ol/sphere.js";
import proj4 from "proj4";
import type { Frame } from "../api.ts";

export type Place = [x: number, y: number];
type Convert = (place: readonly number[]) => Place;

export const LON_LAT: Frame = { id: "degrees", label: "", units: "degrees", definition: "+proj=longlat +datum=WGS84" };
const NOWHERE: Place = [Number.NaN, Number.NaN];

/** Layers can be shown together where they share a frame, or both have a known place. */
export const meets = (a: Frame, b: Frame): boolean => a.id === b.id || Boolean(a.definition && b.definition);

const keyOf = ({ id, middle = 0 }: Frame): string => `${id} ${middle}`;

export function converter(from: Frame, to: Frame): Convert {
  if (keyOf(from) === keyOf(to)) return ([x = 0, y = 0]) => [x, y];
  if (!from.definition || !to.definition) return () => NOWHERE;
  const { forward } = proj4(from.definition, to.definition);
  return ([x = 0, y = 0]) => {
    try {
      const [east, north] = forward<Place>([x, y]);
      const turns = to.units === "degrees" ? Math.round(((to.middle ?? 0) - east) / 360.0001) : 0;
      return [east + 360 * turns, north];
    } catch {
      return NOWHERE; // Some projections throw outside their domain.
    }
  };
}

const known = new Map<string, { frame: Frame; projection: Projection }>();

export function projectionOf(frame: Frame): Projection {
  const found = known.get(keyOf(frame));
  if (found) return found.projection;
  const toDegrees = converter(frame, LON_LAT);
  const getPointResolution = (size: number, [x = 0, y = 0]: number[]): number =>
    getDistance(toDegrees([x - size / 2, y]), toDegrees([x + size / 2, y])) || size;
  const projection = new Projection({ code: keyOf(frame), units: "m", getPointResolution });
  for (const other of known.values())
    addCoordinateTransforms(projection, other.projection, converter(frame, other.frame), converter(other.frame, frame));
  known.set(keyOf(frame), { frame, projection });
  return projection;
}

/** A side that is straight in one frame bends in another, so it is followed in this many pieces. */
const PIECES = 16;

export function ringIn(to: Frame, from: Frame, corners: readonly Place[]): Place[] {
  const convert = converter(from, to);
  return corners.flatMap(([x, y], at) => {
    const [toX, toY] = corners[(at + 1) % corners.length] as Place;
    return Array.from({ length: PIECES }, (_, step) =>
      convert([x + ((toX - x) * step) / PIECES, y + ((toY - y) * step) / PIECES]),
    );
  });
}

export const cornersOf = ([west = 0, south = 0, east = 0, north = 0]: readonly number[]): Place[] => [
  [west, south],
  [east, south],
  [east, north],
  [west, north],
];

export const isSomewhere = ([x, y]: readonly number[]): boolean => Number.isFinite(x) && Number.isFinite(y);
