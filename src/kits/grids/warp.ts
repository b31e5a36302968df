import * as z from "zod";
import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { boundsMeet, boundsOf, centre, describeGrid, samplePlaces } from "../../core/grid.ts";
import { type PlacedGrid, placedGrid, projectionOf } from "../../core/projection.ts";
import { brief } from "../../core/text.ts";
import { MOST_CLASSES } from "../../data/classes/limit.ts";
import { COUNT_DESCRIPTION } from "../../data/fields/counts.ts";
import { type Owned, placesIn } from "../../data/fields/extents.ts";
import { type BandInput, formulaField, storedField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { measureUnder, onGrid, requireSaneSize } from "../../data/fields/regrid.ts";
import { crsArgument } from "../../data/zones.ts";
import { WARP_METHODS, type Warp } from "../../engine/warp.ts";
import type { OutputBand, ToolContext } from "../../toolbox/declare/context.ts";
import { choice, type Dataset, number, optional, output, raster, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { likeSource } from "../common/storage.ts";
import { allBands, isExact } from "./copy.ts";

const resamplingParam = choice(
  "sum keeps the total of counts, such as people. mode is the class that covers most, and fraction the share in `values`. Classes are never interpolated.",
  WARP_METHODS,
  { default: "nearest" },
);
const valuesParam = optional(
  shaped("For fraction: the classes to count; by default all but 0.", () =>
    z.array(z.number()).min(1).max(MOST_CLASSES),
  ),
);

interface Resampling {
  readonly resampling: Warp["method"];
  readonly values?: readonly number[];
  readonly output_path: string;
}

async function writeWarped(
  source: Dataset,
  target: Owned,
  { resampling: method, values, output_path: path }: Resampling,
  context: ToolContext,
): Promise<string> {
  if (values && method !== "fraction")
    throw badArgument(`values has no use with ${method}.`, 'Give resampling "fraction", or leave values out.');
  const bands = allBands(source, context);
  const moved = await mapInOrder(bands, 1, (band) => {
    const x = storedField(band);
    const chosen = values && formulaField(values.map((value) => `x == ${value}`).join(" or "), { x });
    return onGrid(chosen ?? x, target, context, method);
  });
  const describe = ({ meaning, reading }: BandInput): OutputBand => ({
    ...measureUnder(method, meaning),
    description: method === "sum" ? source.bands[reading.band]?.description || COUNT_DESCRIPTION : "fraction",
  });
  const options = /sum|fraction/.test(method)
    ? { bands: bands.map(describe) }
    : await likeSource(bands, { exact: isExact(bands, method) }, context);
  // The date is the source's alone, even where it has none.
  return context.write(
    path,
    { ...jobOf(moved), on: target.grid },
    { ...options, date: source.date ?? "", masks: true },
  );
}

export const alignRaster = defineTool({
  name: "align_raster",
  summary: "Puts a raster on another raster's grid, in any CRS, so that the two can be combined.",
  details:
    "Keeps every band, with its scale applied and its unit. Use average when the new pixels are much larger, and sum for counts.",
  comparesDates: true,
  acceptsCloud: true,
  params: {
    raster_path: raster("The raster to move.", { aliases: ["image_path"] }),
    reference_path: raster("The raster whose grid it takes."),
    resampling: resamplingParam,
    output_path: output("Where to write.", { suffix: "aligned", keepsName: true }),
    values: valuesParam,
  },
  async run({ raster_path: source, reference_path: reference, ...how }, context) {
    const grid = placedGrid(reference);
    const [there, here] = [
      await projectionOf(grid.crs, reference.path),
      await projectionOf(placedGrid(source).crs, source.path),
    ];
    // A small raster's outline is sound in a large one's CRS, but not the other way round.
    const meets =
      boundsMeet(boundsOf(await placesIn(source, there, centre(grid)[0])), boundsOf(samplePlaces(grid, 1))) ||
      boundsMeet(
        boundsOf(await placesIn(reference, here, centre(source.grid)[0])),
        boundsOf(samplePlaces(source.grid, 1)),
      );
    if (!meets) {
      const problem = `${source.path} is ${describeGrid(source.grid)}, and does not overlap ${reference.path}, which is ${describeGrid(grid)}.`;
      throw new EarthAgentError("grid_mismatch", problem, "Use rasters of one place.");
    }
    return writeWarped(source, { grid, path: reference.path }, how, context);
  },
});

export const reprojectRaster = defineTool({
  name: "reproject_raster",
  summary: "A raster in another CRS, at another pixel size, or both.",
  details: "By default the pixel keeps about its size, as in gdalwarp. To match another raster, use align_raster.",
  acceptsCloud: true,
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    crs: optional(text("Such as EPSG:4326, or WKT; by default the raster's own.")),
    resolution: optional(number("The side of a pixel in that CRS's unit: metres, or degrees.", { min: 0 })),
    resampling: resamplingParam,
    output_path: output("Where to write.", { suffix: "reprojected", keepsName: true }),
    values: valuesParam,
  },
  async run({ raster_path: source, crs: name, resolution, ...how }, context) {
    const own = placedGrid(source);
    if (!name && !resolution)
      throw badArgument("reproject_raster was given nothing to change.", "Give crs, resolution or both.");
    const crs = name ? crsArgument(name) : own.crs;
    const projection = await projectionOf(crs, "The output");
    const places = await placesIn(source, projection);
    const [west, south, east, north] = boundsOf(places);
    if (!(east > west && north > south))
      throw badArgument(`${source.path} lies outside the area of ${name}.`, "Choose another CRS.");
    const [first, last] = [present(places[0]), present(places.at(-1))];
    const diagonal = Math.hypot(last[0] - first[0], last[1] - first[1]);
    // The corners of a raster around a pole or of the whole world can meet.
    const whole = Math.hypot(east - west, north - south);
    const natural = (diagonal > whole / 4 ? diagonal : whole) / Math.hypot(own.width, own.height);
    const side = resolution || natural;
    const fix = `resolution is in ${projection.geographic ? "degrees" : "the CRS's unit"}; the pixels are now about ${brief(natural, 3)}.`;
    if (side > 2 * whole) throw badArgument(`A pixel of ${side} is larger than the whole raster.`, fix);
    const count = (length: number): number =>
      Math.max(1, resolution ? Math.ceil(length / side - 1e-6) : Math.round(length / side));
    const grid: PlacedGrid = {
      crs,
      width: count(east - west),
      height: count(north - south),
      geotransform: [west, side, 0, north, 0, -side],
    };
    requireSaneSize(grid, fix);
    return writeWarped(source, { grid, path: "The output" }, how, context);
  },
});
