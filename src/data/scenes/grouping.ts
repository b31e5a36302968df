import { basename, dirname } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { stem } from "../../core/files.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Raster } from "../../raster/types.ts";
import type { IsoDate } from "../../sensors/dates.ts";
import { clockInName } from "../../sensors/dates.ts";
import type { ExportedSensor } from "../../sensors/exports.ts";
import { exportedBand, exportedSensor } from "../../sensors/exports.ts";
import { OLI_LEVEL_2 } from "../../sensors/landsat.ts";
import { clockOf, dateOf, isOwnOutput, meaningOf } from "../../sensors/meaning.ts";
import type { SceneMetadata } from "../../sensors/metadata.ts";
import { bandPattern, recognise } from "../../sensors/recognise.ts";
import { knownVariable, wholeWord } from "../../sensors/variables.ts";
import { wordsIn } from "../file-names.ts";
import { withBandNumbersRead } from "./band-numbers.ts";
import type { SceneBand } from "./bands.ts";
import { describeBands, ownName, productBand } from "./bands.ts";
import type { Scene } from "./scene.ts";

// Which bands belong together, whether they lie in scene folders, per-band exports, stacks or NetCDF files.

/** A SAFE product keeps its images some folders down. */
const INSIDE_SCENE = /([/\\]GRANULE[/\\][^/\\]+[/\\]IMG_DATA)?([/\\]R\d\dm)?$/;
/** Earth Engine splits a large export into files that end in their row and column. */
const EXPORT_PIECE = /-\d{10}-\d{10}/;
const MODIS_TILE = /(?<![a-z\d])h\d\dv\d\d(?!\d)/i;

export function sceneFolder(path: string): string {
  const folder = dirname(path).replace(INSIDE_SCENE, "");
  return knownVariable(basename(folder).toLowerCase()) && !/\p{L}{2}/u.test(stem(path)) ? dirname(folder) : folder;
}

interface Member {
  readonly band: SceneBand;
  readonly folder: string;
  /** What the names of a scene's bands share. */
  readonly key: string;
  readonly date?: IsoDate;
  /** The provider's band that an export is named after. */
  readonly exported?: string;
}

const keyOf = (name: string): string => wordsIn(name.replace(EXPORT_PIECE, "").toLowerCase()).join(" ");

function memberOf(band: SceneBand): Member {
  const { raster, found, index, meaning } = band;
  const file = stem(splitVariable(raster.path).file);
  const place = {
    band,
    folder: sceneFolder(raster.path),
    date: band.date ?? dateOf(raster) ?? ("dating" in raster ? undefined : found?.date),
  };
  if (found) {
    // AppEEARS puts the time after the band's name, and some instruments pass several times a day.
    const after = [MODIS_TILE.exec(file)?.[0], /doy\d{13}/.exec(file)?.[0]].filter(
      (part) => part && !found.scene.includes(part),
    );
    return { ...place, key: keyOf([found.scene, ...after].join(" ")) };
  }
  const mayBeExport = !meaning.quantity || meaning.quantity === "landsat_qa_pixel" || meaning.product;
  const named = `${ownName(raster, index) ?? raster.bands[index]?.description ?? ""} ${raster.bands.length === 1 || band.date ? file : ""}`;
  const exported =
    mayBeExport && !band.presumed?.settledAs ? exportedBand(named, `${basename(place.folder)} ${file}`) : undefined;
  return {
    ...place,
    exported,
    key: keyOf(exported ? file.replace(wholeWord(exported), " ") : `${band.rest} ${clockOf(raster) ?? ""}`),
  };
}

function asExport(
  { band, exported }: Member,
  { product, baseline }: Pick<ExportedSensor, "product" | "baseline">,
  scene: string,
): SceneBand {
  const id = product.bands.find((candidate) => bandPattern(candidate).test(exported ?? ""));
  const found = id && { product, band: id, scene, baseline };
  const meaning = found && meaningOf(band.raster, band.index, found);
  return found && (meaning?.product || id.mask)
    ? { ...productBand(band.raster, band.index, found), rest: scene }
    : band;
}

function withStandIns(bands: readonly SceneBand[]): SceneBand[] {
  return bands.map((band) => {
    const name = band.found?.band.standsIn;
    return name && !bands.some((other) => other.name === name)
      ? { ...band, name, variables: [name, ...band.variables] }
      : band;
  });
}

export function isAbout({ id, date }: SceneMetadata, scene: Pick<Scene, "name" | "date">): boolean {
  const [whole, own] = [id.toLowerCase(), scene.name.toLowerCase()];
  return own.includes(whole) || (date === scene.date && (whole.startsWith(own) || /^s2/.test(whole)));
}

function sceneOf(members: readonly Member[], metadataFor: (path: string) => readonly SceneMetadata[]): Scene {
  const { band, folder, date: stamp } = members.find((member) => member.band.found) ?? present(members[0]);
  const { path } = band.raster;
  const date = stamp?.slice(0, 10);
  const exports = members.filter(({ exported }) => exported);
  const rest =
    exports.length > 0
      ? stem(path)
          .replace(wholeWord(exports.map(({ exported }) => exported).join("|")), " ")
          .replace(EXPORT_PIECE, "")
      : band.rest;
  const name =
    band.found?.scene || rest.replace(/[-_. ]* {1,2}[-_. ]+|^[-_. ]+|[-_. ]+$/g, " ").trim() || basename(folder);
  const ids = exports.map(({ exported = "" }) => exported.toUpperCase().replace(/^(S[RT]|QA)[-_. ]?/, "$1_"));
  // A quality band alone reads the same from any sensor.
  const sensor = ids.some((id) => id !== "QA_PIXEL")
    ? exportedSensor(`${basename(folder)} ${name}`, ids, date)
    : ({ product: OLI_LEVEL_2, by: undefined } as const);
  const about = band.found ? metadataFor(path).filter((each) => isAbout(each, { name, date })) : [];
  return {
    name,
    date,
    clock: stamp?.slice(11) || clockOf(band.raster) || clockInName(band.found?.scene ?? ""),
    bands: withStandIns(
      members.map((member) => (member.exported && sensor ? asExport(member, sensor, name) : member.band)),
    ),
    metadata: about.find((each) => each.item("SPACECRAFT_ID")) ?? about[0],
    sensorBy: sensor?.by,
  };
}

export function groupScenes(rasters: readonly Raster[], metadataFor: (path: string) => SceneMetadata[]): Scene[] {
  const members = rasters.flatMap((raster) =>
    describeBands(raster, recognise(raster.path, metadataFor(raster.path))).map(memberOf),
  );
  return [...groupBy(members, ({ folder, date }) => `${folder}|${date}`).values()].flatMap((given) => {
    const told = withBandNumbersRead(given.map(({ band, exported }) => (exported ? undefined : band)));
    const sameDay = given.map((member, at) => {
      const band = told[at];
      return band && band !== member.band ? memberOf(band) : member;
    });
    const products = unique(sameDay.filter(({ band }) => band.found).map(({ key }) => key));
    // An index that someone saved beside a product's bands, under the scene's name, shares their quality band.
    const homeOf = ({ band, key }: Member): string =>
      (!band.found &&
        !isOwnOutput(band.raster) &&
        products.find((product) => product && `${key} `.startsWith(`${product} `))) ||
      key;
    return [...groupBy(sameDay, homeOf).values()].map((some) => sceneOf(some, metadataFor));
  });
}
