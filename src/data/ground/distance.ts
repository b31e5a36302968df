import { LON_LAT } from "../../core/crs.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { groundSize, inSpace, MEAN_RADIUS } from "../../core/ground.ts";
import { requireWithin } from "../../core/limits.ts";
import { placedGrid, projectionOf } from "../../core/projection.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { inShortSteps } from "../../vector/geodesy.ts";
import { closed } from "../../vector/geometry.ts";
import { indexSegments } from "../../vector/nearest.ts";
import { packZones } from "../../vector/rasterize.ts";
import { burned } from "../fields/crop.ts";
import type { Owned } from "../fields/extents.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { formulaField, kernelField } from "../fields/field.ts";
import { jobOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import type { Zones } from "../zones.ts";
import type distanceKernel from "./distance.kernel.ts";
import { featuresOnGlobe } from "./features.ts";
import type maskEdge from "./mask-edge.kernel.ts";
import type { Placing } from "./places.ts";

// Distances are measured in space, between places on the ellipsoid, so no projection distorts them.

export const METRES: Measure = { unit: "m" };

/** The share of a pixel by which a straight line may sink below the ground. */
const SAG = 1e-3;
/** In metres. It sinks half of one. */
const LONGEST_STRIDE = 5000;
/** In metres, where the grid's middle is off the map. */
const COARSE_PIXEL = 10_000;

/** The longest straight line that is as good as the ground. */
async function strideOn(owner: Owned): Promise<{ metres: number; placing: Placing }> {
  const grid = placedGrid(owner);
  const pixel = Math.max(...((await groundSize(grid)) ?? [COARSE_PIXEL]));
  const metres = Math.min(LONGEST_STRIDE, Math.sqrt(8 * MEAN_RADIUS * SAG * pixel));
  const projections = [await projectionOf(grid.crs, owner.path), await projectionOf(LON_LAT, owner.path)] as const;
  const step = Math.max(1, Math.min(32, Math.floor(metres / pixel / 2)));
  return { metres, placing: { geotransform: grid.geotransform, projections, step } };
}

function sharedRoom(numbers: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(8 * numbers));
}

function distanceField(inside: Field, placing: Placing, vertices: Float64Array, items: Int32Array): Field {
  const run = {
    kernel: kernelNamed<typeof distanceKernel>("distance"),
    params: { placing, segments: indexSegments(vertices, items) },
    inputs: [inside],
    effort: 50,
  };
  return kernelField(inside.grid, run, METRES);
}

/** To the nearest centre of a valid pixel that is not 0. It reads the mask once, for its edges. */
export async function distanceToMask(mask: Field, reader: Reader): Promise<Field> {
  const owner = ownerOf(mask);
  const { placing } = await strideOn(owner);
  const inside = formulaField("x != 0", { x: mask });
  const parts: Float64Array[] = [];
  let count = 0;
  const job = { kernel: kernelNamed<typeof maskEdge>("mask-edge"), params: placing, halo: 1 };
  await reader.engine.gather({ ...job, layers: [jobOf([inside])], on: mask.grid }, (part) => {
    count += part.length / 3;
    requireWithin("labelledRuns", count, `The number of edge pixels in ${owner.path}`, "Sieve or clip it first.");
    parts.push(part);
  });
  if (count === 0)
    throw new EarthAgentError("no_data", `The mask from ${owner.path} marks no pixel, so nothing is near.`);
  const vertices = sharedRoom(3 * count);
  parts.reduce((at, part) => {
    vertices.set(part, at);
    return at + part.length;
  }, 0);
  return distanceField(
    inside,
    placing,
    vertices,
    new Int32Array(count).map((_, at) => 2 * at),
  );
}

/** To the nearest feature, on or beyond a grid; 0 inside polygons. */
export async function distanceToFeatures(zones: Zones, owner: Owned, reader: Reader): Promise<Field> {
  const { metres, placing } = await strideOn(owner);
  const { shapes, toLonLat } = await featuresOnGlobe(zones.layer, zones.members, placedGrid(owner).crs, reader);
  const paths = shapes
    .flatMap(({ polygons, paths: lines }) => [...polygons.flat().map(closed), ...lines])
    .map((path) => inShortSteps(path, toLonLat, metres));
  const vertices = sharedRoom(3 * paths.reduce((sum, { length }) => sum + length, 0));
  const items: number[] = [];
  for (const path of paths) {
    for (const [at, place] of path.entries()) {
      vertices.set(inSpace(place), 3 * items.length);
      items.push(2 * items.length + Number(at + 1 < path.length));
    }
  }
  const areas = (await zones.on(owner, reader)).shapes.map(({ polygons }) => ({ polygons, paths: [] }));
  const field = distanceField(burned(owner.grid, packZones(areas, false)), placing, vertices, Int32Array.from(items));
  return { ...field, files: [owner.path] };
}
