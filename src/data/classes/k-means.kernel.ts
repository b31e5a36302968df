import type { Block } from "../../engine/kernel.ts";
import type { Examples } from "../../stats/classes/examples.ts";
import { type Clusters, kMeans } from "../../stats/classes/k-means.ts";

export default async function cluster(_: Block, run: Examples & { k: number; seed: number }): Promise<Clusters> {
  return kMeans(run, run.k, run.seed);
}
