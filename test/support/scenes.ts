import { join } from "node:path";
import { makeRaster, UTM } from "./files.ts";

export const [CLEAR, CLOUD] = [21824, 22280];

/** The grid of `UTM`, moved by some pixels. */
export const shifted = (columns, rows = 0) => ({
  ...UTM,
  geotransform: [500000 + 30 * columns, 30, 0, 4400000 - 30 * rows, 0, -30],
});

const STORED = {
  SR: (reflectance) => Math.round((reflectance + 0.2) / 2.75e-5),
  ST: (kelvin) => Math.round((kelvin - 149) / 0.00341802),
  QA: (flags) => flags,
};

/** A Landsat 8 Level-2 scene in a folder of its own. `bands` are physical values by band, such as SR_B4. */
export async function writeLandsat(data, date, bands, { row = "032", ...options } = {}) {
  const id = `LC08_L2SP_190${row}_${date.replaceAll("-", "")}_20230101_02_T1`;
  for (const [band, values] of Object.entries(bands))
    await makeRaster(join(data, id, `${id}_${band}.TIF`), [values.map(STORED[band.slice(0, 2)])], {
      type: "uint16",
      ...options,
    });
  return id;
}

/** GeoJSON of named boxes, each west, south, east and north in degrees. */
export const boxes = (byName) =>
  JSON.stringify({
    type: "FeatureCollection",
    features: Object.entries(byName).map(([name, [w, s, e, n]]) => ({
      type: "Feature",
      properties: { name },
      geometry: {
        type: "Polygon",
        coordinates: [
          [
            [w, s],
            [e, s],
            [e, n],
            [w, n],
            [w, s],
          ],
        ],
      },
    })),
  });
