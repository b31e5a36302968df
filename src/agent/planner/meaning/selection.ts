// A variable, narrowed to its files, times and place: the start of every chain.

import { groupBy, unique } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import type { Bounds } from "../../../core/grid.ts";
import { footprintOf } from "../../../data/fields/extents.ts";
import { holdsWords, seriesKey } from "../../../data/file-names.ts";
import { rastersBehind } from "../../../query/passes.ts";
import type { QueryPlan } from "../../../query/query.ts";
import { habitsOf, isMasked, type Source, spaced, zonesCall } from "../folder.ts";
import { Obstacle, type Period, type Phrase, type Place } from "../phrase.ts";
import { SENSORS } from "../words/topics.ts";
import type { Chain } from "./chain.ts";
import type { Frame } from "./frame.ts";
import { labelOf } from "./subjects.ts";
import { type Calendar, selecting } from "./times.ts";

/** All of these apply. */
export interface Setting {
  readonly periods: readonly Period[];
  readonly places: readonly Place[];
}

const SIDES = ["west", "south", "east", "north"] as const;

export const filesNamed = ({ files }: Source, words: string): string[] =>
  files.filter((file) => holdsWords(file, words));
const narrows = (source: Source, words: string): boolean =>
  ![0, source.files.length].includes(filesNamed(source, words).length);

/** The words that tell a variable's sets of files apart, such as the names of two towns. */
export function rivalNames({ files }: Source): string[] {
  const keys = [...groupBy(files, seriesKey).keys()].map((key) => key.split(" "));
  return keys
    .map((words) => words.filter((word) => !keys.every((other) => other.includes(word))).join(" "))
    .filter(Boolean);
}

function sensorAsName(sensor: Phrase, sources: readonly Source[]): Phrase[] {
  const [, held] = present(SENSORS[sensor.number ?? 0]);
  const fitting = sources.filter(({ files }) => files.some((file) => held.test(file)));
  const files = (fitting.length > 0 ? fitting : sources).flatMap((source) => source.files);
  const own = files.filter((file) => held.test(file));
  if (
    own.length === files.length ||
    !files.some((file) => SENSORS.some(([, other]) => !other.test("") && other.test(file)))
  )
    return [];
  const [words, rival] = unique(own.map((file) => /^\w*/.exec(file.slice(held.exec(file)?.index))?.[0]));
  if (!words) throw new Obstacle("data", `None of those files is of "${sensor.text}".`);
  if (rival) throw new Obstacle("wording", `Several sets of files are of "${sensor.text}".`, "Name the dates.");
  return [{ ...sensor, place: { kind: "name", words } }];
}

/** The places that select something. A name that all the files bear does not. */
export function placesIn(frame: Frame, sources: readonly Source[]): Phrase[] {
  const { collection, names } = frame.folder;
  const places = frame.take("PLACE").filter(({ place, text }) => {
    if (place?.kind !== "name") return true;
    const isKnown = (name: string): boolean => holdsWords(name.replace(/\d+/g, " "), place.words);
    const isHeld = sources.some((source) => source.files.length === 0 || filesNamed(source, place.words).length > 0);
    if (!isHeld && ![...names, ...collection.others].some(isKnown))
      throw new Obstacle("data", `No file of ${sources.map(labelOf).join(" or ")} has "${text}" in its name.`);
    return sources.some((source) => narrows(source, place.words));
  });
  return [...places, ...frame.take("SENSOR").flatMap((sensor) => sensorAsName(sensor, sources))];
}

async function boundsOf({ contents }: QueryPlan): Promise<Bounds> {
  const bounds = await footprintOf(rastersBehind(contents, true));
  if (!bounds) throw new Obstacle("data", "The files are not georeferenced, so they have no longitude or latitude.");
  return bounds;
}

async function placeStep(place: Place, plan: QueryPlan, frame: Frame): Promise<[step: string, words: string]> {
  if (place.kind === "name") return ["", ""];
  if (place.kind === "zone" || place.kind === "zones") {
    const set = frame.choose("zones", place.sets);
    return place.kind === "zone"
      ? [`.within(${zonesCall(set)}, ${JSON.stringify(place.name)})`, ` in ${place.name}`]
      : [`.within(${zonesCall(set)})`, ` within ${set.file}`];
  }
  const [west, south, east, north] = await boundsOf(plan);
  if (place.kind === "point") {
    const [a, b] = place.at;
    const [said] = frame.take("WORD:lonlat", "WORD:latlon");
    const isSwapped = place.mayBeSwapped && (said ? said.key === "latlon" : frame.choose("order", [false, true]));
    const [x, y] = isSwapped ? [b, a] : [a, b];
    if (y < south || y > north || ![x, x + 360, x - 360].some((turned) => turned >= west && turned <= east))
      throw new Obstacle("data", `Longitude ${x}, latitude ${y} lies outside the data.`);
    return [`.at(${x}, ${y})`, ` at longitude ${x}, latitude ${y}`];
  }
  const isGlobal = east - west >= 359;
  const own = {
    west: isGlobal ? -180 : Math.floor(west),
    south: Math.max(-90, Math.floor(south)),
    east: isGlobal ? 180 : Math.ceil(east),
    north: Math.min(90, Math.ceil(north)),
  };
  const box = SIDES.map((side, at) => {
    const given = place.sides[side] ?? own[side];
    if (given !== "middle") return given;
    const [line] = frame.take(at % 2 ? "DEGREES:latitude" : "DEGREES:longitude");
    const opposite = frame
      .find("PLACE:box")
      .map((other) => other.place?.kind === "box" && other.place.sides[present(SIDES[(at + 2) % 4])]);
    return (
      line?.number ??
      opposite.find((each) => typeof each === "number") ??
      Number(((at % 2 ? south + north : west + east) / 2).toFixed(6))
    );
  });
  return [`.within(box(${box.join(", ")}))`, ` in the box ${box.join(", ")}`];
}

function startOf(source: Source, { places }: Setting, frame: Frame): { text: string; names: string[] } {
  const given = places.flatMap((place) => (place.kind === "name" && narrows(source, place.words) ? place.words : []));
  const names = given.filter(
    (name) => !given.some((other) => spaced(other) !== spaced(name) && holdsWords(other, name)),
  );
  const [method] = source.name === "lst" ? frame.take("METHOD") : [];
  const steps = [
    method ? `(method=${JSON.stringify(method.key)})` : "",
    ...names.map((name) => `.of(${JSON.stringify(name)})`),
    frame.take("MASK:off").length > 0 ? ".unmasked()" : "",
  ];
  return { text: source.expression + steps.join(""), names };
}

export async function calendarOf(source: Source, setting: Setting, frame: Frame): Promise<Calendar> {
  const { value } = await frame.folder.plan(startOf(source, setting, frame).text);
  const latitude = setting.periods.length > 0 || frame.has("SPAN") ? await value.latitude?.() : 0;
  return { times: value.slices.flatMap(({ time }) => time ?? []), hemisphere: (latitude ?? 0) < 0 ? "south" : "north" };
}

/** `where` is a condition on its pixels. An undated variable, such as elevation, may hold for any period. */
export async function select(
  source: Source,
  setting: Setting,
  frame: Frame,
  { where, isTimeless }: { where?: Chain; isTimeless?: boolean } = {},
): Promise<Chain> {
  const { text, names } = startOf(source, setting, frame);
  const calendar = await calendarOf(source, setting, frame);
  const during = selecting(isTimeless && calendar.times.length === 0 ? [] : setting.periods, calendar);
  const plan = await frame.folder.plan(text + during.steps);
  const places = setting.places.toSorted((a, b) => Number(a.kind === "point") - Number(b.kind === "point"));
  const steps = await Promise.all(places.map((place) => placeStep(place, plan, frame)));
  const topic = habitsOf(source);
  return {
    text: text + during.steps + (where ? `.where(${where.text})` : "") + steps.map(([step]) => step).join(""),
    words: `${isMasked(plan, frame.folder) ? "cloud-free " : ""}${labelOf(source)}`,
    scope: [
      ...names.map((name) => ` of ${name}`),
      ...steps.map(([, words]) => words),
      during.words,
      where ? ` where ${where.words}` : "",
    ].join(""),
    space: !places.some(({ kind }) => kind === "point"),
    times: plan.value.slices.flatMap(({ time }) => time ?? []),
    unit: plan.value.measure.unit,
    usualUnit: topic?.unit,
    accumulates: topic?.accumulates,
  };
}
