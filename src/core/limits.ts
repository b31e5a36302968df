import { EarthAgentError } from "./errors.ts";

/** Bounds far above real use. They are checked before anything large is allocated. docs/limits.md explains each. */
export const LIMITS = {
  rasterSide: 2_000_000,
  rasterBlocks: 16_000_000,
  blockBytes: 1_500_000_000,
  tiffDirectories: 10_000,
  fileParts: 1_000_000,
  unpackedBytes: 20_000_000_000,
  outputPixels: 20_000_000_000,
  labelledRuns: 100_000_000,
  formulaLength: 100_000,
  formulaDepth: 200,
  formulaChain: 1_024,
  queryLength: 10_000,
  querySteps: 10_000,
  listLength: 1_000_000,
  valuesInCall: 10_000_000,
  valueDepth: 32,
  pathLength: 4_096,
  chartValues: 50_000,
  pairwiseValues: 10_000,
  segmentedValues: 5_000,
  laggedProducts: 1_000_000_000,
  valuesTimesPeriod: 10_000_000,
  weightMatrixSide: 201,
  bandsInFormula: 256,
  wholeFileBytes: 500_000_000,
  vertices: 5_000_000,
  tableCells: 5_000_000,
  requestBytes: 4_000_000,
  /** In base64 this stays under the 10 MB that the MCP SDK's clients accept in one message. */
  resourceBytes: 7_000_000,
  catalogReplyBytes: 64_000_000,
  archiveBytes: 4_000_000_000,
} as const;

export function requireWithin(limit: keyof typeof LIMITS, found: number, what: string, fix: string): void {
  if (found <= LIMITS[limit]) return;
  const [count, most] = [found, LIMITS[limit]].map((n) => n.toLocaleString("en"));
  throw new EarthAgentError("too_large", `${what} is ${count}; the limit is ${most}.`, fix);
}

/** Refuses arguments or a result that would take too much memory or stack to copy. Shared parts count each time. */
export function requireBoundedValue(value: unknown, what: string): void {
  const fix = "Split the work into several calls.";
  let count = 0;
  const visit = (part: unknown, depth: number): void => {
    if (typeof part !== "object" || part === null) return;
    requireWithin("valueDepth", depth, `The nesting of ${what}`, "Remove the extra brackets.");
    const items = Array.isArray(part) || ArrayBuffer.isView(part) ? (part as unknown[]) : Object.values(part);
    count += items.length;
    if (items.length > LIMITS.listLength)
      requireWithin("listLength", items.length, `The length of a list in ${what}`, fix);
    if (count > LIMITS.valuesInCall)
      requireWithin("valuesInCall", count, `The number of values so far in ${what}`, fix);
    for (const item of items) if (typeof item === "object") visit(item, depth + 1);
  };
  visit(value, 1);
}
