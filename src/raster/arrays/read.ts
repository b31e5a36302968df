import type { Window } from "../../core/grid.ts";
import type { ByteSource } from "../source.ts";
import { type Layout, type Plane, type Slicing, viewAs } from "../types.ts";
import { readClassicSlab } from "./classic.ts";
import { readHdf5Slab, withHdf5 } from "./hdf5.ts";
import type { ReadSlab } from "./variable.ts";

/** Fills the columns `from` to `from + count` of a window, which lie together in the file from `column` on. */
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

function fill(layout: Layout, slicing: Slicing, window: Window, planes: readonly Plane[], read: ReadSlab): void {
  const { xAxis, yAxis, bandAxis, fixed, bottomUp, firstColumn } = slicing;
  const column = (window.x + firstColumn) % layout.width;
  const before = Math.min(window.width, layout.width - column);
  const runs: Run[] = [{ from: 0, count: before, column }];
  if (before < window.width) runs.push({ from: before, count: window.width - before, column: 0 });
  for (const group of bandGroups(planes)) {
    const [first = 0, last = 0] = [group[0]?.band, group.at(-1)?.band];
    for (const run of runs) {
      const slab = fixed.map((index): [number, number] => [index, 1]);
      slab[xAxis] = [run.column, run.count];
      slab[yAxis] = [bottomUp ? layout.height - window.y - window.height : window.y, window.height];
      if (bandAxis >= 0) slab[bandAxis] = [first, last - first + 1];
      const strideOf = (axis: number): number => slab.slice(axis + 1).reduce((total, [, count]) => total * count, 1);
      const [values, xStride, yStride, bandStride] = [read(slab), strideOf(xAxis), strideOf(yAxis), strideOf(bandAxis)];
      for (const { band, bytes } of group) {
        const target = viewAs(layout.type, bytes);
        for (let row = 0; row < window.height; row++) {
          const from = (band - first) * bandStride + (bottomUp ? window.height - 1 - row : row) * yStride;
          const to = row * window.width + run.from;
          if (xStride === 1) target.set(values.subarray(from, from + run.count), to);
          else for (let i = 0; i < run.count; i++) target[to + i] = values[from + i * xStride] as number;
        }
      }
    }
  }
}

/** Fills `planes` from a NetCDF or HDF5 variable. Every kind of missing value becomes the one nodata value. */
export async function readArrayWindow(
  source: ByteSource,
  layout: Layout,
  slicing: Slicing,
  window: Window,
  planes: readonly Plane[],
): Promise<void> {
  const { variable, invalid } = slicing;
  if (variable.placement) fill(layout, slicing, window, planes, (slab) => readClassicSlab(source, variable, slab));
  else
    await withHdf5(source, (file) =>
      fill(layout, slicing, window, planes, (slab) => readHdf5Slab(file, variable, slab)),
    );
  if (!invalid) return;
  const { below, above, values, nodata } = invalid;
  for (const { bytes } of planes) {
    const samples = viewAs(layout.type, bytes);
    for (let i = 0; i < window.width * window.height; i++) {
      const value = samples[i] as number;
      if (value < below || value > above || (values.length > 0 && values.includes(value))) samples[i] = nodata;
    }
  }
}
