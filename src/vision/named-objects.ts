import { badArgument } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { type Detection, overlap, uncrossed, uprightOf } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { detectByExample } from "./example-detector.ts";
import { checkSubject, LEAST_LENGTH, type Subject, subjectOf } from "./kinds.ts";
import type { Model, Models } from "./models.ts";
import { type Judge, openJudge } from "./naming.ts";
import type { Picture } from "./picture.ts";
import { type Lengths, propose } from "./proposals.ts";
import { type Candidate, examplesFrom, isNested, standOut, weigh } from "./seeds.ts";
import { type Tally, tallied, widened } from "./tally.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const MIN_SCORE = 0.5;
/** In logits: what one candidate needs before any object is reported, and what each needs to be a seed. */
const PRESENT = 2;
const SURE = 1;
/** What a logit adds to the score of a candidate, and to that of a match. */
const CANDIDATE_GAIN = 0.06;
const MATCH_GAIN = 0.03;
/** The judge sees a match with its neighbours, so it may speak for one only this much. */
const MOST_SUPPORT = 1;
const VETO = -4;
const SAME_OBJECT = 0.5;
/** A box is often looser than its object. */
const LOOSENESS = 1.5;

const ESTIMATE =
  "Objects found by name are an estimate, which can be far off, even beyond its range: check the overlay of count_objects.";

/** Strip R-CNN's own classes, which only a detector that was trained on them tells apart. */
const SHIP_CLASSES =
  /^(l3 .+|arleigh burke|austen|(car carrier|commander|container) [ab]|enterprise|medical|nimitz|perry|sanantonio|tarawa|ticonderoga|whidbey island)$/;

export interface NamedSearch {
  readonly label: string;
  readonly minScore: number | undefined;
  readonly zoom: number | undefined;
  /** The side of a pixel on the ground. */
  readonly metres: number | undefined;
}

function lengthsOf({ length }: Subject, metres: number | undefined): Lengths {
  if (!length || !metres) return [LEAST_LENGTH, Number.POSITIVE_INFINITY];
  return [Math.max(LEAST_LENGTH, length[0] / metres), (LOOSENESS * length[1]) / metres];
}

async function judged(call: Call, judge: Judge, matches: readonly Detection[]): Promise<Detection[]> {
  const kept: Detection[] = [];
  for (const match of paced(call, matches, 64 ** 2)) {
    const margin = await judge(match);
    const score = Math.min(1, match.score + MATCH_GAIN * Math.min(MOST_SUPPORT, margin));
    if (margin > VETO) kept.push({ ...match, score });
  }
  return uncrossed(kept);
}

/** A candidate adds an object that the matches lack. Where it holds a good match, it may be a group, and yields. */
function merged(candidates: readonly Candidate[], matches: readonly Detection[]): Detection[] {
  let all = [...matches];
  for (const { evidence, ...box } of candidates) {
    const score = Math.min(1, MIN_SCORE + CANDIDATE_GAIN * (evidence - SURE));
    const same = all.find((other) => overlap(box, uprightOf(other)) > SAME_OBJECT);
    if (same) all = all.with(all.indexOf(same), { ...same, score: Math.max(same.score, score) });
    else if (!all.some((other) => other.score >= MIN_SCORE && isNested(box, other)))
      all = [...all.filter((other) => !isNested(box, other)), { ...box, score }];
  }
  return all.sort((a, b) => b.score - a.score);
}

/**
 * OWL-ViT proposes boxes for the name, and SigLIP judges them. Where there may be more, SAM fits the best to their
 * objects, DINOv2 finds what looks like those, and SigLIP judges again.
 */
export async function findByName(
  call: Call,
  models: Models,
  proposer: Model,
  picture: Picture,
  { label, minScore = MIN_SCORE, zoom, metres }: NamedSearch,
): Promise<Tally> {
  const subject = subjectOf(label);
  if (SHIP_CLASSES.test(subject.name)) {
    const fix = 'Ask for "ship", give example_boxes, or bind a detector that was trained on it.';
    throw badArgument(`${quote(label)} is a class of ship that ${proposer.name} cannot tell from others.`, fix);
  }
  checkSubject(call, subject, picture.raster.path, metres);
  const proposals = await propose(call, proposer, picture, { subject, lengths: lengthsOf(subject, metres), zoom });
  const judge = await openJudge(call, models.assistant("text-classifier"), picture, subject);
  const candidates = await weigh(call, judge, proposals);
  const unrecognised = (): Tally => {
    const text = `no ${quote(label)} was recognised; one that is small, faint or unusual can be missed.`;
    call.findings.note(text, picture.raster.path);
    const doubtful = merged(candidates, []).map((box) => ({ ...box, score: widened(MIN_SCORE) }));
    return tallied(doubtful, minScore);
  };
  if (!candidates.some(({ evidence }) => evidence >= PRESENT)) return unrecognised();
  call.findings.warn(ESTIMATE);
  const seeds = candidates.filter(({ evidence }) => evidence >= SURE);
  if (standOut(seeds, proposals)) return tallied(merged(candidates, []), minScore);

  const boxes = await examplesFrom(call, models.assistant("outliner"), picture, seeds, subject.shape);
  if (boxes.length === 0) return unrecognised();
  const options = { label, minScore: widened(minScore) - MATCH_GAIN * MOST_SUPPORT };
  const matches = await detectByExample(call, models.assistant("features"), picture, { picture, boxes }, options);
  return tallied(merged(candidates, await judged(call, judge, matches)), minScore);
}
