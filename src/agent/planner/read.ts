// All the readings of a question that the language and the data allow.

import { EarthAgentError } from "../../core/errors.ts";
import { areConnected } from "../../data/fields/extents.ts";
import { parseQuery } from "../../query/parse.ts";
import { rastersBehind } from "../../query/passes.ts";
import type { QueryPlan } from "../../query/query.ts";
import { sentenceOf } from "../../query/sentence.ts";
import { type Folder, isMasked } from "./folder.ts";
import { withoutBackground } from "./grammar/background.ts";
import { type Parse, parse } from "./grammar/parse.ts";
import { Frame, misplaced } from "./meaning/frame.ts";
import { goalOf } from "./meaning/goals.ts";
import { is, Obstacle, type Phrase, quoted, tagged } from "./phrase.ts";
import { type Draft, draftOf } from "./wording.ts";
import { normalised, scan } from "./words/scan.ts";

export interface Checked extends Draft {
  /** What it computes, in words. */
  readonly gist: string;
}

/** With no obstacle, there is one reading. With one, the readings are the nearest that can be answered. */
export interface Readings {
  readonly readings: readonly Checked[];
  readonly obstacle?: Obstacle;
}

const MOST_ATTEMPTS = 24;
const MOST_CHARACTERS = 1000;

export function asObstacle(error: unknown): Obstacle {
  if (error instanceof Obstacle) return error;
  if (!(error instanceof EarthAgentError) || error.code === "cancelled") throw error;
  return new Obstacle("data", error.message.replace(/\n.*/s, ""));
}

/** A query in words. The parser reads them back. */
export const questionOf = (query: string): string => sentenceOf(parseQuery(query), () => true, new Map());

/** It throws where the data cannot give that query. */
export async function check(draft: Draft, folder: Folder, wantsMask = false): Promise<Checked> {
  const plan: QueryPlan = await folder.plan(draft.query);
  const rasters = rastersBehind(plan.contents, true);
  const isOfOneSeries =
    plan.origins.size === 1 &&
    !/\.within\(zones|\.at\(|zones\(|\.arg|;/.test(draft.query) &&
    plan.value.slices.length === 1;
  if (isOfOneSeries && rasters.length > 0 && !(await areConnected(rasters)))
    throw new Obstacle("data", "The files show different places.", "Narrow --data to one place, or name one date.");
  const masks = isMasked(plan, folder);
  if (wantsMask && !masks)
    throw new Obstacle("data", "The data has no quality band, such as QA_PIXEL or SCL, to mask cloud with.");
  const remarks = [
    ...(draft.remarks ?? []),
    ...(masks || draft.query.includes(".unmasked()") ? [] : ["No cloud mask was applied."]),
  ];
  return { ...draft, remarks, gist: questionOf(draft.inline ?? draft.query) };
}

function unexplained(phrases: readonly Phrase[]): Obstacle {
  const [first] = phrases;
  if (is(first, "YESNO"))
    return new Obstacle("meaning", "It asks for a yes or no.", "Ask for the number that would settle it.");
  if (is(first, "SPREAD"))
    return new Obstacle(
      "meaning",
      `${quoted(phrases.slice(0, 1))} has several measures.`,
      "Ask for the standard deviation, the range or the coefficient of variation.",
    );
  return misplaced(...phrases);
}

/** Tries each way of settling the choices that come up. `isLoose` passes over what has been given no meaning. */
async function readingsOf(parsed: Parse, folder: Folder, isLoose = false): Promise<Readings> {
  const readings = new Map<string, Checked>();
  const obstacles: Obstacle[] = [];
  const waiting: number[][] = [[]];
  for (const picks of waiting) {
    if (waiting.length > MOST_ATTEMPTS)
      return { readings: [...readings.values()], obstacle: new Obstacle("meaning", "It could mean many things.") };
    const frame = new Frame(parsed, folder, picks);
    try {
      const draft = draftOf(await goalOf(frame));
      const left = frame.unexplained();
      if (left.length > 0 && !isLoose) throw unexplained(left);
      const remarks = [...frame.remarks, ...(draft.remarks ?? [])];
      readings.set(draft.query, await check({ ...draft, remarks }, folder, frame.has("MASK:on")));
    } catch (error) {
      obstacles.push(asObstacle(error));
    }
    for (const [at, count] of frame.forks.entries())
      for (let pick = 1; pick < count && at >= picks.length; pick++)
        waiting.push([...picks, ...new Array(at - picks.length).fill(0), pick]);
  }
  const all = [...readings.values()];
  // A reading that only the wording stopped may still be the one that was meant.
  const doubt = obstacles.find(({ lies }) => lies !== "data");
  const obstacle =
    all.length > 1
      ? new Obstacle("meaning", "It has more than one meaning.")
      : all.length === 0
        ? (doubt ?? obstacles[0])
        : doubt;
  return { readings: all, obstacle };
}

function barrier(phrases: readonly Phrase[]): Obstacle | undefined {
  const [barred] = tagged(phrases, "BARRED");
  if (barred) return new Obstacle("meaning", barred.remark ?? "");
  const unknown = tagged(phrases, "UNKNOWN");
  if (unknown.length === 0) return undefined;
  const isName = unknown.every(({ text, at }) => at > 0 && /^\p{Lu}\p{Ll}/u.test(text));
  return isName
    ? new Obstacle("data", `No file, variable or zone of the data is named ${quoted(unknown)}.`)
    : new Obstacle("wording", `Neither the language nor the data gives a meaning to ${quoted(unknown)}.`);
}

async function strictly(phrases: readonly Phrase[], folder: Folder): Promise<Readings> {
  const parsed = parse(phrases);
  const obstacle = barrier(parsed.core);
  return obstacle ? { readings: [], obstacle } : readingsOf(parsed, folder);
}

const withRemarks = ({ readings, obstacle }: Readings, remarks: readonly string[]): Readings => ({
  obstacle,
  readings: readings.map((reading) => ({ ...reading, remarks: [...remarks, ...(reading.remarks ?? [])] })),
});

function isQuery(text: string): boolean {
  try {
    return /\w\(/.test(text) && Boolean(parseQuery(text));
  } catch {
    return false;
  }
}

export async function readQuestion(question: string, folder: Folder): Promise<Readings> {
  if (isQuery(question))
    return check({ query: question.trim(), lead: "The result is {{$answer}}{{$answer|interval}}" }, folder).then(
      (reading) => ({ readings: [reading] }),
      (error) => ({ readings: [], obstacle: asObstacle(error) }),
    );
  if (question.length > MOST_CHARACTERS)
    return {
      readings: [],
      obstacle: new Obstacle("meaning", `It is longer than ${MOST_CHARACTERS} characters.`, "Ask for one thing."),
    };
  const phrases = scan(question, folder);
  const slips = phrases.flatMap(({ tag, remark }) => (tag !== "BARRED" && remark) || []);
  const whole = await strictly(phrases, folder);
  if (!whole.obstacle || whole.readings.length > 1) return withRemarks(whole, slips);
  const foreground = withoutBackground(phrases, normalised(question));
  const part = foreground && (await strictly(foreground.phrases, folder));
  if (part && !part.obstacle)
    return withRemarks(part, [...slips, `Left aside as background: "${foreground.aside.join(" ")}"`]);
  const { obstacle, readings } = part?.readings.length || part?.obstacle?.lies === "data" ? part : whole;
  const known = (foreground?.phrases ?? phrases).filter((phrase) => !is(phrase, "UNKNOWN", "BARRED", "YESNO"));
  return {
    obstacle,
    readings: readings.length > 0 ? readings : (await readingsOf(parse(known), folder, true)).readings,
  };
}
