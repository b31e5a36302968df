import type { Detection } from "./boxes.ts";

/** The range of a count is what it becomes when the least score moves by this share either way. */
const LEEWAY = 0.15;
/** A range is unstable when it is wider than this share of the count. */
const STABLE_WIDTH = 0.6;

export interface Tally {
  /** Best first. */
  readonly detections: readonly Detection[];
  readonly range: readonly [low: number, high: number];
}

/** The least score that a detector must report for a tally at `minScore`. */
export function widened(minScore: number): number {
  return (1 - LEEWAY) * minScore;
}

export function tallied(ranked: readonly Detection[], minScore: number): Tally {
  const from = (least: number): Detection[] => ranked.filter(({ score }) => score >= least);
  const strict = Math.min(1, (1 + LEEWAY) * minScore);
  return { detections: from(minScore), range: [from(strict).length, from(widened(minScore)).length] };
}

export function isUnstable({ detections, range: [low, high] }: Tally): boolean {
  return high - low > STABLE_WIDTH * detections.length;
}
