import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe } from "vitest";
import { wholeWindow } from "../../src/core/grid.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { SAMPLE_ARRAYS } from "../../src/raster/types.ts";
import { writeGeoTiff } from "../../src/raster/write.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SHARED = join(ROOT, "..", "shared");
export const HAS_SHARED = existsSync(join(SHARED, "samples"));

/** Tests on other people's data, which is not in the repository. CI has it, and there a skip is a failure. */
export function describeShared(name, body) {
  if (HAS_SHARED) return describe(name, body);
  if (process.env.EARTH_AGENT_REQUIRE_SHARED) throw new Error(`${name} needs ${SHARED}`);
  console.warn(`Skipped "${name}": ../shared is absent.`);
  return describe(name, (test) => test.skip("needs ../shared", () => {}));
}

export const scratch = () => mkdtempSync(join(process.env.EARTH_AGENT_TEST_SCRATCH, "t-"));
export const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));

export const UTM = { geotransform: [500000, 30, 0, 4400000, 0, -30], crs: { epsg: 32633 } };

/** Writes a small raster. `bands` holds one flat list of values a band. */
export async function makeRaster(path, bands, options = {}) {
  const { width = bands[0].length, type = "float32", nodata = null, place = UTM, ...rest } = options;
  const grid = { width, height: bands[0].length / width, ...place };
  const samples = bands.map((values) => SAMPLE_ARRAYS[type].from(values));
  await writeGeoTiff(path, { grid, type, nodata, bands: bands.map(() => ({})), ...rest }, samples);
  return path;
}

/** A raster's header and the stored values of its bands. */
export async function readRaster(path) {
  const raster = await openRaster(path);
  const values = [];
  for (const band of raster.bands.keys())
    values.push([...(await readBand(raster.layout, band, wholeWindow(raster.grid)))]);
  return { ...raster, values };
}

/** Tests that ask an independent Python implementation. CI provides one with test/requirements.txt installed. */
export function describeWithPython(name, body) {
  const python = process.env.EARTH_AGENT_PYTHON;
  if (python) return describe(name, () => body(python));
  console.warn(`Skipped "${name}": EARTH_AGENT_PYTHON is not set.`);
  return describe(name, (test) => test.skip("needs Python", () => {}));
}
