import { mapInOrder, unique } from "../core/collections.ts";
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
import { bytesPerSample, type Layout, type Raster } from "../raster/types.ts";
import type { Summary } from "../stats/summary.ts";
import { type Compiled, commonLattice, compileFormula, type Variable } from "./formula/compile.ts";
import type { Input, Reading } from "./input.ts";
import { type Expression, firstInput, type InnerKernel, type Job } from "./job.ts";
import type { Policy } from "./policy.ts";
import type { KernelCall, Layer, Source } from "./task.ts";
import type { WindowNeeds } from "./windows.ts";

interface CompiledLayer extends Layer {
  readonly program: Compiled;
}

/** What is summarised under a slot's number: a band's stored values, or a kernel's plane. */
export type Observer = Input | { take(summary: Summary): void };

/** A job with its grids checked and its formulas compiled. */
export interface PreparedJob {
  readonly grid: Grid;
  readonly work: CompiledLayer | KernelCall;
  readonly observers: readonly Observer[];
  readonly needs: WindowNeeds;
  /** Roughly how many times a pixel costs what it would in a formula. */
  readonly effort: number;
}

/** A grid, and what an error calls it. */
type Target = Pick<Raster, "grid" | "path">;

function mismatch(base: Target, other: Raster, fix: string): EarthAgentError {
  const problem = `${base.path} is ${describeGrid(base.grid)}, but ${other.path} is ${describeGrid(other.grid)}.`;
  return new EarthAgentError("grid_mismatch", problem, fix);
}

async function readingOn(base: Target, { raster, reading, resample }: Input, policy: Policy): Promise<Reading> {
  const { grid } = base;
  const own = raster.grid;
  const bySize = resample ? resample !== "align" : policy.alignment === "size";
  if (grid === own || (bySize ? sameSize(grid, own) : await sameGrid(grid, own))) return reading;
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

/** A warp holds two positions and a value for each pixel, and bounds what it reads at once by itself. */
const WARP_BYTES = 24;

const SLICE_BYTES = 48 << 20;

function storedBytes({ layout, masks, resample }: Reading): number {
  const stored = bytesPerSample(layout.type) + masks.length;
  if (!resample) return stored;
  const [, a, b, , c, d] = resample.mapping;
  return 8 + (stored + 16) * (Math.abs(a) + Math.abs(b)) * (Math.abs(c) + Math.abs(d));
}

const most = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

interface CompiledCall extends KernelCall {
  readonly layers: readonly CompiledLayer[];
}

/** Compiles one job, with all that is nested in it, and keeps count of what a window of it will take. */
class Compilation {
  readonly observers: Observer[] = [];
  /** Those that windows should follow. */
  readonly layouts: Layout[] = [];
  readonly calls = new Map<InnerKernel, CompiledCall>();
  warps = false;
  slicedBytes = 0;
  /** Memory for each pixel of a window, while a layer or a kernel is being computed. */
  readonly bytes = new Map<Layer | KernelCall, number>();

  constructor(private readonly policy: Policy) {}

  async layer(expression: Expression, base: Target, resultBytes: number, isWarped = false): Promise<CompiledLayer> {
    const sources: Source[] = [];
    const variables: Variable[] = [];
    let held = 0;
    let passing = 0;
    for (const [name, input] of Object.entries(expression.inputs)) {
      if (!("kind" in input)) {
        const reading = await readingOn(base, input, this.policy);
        const interpolated = /corners|triangle/.test(reading.resample?.method ?? "");
        sources.push({ kind: "stored", ...reading, slot: this.observers.push(input) - 1 });
        variables.push({
          name,
          scale: input.scale,
          offset: input.offset,
          type: interpolated ? "float64" : reading.layout.type,
        });
        // A strip is read whole, even under a warp.
        if (!reading.resample && !(isWarped && reading.layout.tiled)) this.layouts.push(reading.layout);
        held += storedBytes(reading);
      } else if (input.kind === "warped") {
        const { grid, warp, extent } = input;
        const layer = await this.layer(input.layer, { ...base, grid }, 8, true);
        sources.push({ kind: "warped", layer, size: { width: grid.width, height: grid.height }, warp, extent });
        variables.push({
          name,
          type: "float64",
          scale: 1,
          offset: 0,
          lattice: warp.method === "nearest" ? layer.program.lattices[0] : undefined,
        });
        this.warps = true;
        held += 8;
        passing = Math.max(passing, WARP_BYTES + present(this.bytes.get(layer)));
      } else {
        const call = await this.call(input.run, base, isWarped);
        const lattices = input.run.picksValues ? call.layers.flatMap(({ program }) => program.lattices) : undefined;
        sources.push({ kind: "kernel", call, plane: input.plane });
        variables.push({ name, type: "float64", scale: 1, offset: 0, lattice: lattices && commonLattice(lattices) });
        held += 8;
        passing = Math.max(passing, present(this.bytes.get(call)));
      }
    }
    const arithmetic = { strict: this.policy.strict, precision: expression.precision ?? this.policy.precision };
    const layer = {
      sources,
      program: compileFormula(expression.formula, variables, expression.constants ?? {}, arithmetic),
    };
    this.bytes.set(layer, held + Math.max(passing, layer.program.results.length * resultBytes));
    return layer;
  }

  async call(run: InnerKernel, base: Target, isWarped = false): Promise<CompiledCall> {
    const known = this.calls.get(run);
    if (known) return Object.assign(known, { reused: true });
    const { kernel, params, halo = 0, planes = 2 * run.layers.length, watch } = run;
    const layers = await mapInOrder(run.layers, 1, (layer) => this.layer(layer, base, 8, isWarped));
    const watched = watch && { plane: watch.plane, slot: this.observers.push(watch) - 1 };
    const bytes = 8 * planes + most(layers.map((layer) => present(this.bytes.get(layer))));
    const slice = run.slices ? Math.ceil(SLICE_BYTES / bytes) : undefined;
    const call = { name: kernel.name, params, halo, layers, watched, slice, reused: false };
    this.calls.set(run, call);
    this.bytes.set(call, bytes);
    if (slice) this.slicedBytes = Math.max(this.slicedBytes, bytes);
    return call;
  }
}

export async function prepareJob(job: Job, policy: Policy): Promise<PreparedJob> {
  const base = job.on ? { grid: job.on, path: "The result" } : present(firstInput(job)).raster;
  const compilation = new Compilation(policy);
  const work = "kernel" in job ? await compilation.call(job, base) : await compilation.layer(job, base, 4);
  const kept = [...compilation.calls.values()].filter(({ reused }) => reused).length;
  return {
    grid: base.grid,
    work,
    observers: compilation.observers,
    effort: 1 + most([...compilation.calls.keys()].map(({ halo = 0, effort = halo / 4 }) => effort)),
    needs: {
      layouts: unique(compilation.layouts),
      warps: compilation.warps,
      hasHalo: [...compilation.calls.keys()].some(({ halo }) => halo),
      bytesPerPixel: present(compilation.bytes.get(work)) + 16 * kept,
      slicedBytes: compilation.slicedBytes,
      wholeRows: "kernel" in job && job.wholeRows,
      region: job.region,
    },
  };
}
