import { present } from "../../core/errors.ts";
import { tallyClasses, validClasses } from "../../data/classes/areas.ts";
import { storedField } from "../../data/fields/field.ts";
import { emptyReason, openZones, warnOfCoverage } from "../../data/zones.ts";
import { optional, raster } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { zoneColumns } from "../../vector/zones.ts";
import { bandParam, groupByParam, vectorParams, zonesParam } from "../common/params.ts";

export const classAreas = defineTool({
  name: "class_areas",
  summary: "The true area in km² of each class of a map or mask, in all or in each zone.",
  details:
    "Areas are on the WGS 84 ellipsoid, so grids in degrees and in Mercator are right too. `percent` is of the valid area. `name` is given where the map names its classes.",
  params: {
    raster_path: raster("A mask or a map of classes.", { aliases: ["image_path"] }),
    zones_path: optional(zonesParam),
    group_by: groupByParam,
    band: bandParam,
    ...vectorParams,
  },
  async run(args, context) {
    const { raster_path: map, zones_path } = args;
    const field = storedField(context.band(map, { index: args.band - 1 }));
    const zones = zones_path === undefined ? undefined : await openZones(zones_path, map, args, context);
    const totals = await tallyClasses(field, zones, context);
    const valid = totals.map(validClasses);
    if (zones)
      warnOfCoverage(
        zones,
        valid.map(({ length }) => length),
        present(zones_path),
        context,
      );
    return valid.flatMap((classes, index): object[] => {
      const zone = zoneColumns(zones?.names[index], args.group_by);
      if (zones && classes.length === 0)
        return [
          {
            ...zone,
            class: null,
            pixels: 0,
            area_km2: null,
            percent: null,
            reason: emptyReason(zones, index, present(totals[index]).size),
          },
        ];
      const whole = classes.reduce((sum, [, { area }]) => sum + area, 0);
      return classes.map(([value, { pixels, area }]) => ({
        ...zone,
        class: value,
        name: field.meaning.classes?.[value],
        pixels,
        area_km2: area / 1e6,
        percent: (100 * area) / whole,
      }));
    });
  },
});
