import { basename } from "node:path";
import { entryOf, mapInOrder, range, unique } from "../core/collections.ts";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { stem } from "../core/files.ts";
import { listSome, plural } from "../core/text.ts";
import { requireBand } from "../engine/input.ts";
import type { Raster } from "../raster/types.ts";
import type { Measure } from "../sensors/meaning.ts";
import { isOwnOutput, meaningOf } from "../sensors/meaning.ts";
import type { Piece } from "./cube.ts";
import { commonMeasure } from "./cube.ts";
import type { Field } from "./fields/field.ts";
import { bandInput, storedField } from "./fields/field.ts";
import { givenDates } from "./given-dates.ts";
import type { Reader } from "./reader.ts";
import type { SceneBand } from "./scenes/bands.ts";
import { dateOfBand } from "./scenes/bands.ts";
import { graded, lacksQualityBand, masked, qualityBands, warnOfNoMask } from "./scenes/masking.ts";
import type { Calibration } from "./scenes/physical.ts";
import { measureOf, physical } from "./scenes/physical.ts";
import type { Scene } from "./scenes/scene.ts";

// Files that the caller names, as a cube: for `files()` in a query, and for the tools that take a stack.

export interface FileOptions extends Pick<Calibration, "offset" | "quality"> {
  /** Counted from 1. */
  readonly band?: number;
  readonly dates?: string | readonly string[];
  readonly masked?: boolean;
  /** Masking was asked for in so many words, so a scene without a quality band is worth a warning. */
  readonly requiresMask?: boolean;
}

interface Slot {
  readonly raster: Raster;
  readonly index: number;
}

function slotsOf(rasters: readonly Raster[], { band, dates }: FileOptions): Slot[] {
  return rasters.flatMap((raster) => {
    if (band !== undefined) {
      requireBand(raster, band - 1);
      return [{ raster, index: band - 1 }];
    }
    const indexes = range(raster.bands.length).filter((index) => index !== raster.alphaBand);
    const areDates = indexes.length === 1 || indexes.every((index) => dateOfBand(raster, index));
    // The further bands of a tool's output explain the first.
    if (!areDates && isOwnOutput(raster) && dates === undefined && raster.bands[0]?.description)
      return [{ raster, index: 0 }];
    if (areDates || (rasters.length === 1 && dates !== undefined)) return indexes.map((index) => ({ raster, index }));
    const undated = rasters.length === 1 ? `No dates were found for ${basename(raster.path)}, which` : raster.path;
    throw badArgument(
      `${undated} has ${indexes.length} bands, and they are not dates.`,
      "Choose one with band, or give dates: a list, or a text file with one a line.",
    );
  });
}

/** One band of a file, in the scene that it belongs to. The band keeps the caller's own raster. */
export async function locateBand(
  { raster, index }: Slot,
  { scenes }: Reader,
): Promise<{ band: SceneBand; scene: Scene }> {
  const isIt = (band: SceneBand): boolean => band.raster.path === raster.path && band.index === index;
  const scene = (await entryOf(scenesOf, raster, () => scenes.around(raster))).find(({ bands }) => bands.some(isIt));
  requireBand(raster, index);
  const alone: SceneBand = { raster, index, meaning: meaningOf(raster, index), variables: [], rest: "" };
  return {
    band: { ...(scene?.bands.find(isIt) ?? alone), raster },
    scene: scene ?? { name: stem(raster.path), bands: [alone] },
  };
}

const scenesOf = new WeakMap<Raster, Promise<Scene[]>>();

/** Calibrated where its product is recognised, and otherwise as stored. So it is, with a warning, where that fails. */
export async function fileField(band: SceneBand, scene: Scene, options: FileOptions, reader: Reader): Promise<Field> {
  const field = await physical(band, scene, reader, options).catch((error: unknown) => {
    const lacksFacts = error instanceof EarthAgentError && /^(bad_argument|not_found|wrong_quantity)$/.test(error.code);
    if (!lacksFacts) throw error;
    reader.findings.warn(`${error.message} The stored numbers were used.`, { caution: "raw_numbers" });
    return storedField(
      bandInput(band.raster, band.index, { scale: 1, offset: 0, fill: band.meaning.fill, scaledBy: "unknown" }),
    );
  });
  if (options.masked && options.requiresMask && lacksQualityBand(scene)) warnOfNoMask(scene, reader);
  const kept = await graded(field, band, scene, options.quality, reader);
  return options.masked ? masked(kept, scene, reader) : kept;
}

function requireOneVariable(bands: readonly SceneBand[]): void {
  for (const key of ["quantity", "bandName"] as const) {
    const kinds = unique(bands.flatMap((band) => measureOf(band)[key] ?? []));
    if (kinds.length > 1)
      throw new EarthAgentError("wrong_quantity", `The stack mixes ${listSome(kinds)}.`, "Narrow it to one variable.");
  }
}

export function kindOf({ found }: SceneBand, { sensorBy }: Scene): Piece["kind"] {
  return !found?.product.series || found.byBandAlone ? "plain" : sensorBy ? "export" : "product";
}

export async function piecesOfFiles(
  rasters: readonly Raster[],
  options: FileOptions,
  reader: Reader,
): Promise<{ pieces: Piece[]; measure: Measure; isMasked: boolean }> {
  const slots = await mapInOrder(slotsOf(rasters, options), 1, (slot) => locateBand(slot, reader));
  const dates = options.dates === undefined ? undefined : await givenDates(options.dates, reader);
  if (dates && dates.length !== slots.length) {
    const problem = `The stack has ${plural(slots.length, "image")}, but there are ${plural(dates.length, "date")}.`;
    throw new EarthAgentError("unpaired_lists", problem, "Give one date for each file or band, in order.");
  }
  requireOneVariable(slots.map(({ band }) => band));
  const pieces = slots.map(({ band, scene }, at): Piece => {
    const given = dates?.[at] ?? dateOfBand(band.raster, band.index);
    return {
      scene: given ? { date: given.slice(0, 10), clock: given.slice(11) || (dates ? undefined : scene.clock) } : scene,
      kind: kindOf(band, scene),
      rasters: [band.raster, ...(options.masked ? qualityBands(scene).map(({ raster }) => raster) : [])],
      open: () => fileField(band, scene, options, reader),
    };
  });
  const isMasked = Boolean(options.masked) && slots.some(({ scene }) => qualityBands(scene).length > 0);
  return { pieces, measure: commonMeasure(slots.map(({ band }) => measureOf(band))), isMasked };
}
