import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DOMParser } from "linkedom/worker";
import { makeRaster } from "./files.ts";

export const HOSTILE = `"><img src=x onerror=alert(1)><script>a&b</script>`;

/** Every piece of text in an SVG, as a reader gets it. */
export function lettering(svg) {
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
  return [...parsed.querySelectorAll("text, title")].map((node) => node.textContent.replaceAll("\u00a0", " "));
}

/** The options of a raster that says what it holds. */
export const recorded = (quantity, unit) => ({ bands: [{ unit, metadata: { EARTH_AGENT_QUANTITY: quantity } }] });

/** lst.tif holds 290 K, 310 K and no data, side by side, and z.geojson a zone of each name over one pixel. */
export async function writeZones(folder, names) {
  const place = { geotransform: [0, 1, 0, 1, 0, -1], crs: { epsg: 4326 } };
  await makeRaster(join(folder, "lst.tif"), [[290, 310, Number.NaN]], {
    ...recorded("surface_temperature", "K"),
    place,
  });
  const square = (x) => [0, 1, 1, 0, 0].map((step, corner) => [x + step, Number(corner === 2 || corner === 3)]);
  const features = names.map((name, x) => ({
    type: "Feature",
    properties: { name },
    geometry: { type: "Polygon", coordinates: [square(x)] },
  }));
  writeFileSync(join(folder, "z.geojson"), JSON.stringify({ type: "FeatureCollection", features }));
}
