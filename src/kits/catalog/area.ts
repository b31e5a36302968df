import * as z from "zod";
import { boxAround, inDegrees } from "../../catalog/areas.ts";
import { badArgument } from "../../core/errors.ts";
import { type Bounds, type Point, samplePlaces } from "../../core/grid.ts";
import { placedGrid } from "../../core/projection.ts";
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
  return inDegrees(places, crs, path);
}

export async function areaOf(
  { bbox, area_path }: Arguments<typeof AREA>,
  context: ToolContext,
): Promise<Bounds | undefined> {
  if (bbox && area_path) throw badArgument("Both bbox and area_path were given.", "Give one of them.");
  const area = area_path ? boxAround(await placesIn(area_path, context)) : (bbox as Bounds | undefined);
  if (!area) return undefined;
  const [west, south, east, north] = area;
  const areDegrees = [west, east, 2 * south, 2 * north].every((value) => Math.abs(value) <= 180);
  // West beyond east crosses the antimeridian; round most of the globe, it is far likelier a slip.
  if (areDegrees && south <= north && (west <= east || west - east >= 180)) return area;
  if (area_path) throw badArgument(`${area_path} holds no place on the map.`, "Give bbox instead.");
  throw badArgument(
    `bbox is [${area.join(", ")}].`,
    "Give west, south, east and north, in degrees of longitude and latitude.",
  );
}
