import { type Crs, LON_LAT } from "../../core/crs.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import type { Transform } from "../../core/projection.ts";
import { verticesOf } from "../../vector/geometry.ts";
import { runOnAcrossAntimeridian } from "../../vector/globe.ts";
import { crsOfLayer } from "../../vector/place.ts";
import type { Shape, VectorLayer } from "../../vector/types.ts";
import type { Reader } from "../reader.ts";
import { converterBetween, warnAbout } from "../zones.ts";

/** Some of a layer's shapes as they were meant, in its own CRS, and the way from there to longitude and latitude. */
export async function featuresOnGlobe(
  layer: VectorLayer,
  given: readonly Shape[],
  fallback: Crs | null,
  reader: Reader,
): Promise<{ shapes: Shape[]; toLonLat: Transform }> {
  const { path } = layer;
  const own = { path, crs: crsOfLayer(layer, fallback, warnAbout(path, reader)) };
  const { convert: toLonLat } = await converterBetween(own, { path, crs: LON_LAT }, reader);
  const { geographic } = await converterBetween(own, own, reader);
  const vertices = given.flatMap(verticesOf);
  if (vertices.length === 0) throw new EarthAgentError("no_data", `No feature of ${path} has a geometry.`);
  const stray = vertices.find((vertex) => !(Math.abs(toLonLat(vertex)[1]) <= 90));
  if (stray)
    throw badArgument(`${path} has a vertex at ${stray.join(", ")}, which is off the globe.`, "Give its true crs.");
  return { shapes: given.map((shape) => (geographic && runOnAcrossAntimeridian(shape)) || shape), toLonLat };
}
