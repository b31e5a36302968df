import { createHash } from "node:crypto";
import { describeCrs } from "../core/crs.ts";
import { type Affine, applyAffine, type Grid, type Point } from "../core/grid.ts";
import { projectionOf } from "../core/projection.ts";
import type { Extent, Frame } from "./api.ts";

const COLUMNS_AND_ROWS: Affine = [0, 1, 0, 0, 0, -1];

/** Where a grid lies on a map. */
export interface Placement {
  readonly frame: Frame;
  /** From pixels to the frame. It never rotates or flips. */
  readonly transform: Affine;
  readonly extent: Extent;
}

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

function unitsOf({ crs }: Grid, definition = ""): Frame["units"] {
  if (crs?.epsg === 3857) return "mercator";
  if (/^(\+proj=longlat|GEOG)/.test(definition)) return "degrees";
  return definition.startsWith("+proj") && !/to_meter|=(merc|eqc)\b/.test(definition) ? "metres" : "other";
}

export async function placementOf(grid: Grid): Promise<Placement> {
  const { geotransform: t, crs, width, height } = grid;
  const northUp = t && t[1] > 0 && t[5] < 0 && t[2] === 0 && t[4] === 0;
  const transform = northUp ? t : COLUMNS_AND_ROWS;
  const { definition } = (crs && (await projectionOf(crs, "").catch(() => undefined))) ?? {};
  const [east, south] = applyAffine(transform, [width, height]);
  const units = unitsOf(grid, definition);
  // A grid of -180 to 180 may reach half a cell beyond.
  const middle = units === "degrees" && east > 180 + transform[1] ? 180 : undefined;
  const frame: Frame = northUp
    ? { id: digest(crs?.epsg ?? crs), label: describeCrs(crs), units, definition, middle }
    : { id: digest(grid), label: t ? "The image's own pixel grid" : "Not georeferenced", units: "other" };
  return { frame, transform, extent: [transform[0], south, east, transform[3]] };
}

/** Column and row, with their fractions. */
export function toPixel({ transform: t }: Placement, [x, y]: Point): Point {
  return [(x - t[0]) / t[1], (y - t[3]) / t[5]];
}
