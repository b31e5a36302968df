// The words that the tables and this folder add to the language.

import { basename } from "node:path";
import { groupBy, range, unique } from "../../../core/collections.ts";
import { wordsIn } from "../../../data/file-names.ts";
import { INDICES } from "../../../sensors/indices.ts";
import { KNOWN_VARIABLES } from "../../../sensors/variables.ts";
import { type Folder, namingSets, nounOf, type Source, sensesOf, spaced, type ZoneSet } from "../folder.ts";
import { type Entry, entry } from "./entry.ts";
import { ANY_ZONES, KINDS_OF_ZONES, OTHER_NAMES, SENSORS, TOPICS } from "./topics.ts";

/** Each name is a pattern to try at every word. */
const MOST_NAMES = 5000;
const MOST_LAYERS = 40;
const BAND_ID = /^(?:s[rt]_)?bt?0?(\d+a?)$/;

/** Words of letters and digits need no escaping. */
const pattern = (name: string): string => wordsIn(name).join("[.'’]? ?");
const withoutAccents = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").normalize();
const singular = (noun: string): string => noun.replace(/ies$/, "y").replace(/s$/, "");

function variables(folder: Folder): Entry[] {
  // "Land cover" more often names the field of a vector file.
  const absent = KNOWN_VARIABLES.filter(
    ({ name }) => name !== "land_cover" && !folder.sources.some((source) => source.name === name),
  ).map(({ name }): Source => ({ name, expression: name, names: [name], words: spaced(name), files: [] }));
  const own = [...folder.sources, ...absent].map((source) => {
    const inFull = INDICES.find(({ name }) => name.toLowerCase() === source.name)?.longName;
    const spellings = [
      ...source.names.filter((name) => !BAND_ID.test(name)).map(pattern),
      ...(inFull ? [pattern(inFull).replace(/([lm])ised/, "$1i[sz]ed")] : []),
      ...(Object.hasOwn(OTHER_NAMES, source.name) ? [OTHER_NAMES[source.name]] : []),
    ];
    return entry("VARIABLE", "named", spellings.filter(Boolean).join(", "), { senses: [source] });
  });
  const topics = Object.entries(TOPICS).flatMap(([topic, { words, isCompound }]) => {
    const senses = sensesOf(topic, folder);
    return words && (senses.length > 0 || !isCompound) ? entry("VARIABLE", "topic", words, { topic, senses }) : [];
  });
  const anomalies = folder.sources.flatMap((source) => {
    const inFull = spaced(source.names.join(" "));
    const words =
      /\banom/.test(inFull) && Object.values(TOPICS).find(({ words, held }) => words && held.test(inFull))?.words;
    return words
      ? entry("VARIABLE", "named", `(?:${words.replaceAll(", ", "|")}) ?(?:anomal(?:y|ies)|距平)`, { senses: [source] })
      : [];
  });
  return [...topics, ...own, ...anomalies];
}

function bands({ sources }: Folder): Entry[] {
  const numbered = sources.flatMap((source) =>
    [...source.names, ...(source.name === "bt" ? source.files.flatMap(wordsIn) : [])]
      .flatMap((name) => BAND_ID.exec(name)?.slice(1, 2) ?? [])
      .map((id) => ({ id, source })),
  );
  return [...groupBy(numbered, ({ id }) => id)].map(([id, some]) =>
    entry("VARIABLE", "band", `(?:s[rt] )?b(?:and|t)? ?0?${id}`, { senses: unique(some.map(({ source }) => source)) }),
  );
}

/** The bands of a stack that names none, by their numbers. */
function layers({ sources }: Folder): Entry[] {
  const stacks = sources.flatMap((source) => (source.stack ? { ...source.stack, source } : []));
  return range(Math.min(MOST_LAYERS, Math.max(0, ...stacks.map(({ bands }) => bands)))).map((at) => {
    const number = at + 1;
    const senses = stacks
      .filter(({ bands }) => number <= bands)
      .map(({ file, source }) => ({
        ...source,
        name: `band ${number} of ${file}`,
        expression: `files(${JSON.stringify(file)}, band=${number})`,
      }));
    return entry("VARIABLE", "layer", `(?:b|band|layer|波段) ?0?${number}, 第 ?${number} ?个?波段`, { senses, number });
  });
}

/** A class's name is a test of its map. */
function classes({ sources }: Folder): Entry[] {
  const maps = sources.filter(({ name }) => name === "land_cover");
  return maps.flatMap((source) =>
    Object.entries(source.classes ?? {}).map(([code, name]) =>
      entry("TEST", "equal", `${pattern(singular(name))}s?`, { number: Number(code), senses: [source] }),
    ),
  );
}

/** A file that is named for one kind of zone does not stand for another. */
function setsOfKind(kind: string, sets: readonly ZoneSet[]): ZoneSet[] {
  const isIn = (text: string, noun: string): boolean => new RegExp(`\\b${noun}s?\\b`).test(text);
  const byField = sets.filter(({ field = "", names }) => names.length > 0 && isIn(spaced(field), kind));
  const byFile = sets.filter((set) => isIn(nounOf(set), kind));
  const isOfNoKind = (set: ZoneSet): boolean =>
    !/[a-z]/.test(kind) || !KINDS_OF_ZONES.split(", ").some((other) => isIn(nounOf(set), other));
  return byField.length > 0 ? byField : namingSets(byFile.length > 0 ? byFile : sets.filter(isOfNoKind));
}

function zoneNouns({ zones }: Folder): Entry[] {
  const files = [...groupBy(zones, ({ file }) => file)].flatMap(([file, own]) => {
    const sets = namingSets(own);
    const noun = singular(nounOf(own[0] as ZoneSet));
    return [
      entry("ZONES", "file", pattern(basename(file)), { sets, form: "plural" }),
      ...(noun
        ? [
            entry("ZONES", "kind", `${noun}s, ${noun.replace(/y$/, "ie")}s`, { sets, form: "plural" }),
            entry("ZONES", "kind", noun, { sets }),
          ]
        : []),
    ];
  });
  const kinds = KINDS_OF_ZONES.split(", ").flatMap((kind) => {
    const sets = setsOfKind(kind, zones);
    return [entry("ZONES", "kind", kind, { sets }), entry("ZONES", "kind", `${kind}s`, { sets, form: "plural" })];
  });
  return [...kinds, ...files, entry("ZONES", "any", ANY_ZONES, { sets: namingSets(zones) })];
}

function zoneFields({ zones }: Folder): Entry[] {
  const fields = zones.filter(({ field = "" }) => pattern(field).length > 1);
  return [...groupBy(fields, ({ field = "" }) => pattern(field))].map(([field, sets]) =>
    entry("ZONES", "field", field, { sets }),
  );
}

function zoneNames({ zones }: Folder): Entry[] {
  const named = zones.flatMap((set) => set.names.map((name) => ({ name, set }))).slice(0, MOST_NAMES);
  return [...groupBy(named, ({ name }) => name)].map(([name, some]) => {
    const spellings = unique([name, withoutAccents(name)].map(pattern)).join(", ");
    return entry("PLACE", "zone", spellings, {
      place: { kind: "zone", name, sets: namingSets(some.map(({ set }) => set)) },
    });
  });
}

/** The words of the names of files and folders, and runs of capitalised ones such as "Port Askin". */
function fileWords({ collection, names }: Folder): Entry[] {
  const files = [...collection.rasters.values()];
  const runs = files.flatMap((name) => name.match(/\p{Lu}\p{Ll}+(?:[ _-]\p{Lu}\p{Ll}+)+/gu) ?? []);
  const words = files
    .flatMap((name) => wordsIn(name))
    .filter((word) => /^\p{L}[\p{L}\d]+$/u.test(word) && !/\d{4}/.test(word));
  const named = (words: string, spellings: string): Entry =>
    entry("PLACE", "name", spellings, { place: { kind: "name", words } });
  const held = new Set(words.map((word) => word.toLowerCase()));
  return [
    ...unique([...runs, ...words])
      .slice(0, MOST_NAMES)
      .map((name) => named(wordsIn(name).join(" "), pattern(name))),
    ...(held.has("day") ? [named("day", "day ?time, 白天, 日间")] : []),
    ...(held.has("night") ? [named("night", "night ?time, 夜间, 夜晚")] : []),
    ...names
      .flatMap(wordsIn)
      .flatMap((word) => (/^\p{L}{4,}$/u.test(word) ? entry("FILLER", "folder", [...word].join(" ?")) : [])),
    ...unique(files.map((file) => basename(file).replace(/:.*/, "")))
      .slice(0, MOST_NAMES)
      .map((file) => named(wordsIn(file).join(" "), pattern(file))),
  ];
}

/** Where two entries are spelled alike, `first` wins over the language's own words, and those over `last`. */
export function dataWords(folder: Folder): { first: Entry[]; last: Entry[] } {
  const sensors = SENSORS.map(([spellings], number) => entry("SENSOR", "", spellings, { number }));
  return {
    first: [
      ...variables(folder),
      ...bands(folder),
      ...layers(folder),
      ...classes(folder),
      ...sensors,
      ...zoneNames(folder),
    ],
    last: [...zoneNouns(folder), ...zoneFields(folder), ...fileWords(folder)],
  };
}
