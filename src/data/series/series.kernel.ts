import type { Block } from "../../engine/kernel.ts";
import { analysePlanes, type SeriesPlan } from "../../stats/series/analyses.ts";
import { allPlanes } from "../reduce/planes.ts";

export default async function series(block: Block, plan: SeriesPlan): Promise<Float64Array[]> {
  return analysePlanes(await allPlanes(block), plan);
}
