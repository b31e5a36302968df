import { basename } from "node:path";
import { range } from "../core/collections.ts";
import { type Crs, LON_LAT } from "../core/crs.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { corners, type Point } from "../core/grid.ts";
import { projectionOf, type Transform, transformBetween } from "../core/projection.ts";
import { Collection } from "../data/collection.ts";
import { Zones } from "../data/zones.ts";
import { zonesNamed } from "../query/areas.ts";
import { outerEdges } from "../render/shapes.ts";
import { mapRings } from "../vector/geometry.ts";
import { crsOfLayer } from "../vector/place.ts";
import type { Shape } from "../vector/types.ts";
import { zonesOf } from "../vector/zones.ts";
import type { Area, Outline } from "./api.ts";
import type { Desk } from "./desk.ts";
import { placementOf } from "./frames.ts";
import { readWithin } from "./overlays.ts";

export const DRAWN_AREA = "the drawn area";
/** A box's side is straight on its grid, and bends in degrees. */
const SIDE_VERTICES = 32;

/** An area as calls name it. */
export interface Limit {
  readonly label: string;
  /** For a query: `.within(…)`. */
  readonly selection?: string;
  /** For other tools: a file of its shape. */
  readonly file?: string;
  /** In place of both, on an image that has no known place. */
  readonly box?: Box;
}

type Box = Extract<Area, { frame: string }>;

export const spelled = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

async function toDegrees(crs: Crs, owner: string): Promise<Transform> {
  return transformBetween(await projectionOf(crs, owner), await projectionOf(LON_LAT, owner));
}

/** Undefined where the frame has no known place. */
async function ringOfBox(desk: Desk, { frame, extent }: Box): Promise<Point[] | undefined> {
  const [x, y, east, north] = extent;
  const box = corners({ x, y, width: east - x, height: north - y });
  const ring = box.flatMap(([fromX, fromY], side) => {
    const [toX, toY] = present(box[(side + 1) % box.length]);
    const shares = range(SIDE_VERTICES).map((step) => step / SIDE_VERTICES);
    return shares.map((share): Point => [fromX + share * (toX - fromX), fromY + share * (toY - fromY)]);
  });
  for (const { grid, path } of (await Collection.open(desk.workspace())).rasters.keys()) {
    const own = (await placementOf(grid)).frame;
    if (own.id === frame && own.definition) return ring.map(await toDegrees(present(grid.crs), path));
  }
  return undefined;
}

async function shapeOf(desk: Desk, area: Area): Promise<Pick<Shape, "polygons"> & { label: string }> {
  if (!("zone" in area)) {
    const ring = "ring" in area ? area.ring : await ringOfBox(desk, area);
    return { label: DRAWN_AREA, polygons: ring ? [[ring]] : [] };
  }
  const { path, field, name } = area.zone;
  const layer = await readWithin(desk.library.workspace, desk.library.existing(path));
  const [zone] = zonesNamed(new Zones(layer, zonesOf(layer, field)), [name]).members;
  const convert = await toDegrees(
    crsOfLayer(layer, null, () => {}),
    path,
  );
  const { polygons } = mapRings(present(zone), (ring) => ring.map(convert));
  if (polygons.length === 0)
    throw new EarthAgentError("no_data", `${name} is no polygon.`, "Choose a polygon, or draw an area.");
  return { label: `${name} (${[field, basename(path)].filter(Boolean).join(" of ")})`, polygons };
}

export async function outlineOf(desk: Desk, area: Area): Promise<Outline> {
  const { label, polygons } = await shapeOf(desk, area);
  return { label, edges: outerEdges({ polygons, paths: [] }) };
}

export async function limitOf(desk: Desk, area: Area): Promise<Limit> {
  const { label, polygons } = await shapeOf(desk, area);
  if ("frame" in area && polygons.length === 0) return { label, box: area };
  const file = await desk.draw("area", [{ polygons, paths: [], properties: { name: label } }]);
  const workspace = desk.workspace();
  // A zone of the data is selected by its name, so that the query can be read and used elsewhere.
  if (!("zone" in area) || !workspace.mayRead(area.zone.path))
    return { label, file, selection: `.within(zones(${spelled(file)}))` };
  const { path, field, name } = area.zone;
  const zones = [workspace.nameOf(path), ...(field ? [field] : [])].map(spelled).join(", ");
  return { label, file, selection: `.within(zones(${zones}), ${spelled(name)})` };
}
