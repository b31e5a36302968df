import { badArgument, present } from "../../core/errors.ts";
import { boundsMeet, boundsOf } from "../../core/grid.ts";
import { longitudeNear } from "../../core/projection.ts";
import { pixelsBehind } from "../../data/reduce/requests.ts";
import { measureSpace } from "../../data/reduce/space.ts";
import {
  converterBetween,
  emptyReason,
  openVector,
  openZones,
  placeZones,
  warnOfCoverage,
  Zones,
} from "../../data/zones.ts";
import { file, optional, raster } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { centroid, contains, verticesOf } from "../../vector/geometry.ts";
import { zoneColumns, zonesOf } from "../../vector/zones.ts";
import { bandParam, groupByParam, maskParam, vectorParams, zonesParam } from "../common/params.ts";

export const samplePoints = defineTool({
  name: "sample_points",
  summary: "A raster's value at each point of a CSV or a vector file.",
  details:
    "One row a point, in file order, with the point's own fields. `value` is that of the pixel under it, or null with a `reason`.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    points_path: file("A CSV with lon and lat (or x and y) columns, GeoJSON, a shapefile or a GeoPackage."),
    band: bandParam,
    mask: maskParam,
    ...vectorParams,
  },
  async run(args, context) {
    const field = await context.field(args.raster_path, { index: args.band - 1, masked: args.mask });
    const zones = await Zones.open(args.points_path, args, context);
    const points = await placeZones(zones, args.raster_path, context);
    if (points.features.some((feature) => verticesOf(feature).length > 1))
      throw badArgument(
        `${args.points_path} holds more than single points.`,
        "Use zonal_statistics for polygons, lines and groups of points.",
      );
    const [measured = []] = await measureSpace([{ field, statistic: "min" }], { zones }, context);
    context.used(pixelsBehind(measured));
    warnOfCoverage(
      points,
      measured.map(({ valid }) => valid),
      args.points_path,
      context,
    );
    const rows = measured.map(({ value, valid, total }, index) => {
      const fields = Object.entries(present(points.features[index]).properties);
      return {
        point: points.names[index],
        ...Object.fromEntries(
          fields.map(([name, value]) => [/^(point|value|reason)$/.test(name) ? `own_${name}` : name, value]),
        ),
        value,
        reason:
          valid > 0
            ? undefined
            : total > 0
              ? emptyReason(points, index, 1)
              : (points.reasons[index] ?? "outside the raster"),
      };
    });
    return annotated(rows, { unit: field.meaning.unit, quantity: field.meaning.quantity });
  },
});

export const countInZones = defineTool({
  name: "count_in_zones",
  summary: "How many objects, such as detections or points, lie in each zone.",
  details: "An object lies where its centroid does, so one on a border counts once. One row a zone, in file order.",
  params: {
    objects_path: file("Points, boxes or outlines: GeoJSON, a shapefile, a GeoPackage or a CSV."),
    zones_path: zonesParam,
    group_by: groupByParam,
    image_path: optional(raster("The image that was searched. A zone off it gets no count, rather than 0.")),
    ...vectorParams,
  },
  async run(args, context) {
    const objects = await openVector(args.objects_path, { mayBeEmpty: true }, null, context);
    const layer = await openVector(args.zones_path, args, objects.crs, context);
    const zones = zonesOf(layer, args.group_by);
    if (zones.every(({ polygons }) => polygons.length === 0))
      throw badArgument(
        `${args.zones_path} holds no polygons.`,
        "Check that the objects and the zones are not swapped.",
      );
    const { convert, geographic } = await converterBetween(objects, layer, context);
    const places = objects.features.map((object) => convert(centroid(object)));
    const counted = new Set<number>();
    const seen = args.image_path && (await openZones(args.zones_path, args.image_path, args, context));
    const rows = zones.map(({ name, polygons }, zone) => {
      if (seen?.reasons[zone]) return { ...zoneColumns(name, args.group_by), count: null, reason: seen.reasons[zone] };
      const inside = new Set<number>();
      for (const polygon of polygons) {
        const box = boundsOf(polygon.flat(1));
        for (const [index, [lon, y]] of places.entries()) {
          if (y < box[1] || y > box[3]) continue;
          const x = geographic ? longitudeNear(lon, (box[0] + box[2]) / 2) : lon;
          if (boundsMeet(box, [x, y, x, y]) && contains(polygon, [x, y])) inside.add(index);
        }
      }
      for (const index of inside) counted.add(index);
      return {
        ...zoneColumns(name, args.group_by),
        count: inside.size,
        reason: seen?.partial[zone] ? "only partly on the image" : undefined,
      };
    });
    if (counted.size < places.length) {
      const text = `${places.length - counted.size} of ${places.length} objects lie in no zone.`;
      context.findings.warn(text, { file: args.objects_path, caution: counted.size === 0 ? "no_data" : undefined });
    }
    return rows;
  },
});
