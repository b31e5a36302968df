import type { IsoDate } from "./dates.ts";
import { OLI_LEVEL_2, TM_LEVEL_2 } from "./landsat.ts";
import type { Baseline } from "./metadata.ts";
import type { Product } from "./products.ts";
import { SENTINEL_1, SENTINEL_2 } from "./sentinel.ts";
import { MADE_FROM } from "./variables.ts";

// Exports from Earth Engine and the like keep their bands' names, and lose the product's identifier.

const LANDSAT_BAND = /(?<![a-z\d])(?:SR[-_. ]?B[1-7]|ST[-_. ]?B(?:6|10)|QA[-_. ]?PIXEL)(?![a-z\d])/i;

const RADAR_BAND = /(?<![a-z\d])(?<!V[VH].)V[VH](?![a-z\d]|.V[VH])/i;
const SENTINEL_2_BAND = /(?<![a-z\d])(?:B(?:0?[1-9]|1[0-2]|8A)|SCL)(?![a-z\d])/i;
const SENTINEL_2_IN_NAME = /(?<![a-z\d])(?:S2[A-D]?|Sentinel[-_ ]?2)(?![a-z\d])/i;

/** The provider's name for a band, in some text about it. A bare band number counts only where `name` tells the sensor. */
export function exportedBand(text: string, name: string): string | undefined {
  const patterns = [
    LANDSAT_BAND,
    ...(MADE_FROM.test(text) ? [] : [RADAR_BAND]),
    ...(SENTINEL_2_IN_NAME.test(name) ? [SENTINEL_2_BAND] : []),
  ];
  return patterns.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
}

/** Whether a name that tells a Landsat tells OLI, and not TM or ETM+. */
export function isOliInName(name: string): boolean | undefined {
  const named = SENSOR_IN_NAME.exec(name);
  return named ? Number(named[1]) >= 8 || Boolean(named[2]) : undefined;
}

const SENSOR_IN_NAME = /(?<![a-z\d])(?:(?:landsat[-_ ]?|L[CEOTS]?)0?([457-9])(?!\d)|(OLI)|ETM|TM)(?![a-z])/i;
const FIRST_OLI_MONTH = "2013-04";

export interface ExportedSensor {
  readonly product: Product;
  readonly by: "name" | "bands" | "date";
  readonly baseline?: Baseline;
}

/** Band 4 is red on OLI and near-infrared on TM, so the sensor must be found. `ids` are the bands of one scene. */
export function exportedSensor(
  name: string,
  ids: readonly string[],
  date: IsoDate | undefined,
): ExportedSensor | undefined {
  const of = (isOli: boolean, by: ExportedSensor["by"]): ExportedSensor => ({
    product: isOli ? OLI_LEVEL_2 : TM_LEVEL_2,
    by,
  });
  if (ids.some((id) => RADAR_BAND.test(id))) return { product: SENTINEL_1, by: "bands" };
  // Earth Engine's harmonised collections have the offset taken out.
  if (!ids.some((id) => LANDSAT_BAND.test(id)))
    return { product: SENTINEL_2, by: "name", baseline: /harmoni[sz]ed/i.test(name) ? { offset: 0 } : undefined };
  const isOli = isOliInName(name);
  if (isOli !== undefined) return of(isOli, "name");
  if (ids.includes("ST_B10") || ids.includes("SR_B6")) return of(true, "bands");
  if (ids.includes("ST_B6")) return of(false, "bands");
  return date && date !== FIRST_OLI_MONTH.slice(0, 4) ? of(date >= FIRST_OLI_MONTH, "date") : undefined;
}
