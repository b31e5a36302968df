import type { IsoDate } from "./dates.ts";
import { OLI_LEVEL_2, TM_LEVEL_2 } from "./landsat.ts";
import type { Product } from "./products.ts";

// Exports from Earth Engine and the like keep Collection 2's band names, and lose the product's identifier.

export const EXPORTED_BAND = /(?<![a-z\d])(?:SR[-_. ]?B[1-7]|ST[-_. ]?B(?:6|10)|QA[-_. ]?PIXEL)(?![a-z\d])/i;

const SENSOR_IN_NAME = /(?<![a-z\d])(?:(?:landsat[-_ ]?|L[CEOTS]?)0?([457-9])(?!\d)|(OLI)|ETM|TM)(?![a-z])/i;
const FIRST_OLI_MONTH = "2013-04";

export interface ExportedSensor {
  readonly product: Product;
  readonly by: "name" | "bands" | "date";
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
  const named = SENSOR_IN_NAME.exec(name);
  if (named) return of(Number(named[1]) >= 8 || Boolean(named[2]), "name");
  if (ids.includes("ST_B10") || ids.includes("SR_B6")) return of(true, "bands");
  if (ids.includes("ST_B6")) return of(false, "bands");
  return date && date !== FIRST_OLI_MONTH.slice(0, 4) ? of(date >= FIRST_OLI_MONTH, "date") : undefined;
}
