import { createHash } from "node:crypto";
import { describeCrs, projDefinition } from "../core/crs.ts";
import { type Affine, applyAffine, type Grid, type Point } from "../core/grid.ts";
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

async function unitsOf({ crs }: Grid): Promise<Frame["units"]> {
  const definition = (crs && (await projDefinition(crs))) ?? "";
  if (crs?.epsg === 3857) return "mercator";
  if (/^(\+proj=longlat|GEOG)/.test(definition)) return "degrees";
  return definition.startsWith("+proj") && !/to_meter|=(merc|eqc)\b/.test(definition) ? "metres" : "other";
}

export async function placementOf(grid: Grid): Promise<Placement> {
  const { geotransform: t, crs, width, height } = grid;
  const northUp = t && t[1] > 0 && t[5] < 0 && t[2] === 0 && t[4] === 0;
  const transform = northUp ? t : COLUMNS_AND_ROWS;
  const frame: Frame = northUp
    ? { id: digest(crs?.epsg ?? crs), label: describeCrs(crs), units: await unitsOf(grid) }
    : { id: digest(grid), label: t ? "The image's own pixel grid" : "Not georeferenced", units: "other" };
  const [east, south] = applyAffine(transform, [width, height]);
  return { frame, transform, extent: [transform[0], south, east, transform[3]] };
}

/** Column and row, with their fractions. */
export function toPixel({ transform: t }: Placement, [x, y]: Point): Point {
  return [(x - t[0]) / t[1], (y - t[3]) / t[5]];
}
