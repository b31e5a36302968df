import { entryOf, range } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Grid, Window } from "../../core/grid.ts";
import { pixelCount, sharedWindow, wholeWindow } from "../../core/grid.ts";
import type { Computation } from "../../engine/computation.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Totals } from "../../stats/summary.ts";
import { EMPTY_TOTALS, mergeTotals } from "../../stats/summary.ts";
import type { PackedZones } from "../../vector/rasterize.ts";
import type { Shape } from "../../vector/types.ts";
import { windowAround } from "../fields/crop.ts";
import type { Field } from "../fields/field.ts";
import { layersOf } from "../fields/jobs.ts";
import type zonal from "./zonal.kernel.ts";
import type zoneValues from "./zone-values.kernel.ts";
import type { WindowValues } from "./zone-values.kernel.ts";

// The two ways to go over the zones of fields that share a grid: summing them, and collecting their values.

/** Zones in a grid's pixels. Undefined is the whole grid, as one zone. */
export type Parts = { readonly shapes: readonly Shape[]; readonly packed: PackedZones } | undefined;

export const ZONAL = kernelNamed<typeof zonal>("zonal");

/** Values that are held at once, in one pass. */
const MOST_VALUES = 8_000_000;

/** Only the pixels around the zones are read. */
export function regionOf(parts: Parts, grid: Grid): Window {
  if (!parts) return wholeWindow(grid);
  const { x, y, width, height } = windowAround(parts.shapes, grid);
  // An outline that runs along pixels' edges or centres may take those just beyond it.
  return width * height > 0
    ? sharedWindow({ x: x - 1, y: y - 1, width: width + 2, height: height + 2 }, wholeWindow(grid))
    : { x, y, width, height };
}

/** By zone, then by field. */
export async function sumZones(
  fields: readonly Field[],
  parts: Parts,
  { weights, moments = false }: { readonly weights?: Field; readonly moments?: boolean },
  engine: Computation,
): Promise<Totals[][]> {
  const on = present(fields[0]).grid;
  const totals = range(parts?.packed.count ?? 1).map(() => fields.map(() => EMPTY_TOTALS));
  const job = {
    kernel: ZONAL,
    params: { zones: parts?.packed, weighs: Boolean(weights), moments },
    layers: layersOf(fields, weights),
    planes: 0,
    on,
    region: regionOf(parts, on),
  };
  await engine.gather(job, (found) => {
    for (const [zone, more] of found)
      totals[zone] = more.map((each, at) => mergeTotals(present(totals[zone]?.[at]), each));
  });
  return totals;
}

function joined(pieces: readonly Float64Array[]): Float64Array {
  const all = new Float64Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    all.set(piece, at);
    at += piece.length;
  }
  return all;
}

/** Hands over the valid values of each zone that has pixels, as soon as the windows have passed it. */
export async function collectZones(
  fields: readonly Field[],
  parts: Parts,
  engine: Computation,
  take: (zone: number, field: Field, values: Float64Array, total: number) => void,
): Promise<void> {
  const on = present(fields[0]).grid;
  const region = regionOf(parts, on);
  const atOnce = Math.max(1, Math.floor(MOST_VALUES / (pixelCount(region) || 1)));
  for (let first = 0; first < fields.length; first += atOnce) {
    const some = fields.slice(first, first + atOnce);
    const open = new Map<number, WindowValues["zones"][number][]>();
    const closeAbove = (row: number): void => {
      for (const [zone, pieces] of open) {
        if ((parts?.packed.zoneBoxes[4 * zone + 3] ?? on.height) >= row) continue;
        const total = pieces.reduce((sum, piece) => sum + piece.total, 0);
        for (const [at, field] of some.entries())
          take(zone, field, joined(pieces.map(({ values }) => present(values[at]))), total);
        open.delete(zone);
      }
    };
    const job = {
      kernel: kernelNamed<typeof zoneValues>("zone-values"),
      params: parts?.packed,
      layers: layersOf(some),
      planes: some.length + 1,
      on,
      region,
    };
    await engine.gather(job, ({ top, zones }) => {
      closeAbove(top);
      for (const piece of zones) entryOf(open, piece.zone, () => []).push(piece);
    });
    closeAbove(Number.POSITIVE_INFINITY);
  }
}
