import { EarthAgentError, messageOf } from "../../core/errors.ts";
import type { Window } from "../../core/grid.ts";
import { Elements } from "../hdf4/elements.ts";
import { readHdf4Slab } from "../hdf4/read.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import { type Layout, type Plane, type Samples, type Slicing, viewAs } from "../types.ts";
import { readZarrSlab } from "../zarr/read.ts";
import { stridesOf } from "./chunks.ts";
import { readClassicSlab } from "./classic.ts";
import { readHdf5Slab, withHdf5 } from "./hdf5.ts";
import { readDeflatedSlab } from "./hdf5-chunks.ts";
import type { Slab } from "./variable.ts";

/** A slab that a window needs, and what puts its values in their places. */
interface Part {
  readonly slab: Slab;
  take(values: Samples): void;
}

/** The columns `from` to `from + count` of a window, which lie together in the file from `column` on. */
interface Run {
  readonly from: number;
  readonly count: number;
  readonly column: number;
}

/** Neighbouring bands are read together, since one chunk often spans many time steps. */
function bandGroups(planes: readonly Plane[]): Plane[][] {
  const groups: Plane[][] = [];
  for (const plane of planes.toSorted((a, b) => a.band - b.band)) {
    const last = groups.at(-1);
    if (last && plane.band - (last.at(-1)?.band ?? 0) <= 1) last.push(plane);
    else groups.push([plane]);
  }
  return groups;
}

function partsOf(layout: Layout, slicing: Slicing, window: Window, planes: readonly Plane[]): Part[] {
  const { xAxis, yAxis, bandAxis, fixed, bottomUp, firstColumn, versions } = slicing;
  const column = (window.x + firstColumn) % layout.width;
  const before = Math.min(window.width, layout.width - column);
  const runs: Run[] = [{ from: 0, count: before, column }];
  if (before < window.width) runs.push({ from: before, count: window.width - before, column: 0 });
  const partOf = (group: readonly Plane[], run: Run): Part => {
    const [first = 0, last = 0] = [group[0]?.band, group.at(-1)?.band];
    const slab = fixed.map((index): [number, number] => [index, 1]);
    slab[xAxis] = [run.column, run.count];
    slab[yAxis] = [bottomUp ? layout.height - window.y - window.height : window.y, window.height];
    if (bandAxis >= 0) slab[bandAxis] = [first, last - first + 1];
    if (versions) slab[versions.axis] = [0, versions.count];
    const strides = stridesOf(slab.map(([, count]) => count));
    const [xStride = 1, yStride = 1, bandStride = 0] = [strides[xAxis], strides[yAxis], strides[bandAxis]];
    const take = (values: Samples): void => {
      if (versions) mergeVersions(values, strides[versions.axis] ?? 1, versions);
      for (const { band, bytes } of group) {
        const target = viewAs(layout.type, bytes);
        for (let row = 0; row < window.height; row++) {
          const from = (band - first) * bandStride + (bottomUp ? window.height - 1 - row : row) * yStride;
          const to = row * window.width + run.from;
          if (xStride === 1) target.set(values.subarray(from, from + run.count), to);
          else for (let i = 0; i < run.count; i++) target[to + i] = values[from + i * xStride] as number;
        }
      }
    };
    return { slab, take };
  };
  return bandGroups(planes).flatMap((group) => runs.map((run) => partOf(group, run)));
}

/** Fills the gaps of the first version from the later ones. */
function mergeVersions(values: Samples, stride: number, { count, gap }: NonNullable<Slicing["versions"]>): void {
  for (let start = 0; start < values.length; start += stride * count) {
    for (let at = start; at < start + stride; at++) {
      for (let later = 1; later < count && (values[at] === gap || Number.isNaN(values[at])); later++)
        values[at] = values[at + later * stride] as number;
    }
  }
}

async function readParts(source: ByteSource, { format, variable }: Slicing, parts: readonly Part[]): Promise<void> {
  const readAll = (read: (slab: Slab) => Samples): void => {
    for (const { slab, take } of parts) take(read(slab));
  };
  if (format === "Zarr") for (const { slab, take } of parts) take(await readZarrSlab(variable, slab));
  else if (format === "HDF4") readAll((slab) => readHdf4Slab(new Elements(source), variable, slab));
  else if (variable.placement) readAll((slab) => readClassicSlab(source, variable, slab));
  else {
    for (const { slab, take } of parts) {
      const direct = variable.deflated && (await readDeflatedSlab(source, variable, slab));
      take(direct ?? (await withHdf5(source, (file) => readHdf5Slab(file, variable, slab))));
    }
  }
}

/** Fills `planes` from a variable of a NetCDF, HDF or Zarr file. */
export function readArrayWindow(
  source: ByteSource,
  layout: Layout,
  slicing: Slicing,
  window: Window,
  planes: readonly Plane[],
): Promise<void> {
  return readParts(source, slicing, partsOf(layout, slicing, window, planes)).catch((error: unknown) => {
    if (error instanceof EarthAgentError) throw error;
    throw corruptFile(source.path, `its values could not be decoded (${messageOf(error).split("\n")[0]})`, error);
  });
}
