// Countries from Natural Earth, which is in the public domain, for a sense of place with no network.

import { createRequire } from "node:module";
import { entryOf } from "../core/collections.ts";
import { type Bounds, boundsMeet, boundsOf, type Point } from "../core/grid.ts";
import { longitudeNear } from "../core/projection.ts";
import { readText } from "../core/text.ts";
import { clipRing } from "../vector/geometry.ts";
import type { Ring } from "../vector/types.ts";

/** In degrees. A wider box gets the coarser outlines. */
const WIDE = 40;

const loaded = new Map<string, Promise<{ ring: Ring; bounds: Bounds }[]>>();

/** A ring that crosses the antimeridian runs on past it. Antarctica's is closed over the pole. */
function unwrapped(ring: readonly number[][]): Ring {
  let last = ring[0]?.[0] ?? 0;
  const points = ring.map(([x = 0, y = 0]): Point => {
    last = longitudeNear(x, last);
    return [last, y];
  });
  const first = points[0]?.[0] ?? 0;
  return Math.abs(last - first) < 180 ? points : [...points, [last, -90], [first, -90]];
}

async function ringsAt(scale: string): Promise<{ ring: Ring; bounds: Bounds }[]> {
  const { feature } = await import("topojson-client");
  const topology = JSON.parse(readText(createRequire(import.meta.url).resolve(`world-atlas/countries-${scale}.json`)));
  const { features } = feature(topology, topology.objects.countries) as unknown as GeoJSON.FeatureCollection<
    GeoJSON.Polygon | GeoJSON.MultiPolygon
  >;
  return features
    .flatMap(({ geometry }) => (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates))
    .map(([outline = []]) => unwrapped(outline))
    .map((ring) => ({ ring, bounds: boundsOf(ring) }));
}

/** The outlines of countries, cut to a box of degrees. */
export async function landAround(box: Bounds): Promise<Ring[]> {
  const scale = box[2] - box[0] > WIDE ? "50m" : "10m";
  const rings = await entryOf(loaded, scale, () => ringsAt(scale));
  return [-360, 0, 360].flatMap((turn) => {
    const turned = [box[0] - turn, box[1], box[2] - turn, box[3]] as const;
    return rings
      .filter(({ bounds }) => boundsMeet(bounds, turned))
      .map(({ ring }) =>
        clipRing(ring, turned).map(([x, y]): Point => [Number((x + turn).toFixed(4)), Number(y.toFixed(4))]),
      )
      .filter(({ length }) => length > 2);
  });
}
