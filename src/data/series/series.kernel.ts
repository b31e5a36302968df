import type { Block } from "../../engine/kernel.ts";
import { analysePlanes, type SeriesPlan } from "../../stats/series/analyses.ts";

export interface SeriesRun extends SeriesPlan {
  readonly inputs: number;
  /** `copied`: few enough to copy. `written`: before this thread runs another kernel. Neither holds on to its memory. */
  readonly results: "copied" | "written" | "kept";
}

/** New memory for every window would take a fifth of the time. */
let spare: Float64Array | undefined;

export default async function series(block: Block, run: SeriesRun): Promise<Float64Array[]> {
  const size = block.window.width * block.window.height;
  const memory =
    run.results !== "kept" && spare && spare.length >= size * run.inputs ? spare : new Float64Array(size * run.inputs);
  // An input may be another series.
  if (memory === spare) spare = undefined;
  const planes: Float64Array[] = [];
  for (let layer = 0; layer < block.layers; layer++) {
    for (const plane of await block.borrow(layer)) {
      memory.set(plane, planes.length * size);
      planes.push(memory.subarray(planes.length * size, (planes.length + 1) * size));
    }
  }
  const results = analysePlanes(planes, run);
  if (run.results !== "kept") spare = memory;
  return run.results === "copied" ? results.map((plane) => plane.slice()) : results;
}
