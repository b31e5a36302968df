import { present } from "../../core/errors.ts";
import type { Grid, Point, Size, Window } from "../../core/grid.ts";
import { boundsMeet, boundsOf, coveringWindow, cropGrid } from "../../core/grid.ts";
import { sharedFloats } from "../../core/shared-memory.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Warp } from "../../engine/warp.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { clipRing, mapRings } from "../../vector/geometry.ts";
import { type PackedZones, packZones } from "../../vector/rasterize.ts";
import type { Shape } from "../../vector/types.ts";
import type burnKernel from "./burn.kernel.ts";
import type { Field } from "./field.ts";
import { formulaField, kernelField } from "./field.ts";

/** Rounding must not add a row of pixels to a box that follows their edges. */
const SLACK = 1e-6;

/** The pixels around those parts of some shapes that lie on a grid; there may be none. The shapes are in pixels. */
export function windowAround(shapes: readonly Shape[], size: Size): Window {
  const whole = [0, 0, size.width, size.height] as const;
  const corners = shapes.flatMap(({ polygons, paths }): Point[] => {
    const outlines = boundsOf(polygons.flatMap(([outline = []]) => clipRing(outline, whole)));
    const lines = paths.map(boundsOf).filter((bounds) => boundsMeet(bounds, whole));
    return [
      [outlines[0] + SLACK, outlines[1] + SLACK],
      [outlines[2] - SLACK, outlines[3] - SLACK],
      // A point on an edge belongs to the pixel after it.
      ...lines.flatMap(([left, top, right, bottom]): Point[] => [
        [left, top],
        [right + SLACK, bottom + SLACK],
      ]),
    ];
  });
  const [left, top, right, bottom] = boundsOf(corners);
  return left > right
    ? { x: 0, y: 0, width: 0, height: 0 }
    : coveringWindow(
        [
          [left, top],
          [right, bottom],
        ],
        size,
      );
}

/** A window of a field, with its pixels as they are. */
export function cropped(field: Field, window: Window): Field {
  const warp: Warp = {
    method: "nearest",
    target: [window.x, 1, 0, window.y, 0, 1],
    source: [0, 1, 0, 0, 0, 1],
    span: [1, 1],
  };
  const extent = [0, 0, window.width, window.height] as const;
  return { ...field, grid: cropGrid(field.grid, window), node: { kind: "warped", field, warp, extent } };
}

/** Each zone's value, or else 1, in its pixels. The others are invalid. */
export function burned(grid: Grid, zones: PackedZones, values?: readonly number[], measure?: Measure): Field {
  const params = { zones, values: values && sharedFloats(values) };
  return kernelField(grid, { kernel: kernelNamed<typeof burnKernel>("burn"), params, inputs: [], planes: 1 }, measure);
}

/** Fields of one grid, invalid outside some shapes. The shapes are in pixels. */
export function keptInside(fields: readonly Field[], shapes: readonly Shape[], allTouched = false): Field[] {
  const inside = burned(present(fields[0]).grid, packZones(shapes, allTouched));
  return fields.map((x) => formulaField("keep(x, inside)", { x, inside }, x.meaning));
}

export function shifted(shape: Shape, { x, y }: Window): Shape {
  return mapRings(shape, (ring) => ring.map(([column, row]) => [column - x, row - y]));
}
