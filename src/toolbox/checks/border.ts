import { mapInOrder, unique } from "../../core/collections.ts";
import type { Findings } from "../../core/findings.ts";
import { readBand } from "../../raster/read.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { Observation } from "../declare/context.ts";

/** The files of one export are alike, and looking costs some rows of each. */
const FILES_LOOKED_AT = 3;
const ROWS = [0.1, 0.3, 0.5, 0.7, 0.9];
/** Classes and masks have few values, and their 0 is one of them. */
const FEWEST_VALUES = 32;

/** Whether zeros fill corners of the image, and no other value comes near them. Rain and the sea's edge do come near. */
async function hasBorderOfZeros({ dataset: { layout, grid }, band }: Observation): Promise<boolean> {
  const read = async (x: number, y: number, width: number): Promise<number[]> => [
    ...(await readBand(layout, band, { x, y, width, height: 1 })),
  ];
  const ends = [await read(0, 0, 1), await read(grid.width - 1, grid.height - 1, 1)];
  if (!ends.flat().includes(0)) return false;
  const rows = await mapInOrder(ROWS, 1, (share) => read(0, Math.floor(share * grid.height), grid.width));
  const values = unique(rows.flat().filter((value) => value > 0)).sort((a, b) => a - b);
  const [least = 0, middle = 0] = [values[0], values[values.length >> 1]];
  const bordered = rows.filter((row) => row[0] === 0 || row.at(-1) === 0);
  return values.length >= FEWEST_VALUES && least > middle / 4 && bordered.length >= 2;
}

/** Earth Engine fills what lies outside a clip with 0 in an export of integers, and declares nothing. */
export async function checkBorders(observations: readonly Observation[], findings: Findings): Promise<void> {
  const suspects = observations.filter(
    ({ dataset, band, meaning, stored }) =>
      stored.min === 0 &&
      stored.count === stored.total &&
      dataset.bands[band]?.nodata === null &&
      // Absolute zero has a warning of its own.
      meaning.unit !== "K" &&
      !isCodes(meaning),
  );
  for (const suspect of suspects.slice(0, FILES_LOOKED_AT)) {
    if (!(await hasBorderOfZeros(suspect))) continue;
    const text =
      "has a border of zeros far from its other values. They look like nodata that is not declared, and count as data unless the call leaves them out. Declare it: gdal_edit -a_nodata 0.";
    findings.warn(text, { file: suspect.dataset.path, caution: "undeclared_fill" });
  }
}
