import { extent, sort, sum } from "d3-array";
import { badArgument } from "../core/errors.ts";
import { applyAffine, type Grid, type Point } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import type { Detection } from "./boxes.ts";

type Measure = (box: Detection, grid: Grid) => number;

/** East and north. A picture that is not georeferenced is taken to have north at the top. */
function onMap({ cx, cy }: Detection, { geotransform }: Grid): Point {
  return geotransform ? applyAffine(geotransform, [cx, cy]) : [cx, -cy];
}

/** Each position word, and what the object that it means has most of. */
const POSITIONS: readonly (readonly [words: string, kind: "place" | "size", measure: Measure])[] = [
  ["west(?:ern)?", "place", (box, grid) => -onMap(box, grid)[0]],
  ["east(?:ern)?", "place", (box, grid) => onMap(box, grid)[0]],
  ["north(?:ern)?", "place", (box, grid) => onMap(box, grid)[1]],
  ["south(?:ern)?", "place", (box, grid) => -onMap(box, grid)[1]],
  ["left", "place", ({ cx }, { width }) => -cx / width],
  ["right", "place", ({ cx }, { width }) => cx / width],
  ["top|upper", "place", ({ cy }, { height }) => -cy / height],
  ["bottom|lower|lowest", "place", ({ cy }, { height }) => cy / height],
  [
    "central|cent(?:re|er)|middle",
    "place",
    ({ cx, cy }, grid) => -Math.hypot(cx / grid.width - 0.5, cy / grid.height - 0.5),
  ],
  ["largest|biggest", "size", ({ width, height }) => width * height],
  ["smallest", "size", ({ width, height }) => -width * height],
  ["longest", "size", ({ width, height }) => Math.max(width, height)],
  ["shortest", "size", ({ width, height }) => -Math.max(width, height)],
];

const ORDINALS = ["first", "second", "third", "fourth", "fifth"];
const FILLERS =
  /\b(the|a|an|of|in|on|at|to|from|is|that|which|most|far|farthest|furthest|located|colou?red|side|corner|part|edge|image|picture|scene)\b/g;
/** These place an object by another one, which no detector here can do. */
const RELATIONS =
  /\b(next to|near|nearest|closest|beside|between|behind|above|below|adjacent|(left|right|north|south|east|west) of (?!the (image|picture|scene)))/;

export interface Phrase {
  /** What is left without the position words: the kind of object. */
  readonly subject: string;
  /** The one object that the position words mean, or else the surest. */
  pick(detections: readonly Detection[], grid: Grid): Detection | undefined;
}

export function readPhrase(text: string): Phrase {
  let rest = text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .replace(/\b(north|south)(east|west)/g, "$1 $2");
  const relation = RELATIONS.exec(rest)?.[0];
  if (relation) {
    const fix =
      "Use position words such as westernmost or largest, or find both with detect_objects and compare their boxes.";
    throw badArgument(`${quote(relation.trim())} places one object by another, which cannot be judged here.`, fix);
  }
  const takes = (words: string): boolean => {
    const before = rest;
    rest = rest.replace(new RegExp(`\\b(?:${words})(?:most)?\\b`, "g"), " ");
    return rest !== before;
  };
  const rank = Math.max(0, ORDINALS.findIndex(takes));
  const positions = POSITIONS.filter(([words]) => takes(words));
  if (rank > 0 && positions.length === 0)
    throw badArgument(`${quote(text)} does not put the objects in one order.`, "Describe it by place or by size.");
  return {
    subject: rest.replace(FILLERS, " ").trim().replace(/\s+/g, " "),
    pick(detections, grid) {
      const by = (wanted: "place" | "size") => (box: Detection) =>
        sum(positions, ([, kind, measure]) => (kind === wanted ? measure(box, grid) : 0));
      if (!positions.some(([, kind]) => kind === "size")) return sort(detections, (box) => -by("place")(box))[rank];
      // In "the largest in the west", the place only says which half of the objects' spread to choose from.
      const [least = 0, most = 0] = extent(detections, by("place"));
      const half = detections.filter((box) => by("place")(box) >= (least + most) / 2);
      return sort(half, (box) => -by("size")(box))[rank];
    },
  };
}
