import { entryOf } from "../../core/collections.ts";
import { gridKey } from "../../core/grid.ts";
import { groundOf, isTrueToScale } from "../../core/ground.ts";
import { isPlaced, placedGrid } from "../../core/projection.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { summarizeValues } from "../../stats/summary.ts";
import type { Owned } from "./extents.ts";
import type { Field } from "./field.ts";
import { kernelField } from "./field.ts";
import type groundAreaKernel from "./ground-area.kernel.ts";

/** On a projected grid, pixels whose areas are within this ratio count as equal, as those of a UTM scene are. */
const EQUAL_AREAS = 0.995;
const GRIDS_KEPT = 64;

interface Areas {
  readonly field: Field;
  /** Of the smallest pixel to the largest. */
  readonly ratio: number;
  readonly byLatitude: boolean;
}

const measured = new Map<string, Promise<Areas>>();

function areasOf(raster: Owned): Promise<Areas> {
  const grid = placedGrid(raster);
  if (measured.size > GRIDS_KEPT) measured.clear();
  return entryOf(measured, gridKey(grid), async () => {
    const ground = await groundOf(grid, raster.path);
    const run = { kernel: kernelNamed<typeof groundAreaKernel>("ground-area"), params: ground, inputs: [], planes: 1 };
    const { min, max } = summarizeValues([...ground.nodes.area]);
    return { ratio: min / max, byLatitude: ground.byLatitude, field: kernelField(grid, run, { unit: "km²" }) };
  });
}

/** The true area of each pixel, in km². */
export async function groundArea(raster: Owned): Promise<Field> {
  return (await areasOf(raster)).field;
}

/** What to weigh a grid's pixels by. Undefined where they are equal, or their place is unknown. */
export async function areaWeights(raster: Owned, equalFrom?: number): Promise<Field | undefined> {
  if (!isPlaced(raster.grid) || isTrueToScale(raster.grid)) return undefined;
  const areas = await areasOf(raster).catch(() => undefined);
  return areas && areas.ratio < (equalFrom ?? (areas.byLatitude ? 1 - 1e-9 : EQUAL_AREAS)) ? areas.field : undefined;
}
