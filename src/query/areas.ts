import { basename } from "node:path";
import { range, unique } from "../core/collections.ts";
import { toLonLat } from "../core/crs.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import type { Bounds, Point } from "../core/grid.ts";
import { boundsOf } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { didYouMean, listSome } from "../core/text.ts";
import type { Reader } from "../data/reader.ts";
import type { ZoneOptions } from "../data/zones.ts";
import { Zones } from "../data/zones.ts";
import { verticesOf } from "../vector/geometry.ts";
import { badQuery } from "./errors.ts";

/** Parallels and meridians bend on a projected grid, so a box's sides have this many vertices each. */
const SIDE_VERTICES = 90;
/** In degrees. It takes in the centres that lie exactly on a box's edge. */
const EDGE = 1e-8;

function requirePlace(longitudes: readonly number[], latitudes: readonly number[], order: string): void {
  if (longitudes.every((each) => Math.abs(each) <= 360) && latitudes.every((each) => Math.abs(each) <= 90)) return;
  throw badQuery("These are not degrees of longitude and latitude.", `Give ${order}.`);
}

/** A box whose west is east of its east runs across the antimeridian. */
export function boxArea([west, south, east, north]: Bounds): Zones {
  requirePlace([west, east], [south, north], "west, south, east and north");
  const right = east < west && west > 0 && east < 0 ? east + 360 : east;
  if (!(west < right && south < north))
    throw badQuery("The box is empty or inside out.", "Give west, south, east and north.");
  const [bottom, top] = [Math.max(-90, south - EDGE), Math.min(90, north + EDGE)];
  const corners: Point[] = [
    [west - EDGE, bottom],
    [right + EDGE, bottom],
    [right + EDGE, top],
    [west - EDGE, top],
  ];
  const ring = corners.flatMap(([x, y], side) => {
    const [toX, toY] = present(corners[(side + 1) % corners.length]);
    return range(SIDE_VERTICES).map(
      (step): Point => [x + ((toX - x) * step) / SIDE_VERTICES, y + ((toY - y) * step) / SIDE_VERTICES],
    );
  });
  return Zones.ofShape(`The box ${[west, south, east, north].join(", ")}`, { polygons: [[ring]], paths: [] });
}

export function pointArea([longitude, latitude]: Point): Zones {
  requirePlace([longitude], [latitude], "the longitude first, then the latitude");
  return Zones.ofShape(`The point ${longitude}, ${latitude}`, { polygons: [], paths: [[[longitude, latitude]]] });
}

/** Features whose field is empty form no group. */
export async function zonesInFile(name: string, options: ZoneOptions, reader: Reader): Promise<Zones> {
  const path = reader.workspace.find(name);
  if (!path) throw reader.workspace.notFound(name);
  const zones = (await Zones.open(path, options, reader)).only((zone) => zone.name !== null);
  if (zones.members.length > 0) return zones;
  throw new EarthAgentError(
    "no_data",
    `No feature of ${name} has a value for ${options.group_by}.`,
    "Choose another field, or leave it out.",
  );
}

/** The zones of some names, as one. A name may differ in case and accents where no zone has it exactly. */
export function zonesNamed(zones: Zones, wanted: readonly string[]): Zones {
  const names = zones.names.map(String);
  const folded = (name: string): string => name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const chosen = wanted.flatMap((name) => {
    const found = names.includes(name) ? [name] : names.filter((other) => folded(other) === folded(name));
    if (found.length > 0) return found;
    throw badArgument(
      `${basename(zones.layer.path)} has no zone ${quote(name)}.`,
      `${didYouMean(name, names)}Its zones are ${listSome(unique(names), 12)}.`,
    );
  });
  return zones.only(({ name }) => wanted.length === 0 || chosen.includes(String(name))).merged();
}

/** The middle latitude of an area, where its file tells its CRS. */
export async function latitudeOfArea({ layer: { crs }, members }: Zones): Promise<number | undefined> {
  const [west, south, east, north] = boundsOf(members.flatMap(verticesOf));
  return crs ? (await toLonLat(crs, [(west + east) / 2, (south + north) / 2]))?.[1] : undefined;
}
