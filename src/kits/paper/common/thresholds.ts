import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { choice, type Dataset, type Param } from "../../../toolbox/declare/params.ts";

/** The operator for each way of comparing with a threshold. */
export const COMPARISONS = { above: ">", below: "<", equal: "==", above_equal: ">=", below_equal: "<=" } as const;

export type Comparison = keyof typeof COMPARISONS;

export const ALL_COMPARISONS = Object.keys(COMPARISONS) as Comparison[];

/** 1 where `value` passes and 0 where it fails, but invalid where it is NaN, in either profile. */
export function passes(value: string, comparison: Comparison, threshold: string): string {
  return `keep(${value} ${COMPARISONS[comparison]} ${threshold}, not isnan(${value}))`;
}

/** For the tools whose originals take any other word as "above". */
export function aboveOrBelow(description: string): Param<"above" | "below"> {
  return choice(description, ["above", "below"], { default: "above", earthbenchFallback: "above" });
}

/** The operators of the tools that split pixels in two, so that one at the threshold is above. */
export const SPLIT = { above: ">=", below: "<" } as const;

/** Writes 255 where the image exceeds the threshold, 0 elsewhere and 127 where it is invalid. */
export function writeWhiteAbove(
  image: Dataset,
  threshold: number,
  path: string,
  context: ToolContext,
  earthbenchTag?: number,
): Promise<string> {
  const job = { inputs: { x: context.band(image) }, formula: "255 * (x > threshold)", constants: { threshold } };
  return context.write(path, job, { type: "uint8", nodata: 127, earthbenchTag, bands: [{ quantity: "mask" }] });
}
