import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { brief } from "../core/text.ts";
import type { Call } from "./call.ts";
import { sameLabel } from "./models.ts";
import { asWords } from "./text.ts";

/** Something that overhead pictures show. */
export interface Kind {
  /** What the networks are asked for. */
  readonly words: readonly string[];
  /** Further names that mean it. */
  readonly aliases?: readonly string[];
  /** From the shortest to the longest, in metres. Ground, such as grass, has none. */
  readonly length?: readonly [number, number];
  /** The kinds that it is made of, or that are sorts of it. Seeing one of those does not count against it. */
  readonly holds?: readonly string[];
}

const TURF = ["grass", "bare soil", "sand", "farmland"];

/** A network calls anything by the nearest name that it is offered, so a name is always weighed against all of these. */
const COMMON: readonly Kind[] = [
  { words: ["building roof", "house"], aliases: ["building", "roof", "rooftop", "home"], length: [4, 250] },
  { words: ["boat", "ship"], aliases: ["vessel", "l3 ship"], length: [3, 400] },
  { words: ["car"], aliases: ["small vehicle"], length: [2.5, 7] },
  { words: ["bus", "truck"], aliases: ["large vehicle"], length: [6, 25] },
  { words: ["airplane"], aliases: ["plane", "aeroplane", "aircraft"], length: [6, 90] },
  { words: ["round storage tank"], aliases: ["storage tank", "oil tank", "tank"], length: [3, 120] },
  { words: ["tennis court"], length: [18, 45] },
  { words: ["basketball court"], length: [14, 40] },
  { words: ["baseball field"], aliases: ["baseball diamond"], length: [20, 160], holds: TURF },
  {
    words: ["soccer field"],
    aliases: ["soccer ball field", "football field", "football pitch"],
    length: [40, 140],
  },
  { words: ["swimming pool"], aliases: ["pool"], length: [3, 60] },
  { words: ["trees"], aliases: ["tree", "forest", "woodland"] },
  { words: ["road"], aliases: ["street"], holds: ["pavement"] },
  { words: ["pavement"], holds: ["road"] },
  { words: ["pier"], aliases: ["dock", "jetty"] },
  { words: ["grass"], aliases: ["lawn", "meadow", "grassland"] },
  { words: ["farmland"], aliases: ["cropland", "crop"] },
  { words: ["bare soil"], aliases: ["soil", "bare ground", "bare land"] },
  { words: ["sand"] },
  { words: ["rocks"] },
  { words: ["water"], aliases: ["sea", "lake", "river", "pond"] },
];

/** These are no rivals, since each overlaps some of the common kinds. */
const COMPOSITE: readonly Kind[] = [
  { words: ["car", "truck"], aliases: ["vehicle"], length: [2.5, 25], holds: ["car", "bus"] },
  { words: ["harbor", "pier"], aliases: ["harbour", "port", "marina"], holds: ["pier", "boat"] },
  { words: ["bridge"], holds: ["road", "pier"] },
  { words: ["roundabout"], length: [12, 200], holds: ["road", "pavement"] },
  { words: ["running track"], aliases: ["ground track field"], length: [60, 220], holds: ["soccer field"] },
  { words: ["trees", "grass"], aliases: ["vegetation"], holds: ["trees", "grass", "farmland"] },
  {
    words: ["building roof", "road"],
    aliases: ["urban", "urban area", "built up", "built up area", "town", "city"],
    holds: ["house", "road", "pavement", "car", "bus"],
  },
];

export interface Subject extends Kind {
  readonly label: string;
  /** What else a thing might be. */
  readonly rivals: readonly Kind[];
  /** Whether the name is in the tables, and not merely one that ends like a name there, as "red car" does. */
  readonly isKnown: boolean;
}

function kindNamed(name: string): Kind | undefined {
  const isNamed = ({ words, aliases = [] }: Kind): boolean =>
    [...words, ...aliases].some((own) => sameLabel(own, name));
  return [...COMMON, ...COMPOSITE].find(isNamed);
}

export function subjectOf(label: string): Subject {
  const words = asWords(label).trim().split(/\s+/);
  const [exact, ...broader] = words.map((_, start) => kindNamed(words.slice(start).join(" ")));
  const kind = exact ?? broader.find(Boolean);
  const rivals = COMMON.filter((other) => other !== kind && !other.words.some((word) => kind?.holds?.includes(word)));
  return { ...kind, words: exact?.words ?? [words.join(" ")], label, rivals, isKnown: Boolean(exact) };
}

/** An object must be this many pixels long to be seen. */
export const LEAST_LENGTH = 6;

/** A zero from pixels that cannot show the thing would be a wrong number. `metres` is the side of one. */
export function checkSubject(
  call: Call,
  { label, length, isKnown }: Subject,
  file: string,
  metres: number | undefined,
): void {
  if (!isKnown)
    call.findings.warn(
      `${quote(label)} is not among the names in docs/vision.md. It may be missed or mistaken, and a colour or other quality is not checked: see the overlay.`,
    );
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
