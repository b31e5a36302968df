import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { writeFileAtomically } from "../../core/files.ts";
import { applyAffine, type Point } from "../../core/grid.ts";
import { groundOf, measureAt } from "../../core/ground.ts";
import { LIMITS } from "../../core/limits.ts";
import { longitudeNear, placedGrid } from "../../core/projection.ts";
import { converterBetween } from "../../data/zones.ts";
import { findRegions, outlinesOf } from "../../stats/regions.ts";
import { optional, output, raster, shaped } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { formatGeoJson } from "../../vector/geojson.ts";
import { MOST_CLASSES } from "../common/classes.ts";
import { readRuns } from "../common/runs.ts";

/** A straight edge gets a vertex at each multiple of this many pixels, since it bends in degrees. */
const STRIDE = 32;

function densified(ring: readonly Point[]): Point[] {
  return ring.flatMap((from, index) => {
    const to = ring[(index + 1) % ring.length] as Point;
    const axis = from[0] === to[0] ? 1 : 0;
    const between: Point[] = [];
    for (
      let at = (Math.floor(Math.min(from[axis], to[axis]) / STRIDE) + 1) * STRIDE;
      at < Math.max(from[axis], to[axis]);
      at += STRIDE
    )
      between.push(axis ? [from[0], at] : [at, from[1]]);
    return [from, ...(to[axis] < from[axis] ? between.reverse() : between)];
  });
}

export const polygonize = defineTool({
  name: "polygonize",
  summary: "The outlines of a mask's or a class map's regions, as GeoJSON.",
  details:
    "One polygon for each region of pixels that share a value and an edge, with `value`, `pixels` and `area_km2`, in longitude and latitude.",
  params: {
    raster_path: raster("A mask or a map of classes.", { aliases: ["image_path"] }),
    values: optional(shaped("Only these classes, such as [1].", () => z.array(z.number()).min(1).max(MOST_CLASSES))),
    output_path: output("Where to write.", { suffix: "polygons", extension: ".geojson", keepsName: true }),
  },
  async run({ raster_path: map, values, output_path }, context) {
    const grid = placedGrid(map);
    const formula = values ? `keep(x, ${values.map((value) => `x == ${value}`).join(" or ")})` : "x";
    const runs = await readRuns({ inputs: { x: context.band(map) }, formula }, context, LIMITS.outlinedRuns);
    const [regions, ground] = [findRegions(runs, false), await groundOf(grid, map.path)];
    const areas = new Float64Array(regions.sizes.length);
    for (let row = 0; row < grid.height; row++) {
      for (let run = runs.rows[row] as number; run < (runs.rows[row + 1] as number); run++) {
        const [region, start, end] = [regions.ofRun[run], runs.starts[run], runs.ends[run]] as [number, number, number];
        areas[region] =
          (areas[region] as number) + (end - start) * measureAt(ground, "area", (start + end - 1) / 2, row);
      }
    }
    const { convert } = await converterBetween(
      { path: map.path, crs: grid.crs },
      { path: map.path, crs: LON_LAT },
      context,
    );
    const middle = convert(applyAffine(grid.geotransform, [grid.width / 2, grid.height / 2]))[0] || 0;
    const placeOf = (pixel: Point): Point => {
      const [lon, lat] = convert(applyAffine(grid.geotransform, pixel));
      return [Number(longitudeNear(lon, middle).toFixed(9)), Number(lat.toFixed(9))];
    };
    const features = outlinesOf(runs, regions).map((rings, region) => ({
      polygons: [rings.map((ring) => densified(ring).map(placeOf))],
      paths: [],
      properties: {
        value: regions.values[region] as number,
        pixels: regions.sizes[region] as number,
        area_km2: (areas[region] as number) / 1e6,
      },
    }));
    if (features.length === 0) context.findings.warn("has no such pixels, so the output is empty.", { file: map.path });
    await writeFileAtomically(output_path, formatGeoJson(features));
    return context.wrote(output_path);
  },
});
