import { range } from "../../core/collections.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Field } from "../fields/field.ts";
import { jobOf, layersOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import type drawKernel from "./draw.kernel.ts";
import type { Drawn } from "./draw.kernel.ts";

// Random pixels. Each has a lot that rests on its place and the seed alone, and the lowest lots are taken.

export interface Stratum {
  readonly code: number;
  readonly pixels: number;
  readonly wanted: number;
}

/** Lists with an item for each pixel, in random order. */
export interface PixelSample {
  readonly codes: Float64Array;
  readonly columns: Float64Array;
  readonly rows: Float64Array;
  readonly bands: readonly Float64Array[];
}

/** So many more are drawn that too few is less likely than one in a billion. */
const withSpare = (wanted: number): number => wanted + 7 * Math.sqrt(wanted) + 30;

export async function drawPixels(
  map: Field,
  strata: readonly Stratum[],
  fields: readonly Field[],
  seed: number,
  { engine }: Reader,
): Promise<PixelSample> {
  const chances = strata.map(({ code, pixels, wanted }) => [code, withSpare(wanted) / pixels] as const);
  const job = {
    kernel: kernelNamed<typeof drawKernel>("draw"),
    params: { seed, chances },
    layers: [jobOf([map]), ...layersOf(fields)],
    planes: 2 + fields.length,
    on: map.grid,
  };
  const parts: Drawn[] = [];
  await engine.gather(job, (part) => parts.push(part));
  const count = parts.reduce((sum, [lots]) => sum + (lots?.length ?? 0), 0);
  const [lots, ...lists] = range(4 + fields.length).map((list) => {
    const joined = new Float64Array(count);
    let at = 0;
    for (const { [list]: own = [] } of parts) {
      joined.set(own, at);
      at += own.length;
    }
    return joined;
  }) as [Float64Array, Float64Array, ...Float64Array[]];
  const room = new Map(strata.map(({ code, wanted }) => [code, wanted]));
  const chosen = Float64Array.from(range(count))
    .sort((a, b) => (lots[a] as number) - (lots[b] as number))
    .filter((at) => {
      const left = room.get(lists[0][at] as number) ?? 0;
      room.set(lists[0][at] as number, left - 1);
      return left > 0;
    });
  const [codes, columns, rows, ...bands] = lists.map((list) => chosen.map((at) => list[at] as number));
  return { codes, columns, rows, bands } as PixelSample;
}
