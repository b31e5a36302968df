import type { Block } from "../../engine/kernel.ts";
import { BATCH } from "../../stats/classes/examples.ts";
import type { Forest } from "../../stats/classes/forest.ts";
import { type Gaussian, gaussianLabeller } from "../../stats/classes/gaussians.ts";
import { type Clusters, nearestLabeller } from "../../stats/classes/k-means.ts";
import { forestLabeller } from "../../stats/classes/vote.ts";
import { allPlanes } from "../reduce/planes.ts";

export interface Labelling {
  readonly rule: { readonly forest: Forest } | { readonly gaussians: readonly Gaussian[] } | Pick<Clusters, "centres">;
  /** What each class is written as. */
  readonly codes: readonly number[];
}

/** The class of each pixel that has a value in every plane. */
export default async function classify(block: Block, { rule, codes }: Labelling): Promise<Float64Array[]> {
  const planes = await allPlanes(block);
  const label =
    "forest" in rule
      ? forestLabeller(rule.forest, planes.length, codes.length)
      : "gaussians" in rule
        ? gaussianLabeller(rule.gaussians)
        : nearestLabeller(rule.centres);
  const labels = new Float64Array(block.window.width * block.window.height);
  for (const plane of planes)
    for (let at = 0; at < labels.length; at++) labels[at] = (labels[at] as number) + 0 * (plane[at] as number);
  const pixels = new Int32Array(BATCH);
  for (let start = 0; start < labels.length; start += BATCH) {
    let count = 0;
    for (let at = start; at < Math.min(labels.length, start + BATCH); at++) if (labels[at] === 0) pixels[count++] = at;
    label(planes, pixels.subarray(0, count), labels);
  }
  for (let at = 0; at < labels.length; at++)
    if (!Number.isNaN(labels[at])) labels[at] = codes[labels[at] as number] as number;
  return [labels];
}
