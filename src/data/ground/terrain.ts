import { badArgument, EarthAgentError } from "../../core/errors.ts";
import type { Point } from "../../core/grid.ts";
import { toPixels } from "../../core/grid.ts";
import { groundOf } from "../../core/ground.ts";
import { placedGrid } from "../../core/projection.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import { conversion } from "../../sensors/units.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { formulaField, kernelField } from "../fields/field.ts";
import type positionIndex from "./position-index.kernel.ts";
import type terrain from "./terrain.kernel.ts";

export const TERRAIN_MEASURES = {
  slope: { unit: "degrees" },
  aspect: { unit: "degrees" },
  hillshade: {},
  tpi: { quantity: "difference", unit: "m" },
} as const satisfies Record<string, Measure>;

export type TerrainMeasure = keyof typeof TERRAIN_MEASURES;

export const TERRAIN = { azimuth: 315, altitude: 45, size: 3 } as const;
export const LARGEST_TPI_WINDOW = 201;

export interface TerrainRule {
  readonly measure: TerrainMeasure;
  readonly azimuth?: number;
  readonly altitude?: number;
  readonly size?: number;
  /** By default, what the heights' unit says. */
  readonly z_factor?: number;
}

/** The metres in one unit of some heights. Those of no known unit are taken to be in metres. */
export function metresIn({ unit, quantity }: Measure): number {
  if (/^us.*f(oo)?t$/i.test(unit ?? "")) return 1200 / 3937;
  const factor = unit ? conversion(unit, "m", true)?.factor : undefined;
  if (factor !== undefined || !quantity || /difference/.test(quantity)) return factor ?? 1;
  throw new EarthAgentError(
    "wrong_quantity",
    `Terrain is measured on heights, and this is ${QUANTITIES[quantity].label}.`,
    "Give an elevation model. For the slope of values over time, use .trend().",
  );
}

export async function terrainField(given: Field, rule: TerrainRule): Promise<Field> {
  const { measure, azimuth = TERRAIN.azimuth, altitude = TERRAIN.altitude, size = TERRAIN.size } = rule;
  const inputs = [formulaField("x * factor", { x: given, factor: rule.z_factor ?? metresIn(given.meaning) })];
  if (measure === "tpi") {
    if (size % 2 === 0) throw badArgument(`A window of ${size} pixels has no centre.`, `Use ${size + 1}.`);
    const run = { kernel: kernelNamed<typeof positionIndex>("position-index"), params: size >> 1, halo: size >> 1 };
    return kernelField(given.grid, { ...run, inputs }, TERRAIN_MEASURES.tpi);
  }
  const owner = ownerOf(given);
  const grid = placedGrid(owner);
  const [, a, b, , c, d] = grid.geotransform;
  const direction: (axis: Point) => Point = toPixels([0, a, b, 0, c, d]);
  const ground = await groundOf(grid, owner.path);
  const params = { measure, ground, east: direction([1, 0]), north: direction([0, 1]), azimuth, altitude };
  const run = { kernel: kernelNamed<typeof terrain>("terrain"), params, inputs, halo: 1 };
  return kernelField(grid, run, TERRAIN_MEASURES[measure]);
}
