import type { Block } from "../../engine/kernel.ts";
import { segmentEnds } from "../../stats/change-points.ts";
import { laggedProducts } from "../../stats/correlation.ts";
import { senInterval } from "../../stats/intervals.ts";
import { stl } from "../../stats/stl.ts";
import { mannKendall, senSlope } from "../../stats/trend.ts";

const ANALYSES = { laggedProducts, mannKendall, segmentEnds, senInterval, senSlope, stl };
export type Analyses = typeof ANALYSES;

export default async function lists(
  _: Block,
  { name, args }: { readonly name: keyof Analyses; readonly args: readonly unknown[] },
): Promise<unknown> {
  return Reflect.apply(ANALYSES[name], undefined, args);
}
