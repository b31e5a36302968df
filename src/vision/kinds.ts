import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { brief } from "../core/text.ts";
import type { Call } from "./call.ts";
import { sameLabel } from "./models.ts";
import { asWords } from "./text.ts";

/** Something that overhead pictures show. */
export interface Kind {
  readonly name: string;
  /** What the networks are asked for, where that is not its name. */
  readonly words?: readonly string[];
  /** Further names that mean it. */
  readonly aliases?: readonly string[];
  /** Sorts of it that the networks do not tell apart. */
  readonly sorts?: readonly string[];
  /** From the shortest to the longest, in metres. Ground, such as grass, has none. */
  readonly length?: readonly [number, number];
  /** The least and most times that it is as long as wide, for kinds that the networks confuse. */
  readonly shape?: readonly [number, number];
  /** The kinds that it is made of or covers. Seeing one of those does not count against it. */
  readonly holds?: readonly string[];
}

/** A network calls anything by the nearest name that it is offered, so a name is always weighed against all of these. */
const COMMON: readonly Kind[] = [
  {
    name: "building",
    words: ["building roof", "house"],
    aliases: ["roof", "rooftop"],
    sorts: ["house", "home", "warehouse"],
    length: [4, 250],
  },
  {
    name: "ship",
    words: ["boat", "ship"],
    aliases: ["boat", "vessel", "l3 ship"],
    sorts: ["yacht", "sailboat"],
    length: [3, 400],
  },
  { name: "small vehicle", words: ["car"], aliases: ["car"], length: [2.5, 7], shape: [1, 2.8] },
  {
    name: "large vehicle",
    words: ["bus", "truck"],
    sorts: ["bus", "truck", "lorry", "lorries"],
    length: [6, 25],
    shape: [2.4, 9],
  },
  { name: "airplane", aliases: ["plane", "aeroplane", "aircraft"], sorts: ["jet", "airliner"], length: [6, 90] },
  { name: "storage tank", words: ["round storage tank"], aliases: ["tank"], length: [3, 120] },
  { name: "tennis court", length: [18, 45] },
  { name: "basketball court", length: [14, 40] },
  {
    name: "baseball field",
    aliases: ["baseball diamond"],
    length: [20, 160],
    holds: ["grass", "bare soil", "sand", "farmland"],
  },
  { name: "soccer field", aliases: ["soccer ball field", "football field", "football pitch"], length: [40, 140] },
  { name: "swimming pool", aliases: ["pool"], length: [3, 60] },
  { name: "trees", aliases: ["forest", "woodland"] },
  { name: "road", aliases: ["street"], holds: ["pavement"] },
  { name: "pavement", holds: ["road"] },
  { name: "pier", aliases: ["dock", "jetty"] },
  { name: "grass", aliases: ["lawn", "meadow", "grassland"] },
  { name: "farmland", aliases: ["cropland", "crop"] },
  { name: "bare soil", aliases: ["soil", "bare ground", "bare land"] },
  { name: "sand" },
  { name: "rocks" },
  { name: "water", sorts: ["sea", "lake", "river", "pond"] },
];

/** These are no rivals, since each overlaps some of the common kinds. */
const COMPOSITE: readonly Kind[] = [
  { name: "vehicle", words: ["car", "truck"], length: [2.5, 25], holds: ["small vehicle", "large vehicle"] },
  { name: "harbor", words: ["harbor", "pier"], aliases: ["harbour", "port", "marina"], holds: ["pier", "ship"] },
  { name: "bridge", holds: ["road", "pier"] },
  { name: "roundabout", length: [12, 200], holds: ["road", "pavement"] },
  { name: "parking lot", aliases: ["parking", "car park"], holds: ["small vehicle", "road", "pavement"] },
  { name: "running track", aliases: ["ground track field"], length: [60, 220], holds: ["soccer field"] },
  { name: "vegetation", words: ["trees", "grass"], holds: ["trees", "grass", "farmland"] },
  {
    name: "urban",
    words: ["building roof", "road"],
    aliases: ["urban area", "built up", "built up area"],
    holds: ["building", "road", "pavement", "small vehicle", "large vehicle"],
  },
];

/** What a call asks for. It is the kind of its last words, if they name one. */
export interface Subject extends Kind {
  readonly label: string;
  /** What else a thing might be. */
  readonly rivals: readonly Kind[];
  /** Whether the label is in the tables, and does not merely end like one there, as "red car" does. */
  readonly isKnown: boolean;
}

export function wordsOf({ name, words = [name] }: Kind): readonly string[] {
  return words;
}

const isAmong = (names: readonly string[], label: string): boolean => names.some((name) => sameLabel(name, label));

export function subjectOf(label: string): Subject {
  const words = asWords(label).trim().split(/\s+/);
  const [exact, ...broader] = words.map((_, start) =>
    [...COMMON, ...COMPOSITE].find(({ name, aliases = [], sorts = [] }) =>
      isAmong([name, ...aliases, ...sorts], words.slice(start).join(" ")),
    ),
  );
  const kind = exact ?? broader.find(Boolean);
  const rivals = COMMON.filter((other) => other !== kind && !kind?.holds?.includes(other.name));
  const name = words.join(" ");
  return { ...(exact ?? { name, length: kind?.length }), label, rivals, isKnown: Boolean(exact) };
}

/** An object must be this many pixels long to be seen. */
export const LEAST_LENGTH = 6;

/** A zero from pixels that cannot show the thing would be a wrong number. `metres` is the side of one. */
export function checkSubject(
  call: Call,
  { label, name, sorts = [], length, shape, isKnown }: Subject,
  file: string,
  metres: number | undefined,
): void {
  if (!isKnown)
    call.findings.warn(
      `${quote(label)} is not among the names in docs/vision.md. It may be missed or mistaken, and a colour or other quality is not checked: see the overlay.`,
    );
  if (isAmong(sorts, label))
    call.findings.warn(
      `The result holds every sort of ${name}, since the models cannot tell ${quote(label)} from the others.`,
    );
  if (shape && !metres)
    call.findings.warn("has no known resolution, so cars and larger vehicles may be taken for each other. Give gsd.", {
      file,
    });
  if (!length || !metres) return;
  const [shortest, longest] = length;
  const pixels = `pixels of ${brief(metres, 2)} m`;
  if (longest < LEAST_LENGTH * metres) {
    const fix = `It takes pixels of ${brief(longest / LEAST_LENGTH, 2)} m or less.`;
    throw new EarthAgentError("no_data", `${file} has ${pixels}, too coarse to show ${quote(label)}.`, fix);
  }
  if (Math.sqrt(shortest * longest) < LEAST_LENGTH * metres)
    call.findings.warn(
      `has ${pixels}, so ${quote(label)} under ${brief(LEAST_LENGTH * metres, 2)} m long cannot be seen.`,
      { file },
    );
}
