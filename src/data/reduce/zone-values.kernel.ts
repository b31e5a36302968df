import type { Block } from "../../engine/kernel.ts";
import type { PackedZones } from "../../vector/rasterize.ts";
import { partsOf, planesOf } from "./planes.ts";

export interface WindowValues {
  /** The window's first row. Zones above it are complete. */
  readonly top: number;
  /** The valid values of each plane, among a zone's `total` pixels. */
  readonly zones: readonly { readonly zone: number; readonly total: number; readonly values: Float64Array[] }[];
}

function validIn(plane: Float64Array, spans: readonly number[], total: number): Float64Array {
  const values = new Float64Array(total);
  let count = 0;
  for (let i = 0; i < spans.length; i += 2) {
    for (let at = spans[i] as number; at < (spans[i + 1] as number); at++) {
      values[count] = plane[at] as number;
      count += +Number.isFinite(plane[at]);
    }
  }
  return values.slice(0, count);
}

export default async function zoneValues(block: Block, packed: PackedZones | undefined): Promise<WindowValues> {
  const parts = partsOf(block, packed).map(({ zone, spans }) => {
    const total = spans.reduce((sum, offset, index) => (index % 2 ? sum + offset : sum - offset), 0);
    return { zone, spans, total, values: [] as Float64Array[] };
  });
  if (parts.length > 0)
    for await (const plane of planesOf(block))
      for (const { spans, total, values } of parts) values.push(validIn(plane, spans, total));
  return { top: block.window.y, zones: parts.map(({ zone, total, values }) => ({ zone, total, values })) };
}
