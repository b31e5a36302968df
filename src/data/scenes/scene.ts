import { basename } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { gridKey, pixelArea, pixelCount } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import type { IsoDate } from "../../sensors/dates.ts";
import type { ExportedSensor } from "../../sensors/exports.ts";
import { isOwnOutput } from "../../sensors/meaning.ts";
import type { SceneMetadata } from "../../sensors/metadata.ts";
import type { SceneBand } from "./bands.ts";

/** The bands of one place at one time. */
export interface Scene {
  readonly name: string;
  readonly date?: IsoDate;
  /** The time of day. */
  readonly clock?: string;
  readonly bands: readonly SceneBand[];
  readonly metadata?: SceneMetadata;
  /** For Landsat bands that have lost their product's name: what told their sensor. */
  readonly sensorBy?: ExportedSensor["by"];
}

const pixelSize = ({ raster }: SceneBand): number =>
  raster.grid.geotransform ? pixelArea(raster.grid) : 1 / pixelCount(raster.grid);

/** Of some copies of a band, those at the finest resolution: one file, or the pieces of a split export. */
export function finest(scene: Scene, copies: readonly SceneBand[]): SceneBand[] {
  const originals = copies.filter(({ raster }) => !isOwnOutput(raster));
  const pool = originals.length > 0 ? originals : copies;
  const least = Math.min(...pool.map(pixelSize));
  const best = pool.filter((band) => pixelSize(band) <= 1.001 * least);
  const [first, second] =
    [...groupBy(best, ({ raster }) => gridKey(raster.grid)).values()].find(({ length }) => length > 1) ?? [];
  if (!first || !second) return best;
  if (first.raster === second.raster) {
    const name = quote(basename(first.raster.path), 300);
    const fix = `Choose one, as in files(${name}, band=1), or date them: files(${name}, dates="dates.txt").`;
    throw badArgument(
      `${first.raster.path} has ${first.raster.bands.length} bands, which have no names or dates.`,
      fix,
    );
  }
  const problem = `${scene.name} has one band twice: ${first.raster.path} and ${second.raster.path}.`;
  throw badArgument(problem, "Keep each scene in a folder of its own, with one file a band.");
}

export function bandsHolding({ bands }: Scene, variable: string): SceneBand[] {
  return bands.filter(({ variables }) => variables.includes(variable));
}

export const BAND_SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["swir16", "swir1"],
  ["swir22", "swir2"],
  ["lwir11", "thermal"],
  ["lwir12", "thermal2"],
]);

/** By common name, or by the provider's. */
export function bandNamed(scene: Scene, given: string): SceneBand[] {
  const wanted = BAND_SYNONYMS.get(given.toLowerCase()) ?? given.toLowerCase();
  const pieces = finest(
    scene,
    scene.bands.filter(({ name, variables }) => name === wanted || variables.includes(wanted)),
  );
  if (pieces.length > 0) return pieces;
  const names = unique(scene.bands.flatMap(({ name, found }) => name ?? found?.band.id ?? []));
  const byDate =
    " Its date tells the sensor: before April 2013, SR_B3 is red and SR_B5 is SWIR. If the date misleads, put the sensor, such as L8, in the file names.";
  const unnamed = `It has ${plural(scene.bands.length, "band")} with no known name. Name them with band_numbers, such as {"red": 3, "nir": 4}.`;
  throw new EarthAgentError(
    "missing_band",
    `${scene.name} has no ${given} band.`,
    names.length > 0 ? `It has ${names.join(", ")}.${scene.sensorBy === "date" ? byDate : ""}` : unnamed,
  );
}

/** Gives common names to the bands of a single file, by their numbers from 1. */
export function withBandNumbers(scene: Scene, numbers: Readonly<Record<string, number>>): Scene {
  const stacks = unique(scene.bands.map(({ raster }) => raster)).filter(
    ({ bands }, _, all) => bands.length > 1 || all.length === 1,
  );
  const [file] = stacks;
  if (!file || stacks.length > 1)
    throw badArgument(
      `${scene.name} has a file for each band.`,
      "Leave out band_numbers: it is for a file of several.",
    );
  const named = Object.entries(numbers).map(([given, number]) => {
    const band = scene.bands.find(({ raster, index }) => raster === file && index === number - 1);
    const name = given.toLowerCase();
    if (band) return { ...band, name, variables: [name] };
    throw new EarthAgentError(
      "missing_band",
      `${scene.name} has no band ${number}.`,
      `Its band numbers run from 1 to ${file.bands.length}.`,
    );
  });
  return {
    ...scene,
    bands: [...named, ...scene.bands.filter(({ name }) => !named.some((band) => band.name === name))],
  };
}
