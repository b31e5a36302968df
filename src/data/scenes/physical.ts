import { entryOf, mapInOrder } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { brief } from "../../core/text.ts";
import { isInteger } from "../../raster/types.ts";
import type { Level1Calibration } from "../../sensors/level1.ts";
import { fixedConstants, isThermal, level1Calibration } from "../../sensors/level1.ts";
import type { Meaning, Measure } from "../../sensors/meaning.ts";
import { isOwnOutput } from "../../sensors/meaning.ts";
import { BASELINE_OFFSET } from "../../sensors/metadata.ts";
import type { BandName, Quality } from "../../sensors/products.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import type { Recognition } from "../../sensors/recognise.ts";
import { isTemperature, ZERO_CELSIUS } from "../../sensors/units.ts";
import type { Summary } from "../../stats/summary.ts";
import { meanOf } from "../../stats/summary.ts";
import type { Field } from "../fields/field.ts";
import { bandInput, formulaField, storedField } from "../fields/field.ts";
import { joinPieces } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import type { SceneBand } from "./bands.ts";
import { graded } from "./masking.ts";
import { CELSIUS, presumedInput, presumedMeasure } from "./presumptions.ts";
import { probe, sample } from "./probe.ts";
import type { Scene } from "./scene.ts";

// The one calibration: how a band of a scene becomes reflectance, kelvin or decibels.

export interface Calibration {
  /** The caller's word on a Sentinel-2 scene's offset. */
  readonly offset?: number;
  /** A name such as `ndvi` or `lst` may stand in for a product's metadata. */
  readonly presumes?: boolean;
  /** The caller corrects for the atmosphere, so no note says that nothing did. */
  readonly isCorrected?: boolean;
  /** Keeps only the pixels that the product grades so. */
  readonly quality?: Quality;
}

interface Subject extends Calibration {
  readonly band: SceneBand;
  readonly scene: Scene;
  readonly reader: Reader;
}

/** With the offset in them, numbers this low would be a reflectance below −0.02, which real scenes hardly have. */
const DARK_NUMBER = 800;
const DARK_SHARE = 0.02;
/** The mean of a Collection 2 band lies between these: a reflectance of −0.06 to 1.3, or 166 to 337 K. */
const COLLECTION_2_MEANS = [5000, 55_000] as const;

function scaled({ raster, index, name }: SceneBand, meaning: Meaning): Field {
  return storedField(
    bandInput(raster, index, { ...meaning, bandName: meaning.bandName ?? (name as BandName | undefined) }),
  );
}

/** No reflectance, index or temperature has a mean as high. */
const LEAST_STORED_MEAN = 500;

/** Cropping and warping programs often save a product's integers as floats, and a median or a resampling leaves fractions. */
async function holdsStoredNumbers({ band, reader }: Subject): Promise<boolean> {
  if (isInteger(band.raster.layout)) return true;
  const { byte, quantity } = present(band.found).band;
  const { unit, plausible } = QUANTITIES[quantity];
  const mean = meanOf(await sample(band, "x", reader));
  // Whole kelvin or degrees are as far from any stored temperature as fractions are.
  if (!(isTemperature(unit) && plausible) && !(meanOf(await sample(band, "x == floor(x)", reader)) < 1)) return true;
  return mean > ((byte || quantity === "productivity" ? plausible?.[1] : undefined) ?? LEAST_STORED_MEAN);
}

function level1CalibrationOf({ band, scene, reader }: Subject): Level1Calibration {
  const { band: id } = present(band.found);
  if (scene.metadata?.item("SPACECRAFT_ID")) {
    reader.sources.add(scene.metadata.path);
    return level1Calibration(id, scene.metadata);
  }
  const satellite = /L[COT]0?([89])/i.exec(scene.name)?.[1];
  if (!satellite) {
    const problem = `The MTL file of ${scene.name} is missing, and Level-1 numbers cannot be calibrated without it.`;
    throw new EarthAgentError("not_found", problem, "Download it, as text, JSON or XML, into the folder of the bands.");
  }
  const constants = fixedConstants(satellite, id);
  const sun = " Reflectance is not corrected for the sun's height, so it is too low; ratios such as NDVI are right.";
  const text = `has no MTL file, so Landsat ${satellite}'s fixed constants were used.${constants.planck ? "" : sun}`;
  reader.findings.warn(text, { file: scene.name, caution: "assumed_sensor" });
  return constants;
}

async function landsatLevel1(subject: Subject): Promise<Field> {
  const { band, reader } = subject;
  const { planck, ...scaling } = level1CalibrationOf(subject);
  if (!(await holdsStoredNumbers(subject))) {
    const problem = `${band.raster.path} has a Level-1 name, but holds fractions, so it may be calibrated already.`;
    throw new EarthAgentError("wrong_quantity", problem, "Use it as it is, or download the original band.");
  }
  const meaning = { ...scaling, fill: 0, scaledBy: "product" } as const;
  const result = planck ? "brightness temperature, not surface temperature" : "reflectance";
  if (!subject.isCorrected)
    reader.findings.note(`Level-1 data gives top-of-atmosphere ${result}, with no atmospheric correction.`);
  if (!planck) return scaled(band, { ...meaning, ...measureOf(band) });
  const radiance = scaled(band, { ...meaning, quantity: "radiance" });
  return formulaField(
    "k2 / log(k1 / keep(radiance, radiance > 0) + 1)",
    { radiance, k1: planck[0], k2: planck[1] },
    measureOf(band),
  );
}

async function backscatter({ band, reader }: Subject): Promise<Field> {
  const { meaning, raster } = band;
  const mostly = async (test: string): Promise<boolean> => meanOf(await sample(band, test, reader)) > 0.5;
  const inDecibels = meaning.unit === "dB" || (await mostly("x < 0"));
  const isPower = !inDecibels && meaning.quantity !== "digital_number" && !(await mostly(`x * ${meaning.scale} > 10`));
  if (!inDecibels && !isPower) {
    const problem = `${raster.path} holds uncalibrated radar amplitude.`;
    throw new EarthAgentError(
      "wrong_quantity",
      problem,
      "Use a calibrated product in dB or power, such as Sentinel-1 RTC.",
    );
  }
  reader.findings.note(inDecibels ? "read as backscatter in dB." : "read as power, and converted to dB.", raster.path);
  return formulaField(inDecibels ? "x" : "10 * log10(x)", { x: scaled(band, meaning) }, measureOf(band));
}

const offsetsFound = new WeakMap<Scene, Promise<number>>();

/** Where the metadata does not settle the offset, dark pixels can show that there is none. They cannot show one. */
async function offsetByPixels({ scene, reader }: Subject): Promise<number> {
  const darkest = ["red", "blue", "green", "swir2", "swir1", "nir"].flatMap((wanted) =>
    scene.bands.filter(({ name }) => name === wanted).slice(0, 1),
  );
  const isClaimed = scene.bands.some(({ found }) => found?.baseline?.offset);
  for (const band of darkest.slice(0, 2)) {
    if (!(meanOf(await probe(band, `x < ${DARK_NUMBER}`, reader)) > DARK_SHARE)) continue;
    reader.sources.add(band.raster.path);
    const text = `${scene.name} has too many numbers below ${DARK_NUMBER} to hold Sentinel-2's offset of 1000, so none was removed.`;
    // Only where metadata says otherwise is there anything to doubt.
    if (isClaimed) reader.findings.warn(text, { caution: "assumed_scaling" });
    else reader.findings.note(text);
    return 0;
  }
  if (isClaimed) {
    const text = `Sentinel-2's offset of 1000 was removed from ${scene.name}, as its baseline says. If it came from Earth Engine's harmonised collection, give sentinel2_offset: 0.`;
    if (!scene.metadata) reader.findings.warn(text, { caution: "assumed_scaling" });
    return BASELINE_OFFSET;
  }
  if (scene.bands.some(({ found }) => found?.baseline)) {
    const text = `is named as Earth Engine names scenes, so it was taken to be harmonised, with no offset. If it came from the older COPERNICUS/S2 or S2_SR, give sentinel2_offset: -1000.`;
    reader.findings.warn(text, { file: scene.name, caution: "assumed_scaling" });
    return 0;
  }
  throw new EarthAgentError(
    "bad_argument",
    `Nothing tells whether ${scene.name} holds the offset that Sentinel-2 has had since processing baseline 04.00.`,
    "Put its MTD file or STAC item beside the bands, or give sentinel2_offset: -1000 if it does and 0 if not.",
  );
}

function offsetOf(subject: Subject): number | Promise<number> {
  const { band, scene, offset } = subject;
  const baseline = band.found?.baseline;
  if (offset !== undefined) return offset;
  return baseline && !baseline.doubtful ? baseline.offset : entryOf(offsetsFound, scene, () => offsetByPixels(subject));
}

/** An export's band names say Collection 2. Its values must agree, and its sensor may be a guess. */
async function checkExport({ band, scene, reader }: Subject, { product, band: id }: Recognition): Promise<void> {
  const sensor = product.label.replace(/ Collection.*/, "");
  if (scene.sensorBy === "date") {
    const text = `Nothing names the sensor, so band numbers were read as ${sensor}'s, judging by the date. If that is wrong, put LT05, LE07 or LC08 in the files' names.`;
    reader.findings.warn(text, { caution: "assumed_sensor" });
  }
  if (band.meaning.scaledBy === "file" || !(await holdsStoredNumbers({ band, scene, reader }))) return;
  const fits = (values: Summary): boolean =>
    !(meanOf(values) < COLLECTION_2_MEANS[0] || meanOf(values) > COLLECTION_2_MEANS[1]);
  const values = await sample(band, "x", reader, fits);
  if (fits(values))
    return reader.findings.note(
      `${id.id} by its name, and scaled as Landsat Collection 2, which its values fit.`,
      band.raster.path,
    );
  const problem = `${band.raster.path} is named as a Landsat Collection 2 band, but its mean of ${brief(meanOf(values), 4)} is not one.`;
  throw new EarthAgentError(
    "wrong_quantity",
    problem,
    "Declare its scale and offset: gdal_edit -scale 0.0001 -offset 0.",
  );
}

/** Temperatures that someone has scaled are often in °C, under the product's name and with no unit. */
async function inStatedUnit({ band, reader }: Subject): Promise<Meaning> {
  const { meaning, raster, index } = band;
  const isAbsolute = meaning.unit === "K" && QUANTITIES[present(meaning.quantity)].plausible;
  if (!isAbsolute || isTemperature(raster.bands[index]?.unit)) return meaning;
  const { count, min, max } = await sample(band, "x", reader);
  if (count === 0 || min < CELSIUS[0] || max > CELSIUS[1]) return meaning;
  reader.findings.note("taken to be in °C, and converted to kelvin, judging by its values.", raster.path);
  return { ...meaning, offset: ZERO_CELSIUS, scaledFill: undefined };
}

async function ofProduct(subject: Subject, found: Recognition): Promise<Field> {
  const { band, scene, reader } = subject;
  const { meaning } = band;
  const { scale, offset = 0, fill, otherFills } = found.band;
  if (scene.sensorBy && scale !== undefined && !found.product.hasBaseline) await checkExport(subject, found);
  else
    reader.findings.note(
      `Recognised as ${found.product.label}${found.byBandAlone ? `, by the name ${found.band.id}` : ""}.`,
    );
  const overridden = found.product.hasBaseline && subject.offset !== undefined;
  const isSettled = (meaning.scaledBy === "file" || meaning.scaledBy === "product") && !overridden;
  if (isSettled || !meaning.product) return scaled(band, meaning);
  if (scale === undefined || !(await holdsStoredNumbers(subject))) {
    if (scale !== undefined && !QUANTITIES[found.band.quantity].plausible)
      reader.findings.note(
        `holds fractions, so was not multiplied by the product's scale of ${scale}.`,
        band.raster.path,
      );
    return scaled(band, await inStatedUnit(subject));
  }
  const shift = found.product.hasBaseline ? (await offsetOf(subject)) * scale : offset;
  return scaled(band, { ...meaning, scale, offset: shift, fill, otherFills, scaledBy: "product" });
}

function isRawProduct({ found, raster, meaning }: SceneBand): boolean {
  return Boolean(found) && (!isOwnOutput(raster) || !meaning.quantity || meaning.quantity === "digital_number");
}

/** What a band comes out as, which its header already tells. */
export function measureOf(band: SceneBand, { presumes }: Calibration = {}): Measure {
  const { found, meaning, presumed } = band;
  const bandName = band.name as BandName | undefined;
  if (found?.band.quantity === "backscatter") return { quantity: "backscatter", unit: "dB", bandName };
  if (found?.band.quantity !== "digital_number" || !isRawProduct(band))
    return presumes && presumed ? presumedMeasure(band, presumed) : meaning;
  return isThermal(found.band)
    ? { quantity: "brightness_temperature", unit: "K", bandName }
    : { quantity: "reflectance", unit: "1", bandName };
}

/** A band in its physical unit. Numbers of an unknown product are left as they are. */
export async function physical(
  band: SceneBand,
  scene: Scene,
  reader: Reader,
  calibration: Calibration = {},
): Promise<Field> {
  const { found, presumed } = band;
  const subject = { ...calibration, band, scene, reader };
  if (found?.metadataPath) reader.sources.add(found.metadataPath);
  if (presumed && calibration.presumes) return storedField(await presumedInput(band, presumed, reader));
  if (found?.band.quantity === "backscatter") return backscatter(subject);
  if (!found || !isRawProduct(band)) return storedField(bandInput(band.raster, band.index, band.meaning));
  return found.band.quantity === "digital_number" ? landsatLevel1(subject) : ofProduct(subject, found);
}

/** The same of a band that may come in pieces. */
export async function physicalOf(
  pieces: readonly SceneBand[],
  scene: Scene,
  reader: Reader,
  calibration?: Calibration,
): Promise<Field> {
  const fields = await mapInOrder(pieces, 1, (band) => physical(band, scene, reader, calibration));
  return graded(await joinPieces(fields, reader), present(pieces[0]), scene, calibration?.quality, reader);
}

export function isRaw({ meaning }: Field): boolean {
  return meaning.scaledBy === "unknown" || meaning.quantity === "digital_number";
}

export function unknownScale({ files }: Field, fix: string): EarthAgentError {
  return new EarthAgentError("wrong_quantity", `${files[0]} holds integers of an unknown scale.`, fix);
}
