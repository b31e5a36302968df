import type { Block } from "../../engine/kernel.ts";
import { type Growing, growForest, type ListedForest } from "../../stats/classes/forest.ts";

export default async function grow(_: Block, examples: Growing): Promise<ListedForest> {
  return growForest(examples);
}
