import { greatest, sum } from "d3-array";
import { present } from "../core/errors.ts";
import { type Box, type Detection, sharedArea } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import type { Kind } from "./kinds.ts";
import type { Model } from "./models.ts";
import type { Judge } from "./naming.ts";
import { fittedBox } from "./object-masks.ts";
import type { Picture } from "./picture.ts";
import { samOutlines } from "./sam-outlines.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const JUDGED = 24;
/** The score of a proposal that neither adds to the judge's evidence nor takes from it. */
const EVEN_SCORE = 0.02;
/** Two boxes are of one object, or of an object and its part, when this much of the smaller lies in the larger. */
const NESTED = 0.7;
/** A box whose centre is this many of its sides from the picture's edge is not cut by it. */
const INSET = 0.52;
const CLEAR_LEAD = 4;
const MOST_SEEDS = 5;
/** Seeds lie far apart, so SAM is shown a quarter of its frame around each. */
const SEED_FRAME = 512;
/** A proposal often takes in part of a neighbour, so its middle is favoured by this many logits. */
const CENTRE_PRIOR = 10;
/** Seeds are within this ratio of their typical size. */
const SIZE_RATIO = 1.7;
/** Objects are given rotated boxes when they are this many times as long as wide, and fill this much of them. */
const ELONGATED = 1.5;
const FILLED = 0.6;

/** A proposal with the logits, from both networks, for its being what was named. */
export interface Candidate extends Detection {
  readonly evidence: number;
}

const areaOf = ({ width, height }: Box): number => width * height;

export function isNested(a: Box, b: Box): boolean {
  return sharedArea(a, b) > NESTED * Math.min(areaOf(a), areaOf(b));
}

/** Those of the best proposals that may be what was named, best first, with one box for each object. */
export async function weigh(call: Call, judge: Judge, proposals: readonly Detection[]): Promise<Candidate[]> {
  const kept: Candidate[] = [];
  for (const [rank, box] of paced(call, [...proposals.slice(0, JUDGED).entries()], 224 ** 2)) {
    const isHopeless = 2 * rank >= JUDGED && kept.length === 0;
    if (isHopeless || kept.some((other) => isNested(box, other))) continue;
    const evidence = (await judge(box)) + Math.log(box.score / EVEN_SCORE);
    if (evidence > 0) kept.push({ ...box, evidence });
  }
  return kept;
}

/** Whether the seeds stand so far above the other proposals that they are all there is to find. */
export function standOut(seeds: readonly Candidate[], proposals: readonly Detection[]): boolean {
  const next = proposals.find((box) => !seeds.some((seed) => isNested(box, seed)));
  return (next?.score ?? 0) * CLEAR_LEAD < present(seeds.at(-1)).score;
}

/** The best boxes of the commonest size. Those of other sizes are often groups or parts. */
function typical<T extends Candidate>(candidates: readonly T[]): T[] {
  const groups = candidates.map((centre) =>
    candidates.filter((box) => Math.abs(Math.log(areaOf(box) / areaOf(centre))) <= 2 * Math.log(SIZE_RATIO)),
  );
  return present(greatest(groups, (group) => sum(group, ({ score }) => score))).slice(0, MOST_SEEDS);
}

const elongationOf = ({ width, height }: Box): number => Math.max(width / height, height / width);

/**
 * Example boxes for the detector: SAM fits each to its object, and turns those of long objects. One of another `shape`
 * than its kind's is something else, or several side by side.
 */
export async function examplesFrom(
  call: Call,
  sam: Model,
  picture: Picture,
  candidates: readonly Candidate[],
  [stoutest, slimmest]: Kind["shape"] = [1, Number.POSITIVE_INFINITY],
): Promise<Box[]> {
  const { width, height } = picture.grid;
  const whole = candidates.filter(
    (box) =>
      Math.min(box.cx, width - box.cx) > INSET * box.width && Math.min(box.cy, height - box.cy) > INSET * box.height,
  );
  const seeds = typical(whole.length > 0 ? whole : candidates);
  const outlines = await samOutlines(call, { ...sam, size: SEED_FRAME }, picture, seeds, undefined, CENTRE_PRIOR);
  const shaped = outlines.flatMap((outline, index) => {
    const fitted = fittedBox(outline);
    const elongation = elongationOf(fitted ?? outline);
    const long = fitted && fitted.filled >= FILLED && elongation >= ELONGATED ? [fitted] : [];
    return elongation >= stoutest && elongation <= slimmest ? { seed: present(seeds[index]), long } : [];
  });
  const long = shaped.flatMap((one) => one.long);
  return 2 * long.length > shaped.length ? long : shaped.map(({ seed }) => seed);
}
