import type { Block } from "../../engine/kernel.ts";
import { lotOf } from "../../stats/random.ts";
import { planesOf } from "../reduce/planes.ts";

export interface Lottery {
  readonly seed: number;
  /** Each stratum, and the lot under which its pixels are drawn. */
  readonly chances: readonly (readonly [stratum: number, chance: number])[];
}

/** Of each drawn pixel: its lot, stratum, column and row, and then its values. */
export type Drawn = Float64Array[];

/** The first layer is the strata. The others are read only where a pixel is drawn. */
export default async function draw(block: Block, { seed, chances }: Lottery): Promise<Drawn> {
  const { x, y, width } = block.window;
  const chanceOf = new Map(chances);
  const most = Math.max(...chanceOf.values());
  const [pixels, lots]: [number[], number[]] = [[], []];
  const planes = planesOf(block);
  const strata = (await planes.next()).value as Float64Array;
  for (let at = 0; at < strata.length; at++) {
    if (Number.isNaN(strata[at])) continue;
    const lot = lotOf(seed, x + (at % width), y + Math.floor(at / width));
    if (lot >= most || lot >= (chanceOf.get(strata[at] as number) ?? 0)) continue;
    pixels.push(at);
    lots.push(lot);
  }
  if (pixels.length === 0) return [];
  const places = Float64Array.from(pixels);
  const picked = (plane: Float64Array): Float64Array => places.map((at) => plane[at] as number);
  const drawn = [
    Float64Array.from(lots),
    picked(strata),
    places.map((at) => x + (at % width)),
    places.map((at) => y + Math.floor(at / width)),
  ];
  for await (const plane of planes) drawn.push(picked(plane));
  return drawn;
}
