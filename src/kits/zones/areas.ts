import { present } from "../../core/errors.ts";
import { groundOf } from "../../core/ground.ts";
import { placedGrid } from "../../core/projection.ts";
import { emptyReason, openZones, warnOfCoverage } from "../../data/zones.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { optional, raster } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { zoneColumns } from "../../vector/zones.ts";
import { MOST_CLASSES, notClasses } from "../common/classes.ts";
import { bandParam, groupByParam, vectorParams, zonesParam } from "../common/params.ts";
import type areas from "./areas.kernel.ts";
import type { Tally } from "./areas.kernel.ts";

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
    const x = context.band(map, { index: args.band - 1 });
    const layers = [{ inputs: { x }, formula: "x" }];
    const ground = await groundOf(placedGrid(map), map.path);
    const zones = zones_path === undefined ? undefined : await openZones(zones_path, map, args, context);
    const totals = (zones?.names ?? [undefined]).map(() => new Map<number, Tally>());
    const job = {
      kernel: kernelNamed<typeof areas>("areas"),
      params: { ground, zones: zones?.packed, most: MOST_CLASSES },
      layers,
    };
    const take = (found: [number, Map<number, Tally>][]): void => {
      for (const [zone, tallies] of found) {
        const total = present(totals[zone]);
        for (const [value, { pixels, area }] of tallies) {
          const before = total.get(value) ?? { pixels: 0, area: 0 };
          total.set(value, { pixels: before.pixels + pixels, area: before.area + area });
        }
        if (total.size > MOST_CLASSES + 1) throw notClasses(map.path);
      }
    };
    if (!zones?.reasons.every(Boolean)) await context.engine.gather(job, take);
    const valid = totals.map((total) => [...total].filter(([value]) => !Number.isNaN(value)).sort(([a], [b]) => a - b));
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
        name: x.meaning.classes?.[value],
        pixels,
        area_km2: area / 1e6,
        percent: (100 * area) / whole,
      }));
    });
  },
});
