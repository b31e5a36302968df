import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { boundsOf, corners, describeGrid, pixelCount, type Window } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { placedGrid } from "../../core/projection.ts";
import { listSome } from "../../core/text.ts";
import { cropped, keptInside, shifted, windowAround } from "../../data/fields/crop.ts";
import { storedField } from "../../data/fields/field.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { crsArgument, openZones, warnAbout, type ZoneOptions } from "../../data/zones.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { type Dataset, optional, output, raster, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { fitsLonLat } from "../../vector/geojson.ts";
import { clipRing, signedArea } from "../../vector/geometry.ts";
import { placer } from "../../vector/place.ts";
import type { Shape } from "../../vector/types.ts";
import { allTouchedParam, groupByParam, vectorParams, zonesParam } from "../common/params.ts";
import { likeSource } from "../common/storage.ts";
import { allBands } from "./copy.ts";

/** In square pixels. */
const SLIVER = 1e-6;
const LEAST_FILL = 0.85;

async function boxOnGrid(
  [west = 0, south = 0, east = 0, north = 0]: number[],
  name: string | undefined,
  source: Dataset,
  context: ToolContext,
): Promise<Shape> {
  const grid = placedGrid(source);
  const boxTo = (right: number): Shape => ({
    polygons: [
      [
        [
          [west, south],
          // With a vertex halfway, no side of a wide box passes for a jump across the antimeridian.
          [(west + right) / 2, south],
          [right, south],
          [right, north],
          [(west + right) / 2, north],
          [west, north],
        ],
      ],
    ],
    paths: [],
  });
  const crs = name ? crsArgument(name) : fitsLonLat([boxTo(east)]) ? LON_LAT : grid.crs;
  const right = crs.epsg === LON_LAT.epsg && west > 0 && east < 0 ? east + 360 : east;
  if (!(west < right && south < north))
    throw badArgument("bbox is empty or inside out.", "Give it as [west, south, east, north].");
  return (await placer(crs, grid, { vector: "bbox", raster: source.path }, warnAbout(source.path, context)))(
    boxTo(right),
  );
}

function boxOfPixels([x = 0, y = 0, right = 0, bottom = 0]: number[]): Shape {
  if (x < right && y < bottom)
    return { polygons: [[corners({ x, y, width: right - x, height: bottom - y })]], paths: [] };
  throw badArgument("pixels is empty or inside out.", "Give it as [left, top, right, bottom].");
}

async function chosenZones(
  path: string,
  wanted: string | undefined,
  source: Dataset,
  options: ZoneOptions,
  context: ToolContext,
): Promise<Shape[]> {
  const { names, shapes } = await openZones(path, source, options, context);
  const chosen = shapes.filter((_, zone) => wanted === undefined || String(names[zone]) === wanted);
  if (chosen.length > 0) return chosen;
  throw badArgument(
    `${path} has no zone ${quote(wanted)}.`,
    `Name its field as group_by, or use one of: ${listSome(names.map(String), 20)}.`,
  );
}

function requireWindow(shapes: readonly Shape[], { grid, path }: Dataset): Window {
  const window = windowAround(shapes, grid);
  if (pixelCount(window) > 0) return window;
  const problem = `The area lies outside the raster ${path}, which is ${describeGrid(grid)}.`;
  throw new EarthAgentError("no_data", problem, "Check its CRS, and that longitude or easting comes first.");
}

/** A box that is skewed on the grid, or split by its seam, leaves much of the window around it empty. */
function fillsWindow(shapes: readonly Shape[], { x, y, width, height }: Window): boolean {
  const rings = shapes.flatMap(({ polygons }) =>
    polygons.map(([ring = []]) => clipRing(ring, [x, y, x + width, y + height])),
  );
  const [ring = [], ...others] = rings.filter((each) => Math.abs(signedArea(each)) > SLIVER);
  const [left, top, right, bottom] = ring.length > 0 ? boundsOf(ring) : [0, 0, width - 1, height - 1];
  // Half a pixel on each side is only rounding.
  const around = Math.max(0, right - left - 1) * Math.max(0, bottom - top - 1);
  return others.length === 0 && Math.abs(signedArea(ring)) >= LEAST_FILL * around;
}

export const clipRaster = defineTool({
  name: "clip_raster",
  summary: "Cuts a raster to a box or to polygons.",
  details:
    "Pixels are not resampled. Those outside the polygons become nodata, as do those outside a box that is far from a rectangle on the grid.",
  acceptsCloud: true,
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    bbox: optional(
      shaped("[west, south, east, north] in degrees, in the raster's CRS, or in crs.", () =>
        z.array(z.number()).length(4),
      ),
    ),
    pixels: optional(
      shaped("[left, top, right, bottom] in columns and rows, for any image.", () => z.array(z.int()).length(4)),
    ),
    zones_path: optional(zonesParam),
    group_by: groupByParam,
    zone: optional(text("Only the zone of this name.")),
    all_touched: allTouchedParam,
    ...vectorParams,
    output_path: output("Where to write.", { suffix: "clip", keepsName: true }),
  },
  async run(args, context) {
    const { raster_path: source, bbox, pixels, zones_path } = args;
    if ([bbox, pixels, zones_path].filter(Boolean).length !== 1)
      throw badArgument("clip_raster needs one area.", "Give either bbox or zones_path, or else pixels.");
    const shapes = zones_path
      ? await chosenZones(zones_path, args.zone, source, args, context)
      : [pixels ? boxOfPixels(pixels) : await boxOnGrid(bbox ?? [], args.crs, source, context)];
    const window = requireWindow(shapes, source);
    const masks = Boolean(zones_path) || !fillsWindow(shapes, window);
    const bands = allBands(source, context);
    const options = await likeSource(bands, { exact: true, gapless: !masks }, context);
    const fields = bands.map((band) => cropped(storedField(band), window));
    const kept = masks
      ? keptInside(
          fields,
          shapes.map((shape) => shifted(shape, window)),
          args.all_touched,
        )
      : fields;
    return context.write(args.output_path, jobOf(kept), { ...options, date: source.date ?? "", masks });
  },
});
