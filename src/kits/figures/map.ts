import * as z from "zod";
import { badArgument, present } from "../../core/errors.ts";
import { openVector, openZones } from "../../data/zones.ts";
import { SCALE_KINDS } from "../../render/legend.ts";
import { columnOf } from "../../render/table-column.ts";
import { choice, optional, raster, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { groupingOf } from "../../vector/zones.ts";
import { groupByParam, vectorParams, zonesParam } from "../common/params.ts";
import { bandIndex, fieldOf, figureParams, requireOne, tableParams, writeFigure } from "./shared.ts";

export const drawMap = defineTool({
  name: "draw_map",
  standardOnly: true,
  acceptsCloud: true,
  summary: "A map of a raster, mask, RGB image or zone table.",
  details:
    "With a legend and a scale bar. Give image_path, with zones_path for boundaries, or a table with the zones_path and group_by that made it. Each map of a set has its own colours, unless range is given.",
  params: {
    image_path: optional(raster("The raster.", { aliases: ["raster_path"] })),
    bands: optional(shaped("One band, or red, green and blue, counted from 1.", () => z.array(z.int().min(1)))),
    ...tableParams,
    zones_path: optional(zonesParam),
    group_by: groupByParam,
    ...vectorParams,
    scale: choice("diverging centres the colours on zero.", SCALE_KINDS, { default: "auto" }),
    colormap: optional(text("viridis, gray, RdYlGn or another Matplotlib name.")),
    range: optional(shaped("The values at the ends of the colours: [low, high].", () => z.array(z.number()).length(2))),
    ...figureParams("map"),
  },
  run(args, context) {
    const { image_path, table, zones_path, title, scale, colormap } = args;
    requireOne({ image_path, table });
    const range = args.range && ([present(args.range[0]), present(args.range[1])] as const);
    if (range && range[0] >= range[1])
      throw badArgument(`range is ${range.join(" to ")}.`, "Give the lower value first.");
    const options = { title, scale, colormap, range };
    return writeFigure(args.output_path, context, async () => {
      if (image_path) {
        const zones = zones_path === undefined ? undefined : await openZones(zones_path, image_path, args, context);
        const { drawRasterMap } = await import("../../render/map.ts");
        return drawRasterMap(
          image_path,
          context.engine,
          {
            ...options,
            boundaries: zones?.shapes,
            bands: args.bands?.map((band) => bandIndex(image_path, band)),
          },
          (index) => context.field(image_path, { index }),
        );
      }
      if (!zones_path) throw badArgument("A table has no shapes.", "Give the zones_path that it was made with.");
      const { drawZoneMap } = await import("../../render/zone-map.ts");
      const column = columnOf(present(table), fieldOf(present(table), args.field, context), context.originOf("table"));
      return drawZoneMap(await openVector(zones_path, args, null, context), column, {
        ...options,
        groupBy: groupingOf(present(table)) ?? args.group_by,
      });
    });
  },
});
