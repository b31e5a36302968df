import type { Block } from "../../engine/kernel.ts";
import { Correlations } from "../../stats/correlation.ts";
import { planesOf } from "./planes.ts";

export interface Regression {
  /** The x of each plane. Without them, planes come in pairs of x and y. */
  readonly xs?: readonly number[];
  readonly results: readonly ("slope" | "r" | "p")[];
}

export default async function regression(block: Block, { xs, results }: Regression): Promise<Float64Array[]> {
  const pixels = block.window.width * block.window.height;
  const fits = new Correlations(pixels);
  let first: Float64Array | undefined;
  let position = 0;
  for await (const plane of planesOf(block)) {
    const x = xs?.[position++];
    if (x === undefined && !first) first = plane;
    else {
      for (let i = 0; i < pixels; i++) fits.add(i, x ?? (first?.[i] as number), plane[i] as number);
      first = undefined;
    }
  }
  return results.map((result) => new Float64Array(pixels).map((_, i) => fits[result](i)));
}
