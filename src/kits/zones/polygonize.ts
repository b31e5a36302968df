import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { inSlices } from "../../core/event-loop.ts";
import { applyAffine, type Point } from "../../core/grid.ts";
import { type Ground, groundOf, measureAt } from "../../core/ground.ts";
import { longitudeNear, placedGrid } from "../../core/projection.ts";
import { MOST_CLASSES } from "../../data/classes/limit.ts";
import { converterBetween } from "../../data/zones.ts";
import { Outlines } from "../../stats/outlines.ts";
import type { Regions } from "../../stats/regions.ts";
import { optional, output, raster, shaped } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { oriented } from "../../vector/geometry.ts";
import { requireVectorName, writeVector } from "../../vector/write.ts";
import { readRegions } from "../common/regions.ts";

/** A straight edge gets a vertex at each multiple of this many pixels, since it bends in degrees. */
const STRIDE = 32;
const CHARACTERS_AT_ONCE = 1 << 18;

function densified(ring: readonly Point[]): Point[] {
  const points: Point[] = [];
  for (const [index, from] of ring.entries()) {
    points.push(from);
    const to = ring[(index + 1) % ring.length] as Point;
    const axis = from[0] === to[0] ? 1 : 0;
    const way = Math.sign(to[axis] - from[axis]);
    for (let at = (Math.floor((way * from[axis]) / STRIDE) + 1) * STRIDE; at < way * to[axis]; at += STRIDE)
      points.push(axis ? [from[0], way * at] : [way * at, from[1]]);
  }
  return points;
}

/** In square metres. */
function* areasOf({ rows, ends, regions, sizes }: Regions, ground: Ground): Generator<undefined, Float64Array> {
  const areas = new Float64Array(sizes.length);
  for (let row = 0; row + 1 < rows.length; row++) {
    for (let run = rows[row] as number, start = 0; run < (rows[row + 1] as number); start = ends[run++] as number) {
      const [region, end] = [regions[run] as number, ends[run] as number];
      areas[region] = (areas[region] as number) + (end - start) * measureAt(ground, "area", (start + end - 1) / 2, row);
    }
    yield;
  }
  return areas;
}

/** RFC 7946 text, one feature a line. It comes in pieces, since one polygon may have millions of holes. */
function* geoJsonOf(
  { values, sizes }: Regions,
  outlines: Outlines,
  areas: Float64Array,
  placeOf: (pixel: Point) => Point,
): Generator<string> {
  let [text, separator] = ['{"type":"FeatureCollection","features":[\n', ""];
  for (const [region, value] of values.entries()) {
    if (Number.isNaN(value)) continue;
    const properties = JSON.stringify({ value, pixels: sizes[region], area_km2: (areas[region] as number) / 1e6 });
    text += `${separator}{"type":"Feature","properties":${properties},"geometry":{"type":"Polygon","coordinates":[`;
    let isOuter = true;
    for (const ring of outlines.ringsOf(region)) {
      const places = oriented(densified(ring).map(placeOf), isOuter);
      text += (isOuter ? "" : ",") + JSON.stringify([...places, places[0]]);
      isOuter = false;
      if (text.length < CHARACTERS_AT_ONCE) continue;
      yield text;
      text = "";
    }
    text += "]}}";
    separator = ",\n";
  }
  yield `${text}\n]}\n`;
}

export const polygonize = defineTool({
  name: "polygonize",
  summary: "The outlines of a mask's or a class map's regions, as GeoJSON.",
  details:
    "One polygon for each region of pixels that share a value and an edge, with `value`, `pixels` and `area_km2`, in longitude and latitude.",
  params: {
    raster_path: raster("A mask or a map of classes.", { aliases: ["image_path"] }),
    values: optional(shaped("Only these classes, such as [1].", () => z.array(z.number()).min(1).max(MOST_CLASSES))),
    output_path: output("Ends in .geojson or .gpkg.", { suffix: "polygons", extension: ".geojson", keepsName: true }),
  },
  async run({ raster_path: map, values, output_path }, context) {
    requireVectorName(output_path);
    const grid = placedGrid(map);
    const formula = values ? `keep(x, ${values.map((value) => `x == ${value}`).join(" or ")})` : "x";
    const found = await readRegions(context.band(map), formula, false, context);
    const { signal } = context;
    const areas = await inSlices(areasOf(found, await groundOf(grid, map.path)), signal);
    const outlines = new Outlines(found);
    await inSlices(outlines.link(), signal);
    const { convert } = await converterBetween(
      { path: map.path, crs: grid.crs },
      { path: map.path, crs: LON_LAT },
      context,
    );
    const middle = convert(applyAffine(grid.geotransform, [grid.width / 2, grid.height / 2]))[0] || 0;
    const placeOf = (pixel: Point): Point => {
      const [lon, lat] = convert(applyAffine(grid.geotransform, pixel));
      return [Math.round(longitudeNear(lon, middle) * 1e9) / 1e9, Math.round(lat * 1e9) / 1e9];
    };
    if (found.values.every(Number.isNaN))
      context.findings.warn("has no such pixels, so the output is empty.", { file: map.path });
    const text = geoJsonOf(found, outlines, areas, placeOf);
    await writeVector(output_path, text, signal);
    return context.wrote(output_path);
  },
});
