import { badArgument, EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { brief } from "../core/text.ts";
import { type Detection, overlap, uprightOf } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { detectByExample } from "./example-detector.ts";
import { type Subject, subjectOf } from "./kinds.ts";
import type { Model, Models } from "./models.ts";
import { openJudge } from "./naming.ts";
import type { Picture } from "./picture.ts";
import { type Lengths, propose } from "./proposals.ts";
import { type Candidate, examplesFrom, isNested, weigh } from "./seeds.ts";
import { type Tally, tallied, widened } from "./tally.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const MIN_SCORE = 0.5;
/** In logits: what one candidate needs before any object is reported, and what each needs to be a seed. */
const PRESENT = 2;
const SURE = 1;
/** What a logit of evidence adds to a score. */
const SCORE_PER_LOGIT = 0.03;
/** The judge sees a match with its surroundings, so it counts for one only this far, and against one without limit. */
const MOST_SUPPORT = 1;
const VETO = -4;
const SAME_OBJECT = 0.5;
/** An object must be this many pixels long to be found. */
const LEAST_LENGTH = 6;

export interface NamedSearch {
  readonly label: string;
  readonly minScore?: number | undefined;
  readonly zoom?: number | undefined;
  /** The side of a pixel on the ground. */
  readonly metres?: number | undefined;
}

/** Strip R-CNN's own classes, which only a detector that was trained on them tells apart. */
const SHIP_CLASSES =
  /^(arleigh burke|austen|(car carrier|commander|container) [ab]|enterprise|medical|nimitz|perry|sanantonio|tarawa|ticonderoga|whidbey island)$/;

function lengthsOf({ length }: Subject, { raster }: Picture, { label, metres }: NamedSearch): Lengths {
  if (!length || !metres) return [LEAST_LENGTH, Number.POSITIVE_INFINITY];
  // A box is often looser than its object.
  if (length[1] / metres >= LEAST_LENGTH)
    return [Math.max(LEAST_LENGTH, length[0] / metres), (1.5 * length[1]) / metres];
  const problem = `The pixels of ${raster.path} are ${brief(metres, 2)} m wide, too coarse to show ${quote(label)}.`;
  throw new EarthAgentError("no_data", problem, `It takes pixels of ${brief(length[1] / LEAST_LENGTH, 2)} m or less.`);
}

/** A candidate adds an object that the matches lack. One that holds several of them is a group, and yields to them. */
function merged(candidates: readonly Candidate[], matches: readonly Detection[]): Detection[] {
  const all = new Set(matches);
  for (const { evidence, ...box } of candidates) {
    const score = Math.min(1, MIN_SCORE + 2 * SCORE_PER_LOGIT * (evidence - SURE));
    const nested = [...all].filter((other) => isNested(box, other));
    const same = matches.find((other) => all.has(other) && overlap(box, uprightOf(other)) > SAME_OBJECT);
    if (same) {
      all.delete(same);
      all.add({ ...same, score: Math.max(same.score, score) });
    } else if (nested.filter((other) => other.score >= MIN_SCORE).length === 0) {
      all.add({ ...box, score });
    }
  }
  return [...all].sort((a, b) => b.score - a.score);
}

/**
 * OWL-ViT proposes boxes for the name and SigLIP judges them. SAM fits the surest to their objects, DINOv2 finds what
 * looks like those, and SigLIP judges again.
 */
export async function findByName(
  call: Call,
  models: Models,
  proposer: Model,
  picture: Picture,
  search: NamedSearch,
): Promise<Tally> {
  const { label, minScore = MIN_SCORE, zoom } = search;
  const subject = subjectOf(label);
  if (SHIP_CLASSES.test(subject.words.join(" ").replace(/^l3 /, "")))
    throw badArgument(
      `${quote(label)} is a class of ship that ${proposer.name} cannot tell from others.`,
      'Ask for "ship", give example_boxes, or bind a detector that knows it.',
    );
  const lengths = lengthsOf(subject, picture, search);
  const proposals = await propose(call, proposer, picture, { kind: subject, label, lengths, zoom });
  const judge = await openJudge(call, models.assistant("text-classifier"), picture, subject);
  const candidates = await weigh(call, judge, proposals);
  if (!subject.isKnown)
    call.findings.warn(
      `${quote(label)} is not among the names in docs/vision.md. Look-alikes may be counted, and colours or other qualities are not checked: see the overlay.`,
    );
  const possible = candidates.filter(({ evidence }) => evidence > 0);
  if (!possible.some(({ evidence }) => evidence >= PRESENT)) return { detections: [], range: [0, possible.length] };

  const seeds = possible.filter(({ evidence }) => evidence >= SURE);
  const boxes = await examplesFrom(call, models.assistant("outliner"), picture, seeds);
  const options = { label, minScore: widened(minScore) - SCORE_PER_LOGIT * MOST_SUPPORT };
  const alike = await detectByExample(call, models.assistant("features"), picture, { picture, boxes }, options);
  const matches: Detection[] = [];
  for (const match of paced(call, alike, 64 ** 2)) {
    const margin = await judge(match);
    const score = Math.min(1, match.score + SCORE_PER_LOGIT * Math.min(MOST_SUPPORT, margin));
    if (margin > VETO) matches.push({ ...match, score });
  }
  return tallied(merged(possible, matches), minScore);
}
