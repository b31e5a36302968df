// Points, boxes, halves, and the names of zones and files.

import { present } from "../../../core/errors.ts";
import { boundsOf } from "../../../core/grid.ts";
import { type Meaning, type Phrase, type Place, type Side, tagged } from "../phrase.ts";
import { first, last, numbersIn, type Rule } from "./rules.ts";

const OPPOSITE: Readonly<Record<string, Side>> = { north: "south", south: "north", east: "west", west: "east" };
const NUMBER = "NUMBER:small/plain";
const PAIR = `open? ${NUMBER} UNIT:degrees? COMMA ${NUMBER} UNIT:degrees? close?`;
const ORDER = "(open? (lonlat|latlon) close?)";

const place = (place: Place): Meaning => ({ tag: "PLACE", key: place.kind, place });
const isLatitude = ({ key }: Phrase): boolean => /^(north|south|latitude)$/.test(key);

function degrees(...found: Phrase[]): Meaning {
  const [size = 0] = numbersIn(found);
  const number = found.some(({ key }) => key === "south" || key === "west") ? -Math.abs(size) : size;
  return { tag: "DEGREES", key: found.some(isLatitude) ? "latitude" : "longitude", number };
}

function point(...found: Phrase[]): Meaning {
  const along = (key: string): number => present(tagged(found, "DEGREES").find((each) => each.key === key)?.number);
  return place({ kind: "point", at: [along("longitude"), along("latitude")] });
}

function pair(...found: Phrase[]): Meaning {
  const [a = 0, b = 0] = numbersIn(found);
  const order = found.find(({ key }) => key === "lonlat" || key === "latlon")?.key;
  return place({ kind: "point", at: order === "latlon" ? [b, a] : [a, b], mayBeSwapped: !order });
}

function strip(...found: Phrase[]): Meaning {
  const ends = tagged(found, "DEGREES");
  const [low, high] = ends.map(({ number = 0 }) => number).sort((a, b) => a - b);
  return place({ kind: "box", sides: ends.some(isLatitude) ? { south: low, north: high } : { west: low, east: high } });
}

/** The first number of "40 to 45 N" or the second of "latitude 40 to 45" takes the other's direction. */
function sharedDirection(...found: Phrase[]): Meaning {
  const known = first(found, "DEGREES");
  const [size = 0] = numbersIn(found);
  const number = /south|west|\b[sw]$|[西南]/i.test(known.text) ? -Math.abs(size) : size;
  return strip(known, { ...known, number });
}

function beyond(...found: Phrase[]): Meaning | undefined {
  const [direction, line] = [first(found, "COMPASS"), first(found, "DEGREES")];
  if (isLatitude(direction) !== isLatitude(line)) return undefined;
  return place({ kind: "box", sides: { [present(OPPOSITE[direction.key])]: line.number } });
}

function corners(...found: Phrase[]): Meaning {
  const [west, south, east, north] = boundsOf(
    found.flatMap(({ place }) => (place?.kind === "point" ? [place.at] : [])),
  );
  return place({ kind: "box", sides: { west, south, east, north } });
}

function half({ key, text }: Phrase): Meaning | undefined {
  return /^[nsew]$/i.test(text) ? undefined : place({ kind: "box", sides: { [present(OPPOSITE[key])]: "middle" } });
}

const sidesOf = ({ place }: Phrase): object => (place?.kind === "box" ? place.sides : {});

export const PLACE_RULES: readonly Rule[] = [
  [`COMPASS ${NUMBER} UNIT:degrees?`, (...found) => (found[0]?.form === "selector" ? degrees(...found) : undefined)],
  [`(latitude|longitude) (of|SIGN:equal|STOP|between|from)? ${NUMBER} UNIT:degrees? (COMPASS (?!of))?`, degrees],
  [`${NUMBER} UNIT:degrees? (COMPASS (latitude|longitude)?|latitude|longitude)`, degrees],
  ["(between|from)? DEGREES:latitude (to|and|dash) DEGREES:latitude", strip],
  ["(between|from)? DEGREES:longitude (to|and|dash) DEGREES:longitude", strip],
  [`(between|from)? ${NUMBER} UNIT:degrees? (to|and|dash) DEGREES`, sharedDirection],
  [`DEGREES (to|and|dash) ${NUMBER} UNIT:degrees?`, sharedDirection],
  ["COMPASS of DEGREES|DEGREES COMPASS (?!of)", beyond],
  [
    "open? (DEGREES:latitude (COMMA|and|slash)? DEGREES:longitude|DEGREES:longitude (COMMA|and|slash)? DEGREES:latitude) close?",
    point,
  ],
  [
    `box (of|STOP)? open? ${NUMBER} COMMA ${NUMBER} COMMA ${NUMBER} COMMA ${NUMBER} close?`,
    (...found) => {
      const [west, south, east, north] = numbersIn(found);
      return place({ kind: "box", sides: { west, south, east, north } });
    },
  ],
  [`${ORDER} STOP? ${PAIR}|${PAIR} (COMMA? ${ORDER})?`, pair],
  ["box (from|between) PLACE:point (to|and) PLACE:point", corners],
  [
    "(box (of|from|between)?)? PLACE:box ((COMMA|and|by)? PLACE:box)?",
    (...found) => {
      const boxes = tagged(found, "PLACE").map(sidesOf);
      const sides = Object.assign({}, ...boxes);
      const isOneBox = Object.keys(sides).length === boxes.flatMap(Object.keys).length;
      const areRivals =
        boxes.length > 1 &&
        boxes.every((box) => Object.keys(box).length === 1) &&
        sides.north === sides.south &&
        sides.east === sides.west;
      return isOneBox && !areRivals ? place({ kind: "box", sides }) : undefined;
    },
  ],
  ["COMPASS (and|than|COMPARE) COMPASS half", (one, link, other, noun) => [one, noun, link, other, noun]],
  ["COMPASS half", half],
  // "The southern part (south of 47 N)".
  [
    "COMPASS (SPACE|half|of|PLACE:name)* (?=(open|COMMA) PLACE:box)|PLACE:box (SPACE|of|PLACE:name)* (?=open PLACE:box)",
    (...found) => found.filter(({ key }) => key === "name"),
  ],
  // Once a half or a line has been named, "the south" is enough.
  ["(?<=(PLACE:box|DEGREES) .*) COMPASS of?|COMPASS (?=.* PLACE:box)", half],
  // "Aldmere district" and "the district of Aldmere" are Aldmere.
  [
    "(?<!which|what|each) ZONES of? PLACE:zone|PLACE:zone ZONES",
    (...found) => (first(found, "ZONES").form ? undefined : [first(found, "PLACE")]),
  ],
  ["(town|SPACE:whole) of PLACE:name/zone|PLACE:name/zone town", (...found) => [first(found, "PLACE")]],
  // Of "the polygons of wards.shp by name", the most exact says which.
  [
    "path NUMBER (COMMA|slash|and)? row NUMBER",
    (...found) =>
      place({
        kind: "name",
        words: numbersIn(found)
          .map((number) => String(number).padStart(3, "0"))
          .join(""),
      }),
  ],
  ["ZONES by name", (zones) => [zones]],
  [
    "ZONES ((of|in|by|from|open)* ZONES close?)+",
    (...found) => {
      const all = tagged(found, "ZONES");
      const exact = ["field", "file", "kind"].flatMap((key) => all.filter((each) => each.key === key))[0] ?? last(all);
      const files = all.find(({ key }) => key === "file")?.sets?.map(({ file }) => file);
      return { ...present(all[0]), key: "kind", sets: exact.sets?.filter(({ file }) => files?.includes(file) ?? true) };
    },
  ],
];
