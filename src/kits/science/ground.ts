import { badArgument, present, throwIfCancelled } from "../../core/errors.ts";
import { yieldIfBusy } from "../../core/event-loop.ts";
import { ownerOf } from "../../data/fields/extents.ts";
import type { Field } from "../../data/fields/field.ts";
import { distanceToFeatures, distanceToMask } from "../../data/ground/distance.ts";
import { featuresOnGlobe } from "../../data/ground/features.ts";
import { LARGEST_TPI_WINDOW, TERRAIN, terrainField } from "../../data/ground/terrain.ts";
import { Zones } from "../../data/zones.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Arguments } from "../../toolbox/declare/params.ts";
import { boolean, choice, file, integer, number, optional, output, source } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { areaOnGlobe } from "../../vector/geodesy.ts";
import { formatGeoJson } from "../../vector/geojson.ts";
import { type Feature, isVectorName } from "../../vector/types.ts";
import { requireVectorName, writeVector } from "../../vector/write.ts";
import { vectorParams } from "../common/params.ts";
import { gridOfSource, layerOfSource } from "../common/sources.ts";
import { writeFields } from "../common/write-fields.ts";

export const terrain = defineTool({
  name: "terrain",
  summary: "The aspect, hillshade, topographic position index or slope of an elevation model.",
  details:
    "Distances are true ones, also on grids in degrees. aspect is the downhill direction, clockwise from grid north; flat ground has none. hillshade runs from 1 to 255, without cast shadows. tpi is the height less the mean of the window's other pixels. A window with a gap gives nodata.",
  source: "Horn (1981), Proceedings of the IEEE 69.",
  standardOnly: true,
  params: {
    dem_path: source("Elevation: a raster or a query.", { aliases: ["raster_path", "image_path"] }),
    measure: choice("What to compute.", ["aspect", "hillshade", "tpi", "slope"]),
    azimuth: number("The sun's bearing, in degrees.", { default: TERRAIN.azimuth, min: 0, max: 360 }),
    altitude: number("Its height.", { default: TERRAIN.altitude, min: 0, max: 90 }),
    size: integer("tpi's window in pixels; odd.", { default: TERRAIN.size, min: 3, max: LARGEST_TPI_WINDOW }),
    z_factor: optional(number("Metres in one unit of height; by default as the file says, or 1.")),
    output_path: output("Where to write.", { suffix: "terrain", keepsName: true }),
  },
  async run({ dem_path, output_path, ...rule }, context) {
    const { field } = await layerOfSource(dem_path, context, output_path);
    await writeFields(output_path, [await terrainField(field, rule)], context, {
      bands: [{ description: rule.measure }],
    });
    return output_path;
  },
});

const distanceParams = {
  source_path: source("A vector file, a mask, or a query such as ndwi > 0.", { orVector: true }),
  reference_path: optional(source("For a vector file: the raster or query whose grid the result takes.")),
  output_path: output("Where to write.", { suffix: "distance", keepsName: true }),
  ...vectorParams,
};

async function distanceOf(args: Arguments<typeof distanceParams>, context: ToolContext): Promise<Field> {
  const { source_path: given, reference_path: reference, output_path } = args;
  if (typeof given === "string" && isVectorName(given)) {
    if (!reference) throw badArgument("A vector file has no grid.", "Give reference_path: a raster of the area.");
    const grid = ownerOf(await gridOfSource(reference, context, output_path));
    return distanceToFeatures(await Zones.open(given, args, context), grid, context);
  }
  if (reference) context.findings.note("A mask keeps its own grid. To move the result, use align_raster.");
  const { field } = await layerOfSource(given, context, output_path);
  return distanceToMask(field, context);
}

export const distanceTo = defineTool({
  name: "distance_to",
  summary: "Each pixel's distance in metres to the nearest feature, or to the nearest marked pixel of a mask.",
  details:
    "True metres from the pixel's centre, on any grid. It is 0 inside polygons, and features beyond the grid count. A mask marks with any valid value but 0.",
  standardOnly: true,
  comparesDates: true,
  params: distanceParams,
  async run(args, context) {
    const field = await distanceOf(args, context);
    await writeFields(args.output_path, [field], context, { bands: [{ description: "distance" }], masks: true });
    return args.output_path;
  },
});

/** Further than this, a buffer could hold both poles or meet itself. */
const WIDEST_BUFFER = 5_000_000;

export const buffer = defineTool({
  name: "buffer",
  summary: "The area within some metres of each feature, as GeoJSON.",
  details:
    "True metres, in any CRS. Features keep their fields. Returns the path, the number of features and the sum of their areas, in which overlaps count twice unless dissolved.",
  standardOnly: true,
  params: {
    features_path: file("Points, lines or polygons: GeoJSON, a shapefile, a GeoPackage or a CSV."),
    distance: number("In metres.", { min: 0.1, max: WIDEST_BUFFER }),
    dissolve: boolean("Unite them into one feature.", { default: false }),
    output_path: output("Where to write.", { suffix: "buffer", extension: ".geojson", keepsName: true }),
    ...vectorParams,
  },
  async run(args, context) {
    requireVectorName(args.output_path);
    const { buffered, dissolved } = await import("../../vector/buffer.ts");
    const { layer } = await Zones.open(args.features_path, args, context);
    const { shapes, toLonLat } = await featuresOnGlobe(layer, layer.features, null, context);
    const each: Feature[] = [];
    for (const [at, shape] of shapes.entries()) {
      const polygons = await buffered(shape, toLonLat, args.distance);
      if (polygons.length > 0) each.push({ polygons, paths: [], properties: present(layer.features[at]).properties });
      await yieldIfBusy();
      throwIfCancelled(context.signal);
    }
    if (each.length < shapes.length)
      context.findings.warn(`${shapes.length - each.length} of ${shapes.length} features have no geometry.`, {
        file: layer.path,
      });
    const features = args.dissolve
      ? [{ polygons: dissolved(each.flatMap(({ polygons }) => polygons)), paths: [], properties: {} }]
      : each;
    await writeVector(args.output_path, formatGeoJson(features), context.signal);
    const area = features.flatMap(({ polygons }) => polygons).reduce((sum, polygon) => sum + areaOnGlobe(polygon), 0);
    return { path: context.wrote(args.output_path), features: features.length, area_km2: area / 1e6 };
  },
});
