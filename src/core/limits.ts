import { EarthAgentError } from "./errors.ts";

/** Bounds far above real use. They are checked before anything large is allocated. */
export const LIMITS = {
  rasterSide: 2_000_000,
  rasterBlocks: 16_000_000,
  blockBytes: 1_500_000_000,
  tiffDirectories: 10_000,
  formulaLength: 100_000,
  formulaDepth: 200,
  listLength: 1_000_000,
  pairwiseValues: 10_000,
  segmentedValues: 5_000,
  laggedProducts: 1_000_000_000,
  valuesTimesPeriod: 10_000_000,
  weightMatrixSide: 201,
  bandsInFormula: 256,
} as const;

export function requireWithin(limit: keyof typeof LIMITS, found: number, what: string, fix: string): void {
  if (found <= LIMITS[limit]) return;
  const [count, most] = [found, LIMITS[limit]].map((n) => n.toLocaleString("en"));
  throw new EarthAgentError("too_large", `${what} is ${count}; the limit is ${most}.`, fix);
}
