import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { boundsMeet, boundsOf, coveringWindow, describeGrid, type Point, type Window } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { placedGrid } from "../../core/projection.ts";
import { listSome } from "../../core/text.ts";
import {
  allTouchedParam,
  crsArgument,
  groupByParam,
  openZones,
  vectorParams,
  warnAbout,
  type ZoneOptions,
  zonesParam,
} from "../../data/zones.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { ToolContext } from "../../toolbox/call/context.ts";
import { type Dataset, optional, output, raster, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { fitsLonLat } from "../../vector/geojson.ts";
import { clipRing, signedArea, verticesOf } from "../../vector/geometry.ts";
import { placer } from "../../vector/place.ts";
import { packZones } from "../../vector/rasterize.ts";
import type { Shape } from "../../vector/types.ts";
import { asResults, likeSource, reframed, shiftedBands } from "../common/storage.ts";
import type clip from "./clip.kernel.ts";

/** Rounding must not add a row of pixels to a box that follows their edges. */
const SLACK = 1e-6;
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
          [right, south],
          [right, north],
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

/** The pixels around those parts of the shapes that lie on the raster. */
function windowAround(shapes: readonly Shape[], { grid, path }: Dataset): Window {
  const whole = [0, 0, grid.width, grid.height] as const;
  const vertices = shapes.flatMap(({ polygons, paths }) =>
    verticesOf({
      polygons: polygons.map(([outline = []]) => [clipRing(outline, whole)]),
      paths: paths.filter((line) => boundsMeet(boundsOf(line), whole)),
    }),
  );
  const [left, top, right, bottom] = boundsOf(vertices);
  const ends: Point[] = [
    [left + SLACK, top + SLACK],
    [right - SLACK, bottom - SLACK],
  ];
  const window = coveringWindow(ends, grid);
  if (vertices.length > 0 && window.width * window.height > 0) return window;
  const problem = `The area lies outside the raster ${path}, which is ${describeGrid(grid)}.`;
  throw new EarthAgentError("no_data", problem, "Check its CRS, and that longitude or easting comes first.");
}

/** A box that is skewed on the grid, or split by its seam, leaves much of the window around it empty. */
function fillsWindow(shapes: readonly Shape[], { x, y, width, height }: Window): boolean {
  const rings = shapes.flatMap(({ polygons }) =>
    polygons.map(([ring = []]) => clipRing(ring, [x, y, x + width, y + height])),
  );
  const [area = 0, ...others] = rings.map((ring) => Math.abs(signedArea(ring))).filter((size) => size > SLACK);
  // Up to a pixel on each side is only rounding.
  return others.length === 0 && area >= LEAST_FILL * Math.max(0, width - 2) * Math.max(0, height - 2);
}

export const clipRaster = defineTool({
  name: "clip_raster",
  summary: "Cuts a raster to a box or to polygons.",
  details:
    "Pixels are not resampled. Those outside the polygons become nodata, as do those outside a box that is far from a rectangle on the grid.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    bbox: optional(
      shaped("[west, south, east, north] in degrees, in the raster's CRS, or in crs.", () =>
        z.array(z.number()).length(4),
      ),
    ),
    zones_path: optional(zonesParam),
    group_by: groupByParam,
    zone: optional(text("Only the zone of this name.")),
    all_touched: allTouchedParam,
    ...vectorParams,
    output_path: output("Where to write.", { suffix: "clip", keepsName: true }),
  },
  async run(args, context) {
    const { raster_path: source, bbox, zones_path } = args;
    if (Boolean(bbox) === Boolean(zones_path))
      throw badArgument("clip_raster needs one area.", "Give either bbox or zones_path.");
    const shapes = zones_path
      ? await chosenZones(zones_path, args.zone, source, args, context)
      : [await boxOnGrid(bbox ?? [], args.crs, source, context)];
    const { x, y, width, height } = windowAround(shapes, source);
    const masks = Boolean(zones_path) || !fillsWindow(shapes, { x, y, width, height });
    const on = { ...source, grid: reframed(placedGrid(source), [x, y], width, height) };
    const bands = shiftedBands(source, [x, y], context);
    const options = await likeSource(bands, { exact: true, gapless: !masks }, context);
    const masked = {
      kernel: kernelNamed<typeof clip>("clip"),
      params: { zones: packZones(shapes, args.all_touched), x, y },
      layers: [asResults(bands)],
    };
    return context.write(
      args.output_path,
      { ...(masks ? masked : asResults(bands)), on },
      { ...options, date: source.date ?? "" },
    );
  },
});
