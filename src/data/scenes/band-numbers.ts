import { basename, dirname } from "node:path";
import { present } from "../../core/errors.ts";
import { stem } from "../../core/files.ts";
import { isOliInName } from "../../sensors/exports.ts";
import { OLI, TM } from "../../sensors/landsat.ts";
import type { KnownVariable } from "../../sensors/variables.ts";
import { knownVariable, MADE_FROM } from "../../sensors/variables.ts";
import type { SceneBand } from "./bands.ts";

// A bare band number means nothing without its sensor, which a name or the other bands of that day may tell.

const NUMBER = /(?<![a-z\d])B(?:and[-_ ]?)?0?(\d\d?)(?![a-z\d])/i;
const THERMAL_NUMBER = /(?<![a-z\d])BT[-_. ]?B?(1[0-4])(?![a-z\d])/i;

function textOf({ raster, index }: SceneBand): string {
  const description = raster.bands[index]?.description ?? "";
  // Writers that are given no names count the bands as Band 1 and so on, whichever they are.
  return raster.bands.length === 1 ? stem(raster.path) : /^B\d/.test(description) ? description : "";
}

function presuming(band: SceneBand, known: KnownVariable, word: RegExp, ...others: string[]): SceneBand {
  const rest = band.raster.bands.length === 1 ? stem(band.raster.path).replace(word, " ") : band.rest;
  return { ...band, presumed: known, name: known.measure.bandName, variables: [known.name, ...others], rest };
}

/** ASTER's band 13 is the one near 10.6 µm. */
function asAster(band: SceneBand): SceneBand {
  const number = THERMAL_NUMBER.exec(textOf(band))?.[1];
  if (!number || !band.presumed) return band;
  return presuming(band, present(knownVariable(`bt_${number}`)), THERMAL_NUMBER, ...(number === "13" ? ["bt"] : []));
}

/** The values must then be kelvin: Sentinel-2's band 10 is cirrus, and Landsat's own numbers are larger. */
const thermal = (name: string): KnownVariable => ({ ...present(knownVariable(name)), settledAs: "kelvin" });

function asLandsat(band: SceneBand, hasBand10: boolean): SceneBand {
  const { raster, meaning } = band;
  const text = textOf(band);
  const number = NUMBER.exec(text)?.[1];
  if (!number || band.presumed || meaning.quantity || MADE_FROM.test(stem(raster.path))) return band;
  const isOli = isOliInName(`${basename(dirname(raster.path))} ${stem(raster.path)}`) ?? (hasBand10 || undefined);
  const isHot =
    raster.layout.format === "float" &&
    (isOli === false ? number === "6" : number === "10" || (isOli && number === "11"));
  if (isHot && (isOli !== undefined || raster.bands.length === 1))
    return presuming(band, thermal(number === "11" ? "bt2" : "bt"), NUMBER, `b${number}`);
  const known = isOli === undefined ? undefined : knownVariable((isOli ? OLI : TM)[number] ?? "");
  return known ? presuming(band, known, NUMBER, `b${number}`) : band;
}

/** Of the bands of one folder and day. Those that are already known, or left out, stay as they are. */
export function withBandNumbersRead(bands: readonly (SceneBand | undefined)[]): (SceneBand | undefined)[] {
  const numbers = bands.flatMap((band) => (band?.presumed && THERMAL_NUMBER.exec(textOf(band))?.[1]) || []);
  const isAster = numbers.some((number) => Number(number) > 11);
  return bands.map((band) => {
    if (!band || band.found) return band;
    return isAster ? asAster(band) : asLandsat(band, numbers.includes("10"));
  });
}
