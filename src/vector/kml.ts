import { XMLParser } from "fast-xml-parser";
import { unique } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { EarthAgentError } from "../core/errors.ts";
import type { Point } from "../core/grid.ts";
import type { Json } from "../core/json.ts";
import { countMatches } from "../core/text.ts";
import { mergeShapes } from "./geometry.ts";
import {
  chooseLayer,
  damaged,
  type Feature,
  type Ring,
  requireFewVertices,
  type Shape,
  type VectorLayer,
} from "./types.ts";

/** Attributes are under `@name` and text under `#text`. */
interface Element {
  readonly [key: string]: string | Element[] | undefined;
}

const PARSER = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  removeNSPrefix: true,
  parseTagValue: false,
  alwaysCreateTextNode: true,
  htmlEntities: true,
  isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  // Balloons are often HTML that is not XML.
  stopNodes: ["*.description", "*.BalloonStyle"],
});

/** The elements at the end of a path of names. */
function all(parent: Element, ...path: string[]): Element[] {
  const childrenOf = (element: Element, name: string): Element[] => (Array.isArray(element[name]) ? element[name] : []);
  return path.reduce((level, name) => level.flatMap((element) => childrenOf(element, name)), [parent]);
}

const textOf = (element: Element | undefined, key = "#text"): string => String(element?.[key] ?? "");

function placeOf(words: readonly string[]): Point {
  const [x, y] = [Number(words[0] || Number.NaN), Number(words[1] || Number.NaN)];
  if (Number.isFinite(x + y)) return [x, y];
  throw new Error(`${JSON.stringify(words.join().slice(0, 40))} is not a longitude and a latitude`);
}

function pathOf(coordinates: Element): Ring {
  // People leave spaces beside the commas, and Google Earth lets them.
  const text = textOf(coordinates).replace(/\s+/g, " ").replace(/ ?, ?/g, ",").trim();
  return text ? text.split(" ").map((tuple) => placeOf(tuple.split(","))) : [];
}

function shapeOf(holder: Element): Shape {
  const pathsAt = (from: Element, ...path: string[]): Ring[] =>
    all(from, ...path, "coordinates")
      .map(pathOf)
      .filter(({ length }) => length > 0);
  const outlines = all(holder, "Polygon").map((polygon) =>
    ["outerBoundaryIs", "innerBoundaryIs"].flatMap((boundary) => pathsAt(polygon, boundary, "LinearRing")),
  );
  const tracks = all(holder, "Track").map((track) => all(track, "coord").map((at) => placeOf(textOf(at).split(/\s+/))));
  const own = {
    polygons: [...outlines, ...pathsAt(holder, "LinearRing").map((ring) => [ring])].filter(({ length }) => length > 0),
    paths: [
      ...pathsAt(holder, "Point"),
      ...pathsAt(holder, "LineString"),
      ...tracks.filter(({ length }) => length > 0),
    ],
  };
  return mergeShapes([own, ...[...all(holder, "MultiGeometry"), ...all(holder, "MultiTrack")].map(shapeOf)]);
}

/** `numeric` are the fields that a schema gives a type of number. */
function featureOf(placemark: Element, numeric: ReadonlySet<string>): Feature {
  const typed = (name: string, text: string): [string, Json] => [
    name,
    text && numeric.has(name) && Number.isFinite(Number(text)) ? Number(text) : text || null,
  ];
  const [name, date] = [all(placemark, "name"), all(placemark, "TimeStamp", "when")].map(([first]) => textOf(first));
  const fields = [
    ...all(placemark, "ExtendedData", "Data").map((one) => typed(textOf(one, "@name"), textOf(all(one, "value")[0]))),
    ...all(placemark, "ExtendedData", "SchemaData", "SimpleData").map((one) =>
      typed(textOf(one, "@name"), textOf(one)),
    ),
  ];
  return {
    ...shapeOf(placemark),
    properties: { ...(name && { name }), ...(date && { date }), ...Object.fromEntries(fields) },
  };
}

/** An element and the documents and folders below it, each with the names of those that it lies in. */
function foldersOf(element: Element, above: readonly string[]): { element: Element; names: readonly string[] }[] {
  const names = [...above, textOf(all(element, "name")[0])].filter(Boolean);
  const below = [...all(element, "Document"), ...all(element, "Folder")];
  return [{ element, names }, ...below.flatMap((child) => foldersOf(child, names))];
}

/** Every placemark, or those of the folder that `layer` names. */
export function parseKml(path: string, text: string, layer: string | undefined): VectorLayer {
  requireFewVertices(path, countMatches(text, /\d ?, ?-?[\d.]+( ?, ?-?[\d.]+)?/g));
  // The parser takes a file that is cut short for a whole one.
  if (!/<\/(\w+:)?kml>/.test(text)) throw damaged(path, "it is cut short");
  const folders = all(PARSER.parse(text), "kml").flatMap((root) => foldersOf(root, []));
  const layers = unique(folders.flatMap(({ names }) => names));
  const chosen = layer === undefined ? undefined : chooseLayer(path, layers, layer);
  const fields = folders.flatMap(({ element }) => all(element, "Schema", "SimpleField"));
  const numeric = new Set(
    fields
      .filter((field) => /int|short|float|double/.test(textOf(field, "@type")))
      .map((field) => textOf(field, "@name")),
  );
  const features = folders
    .filter(({ names }) => chosen === undefined || names.includes(chosen))
    .flatMap(({ element }) => all(element, "Placemark").map((placemark) => featureOf(placemark, numeric)));
  if (features.length === 0 && folders.some(({ element }) => all(element, "NetworkLink").length > 0)) {
    const fix = "Open it in Google Earth and save the places themselves, or export it without a network link.";
    throw new EarthAgentError("no_data", `${path} only links to places that are kept elsewhere.`, fix);
  }
  return { path, features, crs: LON_LAT };
}
