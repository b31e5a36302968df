import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument } from "../../core/errors.ts";
import { type Bounds, boundsOf, type Point, samplePlaces } from "../../core/grid.ts";
import { longitudeNear, placedGrid, projectionOf, transformBetween } from "../../core/projection.ts";
import { openWithin } from "../../data/scenes/scene-index.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { type Arguments, file, optional, shaped } from "../../toolbox/declare/params.ts";
import { verticesOf } from "../../vector/geometry.ts";
import { crsOfLayer } from "../../vector/place.ts";
import { readVector } from "../../vector/read.ts";

export const AREA = {
  bbox: optional(shaped("West, south, east and north, in degrees.", () => z.array(z.number()).length(4))),
  area_path: optional(file("A vector file or a raster whose extent is the area, in place of bbox.")),
};

async function placesIn(path: string, { workspace, findings }: ToolContext): Promise<Point[]> {
  const read = async () => {
    if (hasRasterExtension(path)) {
      const grid = placedGrid(await openWithin(workspace, path));
      return { crs: grid.crs, places: samplePlaces(grid) };
    }
    const layer = await readVector(path, { guard: (sidecar) => workspace.readable(sidecar) });
    const crs = crsOfLayer(layer, null, (text) => findings.warn(text, { file: path }));
    return { crs, places: layer.features.flatMap(verticesOf) };
  };
  const { crs, places } = await read();
  return places.map(await transformBetween(await projectionOf(crs, path), await projectionOf(LON_LAT, path)));
}

/** The narrower of the two ways round the globe, so that an area may cross the antimeridian. */
function boxAround(places: readonly Point[]): Bounds {
  const around = (near: number): Bounds => boundsOf(places.map(([x, y]) => [longitudeNear(x, near), y]));
  const [plain, pacific] = [around(0), around(180)];
  const [west, south, east, north] =
    pacific[2] - pacific[0] < Math.min(180, plain[2] - plain[0] - 1e-6) ? pacific : plain;
  return [longitudeNear(west, 0), Math.max(-90, south), longitudeNear(east, 0), Math.min(90, north)];
}

export async function areaOf(
  { bbox, area_path }: Arguments<typeof AREA>,
  context: ToolContext,
): Promise<Bounds | undefined> {
  if (bbox && area_path) throw badArgument("Both bbox and area_path were given.", "Give one of them.");
  const area = area_path ? boxAround(await placesIn(area_path, context)) : (bbox as Bounds | undefined);
  if (!area) return undefined;
  const [west, south, east, north] = area;
  const inDegrees = [west, east, 2 * south, 2 * north].every((value) => Math.abs(value) <= 180);
  // West beyond east crosses the antimeridian; round most of the globe, it is far likelier a slip.
  if (inDegrees && south <= north && (west <= east || west - east >= 180)) return area;
  if (area_path) throw badArgument(`${area_path} holds no place on the map.`, "Give bbox instead.");
  throw badArgument(
    `bbox is [${area.join(", ")}].`,
    "Give west, south, east and north, in degrees of longitude and latitude.",
  );
}
