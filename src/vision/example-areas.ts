import { badArgument, EarthAgentError } from "../core/errors.ts";
import { describeGrid, type Grid, sameGrid, sameSize, toPixels, type Window } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { readBand } from "../raster/read.ts";
import type { Raster } from "../raster/types.ts";
import { mapRings } from "../vector/geometry.ts";
import { crsOfLayer, placer } from "../vector/place.ts";
import { packZones, spansOf, zonesNear } from "../vector/rasterize.ts";
import type { Shape, VectorLayer } from "../vector/types.ts";
import { zonesOf } from "../vector/zones.ts";
import type { Call } from "./call.ts";
import { NO_CLASS } from "./masks.ts";
import { planTiles } from "./tiles.ts";

/** Parts of a picture whose class is known. */
export interface ExampleAreas {
  readonly labels: readonly string[];
  /** The index of each pixel's label, or `NO_CLASS`. */
  read(window: Window): Promise<Uint8Array> | Uint8Array;
}

function requireClasses(count: number, path: string): void {
  if (count >= 2 && count < NO_CLASS) return;
  const fix = `Give from 2 to ${NO_CLASS - 1} classes, with one for everything else: every pixel gets one of them.`;
  throw badArgument(`${path} has examples of ${count < 2 ? "fewer than 2" : "too many"} classes.`, fix);
}

/** A raster on the picture's grid, in which each value is a class and nodata is unlabelled. */
export async function areasOfMask(mask: Raster, grid: Grid): Promise<ExampleAreas> {
  if (!(mask.grid.geotransform ? await sameGrid(mask.grid, grid) : sameSize(mask.grid, grid))) {
    const problem = `${mask.path} is ${describeGrid(mask.grid)}, but the image is ${describeGrid(grid)}.`;
    throw new EarthAgentError("grid_mismatch", problem, "Give a mask on the image's grid, or polygons.");
  }
  if (mask.bands.length > 1) throw badArgument(`${mask.path} has several bands.`, "Give one band of class numbers.");
  const found = new Set<number>();
  for (const { core } of planTiles(grid, 1, 1024, 0).tiles) {
    for (const value of new Set(await readBand(mask.layout, 0, core)))
      if (value !== mask.bands[0]?.nodata && Number.isFinite(value)) found.add(value);
    if (found.size >= NO_CLASS) break;
  }
  requireClasses(found.size, mask.path);
  const values = [...found].sort((a, b) => a - b);
  const indexes = new Map(values.map((value, index) => [value, index]));
  return {
    labels: values.map(String),
    read: async (window) =>
      Uint8Array.from(await readBand(mask.layout, 0, window), (value) => indexes.get(value) ?? NO_CLASS),
  };
}

/** On a picture with no CRS, shapes are in the picture's own units: pixels, unless it has a geotransform. */
async function placing(call: Call, layer: VectorLayer, { path, grid }: Raster): Promise<(shape: Shape) => Shape> {
  const { crs, geotransform } = grid;
  if (!geotransform) return (shape) => shape;
  if (!crs) return (shape) => mapRings(shape, (ring) => ring.map(toPixels(geotransform)));
  const warn = (text: string): void => call.findings.warn(text, { file: layer.path });
  return placer(
    crsOfLayer(layer, crs, warn),
    { ...grid, crs, geotransform },
    { vector: layer.path, raster: path },
    warn,
  );
}

/** Features with their class in the attribute `field`. Where classes overlap, the one that the file names later holds. */
export async function areasOfLayer(
  call: Call,
  layer: VectorLayer,
  field: string,
  image: Raster,
): Promise<ExampleAreas> {
  const classes = zonesOf(layer, field);
  if (classes.some(({ name }) => name === null))
    throw badArgument(`Some features of ${layer.path} have no ${quote(field)}.`, "Give each one its class.");
  requireClasses(classes.length, layer.path);
  const zones = packZones(classes.map(await placing(call, layer, image)), false);
  return {
    labels: classes.map(({ name }) => String(name)),
    read(window) {
      const values = new Uint8Array(window.width * window.height).fill(NO_CLASS);
      for (const zone of zonesNear(zones, window)) {
        const spans = spansOf(zones, zone, window);
        for (let i = 0; i < spans.length; i += 2) values.fill(zone, spans[i], spans[i + 1]);
      }
      return values;
    },
  };
}
