import { EarthAgentError, present } from "../core/errors.ts";
import {
  applyAffine,
  corners,
  coveringWindow,
  describeGrid,
  type Grid,
  pixelMapping,
  sameGrid,
  sameSize,
  shareCrs,
  wholeWindow,
} from "../core/grid.ts";
import { bytesPerSample, type Raster } from "../raster/types.ts";
import { type Compiled, compileFormula } from "./formula/compile.ts";
import type { Input, Reading } from "./input.ts";
import type { KernelRef } from "./kernel.ts";
import type { Policy } from "./policy.ts";
import type { KernelCall, Layer } from "./task.ts";
import type { WindowNeeds } from "./windows.ts";

/** A formula over named bands. It has one result, or several separated by commas. */
export interface Expression {
  readonly inputs: Readonly<Record<string, Input>>;
  readonly formula: string;
  readonly constants?: Readonly<Record<string, number>>;
  /** Overrides the policy's. */
  readonly precision?: Policy["precision"];
}

export interface FormulaJob extends Expression {
  /** The raster whose grid the results have; by default the first input. */
  readonly on?: Raster;
}

export interface KernelJob<Params, Result> {
  readonly kernel: KernelRef<Params, Result>;
  readonly params: Params;
  readonly layers: readonly Expression[];
  readonly on?: Raster;
  /** Pixels of context that the kernel needs on every side. */
  readonly halo?: number;
  /** Each window spans the raster's width, and windows come from top to bottom. */
  readonly wholeRows?: boolean;
  /** How many float64 planes the kernel holds at once; by default two for each layer. */
  readonly planes?: number;
}

export type Job = FormulaJob | AnyKernelJob;
type AnyKernelJob = Omit<KernelJob<unknown, unknown>, "kernel"> & { readonly kernel: { readonly name: string } };

/** A job with its grids checked and its formulas compiled. */
export interface PreparedJob {
  readonly grid: Grid;
  readonly inputs: readonly (readonly Input[])[];
  readonly layers: readonly (Layer & { readonly program: Compiled })[];
  readonly kernel?: KernelCall;
  readonly needs: WindowNeeds;
}

function mismatch(base: Raster, other: Raster, fix: string): EarthAgentError {
  const problem = `${base.path} is ${describeGrid(base.grid)}, but ${other.path} is ${describeGrid(other.grid)}.`;
  return new EarthAgentError("grid_mismatch", problem, fix);
}

async function readingOn(base: Raster, { raster, reading, resample }: Input, policy: Policy): Promise<Reading> {
  if (reading.warp) return reading;
  const [grid, own] = [base.grid, raster.grid];
  const bySize = resample ? resample !== "align" : policy.alignment === "size";
  if (raster === base || (bySize ? sameSize(grid, own) : await sameGrid(grid, own))) return reading;
  if (!resample) throw mismatch(base, raster, "Use rasters of one grid, or put one on the other's with align_raster.");
  if (resample !== "align") {
    return {
      ...reading,
      resample: { method: resample, mapping: [0, own.width / grid.width, 0, 0, 0, own.height / grid.height] },
    };
  }
  if (!grid.geotransform || !own.geotransform || !(await shareCrs(grid, own))) {
    throw mismatch(base, raster, "They are not in one CRS: put one on the other's grid with align_raster.");
  }
  const mapping = pixelMapping(grid, own);
  const overlap = coveringWindow(
    corners(wholeWindow(grid)).map((corner) => applyAffine(mapping, corner)),
    own,
  );
  if (overlap.width === 0 || overlap.height === 0)
    throw mismatch(base, raster, "They do not overlap: use rasters of one place.");
  return { ...reading, resample: { method: resample, mapping } };
}

function bytesHeld({ layout, masks, resample, warp }: Reading): number {
  const stored = bytesPerSample(layout.type) + masks.length;
  // A warp bounds what it reads at once by itself.
  if (warp) return 24;
  if (!resample) return stored;
  const [, a, b, , c, d] = resample.mapping;
  return 8 + (stored + 16) * (Math.abs(a) + Math.abs(b)) * (Math.abs(c) + Math.abs(d));
}

async function prepareLayer(
  base: Raster,
  expression: Expression,
  policy: Policy,
): Promise<PreparedJob["layers"][number]> {
  const entries = Object.entries(expression.inputs);
  const readings = await Promise.all(entries.map(([, input]) => readingOn(base, input, policy)));
  const variables = entries.map(([name, { raster, scale, offset }], index) => {
    const { resample, warp } = present(readings[index]);
    const interpolated = /corners|triangle|bilinear|average/.test((resample ?? warp)?.method ?? "");
    return { name, scale, offset, type: interpolated ? ("float64" as const) : raster.layout.type };
  });
  const arithmetic = { strict: policy.strict, precision: expression.precision ?? policy.precision };
  return { readings, program: compileFormula(expression.formula, variables, expression.constants ?? {}, arithmetic) };
}

export async function prepareJob(job: Job, policy: Policy): Promise<PreparedJob> {
  const kernelJob = "kernel" in job ? job : undefined;
  const expressions = "kernel" in job ? job.layers : [job];
  const inputs = expressions.map((expression) => Object.values(expression.inputs));
  const base = job.on ?? present(inputs[0]?.[0]).raster;
  const layers = await Promise.all(expressions.map((expression) => prepareLayer(base, expression, policy)));
  const layerBytes = layers.map(
    ({ readings, program }) =>
      readings.reduce((sum, reading) => sum + bytesHeld(reading), 0) + program.results.length * (kernelJob ? 8 : 4),
  );
  const kernelBytes = kernelJob ? 8 * (kernelJob.planes ?? 2 * layers.length) : 0;
  return {
    grid: base.grid,
    inputs,
    layers,
    kernel: kernelJob && { name: kernelJob.kernel.name, params: kernelJob.params, halo: kernelJob.halo ?? 0 },
    needs: {
      layouts: layers.flatMap(({ readings }) =>
        readings
          .filter(({ resample, warp, layout }) => !resample && !(warp && layout.tiled))
          .map(({ layout }) => layout),
      ),
      bytesPerPixel: layerBytes.reduce((a, b) => Math.max(a, b)) + kernelBytes,
      wholeRows: kernelJob?.wholeRows,
    },
  };
}
